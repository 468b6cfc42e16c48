// The entry of a fleet's worker. It reviews one target after another, and keeps its analysing child warm between them.

import { Analyser } from "../isolation/analyser.ts";
import { ConfigError } from "../model/errors.ts";
import { reportOn } from "../review/report.ts";
import { withResultCache } from "../review/result-cache.ts";
import { compiledFolder } from "../sources/cache-folder.ts";
import { type Answer, type Job, REPLACE_ABOVE, TUNING } from "./protocol.ts";

const analyser = new Analyser({
  compileCache: compiledFolder(),
  tuning: TUNING,
  replaceAboveBytes: REPLACE_ABOVE.analyser,
});
const cached = withResultCache(analyser);

async function answer({ target, options }: Job): Promise<Answer> {
  try {
    // The cache is in the analyser already, for every kind of target.
    const own = { ...options, cache: false, onProgress() {} };
    const report = await reportOn([target], own, options.cache === false ? analyser : cached);
    return { report, residentBytes: process.memoryUsage.rss() };
  } catch (error) {
    if (error instanceof ConfigError) return { refusal: error.message };
    throw error;
  }
}

process.on("message", async (job: Job) => process.send?.(await answer(job)));
process.on("disconnect", () => process.exit());
