// E2 to E7: credentials, and what results and logs give away.
import { handlersOf } from "../check.ts";
import { effectsOf } from "../conduct.ts";
import { hostOf, onlyInspects, runsOnHost } from "../effects.ts";
import { credentialsOf } from "../review/credentials.ts";
import { belongsTo, isLocal } from "../secret/issuers.ts";
import { counted, listed } from "../wording.ts";
import {
  type Answerer,
  askPerson,
  failOn,
  namesOf,
  notApplicable,
  onceFollowed,
  pass,
  unlessHidden,
  unlessLoggedIn,
} from "./answer.ts";

const variables = onceFollowed(({ server }) => {
  const { environment } = server;
  if (!environment.length)
    return unlessHidden(
      server,
      "Which variables does it read?",
      pass("It reads no environment variable.", handlersOf(server)),
    );
  const credentials = credentialsOf(server).filter(({ source }) => source === "environment");
  const reads = `It reads ${counted(environment.length, "variable")}`;
  if (!credentials.length)
    return pass(`${reads} (${namesOf(environment)}), none named like a credential.`, environment);
  const routes = listed(
    credentials.map(({ name, sentTo }) => `${name} goes to ${listed(sentTo) || "no fixed host"}`),
    4,
  );
  const elsewhere = new Set(effectsOf(server).flatMap((effect) => (hostOf(effect) ? [] : effect.variables)));
  const unclear = credentials.filter(
    ({ name, sentTo }) =>
      !sentTo.length || elsewhere.has(name) || !sentTo.every((host) => isLocal(host) || belongsTo(name, host)),
  );
  return unclear.length
    ? askPerson(`Is that where ${namesOf(unclear)} should go? ${reads}; ${routes}.`, unclear)
    : pass(`${reads}, and each credential goes only to its own service: ${routes}.`, credentials);
});

const leaks = onceFollowed(({ server, findings }) => {
  const credentials = credentialsOf(server);
  const clean = credentials.length
    ? pass(`No result, error, log or URL is given ${namesOf(credentials, "or")} whole.`, credentials)
    : notApplicable("It was not seen to hold a credential.", handlersOf(server));
  return failOn(findings) ?? unlessHidden(server, "Does a library show a credential in its errors or logs?", clean);
});

const custody: Answerer = (inquiry) => {
  const credentials = credentialsOf(inquiry.server);
  const told = credentials.map(
    ({ name, source, storage }) => `${name} (from the ${source}, kept ${storage === "file" ? "on disk" : "in memory"})`,
  );
  if (credentials.length)
    return (
      failOn(inquiry.findings) ??
      askPerson(`When does each expire, and what may it do? It holds ${listed(told, 4)}.`, credentials)
    );
  return onceFollowed(({ server }) =>
    unlessLoggedIn(
      server,
      "Where is its password kept, and when does it expire?",
      notApplicable("It was not seen to hold a credential.", handlersOf(server)),
    ),
  )(inquiry);
};

const errors = onceFollowed(({ server, findings }) => {
  const local = handlersOf(server).filter(({ effects }) =>
    effects.some((effect) => effect.kind === "file" || runsOnHost(effect)),
  );
  return (
    failOn(findings) ??
    (local.length
      ? askPerson(
          `May the model see local paths? No stack trace is returned, but errors of ${namesOf(local)} can quote a path or a command.`,
          local,
        )
      : unlessHidden(
          server,
          "What do its errors show?",
          pass("No stack trace is returned, and no tool touches a file or a program.", handlersOf(server)),
        ))
  );
});

const results = onceFollowed(({ server, findings }) => {
  const relays = handlersOf(server).filter(({ effects }) => effects.some((effect) => !onlyInspects(effect)));
  const clean = "The environment is not returned, and no unescaped HTML was seen.";
  return (
    failOn(findings) ??
    (relays.length
      ? askPerson(`Does what ${namesOf(relays)} can return hold personal or confidential data? ${clean}`, relays)
      : unlessHidden(
          server,
          "What do its results hold?",
          pass(`No tool reads anything outside the server. ${clean}`, handlersOf(server)),
        ))
  );
});

export const DATA_ANSWERS: Record<string, Answerer> = {
  E2: variables,
  E3: leaks,
  E4: custody,
  E5: errors,
  E6: results,
  E7: onceFollowed(
    ({ server, findings }) =>
      failOn(findings) ??
      unlessHidden(
        server,
        "Does a library log the calls?",
        pass("No tool logs all its arguments under the default settings.", handlersOf(server)),
      ),
  ),
};
