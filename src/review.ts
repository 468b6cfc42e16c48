import path from "node:path";
import { Analyser } from "./isolation/analyser.ts";
import type { Report } from "./model/review.ts";
import type { ReviewOptions } from "./review/options.ts";
import { compiledFolder } from "./sources/cache-folder.ts";

/**
 * Reviews each target without running it. One that cannot be read goes to `errors`, and the rest are still reviewed.
 * A mistake in the options, the config or the baseline rejects with a `ConfigError`, before any target is read.
 */
export async function review(target: string | string[], options: ReviewOptions = {}): Promise<Report> {
  const onProgress = (step: string) => options.onProgress?.(step);
  // First of all, so that the child starts up while the rest is loaded and the target is read.
  const analyser = new Analyser({ onProgress, compileCache: compiledFolder() });
  try {
    const { reportOn } = await import("./review/report.ts");
    return await reportOn([target].flat(), { ...options, cwd: path.resolve(options.cwd ?? "."), onProgress }, analyser);
  } finally {
    await analyser.close();
  }
}
