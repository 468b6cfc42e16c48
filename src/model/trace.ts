import type { Location, TraceStep } from "./evidence.ts";
import type { Finding } from "./review.ts";

/** A trace ends with the other places that have the same cause. Their notes start so, and they are no part of the flow. */
export const OTHER_PLACE = "also here";

export const isOtherPlace = ({ note }: TraceStep): boolean => note.startsWith(OTHER_PLACE);

export const isAt = (step: Location, { file, line }: Location): boolean => step.file === file && step.line === line;

/** The steps of a finding's trace that are in a file, with its own place if they lack that. */
export function wholeTrace({ trace, location }: Finding): TraceStep[] {
  const steps = trace.filter(({ file }) => file !== "");
  return steps.some((step) => isAt(step, location)) ? steps : [...steps, { ...location, note: "" }];
}
