import type { Effect, Handler } from "../../model/server-map.ts";
import { defineCheck } from "../check.ts";
import { inLanguage, practicesOf, sighting } from "../conduct.ts";
import { exposuresOf } from "../transport/exposure.ts";
import { counted } from "../wording.ts";

export const mayWait = ({ kind }: Effect): boolean => kind === "http" || kind === "shell" || kind === "process";

function unboundedCalls({ effects, conduct }: Handler): Effect[] {
  if (!conduct || conduct.practices.some(({ kind }) => kind === "timeout")) return [];
  return effects.filter((effect) => mayWait(effect) && !effect.traits.includes("timeout") && !effect.settings.length);
}

export default defineCheck({
  id: "operation/no-limits",
  title: "Calls have no limit of time or rate",
  answers: ["F2"],
  cwe: [770],
  guide: {
    impact: "A slow service or a runaway caller can hang the server, or run up a bill.",
    owasp: ["LLM10:2025", "A06:2025"],
    why: "A request without a timeout can wait for ever, and a listener without a rate limit passes on any number of calls at the user's cost.",
    severity: "Info.",
    example: {
      language: "js",
      before: "await fetch(url);",
      after: "await fetch(url, { signal: AbortSignal.timeout(30_000) });",
    },
    limits: ["A timer that the server sets by hand may be missed.", "Limits in a proxy or in the client are not seen."],
  },
  *run(server) {
    const waiting = server.tools.flatMap((handler) =>
      unboundedCalls(handler)
        .slice(0, 1)
        .map((effect) => ({ ...effect, handler })),
    );
    const exposed = exposuresOf(server).find(
      ({ listener, scope }) => listener.conduct && listener.reaches === "tools" && scope !== "loopback",
    );
    const unlimited = practicesOf(server, "rate-limit").length ? undefined : exposed?.listener;
    const place = waiting[0] ?? unlimited;
    if (!place) return;
    const faults = [
      ...(waiting.length
        ? [
            `${counted(waiting.length, "tool")} ${waiting.length > 1 ? "wait" : "waits"} for a request or a program with no timeout`,
          ]
        : []),
      ...(unlimited ? ["the listener has no rate limit"] : []),
    ];
    yield {
      ...sighting(place, waiting.length ? "no timeout is set" : "no rate limit is set"),
      handlers: [],
      identity: "limits",
      severity: "info",
      confidence: "medium",
      message: `${faults.join(", and ").replace(/^t/, "T")}.`,
      fix: waiting.length
        ? inLanguage(server, {
            js: "{ signal: AbortSignal.timeout(30_000) }",
            python: "timeout=30",
            go: "ctx, cancel := context.WithTimeout(ctx, 30*time.Second)",
            other: "Give each call a timeout.",
          })
        : "Limit the requests of each caller, in the server or in a proxy.",
    };
  },
});
