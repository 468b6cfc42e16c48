import { defineCheck } from "../check.ts";
import { doer, sighting } from "../conduct.ts";
import { hostIn } from "../effects.ts";
import { credentialUses, nameOf, otherSettings, whereRead } from "../secret/credentials.ts";
import { isLocal } from "../secret/issuers.ts";
import { aboutListener, exposuresOf } from "./exposure.ts";

export default defineCheck({
  id: "transport/no-tls",
  title: "Traffic crosses the network unencrypted",
  answers: ["A5"],
  cwe: [319],
  guide: {
    impact: "Anyone on the way can read and change the traffic, credentials included.",
    owasp: ["MCP01:2025", "A04:2025"],
    why: "Plain HTTP shows tokens, arguments and results to every network between the two ends.",
    severity:
      "Medium where a credential is sent to a fixed `http://` address on the internet. Low for a listener beyond loopback, since a proxy often adds TLS.",
    example: {
      language: "js",
      before: 'await fetch("http://api.example.com/notes", { headers });',
      after: 'await fetch("https://api.example.com/notes", { headers });',
    },
    limits: [
      "A proxy that ends TLS in front of the server is not seen.",
      "An address that the user configures is not judged.",
    ],
  },
  *run(server) {
    for (const use of credentialUses(server)) {
      const host = hostIn(use.target);
      if (!use.target.startsWith("http://") || !host || isLocal(host)) continue;
      yield {
        ...sighting(use, "it is sent over plain HTTP", whereRead(server, use)),
        cause: host,
        identity: `credential ${host}`,
        severity: "medium",
        confidence: "high",
        message: `${doer(use.handler, otherSettings(use))} sends ${nameOf(use)} to ${host} over plain HTTP.`,
        fix: `Use https://${host}.`,
      };
    }
    for (const exposure of exposuresOf(server)) {
      const { listener, scope, subject } = exposure;
      const hasTls = listener.conduct?.practices.some(({ kind }) => kind === "tls") ?? true;
      if (hasTls || scope === "loopback" || scope === "unknown" || listener.reaches !== "tools") continue;
      yield {
        ...aboutListener(exposure, []),
        cause: "listener",
        severity: "low",
        confidence: "medium",
        message: `${subject} is open to other machines and has no TLS.`,
        fix: "Listen on 127.0.0.1 behind a proxy that ends TLS, or give the listener a certificate.",
      };
    }
  },
});
