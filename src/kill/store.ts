// The files that guards and `kill` share: one for each run of a guard, and one for each block.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ConfigError } from "../config/error.ts";
import type { ProcessId } from "./processes.ts";

export type Environment = Record<string, string | undefined>;

export interface HeldCredential {
  name: string;
  /** Where or how to revoke it, in one sentence. */
  revoke: string;
}

export interface RunRecord {
  formatVersion: 1;
  name: string;
  /** Other names that the user knows it by, such as its package's. */
  aliases: string[];
  startedAt: string;
  guard: ProcessId;
  /** Null for a remote server, and until a local one has started. */
  server: ProcessId | null;
  credentials: HeldCredential[];
}

/** It does not follow `XDG_STATE_HOME`: a client hands a guard few variables, and `kill` must find the same folder. */
export function stateFolder(env: Environment = process.env, platform = process.platform): string {
  if (env.MCPASSAY_STATE) return path.resolve(env.MCPASSAY_STATE);
  const home = (platform === "win32" ? env.USERPROFILE : env.HOME) || os.homedir();
  if (platform === "win32") return path.join(home, "AppData", "Local", "mcpassay", "State");
  return path.join(
    home,
    ...(platform === "darwin" ? ["Library", "Application Support"] : [".local", "state"]),
    "mcpassay",
  );
}

/** A name may hold anything, so files are called by this. */
export const keyOf = (name: string): string => createHash("sha256").update(name).digest("hex").slice(0, 24);

export const runsFolder = (env: Environment): string => path.join(stateFolder(env), "runs");
export const blockFile = (name: string, env: Environment): string =>
  path.join(stateFolder(env), "blocks", `${keyOf(name)}.json`);

/** Whole or not at all. Throws `ConfigError`. */
export function writePrivate(file: string, contents: string | Buffer, flush = false): void {
  const staged = path.join(path.dirname(file), `.${process.pid}.tmp`);
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(staged, contents, { mode: 0o600, flush });
    fs.renameSync(staged, file);
  } catch (error) {
    throw unusable(file, error);
  }
}

export const writeRecord = (file: string, record: object): void =>
  writePrivate(file, `${JSON.stringify(record, null, 2)}\n`);

export function unusable(file: string, error: unknown): ConfigError {
  const { code, message } = error as NodeJS.ErrnoException;
  return new ConfigError(`cannot use ${file} (${code ?? message}). Mend it, or name another folder in MCPASSAY_STATE`);
}

/** `run` is null for a file that is damaged, or of another version. */
export function readRuns(env: Environment): { file: string; run: RunRecord | null }[] {
  const folder = runsFolder(env);
  try {
    const files = fs.readdirSync(folder).filter((name) => name.endsWith(".json"));
    return files.sort().flatMap((name) => readRun(path.join(folder, name)));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw unusable(folder, error);
  }
}

function readRun(file: string): { file: string; run: RunRecord | null }[] {
  try {
    const run = JSON.parse(fs.readFileSync(file, "utf8"));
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
  run.formatVersion === 1 &&
  [run.name, run.startedAt, ...run.aliases].every(isText) &&
  isProcess(run.guard) &&
  (run.server === null || isProcess(run.server)) &&
  run.credentials.every(({ name, revoke }) => isText(name) && isText(revoke));

/** One for each name: the first. */
export const distinct = (credentials: HeldCredential[]): HeldCredential[] =>
  credentials.filter((it, at) => credentials.findIndex(({ name }) => name === it.name) === at);
