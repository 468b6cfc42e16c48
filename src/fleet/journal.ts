// What a run has finished so far, in the cache: one line a target, each the ordinary report of that target.
// A finished journal is the list's last run.

import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import type { Report } from "../model/review.ts";
import { cacheFolder } from "../sources/cache-folder.ts";
import { childrenOf, statOrNull } from "../util/disk.ts";
import { parseOrNull } from "../util/json.ts";
import type { Part } from "./large-report.ts";
import { Spool } from "./spool.ts";
import { isHead, isReview } from "./stored.ts";

export interface Entry extends Report {
  /** As `identityOf` gives it. */
  target: string;
}

export interface JournalKeys {
  /** Names the fleet, whatever its list holds today. */
  fleet: string;
  /** Names all else that decides a review. */
  settings: string;
}

const OWN_NAME = /^[\da-f]{32}\.(last|[\da-f]{32}\.\d+-[\da-f-]+)\.jsonl$/;
const DAY_MS = 24 * 60 * 60 * 1000;
/** Long enough for a fleet that is reviewed once a quarter. */
const KEPT_MS = 120 * DAY_MS;
/** A weekly job that always resumes must not pass off last week's reviews as new. */
const RESUMABLE_MS = 3 * DAY_MS;

export class Journal {
  readonly parts = new Map<string, Part & { count: number }>();
  readonly #folder = path.join(cacheFolder(), "fleets");
  readonly #last: string;
  /** Each run has a file of its own, so that two at once do not mix their lines. */
  readonly #own: string;
  /** Those of the runs that were stopped, newest first. */
  readonly #stopped: string[];
  readonly #spool: Spool;

  constructor({ fleet, settings }: JournalKeys) {
    const prefix = `${fleet.slice(0, 32)}.${settings.slice(0, 32)}.`;
    this.#last = path.join(this.#folder, `${fleet.slice(0, 32)}.last.jsonl`);
    this.#own = path.join(this.#folder, `${prefix}${Date.now()}-${crypto.randomUUID()}.jsonl`);
    this.#stopped = recentFiles(this.#folder)
      .filter((file) => path.basename(file).startsWith(prefix))
      .sort()
      .reverse();
    this.#spool = new Spool(this.#own);
  }

  add(entry: Entry): void {
    const { target, date, errors, warnings = [] } = entry;
    const count = entry.reviews.length;
    const read = this.#spool.add(entry);
    this.parts.set(target, { date, errors, warnings, count, reviews: () => read().reviews });
  }

  /** Takes over what stopped runs finished. A target that failed is tried again, since the cause may have passed. */
  async resume(wanted: Set<string>): Promise<void> {
    for (const file of this.#stopped) {
      for await (const entry of entriesOf(file)) {
        if (wanted.has(entry.target) && !this.parts.has(entry.target) && stillHolds(entry)) this.add(entry);
      }
    }
    this.#dropStopped();
  }

  lastRun(): AsyncIterable<Entry> {
    return entriesOf(this.#last);
  }

  /** `keep` makes it the last run. */
  finish(keep: boolean): void {
    // A run beside this one may have taken it for a stopped one.
    if (keep && statOrNull(this.#own)) fs.renameSync(this.#own, this.#last);
    fs.rmSync(this.#own, { force: true });
    this.#dropStopped();
  }

  close(): void {
    this.#spool.close();
    if (this.parts.size === 0) fs.rmSync(this.#own, { force: true });
  }

  #dropStopped(): void {
    for (const file of this.#stopped) fs.rmSync(file, { force: true });
  }
}

const stillHolds = ({ date, errors, reviews }: Entry) =>
  Date.now() - Date.parse(date) < RESUMABLE_MS &&
  errors.length === 0 &&
  reviews.every(({ scanners }) => scanners.every(({ status }) => status !== "failed"));

/** Deletes the others. */
function recentFiles(folder: string): string[] {
  return childrenOf(folder).flatMap(({ name }) => {
    const file = path.join(folder, name);
    const stats = OWN_NAME.test(name) ? statOrNull(file) : null;
    if (stats && Date.now() - stats.mtimeMs > KEPT_MS) fs.rmSync(file, { force: true });
    else if (stats) return file;
    return [];
  });
}

/** Passes over a line that a stop cut short, or that another version wrote in another format. */
export async function* entriesOf(file: string): AsyncIterable<Entry> {
  if (!statOrNull(file)?.isFile()) return;
  for await (const line of createInterface({ input: fs.createReadStream(file) })) {
    const entry = parseOrNull(line) as Entry | null;
    if (entry && isHead(entry) && Array.isArray(entry.reviews) && entry.reviews.every(isReview)) yield entry;
  }
}
