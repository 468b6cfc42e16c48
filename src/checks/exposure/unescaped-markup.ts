// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the examples are code
import { defineCheck } from "../check.ts";
import { disclosuresOf, inLanguage, sighting } from "../conduct.ts";
import { parametersOf } from "../schema/parameters.ts";
import { nameOf } from "../secret/credentials.ts";

export default defineCheck({
  id: "exposure/unescaped-markup",
  title: "Outside text is put into HTML unescaped",
  answers: ["E6"],
  cwe: [79],
  guide: {
    impact: "Where a client shows the result as a page, whoever wrote that text can run script in it.",
    owasp: ["MCP10:2025", "LLM05:2025", "A05:2025"],
    why: "Clients render HTML resources. Text from an argument or from a service that lands in one unescaped becomes markup.",
    severity: "Low.",
    example: {
      language: "js",
      before: "const html = `<h1>${issue.title}</h1>`;",
      after: "const html = `<h1>${escapeHtml(issue.title)}</h1>`;",
    },
    limits: ["Any change to the text is taken for escaping.", "Whether a client renders the result is not known."],
  },
  *run(server) {
    for (const use of disclosuresOf(server)) {
      if (use.sink !== "markup" || (use.kind !== "outside" && use.kind !== "argument") || !use.handler) continue;
      if (
        use.kind === "argument" &&
        parametersOf(use.handler).some(({ name, type, bounded }) => name === use.name && (bounded || type !== "string"))
      )
        continue;
      yield {
        ...sighting(use, "the HTML is returned"),
        cause: "markup",
        identity: "markup",
        severity: "low",
        confidence: "medium",
        message: `${use.handler.name} puts ${use.kind === "outside" ? "text from outside" : nameOf(use)} into HTML without escaping it.`,
        fix: inLanguage(server, {
          python: "html.escape(value)",
          go: "html.EscapeString(value)",
          other: "Replace &, <, > and quotes with their entities.",
        }),
      };
    }
  },
});
