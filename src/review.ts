import path from "node:path";
import { Analyser } from "./isolation/analyser.ts";
import type { Report } from "./model/review.ts";
import type { Examined } from "./review/examined.ts";
import type { InnerOptions, ReviewOptions } from "./review/options.ts";
import { compiledFolder } from "./sources/cache-folder.ts";

/**
 * Reviews each target, and runs it only with `live`. One that cannot be read goes to `errors`, and the rest are still reviewed.
 * A mistake in the options, the config or the baseline rejects with a `ConfigError`, before any target is read.
 */
export function review(target: string | string[], options: ReviewOptions = {}): Promise<Report> {
  return reviewWith([target].flat(), options);
}

/**
 * For what builds on a review. With `live`, each server is started and listed, and no tool is called.
 * @internal
 */
export async function examine(
  target: string | string[],
  options: InnerOptions = {},
): Promise<{ report: Report; examined: Examined[] }> {
  const examined: Examined[] = [];
  const report = await reviewWith([target].flat(), { ...options, listOnly: true, onJudged: (it) => examined.push(it) });
  return { report, examined };
}

async function reviewWith(targets: string[], options: InnerOptions): Promise<Report> {
  const onProgress = (step: string) => options.onProgress?.(step);
  // First of all, so that the child starts up while the rest is loaded and the target is read.
  const analyser = new Analyser({ onProgress, compileCache: compiledFolder() });
  try {
    const { reportOn } = await import("./review/report.ts");
    return await reportOn(targets, { ...options, cwd: path.resolve(options.cwd ?? "."), onProgress }, analyser);
  } finally {
    await analyser.close();
  }
}
