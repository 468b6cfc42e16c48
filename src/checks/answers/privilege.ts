// B1 to B9: what the tools can do.

import type { Effect } from "../../model/server-map.ts";
import { isAtLeast } from "../../model/severity.ts";
import { describeEffect } from "../capabilities.ts";
import { handlersOf } from "../check.ts";
import { effectsOf, practicesOf } from "../conduct.ts";
import { changeOf, hostOf, libraryOf, onlyInspects, runsOnHost, takenWhole, usesNetwork } from "../effects.ts";
import { containerFacts } from "../privilege/containers.ts";
import { isOffered, writes, writingOf } from "../privilege/writing.ts";
import { domainOf, isLocal } from "../secret/issuers.ts";
import { counted, listed } from "../wording.ts";
import {
  type Answerer,
  askPerson,
  failOn,
  namesOf,
  notApplicable,
  notChecked,
  onceFollowed,
  pass,
  unlessHidden,
} from "./answer.ts";
import { ownCodeOnly } from "./input.ts";

/** What a library does with input is unknown, so nothing can be said of all that such a tool does. */
const ofWholeTools = (answerer: Answerer): Answerer =>
  onceFollowed((inquiry) => {
    const partial = handlersOf(inquiry.server).filter(({ coverage }) => coverage !== "complete");
    return partial.length
      ? notChecked(`What ${namesOf(partial)} can do was followed only in part.`)
      : answerer(inquiry);
  });

/** The weighty findings of an input rule, which say that a limit is missing. */
const unconfined = (rule: string, { allFindings }: Parameters<Answerer>[0]) =>
  allFindings.filter((finding) => finding.rule === rule && isAtLeast(finding.severity, "medium"));

const readOnlyMode: Answerer = ({ server, findings, doubts }) => {
  const found = failOn(findings);
  if (found) return found;
  const offered = server.tools.filter(isOffered);
  const writers = offered.filter(writes);
  const modes = practicesOf(server, "read-only-mode");
  const mode = modes.find(({ value }) => writers.every(({ switches }) => switches?.includes(value)));
  if (writers.length && mode)
    return pass(`${mode.value} decides whether ${namesOf(writers)} ${writers.length > 1 ? "are" : "is"} offered.`, [
      mode,
    ]);
  if (writers.length) {
    const settings = modes.length ? modes.map(({ value }) => value) : writers.flatMap(({ switches }) => switches ?? []);
    return settings.length
      ? askPerson(
          `Does ${listed(settings, 3, "or")} stop ${namesOf(writers)}? Review it with that setting and --needs read to see.`,
          modes.length ? modes : writers,
        )
      : askPerson(`Do you need ${namesOf(writers)}, which can change things? No read-only mode was found.`, writers);
  }
  if (doubts[0]) return notChecked(doubts[0]);
  const unclear = offered.filter((tool) => writingOf(tool) === "maybe");
  if (unclear.length)
    return askPerson(
      `Does ${namesOf(unclear, "or")} change anything? Name and annotations do not say, and a call such as a POST may or may not.`,
      unclear,
    );
  const optional = server.tools.filter(writes);
  const detail = optional.length
    ? `No tool writes under these settings; ${namesOf(optional)} must be turned on.`
    : "No tool writes, deletes or pays.";
  return unlessHidden(server, "Can any tool write?", pass(detail, handlersOf(server)));
};

const verbsOf = (effects: Effect[]) => listed(effects.map((effect) => `${changeOf(effect) ?? "read"}s`).sort());

function programsNote(effects: Effect[]): string {
  const programs = effects.filter(runsOnHost);
  return programs.length ? `It ${listed(programs.map(describeEffect))}, whose own doings are not seen.` : "";
}

const fileAccess: Answerer = (inquiry) => {
  const { server, doubts } = inquiry;
  const open = unconfined("input/path-traversal", inquiry);
  const found = failOn(open);
  if (found) return found;
  if (doubts[0]) return notChecked(doubts[0]);
  if (open.length) return askPerson(`Does the check shown in the finding hold? ${open[0]?.message}`, open);
  const effects = handlersOf(server).flatMap((handler) => handler.effects);
  const files = effects.filter((effect) => effect.kind === "file" && !onlyInspects(effect));
  const chosen = files.some(({ flows }) => flows.some(({ role }) => role !== "data"));
  const own = !files.length
    ? "No tool reads or writes a file."
    : `It ${verbsOf(files)} files, ${chosen ? "and a path from the caller stays inside its folder" : "at paths that the caller does not choose"}.`;
  const programs = programsNote(effects);
  if (programs)
    return askPerson(
      `Which files may those programs touch? ${programs} Apart from that: ${own}`,
      effects.filter(runsOnHost),
    );
  return unlessHidden(
    server,
    "Which files can it touch?",
    files.length ? pass(own, files) : notApplicable(own, handlersOf(server)),
  );
};

