import { defineCheck } from "../check.ts";
import { fixFor } from "../fixes.ts";
import { aboutListener, exposuresOf, unlessSet } from "./exposure.ts";

export default defineCheck({
  id: "transport/all-interfaces",
  title: "A listener binds every network interface",
  answers: ["A2"],
  cwe: [1327],
  needsNetwork: true,
  *run(server) {
    for (const exposure of exposuresOf(server).filter(({ scope }) => scope === "all")) {
      const { listener, credential, subject } = exposure;
      const binds = listener.host ? `binds ${listener.host}` : "is given no address";
      yield {
        ...aboutListener(exposure, []),
        confidence: "high",
        // The missing credential carries the weight; this is what widens it.
        severity: credential.kind === "absent" && listener.reaches !== "side-channel" ? "medium" : "low",
        message: `${subject} ${binds}${unlessSet(listener.hostSettings)}, so other machines can connect to it.`,
        fix: fixFor(server, "loopback"),
      };
    }
  },
});
