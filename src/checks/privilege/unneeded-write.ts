import { describeEffect } from "../capabilities.ts";
import { defineCheck } from "../check.ts";
import { practicesOf, sighting } from "../conduct.ts";
import { changeOf, runsOnHost } from "../effects.ts";
import { isOffered, writingOf } from "./writing.ts";

export default defineCheck({
  id: "privilege/unneeded-write",
  title: "A tool can write, and you only need to read",
  answers: ["B3"],
  cwe: [272],
  guide: {
    impact: "The model can change or delete things, which your use does not call for.",
    owasp: ["MCP02:2025", "LLM06:2025"],
    why: "With `--needs read` you state that you only read through this server. Each tool that can do more is then power given away for nothing.",
    severity:
      "Only with `--needs read`. High for a tool that writes, deletes, pays or runs the caller's commands; medium for one that may.",
    example: {
      language: "json",
      before: '{ "command": "notes-mcp" }',
      after: '{ "command": "notes-mcp", "env": { "READ_ONLY": "true" } }',
    },
    limits: ["Tools that the given settings do not offer are left out."],
  },
  *run(server, { needs }) {
    if (needs !== "read") return;
    const mode = practicesOf(server, "read-only-mode")[0]?.value;
    for (const tool of server.tools.filter(isOffered)) {
      const writing = writingOf(tool);
      if (writing === "no") continue;
      const change = tool.effects.find((effect) => changeOf(effect) ?? runsOnHost(effect));
      const unclear = `${tool.name} does not claim to only read, and nothing shows that it does.`;
      yield {
        ...sighting({ location: tool.location, handler: tool }, `${tool.name} is offered`),
        cause: tool.name,
        habit: writing,
        identity: tool.name,
        severity: writing === "yes" ? "high" : "medium",
        confidence: writing === "yes" ? "high" : "medium",
        message:
          writing === "yes"
            ? `${tool.name} can change things${change ? ` (it ${describeEffect(change)})` : ""}, and you need only to read.`
            : unclear,
        fix: mode
          ? `Turn writing off with ${mode}, and review it again with that setting.`
          : "Deny it in your client, or give the server a credential that can only read.",
      };
    }
  },
});
