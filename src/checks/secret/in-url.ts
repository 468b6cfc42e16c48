// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the examples are code
import { defineCheck } from "../check.ts";
import { doer, sighting } from "../conduct.ts";
import { credentialUses, isAddress, nameOf, otherSettings, whereRead } from "./credentials.ts";

export default defineCheck({
  id: "secret/in-url",
  title: "A credential is put in a URL or on a command line",
  answers: ["E3"],
  cwe: [598, 214],
  guide: {
    impact: "The credential can show up in proxy logs, in error messages and in the list of processes.",
    owasp: ["MCP01:2025", "A04:2025"],
    why: "URLs are logged along the way and quoted in errors, and a command line can be read by every user of the machine.",
    severity: "Low.",
    example: {
      language: "js",
      before: "await fetch(`https://api.example.com/notes?key=${key}`);",
      after: 'await fetch("https://api.example.com/notes", { headers: { "x-api-key": key } });',
    },
    limits: ["Some services take a key in no other way."],
  },
  *run(server) {
    for (const use of credentialUses(server)) {
      if ((use.sink !== "url" && use.sink !== "command") || (use.sink === "url" && isAddress(use))) continue;
      const place = use.sink === "url" ? "in a URL" : "on a command line";
      yield {
        ...sighting(use, `it is put ${place}`, whereRead(server, use)),
        cause: use.sink,
        identity: use.sink,
        severity: "low",
        confidence: "high",
        message: `${doer(use.handler, otherSettings(use))} puts ${nameOf(use)} ${place}.`,
        fix:
          use.sink === "url"
            ? "Send it in a header, if the service allows."
            : "Pass it in the program's environment or on its standard input.",
      };
    }
  },
});
