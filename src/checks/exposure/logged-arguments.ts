import type { Disclosure } from "../../model/conduct.ts";
import { defineCheck, placeOf } from "../check.ts";
import { sighting } from "../conduct.ts";
import { parametersOf } from "../schema/parameters.ts";

export default defineCheck({
  id: "exposure/logged-arguments",
  title: "Arguments are logged whole",
  answers: ["E7"],
  cwe: [532],
  guide: {
    impact: "Whatever the user passes through the tools is kept in a plain file.",
    owasp: ["MCP10:2025", "LLM02:2025", "A09:2025"],
    why: "Arguments hold messages, documents and sometimes passwords. A log of them is a second copy that nobody guards.",
    severity: "Low. Debug logs are no finding.",
    example: {
      language: "js",
      before: 'console.error("call", name, JSON.stringify(args));',
      after: 'console.error("call", name, Object.keys(args));',
    },
    limits: [
      "A tool with one argument is not judged, since logging it may be the record of the call.",
      "Logged results are not seen.",
    ],
  },
  *run(server) {
    for (const tool of server.tools) {
      const logged =
        tool.conduct?.disclosures.filter(
          ({ kind, sink, settings }) => kind === "argument" && sink === "log" && !settings.length,
        ) ?? [];
      const parameters = parametersOf(tool);
      const isAll = ({ name, location }: Disclosure) => {
        const here = logged.filter((other) => placeOf(other.location) === placeOf(location));
        return (
          name === "" ||
          (parameters.length > 1 && parameters.every((one) => here.some((other) => other.name === one.name)))
        );
      };
      const whole = parameters.some(({ bounded, type }) => !bounded && type === "string")
        ? logged.find(isAll)
        : undefined;
      if (!whole) continue;
      yield {
        ...sighting({ ...whole, handler: tool }, "the arguments are logged"),
        cause: "arguments",
        identity: "arguments",
        severity: "low",
        confidence: whole.indirect ? "medium" : "high",
        message: `${tool.name} writes all its arguments to the log.`,
        fix: "Log the tool's name and the names of its arguments, and leave their values to the debug level.",
      };
    }
  },
});
