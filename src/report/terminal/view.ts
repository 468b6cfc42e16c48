import type { Severity, Verdict } from "../../model/review.ts";
import type { Style } from "./text.ts";

export interface View {
  width: number;
  /** Whole traces, whole lists and the checklist. */
  verbose: boolean;
}

/** The longest verdict has to fit. */
export const LEAST_WIDTH = 30;

export const VERDICT_COLOURS: Record<Verdict, Style> = {
  "do-not-run": "red",
  restrict: "red",
  inconclusive: "magenta",
  "fix-before-network": "yellow",
  "safe-local": "green",
};

export const SEVERITY_STYLES: Record<Severity, Style[]> = {
  critical: ["red", "bold"],
  high: ["red"],
  medium: ["yellow"],
  low: ["dim"],
  info: ["dim"],
};

/** How many items of a list to show. */
export function atMost(count: number, view: View): number {
  return view.verbose ? Number.POSITIVE_INFINITY : count;
}
