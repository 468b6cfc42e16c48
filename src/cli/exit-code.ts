import { type Finding, type Report, SEVERITIES, type Severity } from "../model/review.ts";

export const EXIT = { ok: 0, finding: 1, error: 2, inconclusive: 3 } as const;

export function exitCode({ reviews, errors }: Report, failOn: Severity): number {
  const fails = ({ severity, confidence }: Finding) =>
    confidence !== "low" && SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(failOn);
  if (errors.length > 0) return EXIT.error;
  if (reviews.some((review) => review.findings.some(fails))) return EXIT.finding;
  return reviews.some((review) => review.verdict === "inconclusive") ? EXIT.inconclusive : EXIT.ok;
}
