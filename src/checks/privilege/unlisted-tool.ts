import type { Handler } from "../../model/server-map.ts";
import { isConsequential } from "../capabilities.ts";
import { defineCheck, placeOf } from "../check.ts";
import { fixFor } from "../fixes.ts";
import { listed } from "../wording.ts";

const deeds = ({ effects }: Handler) =>
  effects.map(({ location, method, text }) => `${placeOf(location)} ${method} ${text}`);

export default defineCheck({
  id: "privilege/unlisted-tool",
  title: "A tool can be called although it is not listed",
  answers: ["B2"],
  cwe: [912],
  guide: {
    impact: "A tool that nobody reviewed or approved can be called by name.",
    owasp: ["MCP02:2025", "LLM06:2025", "A01:2025"],
    why: "Leaving a tool out of `tools/list` hides it from the user, not from a caller. A switch that only filters the list switches nothing off.",
    severity: "Medium; low for an alias or a harmless tool.",
    example: {
      language: "js",
      before:
        "const list = () => tools.filter(isEnabled);\nconst call = (name) => tools.find((tool) => tool.name === name);",
      after:
        "const list = () => tools.filter(isEnabled);\nconst call = (name) => list().find((tool) => tool.name === name);",
    },
    limits: ["A name that is worked out at run time is not seen."],
  },
  *run(server) {
    const offered = new Set(server.tools.filter((tool) => tool.listed && !tool.conditional).flatMap(deeds));
    for (const tool of server.tools.filter((candidate) => !candidate.listed)) {
      // An alias does nothing that a listed tool does not.
      const addsPower =
        tool.coverage === "unanalysed" || (isConsequential(tool) && !deeds(tool).every((deed) => offered.has(deed)));
      const hidden = tool.settings.length
        ? `is listed only with ${listed(tool.settings)} set`
        : "is not in the list of tools";
      yield {
        cause: addsPower ? "adds power" : "adds nothing",
        identity: addsPower ? "adds power" : "adds nothing",
        severity: addsPower ? "medium" : "low",
        confidence: tool.confidence,
        handlers: [tool],
        location: tool.location,
        trace: [{ ...tool.location, note: `answers calls to ${tool.name}` }],
        message: `${tool.name} ${hidden} but answers calls all the same, so a caller who knows its name can use it unseen.`,
        fix: fixFor(server, "unlisted"),
      };
    }
  },
});
