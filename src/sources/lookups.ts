// What registries answered, kept for offline use and for questions whose answer cannot change.

import path from "node:path";
import { SOURCE_LIMITS } from "../model/source-limits.ts";
import { readTextInside, realPathOrNull } from "../util/disk.ts";
import { parseOrNull } from "../util/json.ts";
import { sha256 } from "../util/sha256.ts";
import { writePrivate } from "../util/whole-file.ts";
import { cacheFolder } from "./cache-folder.ts";
import { markUsed } from "./eviction.ts";

/** The kind of question, and all that decides its answer. Only its hash is written down. */
export type Question = [kind: string, ...parts: string[]];

const FRESH_FOR_MS = 24 * 60 * 60 * 1000;

/** Whether an answer is recent enough for a lookup that a review can do without. */
export const isFresh = ({ fetchedAt }: { fetchedAt: number }) => Date.now() - fetchedAt < FRESH_FOR_MS;

export function recall(question: Question): unknown {
  const file = fileOf(question);
  const folder = realPathOrNull(path.dirname(file));
  markUsed(file);
  return folder && parseOrNull(readTextInside(folder, path.basename(file), SOURCE_LIMITS.metadataBytes));
}

export function remember(question: Question, answer: unknown): void {
  try {
    writePrivate(fileOf(question), JSON.stringify(answer));
  } catch {
    // The next run asks again. A cache that cannot be written is reported when a package has to go in it.
  }
}

function fileOf(question: Question): string {
  const hash = sha256(JSON.stringify(question));
  return path.join(cacheFolder(), "lookups", `${question[0]}-${hash.slice(0, 40)}.json`);
}
