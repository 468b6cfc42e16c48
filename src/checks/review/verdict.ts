import type { Finding, Review } from "../../model/review.ts";
import { isGrave } from "../../model/severity.ts";
import { counted, listed } from "../wording.ts";

function reason({ title, tools, needsNetwork }: Finding): string {
  return tools.length && !needsNetwork ? `${title}: ${listed(tools)}.` : `${title}.`;
}

/**
 * The first verdict that fits. `unseen` are the reasons why the tools cannot be vouched for, and `partial` counts the
 * handlers with smaller gaps.
 */
export function verdictOf(
  findings: Finding[],
  suppressed: Finding[],
  unseen: string[],
  partial: number,
): Pick<Review, "verdict" | "reasons" | "doubts"> {
  const sure = findings.filter((finding) => isGrave(finding) && finding.confidence !== "low");
  // Setting a doubtful finding aside does not settle it.
  const unsure = [...findings, ...suppressed].filter((finding) => isGrave(finding) && finding.confidence === "low");
  const doubts = [
    ...new Set([...unseen, ...unsure.map((finding) => `Could be neither shown nor ruled out: ${reason(finding)}`)]),
  ];
  const candidates: [Review["verdict"], string[]][] = [
    ["do-not-run", sure.filter(({ severity }) => severity === "critical").map(reason)],
    ["restrict", sure.filter(({ needsNetwork }) => !needsNetwork).map(reason)],
    ["inconclusive", doubts],
    ["fix-before-network", sure.map(reason)],
  ];
  const other = suppressed.some(isGrave) ? " else" : "";
  const [verdict, reasons] = candidates.find(([, reasons]) => reasons.length) ?? [
    "safe-local",
    [
      partial
        ? `The checks that ran found nothing${other} of high severity. Some calls of ${counted(partial, "handler")} were not followed.`
        : `Every handler was followed, and the checks that ran found nothing${other} of high severity.`,
    ],
  ];
  const aside = suppressed.length ? [`Your configuration suppresses ${counted(suppressed.length, "finding")}.`] : [];
  return { verdict, reasons: [...new Set(reasons), ...aside], doubts };
}
