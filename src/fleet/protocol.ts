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
export const REPLACE_ABOVE = { worker: 350 * MB, analyser: 450 * MB };

/** With a worker on each core, the collector's own threads would only take turns with the others. */
export const TUNING = ["--single-threaded-gc", "--min-semi-space-size=16"];
