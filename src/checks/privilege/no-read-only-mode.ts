import { defineCheck } from "../check.ts";
import { practicesOf, sighting } from "../conduct.ts";
import { listed } from "../wording.ts";
import { isOffered, writes, writingOf } from "./writing.ts";

export default defineCheck({
  id: "privilege/no-read-only-mode",
  title: "Tools that write cannot be switched off",
  answers: ["B3"],
  cwe: [272],
  guide: {
    impact: "Whoever wants only to read must also give the model the power to change and delete.",
    owasp: ["MCP02:2025", "LLM06:2025"],
    why: "Most people install a server to look things up. If its writing tools come along regardless, one misled call can change what they only wanted to read.",
    severity: "Low.",
    example: {
      language: "js",
      before: 'server.registerTool("delete_note", config, deleteNote);',
      after: 'if (!process.env.READ_ONLY) server.registerTool("delete_note", config, deleteNote);',
    },
    limits: ["A mode is recognised by the name of its variable or flag."],
  },
  *run(server) {
    const offered = server.tools.filter(isOffered);
    const writers = offered.filter(writes);
    const [first] = writers;
    if (!first || !server.conduct || practicesOf(server, "read-only-mode").length) return;
    if (!offered.some((tool) => writingOf(tool) === "no") || writers.every(({ switches }) => switches?.length)) return;
    yield {
      ...sighting(first, `${first.name} is always offered`),
      handlers: writers,
      identity: "mode",
      severity: "low",
      confidence: "medium",
      message: `${listed(writers.map(({ name }) => name))} can change things, and no read-only mode was found.`,
      fix: "Deny these tools in your client, or give the server a credential that can only read.",
    };
  },
});