const hosts: Answerer = (inquiry) => {
  const { server, scan, findings, doubts } = inquiry;
  const open = unconfined("input/ssrf", inquiry);
  const found = failOn(open);
  if (found) return found;
  const reports = findings.filter(({ rule }) => rule === "privilege/telemetry");
  if (reports.length) return askPerson(`Do you accept its telemetry? ${reports[0]?.message}`, reports);
  if (doubts[0]) return notChecked(doubts[0]);
  if (open.length) return askPerson(`Does the check shown in the finding hold? ${open[0]?.message}`, open);
  const calls = effectsOf(server).filter(usesNetwork);
  const fixed = [...new Set(calls.flatMap((call) => hostOf(call) ?? []))];
  const documents = scan.texts.flatMap(({ kind, text }) => (kind === "readme" ? text.toLowerCase() : []));
  const isNamed = (host: string) =>
    isLocal(host) || documents.some((text) => text.includes(domainOf(host).split(".")[0] ?? host));
  const undocumented = fixed.filter((host) => !isNamed(host));
  const unknown = calls
    .filter((call) => !hostOf(call))
    .map((call) =>
      call.kind === "service" ? `the service of ${libraryOf(call)}` : "an address that is configured or worked out",
    );
  const programs = programsNote(handlersOf(server).flatMap(({ effects }) => effects));
  const known = calls.length ? `It calls ${listed([...fixed, ...unknown], 6)}.` : "It makes no request itself.";
  if (undocumented.length)
    return askPerson(`Should it call ${listed(undocumented)}? Its README does not say. ${known}`, calls);
  if (unknown.length || programs)
    return askPerson(
      `Are these the hosts that you expect? ${known} ${programs}`.trim(),
      calls.length ? calls : handlersOf(server),
    );
  return unlessHidden(
    server,
    "Which hosts does it call?",
    calls.length ? pass(`${known} Its README names each.`, calls) : pass(known, handlersOf(server)),
  );
};

const STORE = /mongo|redis|neo4j|supabase|dynamo|firestore|elastic|qdrant|pinecone|prisma|cassandra|clickhouse/i;

const database = onceFollowed(({ server }) => {
  const queries = effectsOf(server).filter(
    ({ kind, api }) => kind === "sql" || (kind === "service" && STORE.test(api)),
  );
  if (!queries.length)
    return unlessHidden(
      server,
      "Does it use a database?",
      notApplicable("It makes no call to a database.", handlersOf(server)),
    );
  if (queries.every(({ traits }) => traits.includes("read-only-connection")))
    return pass("Its connection is opened read-only.", queries);
  const needs = queries.some((query) => query.kind === "sql" && takenWhole(query))
    ? "runs the caller's statements"
    : verbsOf(queries);
  return askPerson(
    `Which rights does its database account have? Through ${listed(queries.map(libraryOf))} it ${needs}.`,
    queries,
  );
});

const untrustedText: Answerer = ({ server, doubts }) => {
  const offered = server.tools.filter(isOffered);
  const readers = offered.filter(({ effects }) =>
    effects.some((effect) => changeOf(effect) === null && !onlyInspects(effect)),
  );
  const actors = offered.filter(
    (tool) => writes(tool) || tool.effects.some((effect) => usesNetwork(effect) && takenWhole(effect)),
  );
  if (readers.length && actors.length) {
    const first = readers.filter((tool) => !actors.includes(tool));
    return askPerson(
      `Does your client ask before each call of ${namesOf(actors)}? What ${namesOf(first.length ? first : readers)} returns was written by others, and can ask for such a call.`,
      actors,
    );
  }
  if (doubts[0]) return notChecked(doubts[0]);
  const unclear = offered.filter((tool) => writingOf(tool) === "maybe");
  if (readers.length && unclear.length)
    return askPerson(`Can ${namesOf(unclear)} act or send? Text from outside could then drive it.`, unclear);
  const detail = readers.length
    ? "None of its tools acts or sends. Those of other servers may."
    : "None of its tools returns text from outside.";
  return unlessHidden(
    server,
    "Does one tool return text from outside while another acts?",
    pass(detail, handlersOf(server)),
  );
};

const rights: Answerer = ({ server, scan, findings, doubts }) => {
  const users = containerFacts(scan);
  const found = failOn(findings);
  if (found) return found;
  if (doubts[0]) return notChecked(doubts[0]);
  if (users.length) return pass("Its container runs as a user other than root, and it does not use sudo.", users);
  return askPerson(
    "Which account will run it? It has all the rights of that account. It ships no container, and does not use sudo.",
    server.transports,
  );
};

export const PRIVILEGE_ANSWERS: Record<string, Answerer> = {
  B1: ofWholeTools(({ server }) =>
    pass(
      `${counted(handlersOf(server).length, "handler")} followed to the end; see the table of tools.`,
      handlersOf(server),
    ),
  ),
  B2: ofWholeTools(({ server }) =>
    pass(
      "No tool that claims to read was seen to change anything, and no unlisted tool adds power.",
      handlersOf(server),
    ),
  ),
  B3: readOnlyMode,
  B4: ({ server, doubts }) =>
    doubts[0]
      ? notChecked(doubts[0])
      : pass(`No tool openly takes any command, code, SQL, path or URL${ownCodeOnly(server)}.`, handlersOf(server)),
  B5: fileAccess,
  B6: hosts,
  B7: database,
  B8: untrustedText,
  B9: rights,
};
