import { defineCheck } from "../check.ts";
import { disclosuresOf, doer, sighting } from "../conduct.ts";

export default defineCheck({
  id: "exposure/stack-trace",
  title: "Errors give away stack traces",
  answers: ["E5"],
  cwe: [209],
  guide: {
    impact: "The caller learns paths, user names and versions on this machine.",
    owasp: ["MCP10:2025", "LLM02:2025", "A10:2025"],
    why: "A stack trace is of no use to the model, and tells an attacker how the machine is laid out.",
    severity: "Low.",
    example: {
      language: "js",
      before: "catch (error) { return text(error.stack); }",
      after: "catch (error) { console.error(error); return text(error.message); }",
    },
    limits: ["A path inside an error's message is not seen."],
  },
  *run(server) {
    for (const use of disclosuresOf(server)) {
      if (use.kind !== "stack" || use.settings.length || !/^(result|markup|error)$/.test(use.sink)) continue;
      yield {
        ...sighting(use, "a stack trace is returned"),
        cause: "stack",
        identity: "stack",
        severity: "low",
        confidence: "high",
        message: `${doer(use.handler)} returns a stack trace when it fails.`,
        fix: "Log the trace, and return a short message.",
      };
    }
  },
});
