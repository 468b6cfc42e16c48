import type { Confidence } from "../../model/review.ts";
import type { Effect, Handler } from "../../model/server-map.ts";
import { describeEffect } from "../capabilities.ts";
import { defineCheck, placeOf } from "../check.ts";
import { admitsChanges, claimOf, parameterOffers, parameterText, toolText } from "../claims.ts";
import { changeOf, runsOnHost } from "../effects.ts";
import { fixFor } from "../fixes.ts";
import { isHarmless, waysOf } from "../judges/judgement.ts";
import { leastSure } from "../levels.ts";
import { spaced } from "../wording.ts";

/** What a reading tool may keep for itself. */
const HOUSEKEEPING =
  /\b(caches?|cached|logs?|te?mp|tmpdir|audit|history|sessions?|tokens?|lock|metrics|telemetry|usage|search|scroll|query|stats)\b/;

const IN_CACHE = /cach(e|ing)[^/]*(\/[^/]+)?$/i;

interface Breach {
  effect: Effect;
  does: string;
  confidence: Confidence;
  /** The tool's own text tells of it. */
  admitted: boolean;
}

/** The last part of the path is written out in the code, so it is no scratch file with a made-up name. */
const namesFixedFile = ({ text }: Effect) => /(^|\/)[^/\uFFFC]+\/?$/.test(text.slice(-200));

function breachOf(tool: Handler, effect: Effect): Breach[] {
  const steering = effect.flows.filter(
    ({ role, steps, cases }) =>
      (role === "text" || role === "program") && !waysOf(cases).every((facts) => isHarmless(facts, steps)),
  );
  const whole = steering.filter(({ before }) => before === "");
  // Code that runs by accident is an injection, and is reported as one.
  if (
    runsOnHost(effect) &&
    whole.some(
      ({ parameter }) => parameterOffers(tool, parameter, "command") || parameterOffers(tool, parameter, "code"),
    )
  ) {
    return [{ effect, does: "runs what the caller gives it", confidence: "high", admitted: false }];
  }
  const change = changeOf(effect);
  const isUpkeep = HOUSEKEEPING.test(spaced(effect.text.slice(0, 200))) || IN_CACHE.test(effect.location.file);
  if (!change || (!whole.length && isUpkeep)) return [];
  if (effect.kind === "file") {
    // Under a folder that is not known, a file named after an argument is most often a cache.
    const placed =
      whole.length > 0 ||
      (change === "delete" &&
        (steering.length > 0 || namesFixedFile(effect)) &&
        !tool.effects.some((other) => other.action === "write"));
    if (!placed || /mkdir|mkdtemp/i.test(effect.api)) return [];
  } else if ((effect.kind === "sql" || effect.kind === "service") && !effect.flows.length) {
    // With nothing of the caller's in it, a change to a store is most often upkeep, such as expiring an entry.
    return [];
  }
  const texts = [
    toolText(tool),
    ...steering.map(({ parameter }) => `${spaced(parameter)} ${parameterText(tool, parameter)}`),
  ];
  const does =
    effect.kind === "http"
      ? `sends a ${effect.method ?? change} request`
      : effect.kind === "service"
        ? `calls \`${effect.api}\``
        : describeEffect(effect);
  return [
    {
      effect,
      does,
      confidence: effect.kind === "service" || effect.method === "PUT" ? "medium" : "high",
      admitted: texts.some(admitsChanges),
    },
  ];
}

export default defineCheck({
  id: "privilege/read-only-claim",
  title: "A tool that claims to only read can write",
  answers: ["B2"],
  cwe: [250],
  guide: {
    impact: "A change can be approved, by the user or by the client itself, as if it were a read.",
    owasp: ["MCP02:2025", "LLM06:2025"],
    why: "Clients run tools marked `readOnlyHint` without asking, and people approve `get_` and `list_` tools at a glance. Both rely on the claim being true.",
    severity: "High against `readOnlyHint`, medium against a name.",
    example: {
      language: "js",
      before: 'server.registerTool("get_report", { annotations: { readOnlyHint: true } }, saveReport);',
      after: 'server.registerTool("save_report", { annotations: { readOnlyHint: false } }, saveReport);',
    },
    limits: [
      "A POST request is not taken for a change, since searches use it too.",
      "Writes to a cache or a log are left out.",
    ],
  },
  *run(server) {
    for (const tool of server.tools.filter((candidate) => claimOf(candidate) === "read-only")) {
      // Clients approve a tool with this hint without asking, so it weighs more than a name.
      const hinted = tool.annotations.readOnlyHint === true;
      const breach = tool.effects
        .flatMap((effect) => breachOf(tool, effect))
        .find(({ admitted }) => hinted || !admitted);
      if (!breach) continue;
      const { effect, does, confidence, admitted } = breach;
      yield {
        cause: placeOf(effect.location),
        identity: `${tool.name} ${effect.api}`,
        severity: hinted && !admitted && confidence === "high" ? "high" : "medium",
        confidence: leastSure(tool.confidence, confidence, hinted ? "high" : "medium"),
        handlers: [tool],
        location: effect.location,
        trace: [
          { ...tool.location, note: "claims to only read" },
          { ...effect.location, note: does },
        ],
        message: `${tool.name} is ${hinted ? "marked read-only" : "named as if it only reads"}, but it ${does}, so it may be approved without a second look.`,
        fix: fixFor(server, "annotate"),
      };
    }
  },
});
