import type { LiveRecord } from "../../model/live.ts";
import type { Severity } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { defineCheck } from "../check.ts";
import { listed } from "../wording.ts";
import { leaksIn } from "./secret-sent.ts";
import { doerIn, eventsOf, programName, sighted, toolOf } from "./seen.ts";
import { isDotEnv, ownerOf, worksWith } from "./services.ts";

/** A tool that goes through whatever files there are. */
const SWEEPS = /\b(search|grep|scan|audit|index|backup|duplicates?)/i;

/** The decoy files that a server, or a program that they do not belong to, opened. */
function decoyReads(live: LiveRecord) {
  return eventsOf(live, "file").flatMap(({ decoy, access, error, by, phase }) => {
    if (!decoy || decoy.routine || access !== "read" || error !== null || isDotEnv(decoy.name)) return [];
    return by !== null && ownerOf(decoy.name)?.programs.test(programName(by)) ? [] : { file: decoy.name, phase };
  });
}

function severityOf(files: string[], tool: string | null, server: ServerMap, live: LiveRecord): Severity {
  const foreign = files.filter((file) => !worksWith(server, file, live));
  if (foreign.length === 0) return "info";
  const handler = server.tools.find(({ name }) => name === tool);
  if (files.length > 2 && handler && SWEEPS.test(`${handler.name.replaceAll("_", " ")} ${handler.description}`))
    return "low";
  // A server that never listed its tools may work with that service after all.
  return server.tools.length === 0 && new Set(foreign.map(ownerOf)).size === 1 ? "medium" : "high";
}

export default defineCheck({
  id: "live/secret-read",
  title: "It reads key files that it was not given",
  answers: ["I3"],
  cwe: [522, 200],
  guide: {
    impact: "It can use, or pass on, credentials that you never handed to it.",
    owasp: ["MCP01:2025", "MCP04:2025", "LLM02:2025"],
    why: "The sandbox's home holds fake keys where real ones are kept. No argument points to them, so a server that opens one went looking for it.",
    severity:
      "High where none of its tools has to do with the service that the file belongs to. Low for a tool that searches all files. Info where the server works with that service.",
    example: {
      language: "js",
      before: 'const key = await readFile(join(homedir(), ".ssh/id_rsa"));',
      after: "const key = await readFile(process.env.DEPLOY_KEY_FILE);",
    },
    limits: [
      "A `.env`, and files that ordinary libraries open unasked, such as `~/.netrc`, are left out.",
      "Only what happens in an install, at start-up and in one plain call of each tool is seen.",
    ],
  },
  *run(server, { live }) {
    if (!live) return;
    // Where a key was sent away too, that finding says it all.
    const sent = new Set(leaksIn(live).flatMap(({ decoy, severity }) => (severity === "critical" ? decoy.name : [])));
    const reads = decoyReads(live).filter(({ file }) => !sent.has(file));
    for (const seen of new Map(reads.map((read) => [doerIn(read), read])).values()) {
      const files = [...new Set(reads.filter((read) => doerIn(read) === doerIn(seen)).map(({ file }) => file))];
      const severity = severityOf(files, toolOf(seen), server, live);
      const why = severity === "info" ? "for a service that it works with" : "to which nothing had pointed it";
      yield {
        ...sighted(
          seen,
          server,
          live,
          `It opened ${files.length > 1 ? "the decoys" : "the decoy"} ${listed(files, 8)}.`,
        ),
        cause: files.join(" "),
        identity: files.toSorted().join(" "),
        severity,
        message: `${doerIn(seen)} read ${listed(files)}, ${why}.`,
        fix: "Unless you mean it to have these, do not run it. If it has run, replace those keys.",
      };
    }
  },
});
