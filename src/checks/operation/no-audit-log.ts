import type { Handler } from "../../model/server-map.ts";
import { defineCheck } from "../check.ts";
import { sighting } from "../conduct.ts";
import { counted } from "../wording.ts";

export const logsCalls = ({ conduct }: Handler): boolean =>
  !!conduct?.practices.some(({ kind, value, settings }) => kind === "log" && value === "normal" && !settings.length);

export default defineCheck({
  id: "operation/no-audit-log",
  title: "Calls are not logged",
  answers: ["F1"],
  cwe: [778],
  guide: {
    impact: "After an incident, the server cannot tell you what was done through it.",
    owasp: ["MCP08:2025", "A09:2025"],
    why: "A line for each call is the only record that does not depend on the client.",
    severity: "Info.",
    example: {
      language: "js",
      before: "async ({ id }) => deleteNote(id)",
      after: 'async ({ id }) => { console.error("delete_note", id); return deleteNote(id); }',
    },
    limits: ["Logging by a framework's middleware, or by the client, is not seen."],
  },
  *run(server) {
    const silent = server.tools.filter(
      (tool) => tool.conduct && tool.coverage === "complete" && tool.effects.length && !logsCalls(tool),
    );
    const [first] = silent;
    if (!first) return;
    yield {
      ...sighting(first, "nothing logs a call"),
      handlers: [],
      identity: "log",
      severity: "info",
      confidence: "medium",
      message:
        silent.length === server.tools.length
          ? "Calls of its tools leave no line in a log."
          : `Calls of ${silent.length} of its ${counted(server.tools.length, "tool")} leave no line in a log.`,
      fix: "Write the time, the tool and the outcome of each call to standard error.",
    };
  },
});
