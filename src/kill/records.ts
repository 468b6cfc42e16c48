// The record that each run of a guard leaves for `kill`.
import fs from "node:fs";
import path from "node:path";
import { stateFolder, unusable } from "../state/folder.ts";
import type { Environment } from "../util/environment.ts";
import type { ProcessId } from "./processes.ts";

export const RUN_VERSION = 1;

export interface HeldCredential {
  name: string;
  /** Where or how to revoke it, in one sentence. */
  revoke: string;
}

export interface RunRecord {
  formatVersion: typeof RUN_VERSION;
  name: string;
  /** Other names that the user knows it by, such as its package's. */
  aliases: string[];
  startedAt: string;
  guard: ProcessId;
  /** Null for a remote server, and until a local one has started. */
  server: ProcessId | null;
  credentials: HeldCredential[];
}

export const runsFolder = (env: Environment): string => path.join(stateFolder(env), "runs");

export interface Saved {
  file: string;
  /** Null where it is damaged, or of a later version. */
  run: RunRecord | null;
  isNewer?: boolean;
}

export function readRuns(env: Environment): Saved[] {
  const folder = runsFolder(env);
  try {
    const files = fs.readdirSync(folder).filter((name) => name.endsWith(".json"));
    return files.sort().flatMap((name) => readRun(path.join(folder, name)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw unusable(folder, error);
  }
}

function readRun(file: string): Saved[] {
  try {
    const run = JSON.parse(fs.readFileSync(file, "utf8"));
    if (run.formatVersion > RUN_VERSION) return [{ file, run: null, isNewer: true }];
    return [{ file, run: isRun(run) ? run : null }];
  } catch (error) {
    // Another guard has just cleared it away.
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? [] : [{ file, run: null }];
  }
}

const isText = (value: unknown) => typeof value === "string";
// To `kill`, 0 and a negative number mean whole groups of processes.
const isProcess = (id: ProcessId) => Number.isInteger(id.pid) && id.pid > 0 && isText(id.started);

const isRun = (run: RunRecord) =>
  run.formatVersion === RUN_VERSION &&
  [run.name, run.startedAt, ...run.aliases].every(isText) &&
  isProcess(run.guard) &&
  (run.server === null || isProcess(run.server)) &&
  run.credentials.every(({ name, revoke }) => isText(name) && isText(revoke));

/** One for each name: the first. */
export const distinct = (credentials: HeldCredential[]): HeldCredential[] =>
  credentials.filter((it, at) => credentials.findIndex(({ name }) => name === it.name) === at);
