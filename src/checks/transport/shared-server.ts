import { defineCheck } from "../check.ts";
import { practicesOf, sighting } from "../conduct.ts";

export default defineCheck({
  id: "transport/shared-server",
  title: "All callers share one server object",
  answers: ["A6"],
  cwe: [488],
  needsNetwork: true,
  guide: {
    impact: "An answer or a notification can go to the wrong caller.",
    owasp: ["MCP10:2025", "A01:2025"],
    why: "A server object of the JavaScript SDK speaks to one transport at a time. Connecting each new caller to the same object fails in newer versions, and in older ones sends the earlier caller's messages to the newer one.",
    severity: "Low.",
    example: {
      language: "js",
      before: 'app.get("/sse", (req, res) => server.connect(new SSEServerTransport("/messages", res)));',
      after: 'app.get("/sse", (req, res) => makeServer().connect(new SSEServerTransport("/messages", res)));',
    },
    limits: ["State that the tools keep in variables of their own is listed under A6, not judged."],
  },
  *run(server) {
    for (const practice of practicesOf(server, "shared-server")) {
      yield {
        ...sighting(practice, "each caller is connected to it"),
        cause: "shared",
        identity: "shared",
        severity: "low",
        confidence: "medium",
        message:
          "Each caller is connected to the one server object that start-up made, so two at once can get each other's messages.",
        fix: "await makeServer().connect(transport); // a new server for each session",
      };
    }
  },
});
