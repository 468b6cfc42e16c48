import type { Location, TraceStep } from "../../model/evidence.ts";
import type { Report, Review } from "../../model/review.ts";
import { placesOf } from "../places.ts";
import { code, type Inline, type Step } from "./blocks.ts";

/** What every section of one review is written from. */
export interface Context {
  review: Review;
  report: Report;
  place(location: Location): Inline;
  /** An id for a part of this review that no other review in the report has. */
  anchor(name: string): string;
}

export function contextsOf(report: Report): Context[] {
  return report.reviews.map((review, index) => {
    const words = placesOf(review);
    return {
      review,
      report,
      place: (location) => code(words(location)),
      anchor: (name) => (index === 0 ? name : `${name}-of-${index + 1}`),
    };
  });
}

export function stepOf(step: TraceStep, { place }: Context): Step {
  const original = step.source ? [" (from ", code(`${step.source.file}:${step.source.line}`), ")"] : [];
  return { place: [place(step), ...original], note: step.note, code: step.code?.trim() || null };
}
