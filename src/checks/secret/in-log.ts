// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the examples are code
import { defineCheck, placeOf } from "../check.ts";
import { disclosuresOf, doer, sighting } from "../conduct.ts";
import { credentialUses, isAddress, isCredential, nameOf, otherSettings, whereRead } from "./credentials.ts";

export default defineCheck({
  id: "secret/in-log",
  title: "A credential is written to a log",
  answers: ["E3"],
  cwe: [532],
  guide: {
    impact: "Whoever can read the log, or is sent it with a bug report, has the credential.",
    owasp: ["MCP01:2025", "LLM02:2025", "A09:2025"],
    why: "Clients save a server's standard error in plain files, which outlive the session and get pasted into issues.",
    severity: "Medium; low at debug level or behind a setting.",
    example: {
      language: "js",
      before: "console.error(`Using token ${token}`);",
      after: "console.error(`Using token …${token.slice(-4)}`);",
    },
    limits: [
      "A logging library's own masking is not seen.",
      "A credential that a library puts into its own error is not seen.",
    ],
  },
  *run(server) {
    const others = disclosuresOf(server).filter(
      ({ kind, name }) =>
        kind === "caller-token" ||
        (kind === "environment" && !name) ||
        (kind === "argument" && isCredential(server, name)),
    );
    for (const use of [...credentialUses(server), ...others]) {
      if (use.sink !== "log" && use.sink !== "debug-log") continue;
      const settings = otherSettings(use);
      const isRare = use.sink === "debug-log" || settings.length > 0;
      yield {
        ...sighting(use, "it is logged", whereRead(server, use)),
        cause: `${use.kind} ${use.name}`,
        links: [placeOf(use.location)],
        identity: `${use.kind} ${use.name}`,
        severity: isRare ? "low" : "medium",
        confidence: use.indirect || isAddress(use) || use.kind === "argument" ? "medium" : "high",
        message: `${doer(use.handler, settings)} writes ${nameOf(use)} to its ${use.sink === "debug-log" ? "debug " : ""}log${isAddress(use) ? ", with any password in it" : ""}.`,
        fix: "Log only whether it is set, or its last four characters.",
      };
    }
  },
});
