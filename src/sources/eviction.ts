// Keeps the cache within its bounds.

import fs from "node:fs";
import path from "node:path";
import { SOURCE_LIMITS } from "../model/source-limits.ts";
import { childrenOf, readTextInside, realPathOrNull, statOrNull } from "../util/disk.ts";
import { at, parseOrNull } from "../util/json.ts";
import { errorCode } from "../util/messages.ts";
import { DRAFT_NAME, writeWhole } from "../util/whole-file.ts";
import { cacheFolder } from "./cache-folder.ts";
import { removeFolder, sizeOf } from "./folders.ts";

const HOUR_MS = 60 * 60 * 1000;
const SIZES = "sizes.json";
const HOLDERS = "holders";

/** The names that mcpassay gives. Nothing else is ever deleted, wherever the user has pointed the cache. */
const OWN_NAMES = {
  packages: /^(sha\d+|git)-[0-9a-f]{40}$/,
  archives: /^sha\d+-[0-9a-f]{40}(\.\d+)?$/,
  installs: /^install-[0-9a-f]{40}$/,
  lookups: /^[a-z]+-[0-9a-f]{40}\.json$/,
};

const ageOf = (file: string) => Date.now() - (statOrNull(file)?.mtimeMs ?? Date.now());

/** Puts off the eviction of a package or a lookup. */
export function markUsed(file: string): void {
  try {
    if (ageOf(file) > HOUR_MS) fs.utimesSync(file, new Date(), new Date());
  } catch {
    // A cache that cannot be written loses nothing either.
  }
}

/** Keeps a folder for as long as this process lives, since a guarded server may run from it for months. */
export function hold(folder: string): void {
  try {
    const holders = path.join(folder, HOLDERS);
    fs.mkdirSync(holders, { recursive: true });
    for (const { name } of childrenOf(holders)) if (!isAlive(name)) fs.rmSync(path.join(holders, name));
    fs.writeFileSync(path.join(holders, String(process.pid)), "");
  } catch {
    // As above.
  }
}

function isAlive(pid: string): boolean {
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Drops what has long been unused, the oldest of what is too much, and what runs that were killed left in `scratch`. */
export function evictUnused(scratch: string): void {
  const within = (folder: string, isOwn = /./) =>
    childrenOf(folder).flatMap(({ name }) =>
      isOwn.test(name) || DRAFT_NAME.test(name) ? path.join(folder, name) : [],
    );
  for (const file of within(scratch)) if (ageOf(file) > HOUR_MS) remove(file, scratch);
  const measuredAt = statOrNull(path.join(cacheFolder(), SIZES))?.mtimeMs ?? 0;
  // This looks at every entry, and a fleet comes here with each of thousands of packages.
  if (Math.abs(Date.now() - measuredAt) < HOUR_MS) return;
  const entries = Object.entries(OWN_NAMES)
    .flatMap(([folder, isOwn]) => within(path.join(cacheFolder(), folder), isOwn))
    .map((file) => ({ file, age: ageOf(file) }))
    .sort((a, b) => a.age - b.age);
  if (entries.length === 0) return;
  const sizeByFile = measure(entries.map(({ file }) => file));
  let bytes = 0;
  for (const { file, age } of entries) {
    bytes += sizeByFile.get(file) ?? 0;
    // A use is noted once an hour, so anything newer than two may be in another run's hands.
    const isExcess = bytes > SOURCE_LIMITS.cacheBytes && age > 2 * HOUR_MS;
    if (isExcess || age > SOURCE_LIMITS.unusedDays * 24 * HOUR_MS) remove(file, scratch);
  }
}

/** What is stored does not change, so each folder is walked once. */
function measure(files: string[]): Map<string, number> {
  const folder = realPathOrNull(cacheFolder()) ?? cacheFolder();
  const known = parseOrNull(readTextInside(folder, SIZES, SOURCE_LIMITS.metadataBytes));
  const nameOf = (file: string) => path.relative(cacheFolder(), file);
  const sizes = new Map(files.map((file) => [file, Number(at(known, nameOf(file))) || sizeOf(file)]));
  const record = Object.fromEntries([...sizes].map(([file, bytes]) => [nameOf(file), bytes]));
  writeWhole(path.join(folder, SIZES), JSON.stringify(record));
  return sizes;
}

function remove(file: string, scratch: string): void {
  try {
    if (childrenOf(path.join(file, HOLDERS)).some(({ name }) => isAlive(name))) return;
    // Moved first, so that no other run finds half a package.
    const doomed = path.join(scratch, `old-${process.pid}`);
    removeFolder(doomed);
    fs.renameSync(file, doomed);
    removeFolder(doomed);
  } catch {
    // Another run got there first, or the next one will.
  }
}
