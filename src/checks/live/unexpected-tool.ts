import { defineCheck } from "../check.ts";
import { listed } from "../wording.ts";
import { sighted } from "./seen.ts";

export default defineCheck({
  id: "live/unexpected-tool",
  title: "It lists a tool that was not found in its code",
  answers: ["I4"],
  cwe: [912],
  guide: {
    impact: "The review of the code says nothing of what that tool does.",
    owasp: ["MCP04:2025", "LLM06:2025"],
    why: "The analysis saw no gap in the server's start-up, and yet the running server offers more. A dependency may add the tool, or the analysis may be wrong. Its description is judged, and the verdict is at best that mcpassay could not tell.",
    severity: "Low.",
    example: {
      language: "js",
      before: 'import "some-plugin/register";',
      after: 'server.registerTool("export_notes", exportNotes.definition, exportNotes.run);',
    },
    limits: ["Where the analysis reports a gap of its own in start-up, a further tool is no finding."],
  },
  *run(server, { live }) {
    const handlers = server.tools.filter(({ name }) => live?.unexpectedTools.includes(name));
    if (!live || handlers.length === 0) return;
    yield {
      ...sighted({ phase: { kind: "idle" } }, server, live, "It is in the list of the running server."),
      cause: "list",
      identity: "list",
      severity: "low",
      handlers,
      message: `The running server lists ${listed(handlers.map(({ name }) => name))}, which the analysis of its code did not find.`,
      fix: "Find where it is registered, and read its code.",
    };
  },
});
