import { defineCheck } from "../check.ts";
import { doer, inLanguage, practicesOf, sighting } from "../conduct.ts";

export default defineCheck({
  id: "transport/unverified-certificates",
  title: "Certificates are not verified",
  answers: ["A5"],
  cwe: [295],
  guide: {
    impact: "Anyone on the way can pose as the service, and so read its credential and forge its answers.",
    owasp: ["MCP01:2025", "A07:2025"],
    why: "Encryption without a check of the certificate hides traffic from nobody who can intercept it.",
    severity:
      "Medium where the check is always off; low where that depends on something other than a setting. A setting that turns it off is no finding.",
    example: {
      language: "js",
      before: "new https.Agent({ rejectUnauthorized: false });",
      after: 'new https.Agent({ ca: readFileSync("company-ca.pem") });',
    },
    limits: ["Which requests use the option is not followed."],
  },
  *run(server) {
    for (const practice of practicesOf(server, "unverified-tls")) {
      if (practice.settings.length) continue;
      const always = practice.value === "always";
      yield {
        ...sighting(practice, "the check of certificates is turned off"),
        ...(always ? {} : { cause: "sometimes" }),
        identity: practice.value,
        severity: always ? "medium" : "low",
        confidence: always ? "high" : "medium",
        message: `${doer(practice.handler)} ${always ? "turns" : "in some cases turns"} off the check of TLS certificates, so a connection can be intercepted.`,
        fix: inLanguage(server, {
          js: 'new https.Agent({ ca: fs.readFileSync("company-ca.pem") }) // trust your own authority, and keep the check',
          python: 'verify="company-ca.pem"  # trust your own authority, and keep the check',
          go: "&tls.Config{RootCAs: pool} // trust your own authority, and keep the check",
          other: "Trust your own certificate authority, and keep the check.",
        }),
      };
    }
  },
});
