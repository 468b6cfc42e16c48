import type { Report } from "../model/review.ts";
import type { ReviewOptions } from "../review/options.ts";

export interface Job {
  target: string;
  options: Omit<ReviewOptions, "onProgress"> & { cwd: string };
}

/** `refusal` is a mistake in the user's own options or files, which every other target would meet too. */
export type Answer = { report: Report; residentBytes: number } | { refusal: string };

const MB = 1024 * 1024;

/** A process that holds more between two targets is replaced. One large package may take more while it is reviewed. */
export const REPLACE_ABOVE = { worker: 250 * MB, analyser: 450 * MB };

// With a worker on each core, V8's own threads only take turns with the others. Left alone, the optimiser's thread takes
// a third of the CPU time even when warm. V8 12 has no interrupt budget.
export const TUNING = [
  "--single-threaded-gc",
  "--min-semi-space-size=16",
  ...(process.versions.v8.startsWith("11.") ? ["--interrupt-budget=1500000"] : []),
];
