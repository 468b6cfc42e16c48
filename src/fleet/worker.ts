// The entry of a fleet's worker. It reviews one target after another, and keeps its analysing child warm between them.

import { Analyser } from "../isolation/analyser.ts";
import { ConfigError } from "../model/errors.ts";
import { openReviewer } from "../review/report.ts";
import { withResultCache } from "../review/result-cache.ts";
import { compiledFolder } from "../sources/cache-folder.ts";
import { type Answer, type Job, REPLACE_ABOVE, TUNING } from "./protocol.ts";

const analyser = new Analyser({
  compileCache: compiledFolder(),
  tuning: TUNING,
  replaceAboveBytes: REPLACE_ABOVE.analyser,
});
/** Every job of a run has the same options. */
let opened: Awaited<ReturnType<typeof open>> | undefined;

/** `bytes` is what a model or a folder of advisories takes, which a new worker would take again. */
async function open(options: Job["options"]) {
  const before = process.memoryUsage.rss();
  // The cache is in the analyser, for every kind of target.
  const own = { ...options, cache: false, onProgress() {} };
  const reviewer = await openReviewer(own, options.cache === false ? analyser : withResultCache(analyser));
  return { reviewer, bytes: process.memoryUsage.rss() - before };
}

async function answer({ target, options }: Job): Promise<Answer> {
  try {
    opened ??= await open(options);
    const report = await opened.reviewer.report([target]);
    return { report, residentBytes: process.memoryUsage.rss() - opened.bytes };
  } catch (error) {
    if (error instanceof ConfigError) return { refusal: error.message };
    throw error;
  }
}

process.on("message", async (job: Job) => process.send?.(await answer(job)));
process.on("disconnect", () => process.exit());
