import { defineCheck } from "../check.ts";
import { fixFor } from "../fixes.ts";
import { aboutListener, exposuresOf, NOT_FOLLOWED, unlessSet } from "./exposure.ts";

export default defineCheck({
  id: "transport/dns-rebinding",
  title: "A web page can reach a listener",
  answers: ["A3"],
  cwe: [346, 350],
  needsNetwork: true,
  guide: {
    impact: "A web page that the user opens can call the tools.",
    owasp: ["MCP07:2025", "A01:2025"],
    why: "A page can point its own host name at 127.0.0.1, and the browser then lets it talk to a local server. Only the Host and Origin headers give it away.",
    severity: "High on loopback, else medium; low where the user has to waive authentication by a setting.",
    example: {
      language: "js",
      before: 'const app = express();\napp.post("/mcp", handle);',
      after:
        'const app = express();\napp.use(hostHeaderValidation(["localhost", "127.0.0.1"]));\napp.post("/mcp", handle);',
    },
    limits: ["Some browsers ask before a page may reach a local address; that is not counted on."],
  },
  *run(server) {
    for (const exposure of exposuresOf(server)) {
      const { listener, credential, rebinding, scope, subject } = exposure;
      // A page cannot guess a credential that is verified.
      if (credential.kind === "effective" || rebinding.kind === "effective" || listener.reaches === "side-channel")
        continue;
      const { host, origin } = listener.guards;
      const fault = {
        absent: `does not check Host and Origin against a fixed list${unlessSet([...host.enabledBy, ...origin.enabledBy])}, so`,
        flawed: `has a check that fails (${rebinding.how}), so`,
        unrecognised: `has a check that could not be read (${rebinding.how}); unless that holds,`,
      }[rebinding.kind];
      const worded = (words: string) => `${subject} ${words} a web page that the user opens can call every tool.`;
      const about = aboutListener(
        exposure,
        credential.kind === "unrecognised" ? [rebinding, credential] : [rebinding],
        worded(rebinding.kind === "unrecognised" ? "accepts a foreign Host and Origin, so" : fault),
      );
      const isUnseen = listener.reaches === "unknown" && rebinding.kind === "absent";
      const despiteToken = credential.kind === "unrecognised" ? " unless its check of tokens holds," : "";
      const isPassedOn = credential.kind === "flawed" && !!credential.limit;
      yield {
        ...about,
        // Where the token goes on to a service, a page has none that works there.
        confidence: isPassedOn ? "low" : about.confidence,
        // Off loopback, the missing credential is already the high finding.
        severity: exposure.waiver ? "low" : scope === "loopback" && !isPassedOn ? "high" : "medium",
        message: worded(isUnseen ? `${NOT_FOLLOWED}; unless it checks Host or Origin,` : fault + despiteToken),
        fix: fixFor(server, "hostHeader"),
      };
    }
  },
});
