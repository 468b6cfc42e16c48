import type { Severity } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { isConsequential } from "../capabilities.ts";
import { defineCheck } from "../check.ts";
import { fixFor } from "../fixes.ts";
import { atMost } from "../levels.ts";
import { aboutListener, type Exposure, exposuresOf, NOT_FOLLOWED, unlessSet } from "./exposure.ts";

const REACH = {
  loopback: "any program or user on this machine",
  all: "anyone on the network",
  address: "anyone who can reach its address",
  unknown: "anyone who can reach its address",
};

function severityOf({ listener, scope, byDefault, waiver }: Exposure, server: ServerMap): Severity {
  if (waiver) return "low";
  if (listener.reaches === "side-channel") return scope === "all" && byDefault ? "medium" : "low";
  // On loopback the way in from outside is a web page, which the rebinding rule weighs.
  if (scope === "loopback") return "medium";
  return scope === "all" && byDefault && server.tools.some((tool) => !tool.conditional && isConsequential(tool))
    ? "critical"
    : "high";
}

export default defineCheck({
  id: "transport/no-authentication",
  title: "A listener does not authenticate its callers",
  answers: ["A1"],
  cwe: [306],
  needsNetwork: true,
  guide: {
    impact: "Anyone who can reach the port can use the tools, with the server's credentials.",
    owasp: ["MCP07:2025", "A07:2025"],
    why: "Over stdio only the client can speak to a server. Over a socket every program on the machine can, and off loopback every machine on the network.",
    severity:
      "High; medium on loopback, or with a token that is passed on to a service; critical where it listens on every interface by default with consequential tools; low where the user has to waive authentication by a setting.",
    example: {
      language: "js",
      before: 'app.post("/mcp", handle);',
      after: 'app.post("/mcp", requireBearerAuth({ verifier }), handle);',
    },
    limits: ["A proxy that authenticates in front of the server is not seen."],
  },
  *run(server) {
    for (const exposure of exposuresOf(server)) {
      const { listener, credential, scope, subject } = exposure;
      if (credential.kind === "effective") continue;
      const prize =
        listener.reaches === "side-channel" ? "use it, though it does not lead to the tools" : "call every tool";
      const asksForNone = `asks for no credential${unlessSet(listener.guards.credential.enabledBy)}, so`;
      const fault = {
        absent: listener.reaches === "unknown" ? `${NOT_FOLLOWED}; unless it asks for a credential,` : asksForNone,
        flawed: `wants a token but does not verify it, so${credential.limit ? " unless the service behind it does," : ""}`,
        unrecognised: `has a check that could not be read (${credential.how}); unless that holds,`,
      }[credential.kind];
      const worded = (words: string) => `${subject} ${words} ${REACH[scope]} can ${prize}.`;
      const proven = { absent: asksForNone, flawed: fault, unrecognised: "serves a caller with no credential, so" };
      yield {
        ...aboutListener(exposure, [credential], worded(proven[credential.kind])),
        severity: atMost(severityOf(exposure, server), credential.limit),
        message: worded(fault),
        fix: fixFor(server, "authenticate"),
      };
    }
  },
});
