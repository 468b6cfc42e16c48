// F1 to F4: running the server.
import { handlersOf } from "../check.ts";
import { effectsOf, practicesOf } from "../conduct.ts";
import { logsCalls } from "../operation/no-audit-log.ts";
import { mayWait } from "../operation/no-limits.ts";
import { isOffered, writingOf } from "../privilege/writing.ts";
import { credentialsOf } from "../review/credentials.ts";
import { listed } from "../wording.ts";
import {
  type Answerer,
  askPerson,
  failOn,
  namesOf,
  onceFollowed,
  pass,
  unlessHidden,
  unlessLoggedIn,
} from "./answer.ts";

const audit = onceFollowed(({ server, findings }) => {
  const logging = server.tools.filter(logsCalls);
  const known = `${logging.length} of ${server.tools.length} tools were seen to log a call; one that the SDK refuses never reaches them.`;
  const logs = practicesOf(server, "log");
  return (
    failOn(findings) ??
    askPerson(`Does your client keep a log of calls and refusals? ${known}`, logs.length ? logs : handlersOf(server))
  );
});

const limits = onceFollowed(({ server, findings }) => {
  const effects = handlersOf(server).flatMap((handler) => handler.effects);
  const [rate, output] = [practicesOf(server, "rate-limit"), practicesOf(server, "truncation")];
  const isLocal = server.transports.every(({ kind }) => kind === "stdio");
  if (!effects.length && isLocal)
    return unlessHidden(
      server,
      "Are its calls limited?",
      pass("Only its own client can call it, and no tool waits for or reads anything outside.", handlersOf(server)),
    );
  const seen = (practices: typeof rate) =>
    practices.length ? listed(practices.map(({ value }) => value)) : "none seen";
  const timeouts =
    effects.some((effect) => mayWait(effect) && effect.traits.includes("timeout")) ||
    practicesOf(server, "timeout").length
      ? "set"
      : "none seen";
  const found = failOn(findings);
  const known = `Rate limit: ${seen(rate)}. Output limit: ${seen(output)}.`;
  if (found) return { ...found, detail: `${found.detail} ${known}` };
  return askPerson(`Are these limits enough for your use? Timeouts: ${timeouts}. ${known}`, [
    ...rate,
    ...output,
    ...effects,
    ...server.transports,
  ]);
});

const retries = onceFollowed(({ server, findings }) => {
  const acting = server.tools.filter((tool) => isOffered(tool) && writingOf(tool) !== "no");
  const unsafe = acting.filter(({ annotations }) => annotations.idempotentHint !== true);
  const own =
    practicesOf(server, "retry").length > 0 || effectsOf(server).some(({ traits }) => traits.includes("retried"));
  const known = own ? "It retries some requests itself." : "It was not seen to retry by itself.";
  if (findings.length || unsafe.length)
    return (
      failOn(findings) ??
      askPerson(
        `What happens if ${namesOf(unsafe, "or")} is called twice? Nothing marks that as safe. ${known}`,
        unsafe,
      )
    );
  const paid = credentialsOf(server).filter(({ tools }) => tools.length);
  if (paid.length)
    return askPerson(`Is each call with ${namesOf(paid)} billed? No tool repeats a change. ${known}`, paid);
  if (acting.length)
    return askPerson(
      `Is it true that ${namesOf(acting)} can be repeated safely? They say so themselves. ${known}`,
      acting,
    );
  return unlessHidden(
    server,
    "Can a call change anything?",
    pass("No tool changes anything or uses a credential.", handlersOf(server)),
  );
});

const stopping: Answerer = (inquiry) => {
  const { transports } = inquiry.server;
  const credentials = credentialsOf(inquiry.server).filter(({ lifetime }) => lifetime !== "per-request");
  const listens = transports.some(({ kind, conditional }) => kind !== "stdio" && !conditional);
  const stop = listens
    ? "It listens until its process is ended."
    : "Removing it from the client and restarting that stops it.";
  if (credentials.length)
    return askPerson(
      `Who can revoke ${namesOf(credentials)} within five minutes? ${credentials
        .slice(0, 2)
        .map(({ revoke }) => revoke)
        .join(" ")} ${stop}`,
      credentials,
    );
  return onceFollowed(({ server }) =>
    listens || !transports.length
      ? askPerson("Who can end its process within five minutes? It was not seen to hold a credential.", transports)
      : unlessLoggedIn(
          server,
          "Who can lock its account within five minutes?",
          pass(`It holds no credential. ${stop}`, transports),
        ),
  )(inquiry);
};

export const OPERATION_ANSWERS: Record<string, Answerer> = { F1: audit, F2: limits, F3: retries, F4: stopping };
