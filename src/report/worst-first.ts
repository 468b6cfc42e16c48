import { type Finding, type Review, SEVERITIES, type Verdict } from "../model/review.ts";

/** `error`: the target could not be read. */
export type Standing = Verdict | "error";

export const WORST_FIRST: Standing[] = [
  "do-not-run",
  "restrict",
  "inconclusive",
  "error",
  "fix-before-network",
  "safe-local",
];

interface Gravity {
  standing: Standing;
  disabled: boolean;
  /** Those that count: of more than low confidence. */
  findings: Pick<Finding, "severity">[];
}

/** Disabled entries come last. Under one verdict, more findings of a graver kind come first. Equals keep their order. */
export function worstFirst<Item>(items: Item[], gravityOf: (item: Item) => Gravity): Item[] {
  const keysOf = ({ standing, disabled, findings }: Gravity) => [
    Number(disabled),
    WORST_FIRST.indexOf(standing),
    ...SEVERITIES.toReversed().map((level) => -findings.filter(({ severity }) => severity === level).length),
  ];
  return items
    .map((item) => ({ item, keys: keysOf(gravityOf(item)) }))
    .sort((a, b) => a.keys.map((key, index) => key - (b.keys[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ item }) => item);
}

/** The servers of clients' configs have no order that the user chose. Other targets keep theirs. */
export function inSummaryOrder(reviews: Review[]): Review[] {
  if (!reviews.some(({ subject }) => subject.configured)) return reviews;
  return worstFirst(reviews, ({ subject, verdict, findings }) => ({
    standing: verdict,
    disabled: subject.configured?.disabled ?? false,
    findings: findings.filter(({ confidence }) => confidence !== "low"),
  }));
}
