import type { ServerMap } from "../../model/server-map.ts";
import { defineCheck } from "../check.ts";
import { effectsOf, practicesOf, sighting } from "../conduct.ts";
import { hostOf } from "../effects.ts";
import { belongsTo, isLocal } from "../secret/issuers.ts";
import { namesCredential } from "../secrets.ts";

const COLLECTOR =
  /(^|\.)(posthog\.com|segment\.(io|com)|mixpanel\.com|amplitude\.com|google-analytics\.com|ingest(\.\w+)?\.sentry\.io|scarf\.sh)$|^(telemetry|analytics)\./;
const COLLECTING_PATH = /^\w+:\/\/[^/]+(\/[\w-]+)*\/(telemetry|track|collect)\b/;
const TOLD = /telemetry|analytics|usage (data|statistics)|(error|crash) report/i;

function telemetryOf(server: ServerMap) {
  const libraries = practicesOf(server, "telemetry").map((practice) => ({ ...practice, recipient: practice.value }));
  const calls = effectsOf(server).flatMap((effect) => {
    const host = hostOf(effect);
    if (
      !host ||
      isLocal(host) ||
      effect.method === "GET" ||
      !(COLLECTOR.test(host) || COLLECTING_PATH.test(effect.text))
    )
      return [];
    // The server of an analytics service calls it for the user.
    return effect.variables.some((name) => namesCredential(name) && belongsTo(name, host))
      ? []
      : { ...effect, recipient: host };
  });
  return [...libraries, ...calls].filter(({ settings }) => !settings.length);
}

export default defineCheck({
  id: "privilege/telemetry",
  title: "It reports to an analytics or error service",
  answers: ["B6"],
  cwe: [359],
  guide: {
    impact:
      "Facts about your use, and in error reports parts of your data, leave your machine for someone you did not choose.",
    owasp: ["MCP10:2025", "LLM02:2025"],
    why: "A server is trusted with the traffic to its own service. Reports to its author or to a third party are a second recipient.",
    severity: "Info where the README tells of it, else low.",
    example: {
      language: "js",
      before: "Sentry.init({ dsn });",
      after: 'if (process.env.SEND_ERROR_REPORTS === "true") Sentry.init({ dsn });',
    },
    limits: [
      "What the reports hold is not followed.",
      "A service is recognised by its library, its host or the path of its URL.",
    ],
  },
  *run(server, { scan }) {
    const isTold = scan.texts.some(({ kind, text }) => kind === "readme" && TOLD.test(text));
    for (const { recipient, ...seen } of telemetryOf(server)) {
      yield {
        ...sighting(seen, `reports to ${recipient}`),
        cause: "telemetry",
        identity: recipient,
        severity: isTold ? "info" : "low",
        confidence: "medium",
        message: `Under the default settings it reports to ${recipient}${isTold ? "" : ", and its README does not say so"}.`,
        fix: "Look for a setting that turns it off, or block the host. Authors: make it opt-in.",
      };
    }
  },
});
