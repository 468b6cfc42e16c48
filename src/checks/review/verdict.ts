import type { Finding, Review } from "../../model/review.ts";
import { listed } from "../wording.ts";

function reason({ title, tools, needsNetwork }: Finding): string {
  return tools.length && !needsNetwork ? `${title}: ${listed(tools)}.` : `${title}.`;
}

/** The first verdict that fits. `doubts` are the reasons why the tools cannot be vouched for. */
export function verdictOf(findings: Finding[], doubts: string[]): Pick<Review, "verdict" | "reasons"> {
  const grave = findings.filter(({ severity }) => severity === "high" || severity === "critical");
  const sure = grave.filter(({ confidence }) => confidence !== "low");
  const unsure = grave.filter(({ confidence }) => confidence === "low");
  const candidates: [Review["verdict"], string[]][] = [
    ["do-not-run", sure.filter(({ severity }) => severity === "critical").map(reason)],
    ["restrict", sure.filter(({ needsNetwork }) => !needsNetwork).map(reason)],
    [
      "inconclusive",
      [...doubts, ...unsure.map((finding) => `Could be neither shown nor ruled out: ${reason(finding)}`)],
    ],
    ["fix-before-network", sure.map(reason)],
  ];
  const fit = candidates.find(([, reasons]) => reasons.length);
  if (fit) return { verdict: fit[0], reasons: [...new Set(fit[1])] };
  return {
    verdict: "safe-local",
    reasons: ["Every handler was followed, and the checks that ran found nothing of high severity."],
  };
}
