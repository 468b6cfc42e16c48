import type { ChecklistStatus, Review } from "../../model/review.ts";
import { placesOf } from "../places.ts";
import { listed } from "../wording.ts";
import { indented, type Line, type Style, span } from "./text.ts";
import type { View } from "./view.ts";

const STATUS_STYLES: Record<ChecklistStatus, Style> = {
  pass: "green",
  fail: "red",
  "not-applicable": "dim",
  "not-checked": "magenta",
  "needs-person": "yellow",
};

export function checklist(review: Review, { width }: View): Line[] {
  if (review.checklist.length === 0) return [];
  const place = placesOf(review);
  const answers = review.checklist.flatMap(({ id, status, question, detail, evidence, answer }) => [
    ...indented(2, [span(id, "bold"), span(` ${status}`, STATUS_STYLES[status]), span(`  ${question}`)], width),
    ...indented(5, [span(detail, "dim"), span(` ${listed([...new Set(evidence.map(place))], 3)}`, "cyan")], width),
    ...(answer
      ? indented(5, [span(`A person answered: ${answer.note}`), span(` (${answer.source})`, "dim")], width)
      : []),
  ]);
  return [[span("Checklist", "bold")], ...answers];
}
