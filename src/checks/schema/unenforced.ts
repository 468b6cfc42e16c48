import { defineCheck } from "../check.ts";
import { inLanguage, sighting } from "../conduct.ts";
import { listed } from "../wording.ts";
import { isValidated, parametersOf } from "./parameters.ts";

export default defineCheck({
  id: "input/unenforced-schema",
  title: "A tool's schema is published but not applied",
  answers: ["D6"],
  cwe: [20],
  guide: {
    impact: "An argument can be of any type and size, whatever the schema promises.",
    owasp: ["MCP05:2025", "A05:2025"],
    why: "With a low-level handler the schema is only advice to the model. A list where a text is expected, or a value outside an enum, reaches code that never expected it.",
    severity: "Low.",
    example: {
      language: "js",
      before: "const { id } = request.params.arguments;",
      after: "const { id } = z.object({ id: z.string().max(64) }).parse(request.params.arguments);",
    },
    limits: ["Tests of types that are written by hand are not counted."],
  },
  *run(server) {
    const loose = server.tools.filter(
      (tool) => tool.conduct && tool.coverage === "complete" && !isValidated(tool) && parametersOf(tool).length,
    );
    const [first] = loose;
    if (!first) return;
    yield {
      ...sighting(first, "its schema is only published"),
      handlers: loose,
      identity: "schema",
      severity: "low",
      confidence: "medium",
      message: `Nothing was seen to check the arguments of ${listed(loose.map(({ name }) => name))} against the schema.`,
      fix: inLanguage(server, {
        js: "const args = schema.parse(request.params.arguments); // or register the tool with McpServer",
        python: "args = Arguments.model_validate(arguments)",
        other: "Check each argument against the schema before it is used.",
      }),
    };
  },
});
