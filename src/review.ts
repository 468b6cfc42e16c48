import path from "node:path";
import { Analyser } from "./isolation/analyser.ts";
import { FORMAT_VERSION, type Report } from "./model/review.ts";
import { VERSION } from "./model/version.ts";
import { compiledFolder } from "./sources/cache-folder.ts";

export interface ReviewOptions {
  /** Use only the cache, and make no request. */
  offline?: boolean;
  /** The environment variables that the server is started with. */
  env?: Record<string, string>;
  /** The arguments that the server is started with. */
  args?: string[];
  /** What relative targets are relative to. The current folder by default. */
  cwd?: string;
  onProgress?(step: string): void;
}

/** Reviews each target without running it. One that cannot be read goes to `errors`, and the rest are still reviewed. */
export async function review(target: string | string[], options: ReviewOptions = {}): Promise<Report> {
  const onProgress = (step: string) => options.onProgress?.(step);
  // First of all, so that the child starts up while the rest is loaded and the target is read.
  const analyser = new Analyser({ onProgress, compileCache: compiledFolder() });
  try {
    const { reviewTargets } = await import("./review/targets.ts");
    const results = await reviewTargets([target].flat(), {
      analyser,
      launch: { env: options.env ?? {}, args: options.args ?? [] },
      cwd: path.resolve(options.cwd ?? "."),
      offline: options.offline ?? false,
      onProgress,
    });
    const generator = { name: "mcpassay", version: VERSION } as const;
    return { formatVersion: FORMAT_VERSION, generator, date: new Date().toISOString(), ...results };
  } finally {
    await analyser.close();
  }
}
