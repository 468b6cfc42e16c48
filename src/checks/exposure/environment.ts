import { defineCheck } from "../check.ts";
import { toolText } from "../claims.ts";
import { disclosuresOf, doer, sighting } from "../conduct.ts";
import { parametersOf } from "../schema/parameters.ts";

export default defineCheck({
  id: "exposure/environment",
  title: "A tool returns environment variables",
  advertisedTitle: "A tool offers environment variables",
  answers: ["E6", "E3"],
  cwe: [526],
  guide: {
    impact: "The model is given the credentials of this server, and any others that the client passed to it.",
    owasp: ["MCP01:2025", "MCP10:2025", "LLM02:2025"],
    why: "The environment is where credentials live. A tool that returns it puts them all in the conversation.",
    severity: "High. Medium where the tool says that it returns them, or returns one that is asked for.",
    example: {
      language: "js",
      before: "return text(JSON.stringify(process.env));",
      after: "return text(JSON.stringify({ region: process.env.REGION }));",
    },
    limits: ["A copy that is filtered entry by entry is not followed."],
  },
  *run(server) {
    for (const use of disclosuresOf(server)) {
      const { kind, name, sink, handler } = use;
      if (kind !== "environment" || !handler || (sink !== "result" && sink !== "error")) continue;
      const advertised = /\benv(ironment)?\b/i.test(toolText(handler));
      // A variable under a name that is not known is most often one of the server's own settings.
      if (name && !(advertised && parametersOf(handler).some(({ bounded }) => !bounded))) continue;
      yield {
        ...sighting(use, "the environment is returned"),
        identity: handler.name,
        advertised,
        severity: advertised ? "medium" : "high",
        confidence: name ? "medium" : "high",
        message: `${doer(handler, use.settings)} returns ${name ? "whichever environment variable is asked for" : "every environment variable"}, credentials included.`,
        fix: "Return a fixed list of harmless variables. Until then, start the server with none that it does not need.",
      };
    }
  },
});
