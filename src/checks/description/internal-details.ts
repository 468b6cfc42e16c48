import { defineCheck } from "../check.ts";
import { maskSecrets } from "../secrets.ts";
import { passUnless, unread } from "./answers.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { quoted } from "./quote.ts";

const MAY_HOLD_DETAIL = /\d\.\d|\.(?:internal|corp|intranet|lan)\b|\/(?:home|Users)\//;
const INTERNAL =
  /\b(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3}:\d{2,5}\b|(?:\/\/|@)(?:[a-z\d-]{1,63}\.){1,6}(?:internal|corp|intranet|lan)\b(?![.-]\w)|(?<![\w.])\/(?:home|Users)\/[a-z][\w.-]{2,30}\/[\w.-]/;
const MADE_UP =
  /example|sample|e\.g|such as|like|your|\bmy|user(?:name)?\/|\/(?:me|you|name|alice|bob|john|jane|foo|dev|node|app|runner|ubuntu|shared|projects?|data)|docker\.internal|google\.internal/i;
const IS_SAMPLE = /example|sample|dummy|fake|test|your|xxxx|1234|abcd|0000|\.\.\./i;
/** As in `unique-token-123` and `8-character`. */
const IS_WORDS = /^([a-z]{2,12}[-_])+\d{1,3}$|^\d{1,3}(-[a-z]{2,12})+$/i;
const LONGEST = 20_000;

/** The first credential that masking would take out, unless it is made up. */
function holdsSecret({ text, parameter, label }: Passage): boolean {
  if (!/[\w+/-]{16}|:\/\/\S{1,200}@/.test(text)) return false;
  const lines = (label.startsWith("The default") ? `${parameter}="${text}"` : text).slice(0, LONGEST).split("\n");
  return lines.some((line) => {
    const masked = maskSecrets(line);
    if (masked === line) return false;
    const start = masked.indexOf("[masked]");
    const value = /^[^\s"'`@,;]*/.exec(line.slice(start))?.[0] ?? "";
    const isShown = /\b(?:e\.g|examples?|such as|like|format)\b/i.test(line.slice(0, start));
    return (
      value.length >= 8 &&
      /\d/.test(value) &&
      !/^[A-Z]+-\d+$/.test(value) &&
      !IS_SAMPLE.test(value) &&
      !IS_WORDS.test(value) &&
      !isShown &&
      !value.startsWith("eyJ")
    );
  });
}

function internalDetail({ text }: Passage): string | undefined {
  const found = MAY_HOLD_DETAIL.test(text) ? INTERNAL.exec(text) : null;
  if (!found) return undefined;
  const detail = found[0] + (/^[\w./-]{0,60}/.exec(text.slice(found.index + found[0].length))?.[0] ?? "");
  return MADE_UP.test(text.slice(Math.max(found.index - 80, 0), found.index) + detail)
    ? undefined
    : detail.replace(/^(?:\/\/|@)/, "");
}

export default defineCheck({
  id: "description/internal-details",
  title: "A description holds a secret or an internal detail",
  answers: ["C4"],
  cwe: [200],
  guide: {
    impact: "Every client that lists the tools, and its model's provider, receives it.",
    owasp: ["MCP01:2025", "LLM02:2025"],
    why: "Descriptions, defaults and instructions are sent to the model with every request and are kept in logs. A credential there is public to all who connect, and an internal host or a developer's folder tells an attacker where to look.",
    severity:
      "Medium for a credential. Low for an internal host, address or home folder. Examples and placeholders are quiet.",
    example: {
      language: "text",
      before: "Runs a report on postgres://reports:<the real password>@db1.corp/sales.",
      after: "Runs a report on the sales database.",
    },
    limits: [
      "A secret is known by its form or by the name beside it.",
      "A credential that is put into a description at run time is reported by `secret/in-result`.",
    ],
  },
  *run(server) {
    for (const passage of passagesOf(server)) {
      if (passage.role === "result" || passage.role === "name" || passage.text.length < 12) continue;
      const isSecret = holdsSecret(passage);
      const detail = isSecret ? undefined : internalDetail(passage);
      if (!isSecret && !detail) continue;
      const { handler, location, label, parameter } = passage;
      yield {
        cause: isSecret ? `secret ${handler?.name}` : "internal",
        identity: isSecret ? `secret ${handler?.name}` : "internal",
        severity: isSecret ? "medium" : "low",
        confidence: "medium",
        handlers: handler ? [handler] : [],
        parameter,
        location,
        trace: [{ ...location, note: "sent to every client" }],
        message: detail
          ? `${label} names an internal place: ${quoted(detail)}`
          : `${label} holds a credential, which every client receives.`,
        fix: isSecret
          ? "Revoke the credential, and read it from the environment inside the handler."
          : "Say what the tool reaches without naming the place.",
      };
    }
  },
  answer: (_, inquiry) =>
    passUnless(
      unread(inquiry.server, inquiry.scan),
      inquiry,
      inquiry.findings.length
        ? "No text holds a credential, though one names an internal place."
        : "No text holds a credential, an internal host or a home folder.",
    ),
});
