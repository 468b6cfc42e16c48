// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the examples are code
import { defineCheck } from "../check.ts";
import { disclosuresOf, sighting } from "../conduct.ts";
import { hostIn } from "../effects.ts";

export default defineCheck({
  id: "access/token-passthrough",
  title: "The caller's token is passed on to another service",
  answers: ["A7"],
  cwe: [441],
  needsNetwork: true,
  guide: {
    impact: "A token for this server also opens another service, which cannot tell who is really calling.",
    owasp: ["MCP01:2025", "MCP07:2025", "A01:2025"],
    why: "The MCP specification forbids passing on the token that a client presented. A token that works in two places gets around the limits and the records of both.",
    severity:
      "Medium where the server accepted the token as its own. Low where it only relays a key that the caller has for that service.",
    example: {
      language: "js",
      before: "await fetch(api, { headers: { authorization: `Bearer ${extra.authInfo.token}` } });",
      after: "await fetch(api, { headers: { authorization: `Bearer ${await exchange(extra.authInfo.token)}` } });",
    },
    limits: ["Whom the token was issued for is not known from the code."],
  },
  *run(server) {
    if (server.transports.every(({ kind }) => kind === "stdio")) return;
    for (const use of disclosuresOf(server)) {
      if (use.kind !== "caller-token" || !use.handler || !/^(url|header|body)$/.test(use.sink)) continue;
      // A store that is reached through its client library is where sessions are looked up.
      if (use.sink === "body" && use.target === "") continue;
      // Asking the issuer about a token, or trading it for another, is how it should be done.
      if (/\/(introspect|token(info)?|userinfo)\b/.test(use.target)) continue;
      yield {
        ...sighting(use, "the caller's token is sent on"),
        cause: use.name,
        identity: use.name,
        severity: use.name === "verified" ? "medium" : "low",
        confidence: "high",
        message: `${use.handler.name} sends the token that the caller presented on to ${hostIn(use.target) ?? "another service"}.`,
        fix: "Call the service with a token of the server's own, or exchange the caller's for one (RFC 8693).",
      };
    }
  },
});
