import { type Review, SEVERITIES, type Verdict } from "../model/review.ts";

const WORST_FIRST: Verdict[] = ["do-not-run", "restrict", "inconclusive", "fix-before-network", "safe-local"];

/** Disabled entries come last. Under one verdict, more findings of a graver kind come first. */
function byGravity(a: Review, b: Review): number {
  const keys = ({ subject, verdict, findings }: Review) => [
    Number(subject.configured?.disabled ?? false),
    WORST_FIRST.indexOf(verdict),
    ...SEVERITIES.toReversed().map(
      (level) => -findings.filter(({ severity, confidence }) => severity === level && confidence !== "low").length,
    ),
  ];
  const [left, right] = [keys(a), keys(b)];
  return left.map((key, index) => key - (right[index] ?? 0)).find(Boolean) ?? 0;
}

/** The servers of clients' configs have no order that the user chose. Other targets keep theirs. */
export function inSummaryOrder(reviews: Review[]): Review[] {
  return reviews.some(({ subject }) => subject.configured) ? reviews.toSorted(byGravity) : reviews;
}
