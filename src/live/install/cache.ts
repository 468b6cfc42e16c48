// Finished installs. Each is named by all that went into it, so what a script wrote reaches only its own install.
import fs from "node:fs";
import path from "node:path";
import { VERSION } from "../../model/version.ts";
import { inScratch } from "../../sources/archive/store.ts";
import { cacheFolder } from "../../sources/cache-folder.ts";
import { hold, markUsed } from "../../sources/eviction.ts";
import { removeFolder, sizeOf } from "../../sources/folders.ts";
import { isFresh, recall, remember } from "../../sources/lookups.ts";
import { sha256 } from "../../util/sha256.ts";
import type { Job } from "./types.ts";

const FORMAT = 1;
const RECORD = "record.json";

export interface Kept<Result> {
  key: string;
  /** Holds the folders that were made. Only those are ever mounted, so no script can reach the record. */
  folder: string;
  result: Result;
  /** Of the whole folder. */
  bytes: number;
  /** False where the time ran out while it was made. */
  isWhole: boolean;
  cached: boolean;
}

export function keyOf(...parts: unknown[]): string {
  const text = JSON.stringify([FORMAT, VERSION, process.platform, process.arch, ...parts]);
  return sha256(text).slice(0, 40);
}

const folderOf = (key: string) => path.join(cacheFolder(), "installs", `install-${key}`);

function find<Result>(key: string): Kept<Result> | null {
  const folder = folderOf(key);
  try {
    const record = JSON.parse(fs.readFileSync(path.join(folder, RECORD), "utf8"));
    markUsed(folder);
    hold(folder);
    return { ...record, key, folder, cached: true };
  } catch {
    return null;
  }
}

/** The install of this key, which `make` fills an empty folder with where there is none. It appears whole or not at all. */
export async function keep<Result>(
  key: string,
  job: Job,
  make: (draft: string) => Promise<Result>,
): Promise<Kept<Result>> {
  // One that ran out of time stands only for runs with the same limit.
  const cutShort = keyOf(key, job.limitMs);
  const known = find<Result>(key) ?? find<Result>(cutShort);
  if (known) return known;
  return inScratch(async (draft) => {
    const result = await make(draft);
    job.clients.closed.throwIfAborted();
    const record = { result, bytes: sizeOf(draft), isWhole: Date.now() < job.deadline };
    fs.writeFileSync(path.join(draft, RECORD), JSON.stringify(record));
    const own = record.isWhole ? key : cutShort;
    const folder = folderOf(own);
    fs.mkdirSync(path.dirname(folder), { recursive: true, mode: 0o700 });
    try {
      fs.renameSync(draft, folder);
    } catch {
      const winner = find<Result>(own);
      if (winner) return winner;
      // Something has half deleted an earlier copy.
      removeFolder(folder);
      fs.renameSync(draft, folder);
    }
    hold(folder);
    return { ...record, key: own, folder, cached: false };
  });
}

/** What the same request came to in the last day, or offline at any time. Later, its ranges may mean newer versions. */
export async function recentOr<Result>(
  request: string,
  job: Job,
  resolve: () => Promise<Kept<Result>>,
): Promise<Kept<Result>> {
  const last = recall(["install", request]) as { key: string; fetchedAt: number } | null;
  const known = last && (job.clients.offline || isFresh(last)) && find<Result>(last.key);
  if (known) return known;
  const kept = await resolve();
  if (!job.clients.offline && kept.isWhole) {
    remember(["install", request], { key: kept.key, fetchedAt: Date.now() });
  }
  return kept;
}
