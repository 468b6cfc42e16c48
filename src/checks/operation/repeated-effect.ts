import { defineCheck } from "../check.ts";
import { sighting } from "../conduct.ts";
import { writes } from "../privilege/writing.ts";

export default defineCheck({
  id: "operation/repeated-effect",
  title: "A retry can repeat a change",
  answers: ["F3"],
  cwe: [837],
  guide: {
    impact: "One call can create, send or pay twice.",
    owasp: ["LLM06:2025", "LLM10:2025", "A06:2025"],
    why: "A request that times out may still have succeeded. Sending a POST again without an idempotency key then does it twice.",
    severity: "Low.",
    example: {
      language: "js",
      before: 'await withRetry(() => fetch(url, { method: "POST", body }));',
      after: 'await withRetry(() => fetch(url, { method: "POST", body, headers: { "Idempotency-Key": key } }));',
    },
    limits: [
      "A retry is recognised by the name of its function or its counter.",
      "Which failures are retried is not judged.",
    ],
  },
  *run(server) {
    for (const tool of server.tools.filter(writes)) {
      const effect = tool.effects.find(({ method, traits }) => method === "POST" && traits.includes("retried"));
      if (!effect) continue;
      yield {
        ...sighting({ location: effect.location, handler: tool }, "this request is retried"),
        cause: "retry",
        identity: "retry",
        severity: "low",
        confidence: "medium",
        message: `${tool.name} retries a POST request that has no idempotency key, so a change may be made twice.`,
        fix: "Send an idempotency key, or retry only what the service is known to have refused.",
      };
    }
  },
});
