import type { Diff } from "../model/diff.ts";
import type { Finding, Report, Review, Severity } from "../model/review.ts";
import { isAtLeast } from "../model/severity.ts";

export const EXIT = { ok: 0, finding: 1, error: 2, inconclusive: 3 } as const;

/** The exit code that the command gives for a report. */
export function exitCode(report: Report, failOn: Severity = "high"): number {
  const { errors } = report;
  const reviews = report.reviews.map(asItCounts);
  const weighs = ({ severity, confidence }: Finding) => confidence !== "low" && isAtLeast(severity, failOn);
  const fails = (finding: Finding) => weighs(finding) && finding.baseline !== "known";
  // A grave finding hides "could not tell" behind its own verdict, and a baseline must not wave both through.
  const isOpen = ({ verdict, doubts, findings }: Review) =>
    verdict === "inconclusive" || (doubts.length > 0 && findings.some(weighs));
  if (errors.length > 0 || reviews.some(({ scanners }) => scanners.some(({ status }) => status === "failed")))
    return EXIT.error;
  if (reviews.some((review) => review.findings.some(fails))) return EXIT.finding;
  return reviews.some(isOpen) ? EXIT.inconclusive : EXIT.ok;
}

/** Of an entry that the user has disabled, only a secret in it counts. A project has no such say. */
function asItCounts(review: Review): Review {
  const { configured } = review.subject;
  if (!configured?.disabled || configured.scope === "project") return review;
  const findings = review.findings.filter(({ rule }) => rule === "config/plaintext-secret");
  return { ...review, findings, verdict: "safe-local", doubts: [] };
}

/** The exit code that `diff` and `verify` give. */
export function diffExitCode({ servers, errors }: Diff): number {
  if (errors.length > 0) return EXIT.error;
  if (servers.some(({ changes }) => changes.some(({ needsApproval }) => needsApproval))) return EXIT.finding;
  return servers.some(({ doubts }) => doubts.length > 0) ? EXIT.inconclusive : EXIT.ok;
}
