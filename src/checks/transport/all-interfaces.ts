import { defineCheck } from "../check.ts";
import { fixFor } from "../fixes.ts";
import { aboutListener, exposuresOf, unlessSet } from "./exposure.ts";

export default defineCheck({
  id: "transport/all-interfaces",
  title: "A listener binds every network interface",
  answers: ["A2"],
  cwe: [1327],
  needsNetwork: true,
  guide: {
    impact: "Other machines on the network can connect.",
    owasp: ["MCP07:2025", "A02:2025"],
    why: "A listener that is given no address, or 0.0.0.0, accepts connections from every network that the machine is on, public Wi-Fi included.",
    severity: "Medium; low with authentication.",
    example: {
      language: "js",
      before: "app.listen(3000);",
      after: 'app.listen(3000, "127.0.0.1");',
    },
    limits: ["A firewall or a container's port mapping is not seen."],
  },
  *run(server) {
    for (const exposure of exposuresOf(server).filter(({ scope }) => scope === "all")) {
      const { listener, credential, subject } = exposure;
      const binds = listener.host ? `binds ${listener.host}` : "is given no address";
      yield {
        ...aboutListener(exposure, []),
        confidence: "high",
        // The missing credential carries the weight; this is what widens it.
        severity: credential.kind === "absent" && listener.reaches === "tools" && !exposure.waiver ? "medium" : "low",
        message: `${subject} ${binds}${unlessSet(listener.hostSettings)}, so other machines can connect to it.`,
        fix: fixFor(server, "loopback"),
      };
    }
  },
});
