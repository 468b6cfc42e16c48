import fs from "node:fs";
import path from "node:path";
import { SOURCE_LIMITS } from "../model/source-limits.ts";
import { cacheFolder } from "./cache-folder.ts";
import { childrenOf, statOrNull } from "./disk.ts";

const HOUR_MS = 60 * 60 * 1000;

/** The names that mcpassay gives. Nothing else is ever deleted, wherever the user has pointed the cache. */
const OWN_NAMES = { packages: /^(sha\d+|git)-[0-9a-f]{40}$/, lookups: /^[a-z]+-[0-9a-f]{40}\.json(\.\d+)?$/ };

const ageOf = (file: string) => Date.now() - (statOrNull(file)?.mtimeMs ?? Date.now());

/** Puts off the eviction of a package or a lookup. */
export function markUsed(file: string): void {
  try {
    if (ageOf(file) > HOUR_MS) fs.utimesSync(file, new Date(), new Date());
  } catch {
    // A cache that cannot be written loses nothing either.
  }
}

/** Drops what has long been unused, and what runs that were killed left in `scratch`. */
export function evictUnused(scratch: string): void {
  const remove = (file: string, isDue: boolean) => {
    try {
      if (!isDue) return;
      // Moved first, so that no other run finds half a package.
      const doomed = path.join(scratch, `old-${process.pid}`);
      fs.rmSync(doomed, { recursive: true, force: true });
      fs.renameSync(file, doomed);
      fs.rmSync(doomed, { recursive: true, force: true });
    } catch {
      // Another run got there first, or the next one will.
    }
  };
  for (const { name } of childrenOf(scratch))
    remove(path.join(scratch, name), ageOf(path.join(scratch, name)) > HOUR_MS);
  for (const [folder, isOwn] of Object.entries(OWN_NAMES)) {
    for (const { name } of childrenOf(path.join(cacheFolder(), folder))) {
      const file = path.join(cacheFolder(), folder, name);
      remove(file, isOwn.test(name) && ageOf(file) > SOURCE_LIMITS.unusedDays * 24 * HOUR_MS);
    }
  }
}
