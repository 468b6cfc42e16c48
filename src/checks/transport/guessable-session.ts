import { defineCheck } from "../check.ts";
import { inLanguage, practicesOf, sighting } from "../conduct.ts";
import { aboutListener, exposuresOf } from "./exposure.ts";

export default defineCheck({
  id: "transport/guessable-session",
  title: "Session ids can be guessed",
  answers: ["A6"],
  cwe: [330],
  needsNetwork: true,
  guide: {
    impact: "One caller can take over the session of another.",
    owasp: ["MCP07:2025", "A07:2025"],
    why: "Whoever presents a session id speaks in that session. An id made from a counter, the time or `Math.random` can be worked out from one's own.",
    severity: "Medium.",
    example: {
      language: "js",
      before: "sessionIdGenerator: () => String(Date.now())",
      after: "sessionIdGenerator: () => crypto.randomUUID()",
    },
    limits: ["Only a generator that is given to the SDK is judged."],
  },
  *run(server) {
    const exposure = exposuresOf(server).find(({ transports }) =>
      transports.some(({ kind }) => kind === "streamable-http"),
    );
    for (const practice of practicesOf(server, "session-id").filter(({ value }) => value === "guessable")) {
      yield {
        ...sighting(practice, "session ids are made here"),
        listener: exposure && aboutListener(exposure, []).listener,
        identity: "generator",
        severity: "medium",
        confidence: "high",
        message: "Session ids are made without a secure source of randomness, so one caller can guess another's.",
        fix: inLanguage(server, {
          js: "sessionIdGenerator: () => crypto.randomUUID()",
          go: "GetSessionID: rand.Text // crypto/rand",
          other: "Make each id from 16 random bytes of the operating system.",
        }),
      };
    }
  },
});
