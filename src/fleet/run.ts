// One run of a fleet, or of one shard of it.

import fs from "node:fs";
import path from "node:path";
import { headNow } from "../model/report-head.ts";
import type { Report } from "../model/review.ts";
import { VERSION } from "../model/version.ts";
import { filesNamedIn } from "../review/options.ts";
import { statOrNull } from "../util/disk.ts";
import { shownTarget } from "../util/messages.ts";
import { sha256 } from "../util/sha256.ts";
import { Journal, type JournalKeys } from "./journal.ts";
import { joinParts, type LargeReport } from "./large-report.ts";
import { identityOf, isInShard, type Shard } from "./list.ts";
import { type PoolOptions, runPool } from "./pool.ts";
import type { Job } from "./protocol.ts";
import { type Earlier, earlierOf } from "./summary/earlier.ts";

export interface Fleet extends PoolOptions {
  /** What tells this fleet from the user's others: the names of its lists. */
  names: string[];
  /** The whole list, with no target twice. */
  targets: string[];
  shard: Shard | undefined;
  resume: boolean;
  options: Job["options"];
  /** Called at the start, with what was resumed, and after each target. */
  onProgress(done: number, total: number): void;
}

export interface Finished {
  report: LargeReport;
  lastRun(): Promise<Earlier | null>;
}

/** The report can be read only until `use` is done. Until then the run can be resumed, so a failed write loses nothing. */
export async function withFleet<Result>(fleet: Fleet, use: (finished: Finished) => Promise<Result>): Promise<Result> {
  const { targets, shard, options } = fleet;
  const own = targets
    .map((target, index) => ({ target, identity: identityOf(target), position: index + 1 }))
    .filter(({ target }) => !shard || isInShard(target, shard));
  const keeps = options.cache !== false;
  const head = headNow();
  const journal = new Journal(keysOf(fleet));
  try {
    if (fleet.resume) await journal.resume(new Set(own.map(({ identity }) => identity)));
    fleet.onProgress(journal.parts.size, own.length);
    const jobs = own.filter(({ identity }) => !journal.parts.has(identity)).map(({ target }) => ({ target, options }));
    await runPool(jobs, fleet, ({ target }, outcome) => {
      journal.add({
        target: identityOf(target),
        ...(typeof outcome === "string" ? failure(target, outcome) : outcome),
      });
      fleet.onProgress(journal.parts.size, own.length);
    });

    const parts = own.flatMap(({ identity, position }) => {
      const part = journal.parts.get(identity);
      return part ? { ...part, position } : [];
    });
    const report = joinParts(parts, head);
    if (shard) {
      const counts = parts.map(({ position, count, errors }) => ({ position, reviews: count, errors: errors.length }));
      report.shard = { ...shard, list: `sha256:${sha256(targets.map(identityOf).join("\n"))}`, targets: counts };
    }
    const result = await use({ report, lastRun: async () => (keeps ? earlierOf(journal.lastRun()) : null) });
    journal.finish(keeps);
    return result;
  } finally {
    journal.close();
  }
}

function failure(target: string, message: string): Report {
  return { ...headNow(), reviews: [], errors: [{ target: shownTarget(target), message }] };
}

function keysOf({ names, shard, options }: Fleet): JournalKeys {
  const { cwd } = options;
  const contents = filesNamedIn(options).map((name) => {
    const file = name && path.resolve(cwd, name);
    return file && statOrNull(file)?.isFile() ? fs.readFileSync(file, "latin1") : null;
  });
  return {
    fleet: sha256(JSON.stringify([cwd, names.map(identityOf), shard])),
    settings: sha256(JSON.stringify([VERSION, options, contents])),
  };
}
