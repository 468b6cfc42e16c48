import type { Area, ChecklistAnswer, Finding } from "../../model/review.ts";
import { isMinor } from "../../model/severity.ts";
import { isAt } from "../../model/trace.ts";
import { counted, isSentence, withRanges } from "../wording.ts";
import { badge, code, type Inline, link, type Section, section, type Text, table } from "./blocks.ts";
import type { Context } from "./context.ts";
import { statusBadge } from "./labels.ts";

/** Who can reach the server comes first, as it decides what the rest means. */
const AREA_TITLES: Record<Area, string> = {
  transport: "Transport",
  access: "Access control",
  privilege: "Powers of the tools",
  description: "Text for the model",
  input: "Input",
  secret: "Secrets",
  exposure: "Data exposure",
  operation: "Operation",
  supply: "Supply chain",
  config: "Client configuration",
  live: "At run time",
};

/** Longer fixes are left to their findings. */
const LONGEST_FIX = 80;

const areaOf = ({ rule }: Finding) => Object.keys(AREA_TITLES).find((area) => rule.startsWith(`${area}/`));

export function areas(context: Context): Section[] {
  const { checklist, findings } = context.review;
  const row = (title: string, items: ChecklistAnswer[], own: Finding[]): Text[][] =>
    items.length + own.length > 0 ? [[title, verdictOf(items, own), ...cells(items, own, context)]] : [];
  const rows = [
    ...Object.entries(AREA_TITLES).flatMap(([area, title]) =>
      row(
        title,
        checklist.filter((item) => item.area === area),
        findings.filter((one) => areaOf(one) === area),
      ),
    ),
    ...row(
      "Outside scanners",
      [],
      findings.filter((one) => !areaOf(one)),
    ),
  ];
  return section("Results by area", table(["Area", "Verdict", "Finding", "Location", "Fix"], rows), {
    id: context.anchor("areas"),
  });
}

/** Whether an item fails for a minor finding only. */
function isHygiene({ evidence: [place], answer }: ChecklistAnswer, findings: Finding[]): boolean {
  return !answer && findings.some((finding) => isMinor(finding) && place && isAt(place, finding.location));
}

/** An area passes only if all of it was checked. */
function verdictOf(items: ChecklistAnswer[], findings: Finding[]): Inline {
  const statuses = new Set(items.map(({ status }) => status));
  const weighty = findings.filter((finding) => !isMinor(finding));
  const flawed = weighty.some(({ advertised, confidence }) => !advertised && confidence !== "low");
  const failed = items.filter(({ status }) => status === "fail");
  const minor = weighty.length === 0 && failed.every((item) => isHygiene(item, findings));
  if (flawed || failed.length > 0) return minor ? badge("fail (minor)", "warn") : statusBadge("fail");
  if (statuses.has("needs-person") || weighty.length > 0) return statusBadge("needs-person");
  if (items.length === 0) return badge("to note", "quiet");
  if (!statuses.has("not-checked")) return statusBadge(statuses.has("pass") ? "pass" : "not-applicable");
  return statuses.size > 1 ? badge("partly checked", "unsure") : statusBadge("not-checked");
}

function cells(items: ChecklistAnswer[], findings: Finding[], context: Context): Text[] {
  const { review, place } = context;
  const [first] = findings;
  const withStatus = (status: string) => items.filter((item) => item.status === status);
  const [open] = [...withStatus("fail"), ...withStatus("needs-person")];
  if (first && (!isMinor(first) || !open || (open.status === "fail" && isHygiene(open, findings)))) {
    const more = findings.length > 1 ? ` (and ${findings.length - 1} more)` : "";
    return [[first.title, more], place(first.location), fixOf(first, context)];
  }
  if (open) {
    const [at] = open.evidence;
    // A finding of one area may decide an item of another.
    const cause = review.findings.find((one) => at && isAt(at, one.location) && open.detail.includes(one.title));
    return [`${open.id}: ${open.answer?.note ?? open.detail}`, at ? place(at) : "", cause ? fixOf(cause, context) : ""];
  }
  const unchecked = withStatus("not-checked");
  const passed = withStatus("pass").length;
  if (passed === 0) return [(unchecked[0] ?? items[0])?.detail ?? "", "", ""];
  const rest = unchecked.length > 0 ? `; ${withRanges(unchecked.map(({ id }) => id))} not checked` : "";
  return [`None. ${counted(passed, "check")} passed${rest}.`, "", ""];
}

function fixOf(finding: Finding, { review, anchor }: Context): Text {
  const { fix } = finding;
  const number = review.findings.indexOf(finding) + 1;
  const see = link(`Finding ${number}`, `#${anchor(`finding-${number}`)}`);
  if (fix === "" || fix.length > LONGEST_FIX || fix.includes("\n")) return see;
  return [see, ": ", isSentence(fix) ? fix : code(fix)];
}
