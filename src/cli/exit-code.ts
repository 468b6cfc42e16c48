import { type Finding, type Report, type Review, SEVERITIES, type Severity } from "../model/review.ts";

export const EXIT = { ok: 0, finding: 1, error: 2, inconclusive: 3 } as const;

/** The exit code that the command gives for a report. */
export function exitCode({ reviews, errors }: Report, failOn: Severity = "high"): number {
  const weighs = ({ severity, confidence }: Finding) =>
    confidence !== "low" && SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(failOn);
  const fails = (finding: Finding) => weighs(finding) && finding.baseline !== "known";
  // A grave finding hides "could not tell" behind its own verdict, and a baseline must not wave both through.
  const isOpen = ({ verdict, doubts, findings }: Review) =>
    verdict === "inconclusive" || (doubts.length > 0 && findings.some(weighs));
  if (errors.length > 0 || reviews.some(({ scanners }) => scanners.some(({ status }) => status === "failed")))
    return EXIT.error;
  if (reviews.some((review) => review.findings.some(fails))) return EXIT.finding;
  return reviews.some(isOpen) ? EXIT.inconclusive : EXIT.ok;
}
