// The folder that holds the audit logs, the records of guards, the blocks and the backups of configs.
import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { type Environment, homeOf } from "../util/environment.ts";
import { sha256 } from "../util/sha256.ts";
import { writePrivate } from "../util/whole-file.ts";

/** It does not follow `XDG_STATE_HOME`: a client hands a guard few variables, and `kill` must find the same folder. */
export function stateFolder(env: Environment, platform = process.platform): string {
  if (env.MCPASSAY_STATE) return path.resolve(env.MCPASSAY_STATE);
  const home = homeOf(env, platform);
  if (platform === "win32") return path.join(home, "AppData", "Local", "mcpassay", "State");
  return path.join(home, platform === "darwin" ? "Library/Application Support" : ".local/state", "mcpassay");
}

/** A name may hold anything, so files are called by this. */
export const fileNameFor = (name: string): string => sha256(name).slice(0, 24);

/** Whole or not at all, and for this user alone. Throws `ConfigError`. */
export function writeState(file: string, contents: string | Buffer, options?: { flush: boolean }): void {
  try {
    writePrivate(file, contents, options);
  } catch (error) {
    throw unusable(file, error);
  }
}

export const writeRecord = (file: string, record: object): void =>
  writeState(file, `${JSON.stringify(record, null, 2)}\n`);

export function unusable(file: string, error: unknown): ConfigError {
  const { code, message } = error as NodeJS.ErrnoException;
  return new ConfigError(`cannot use ${file} (${code ?? message}). Mend it, or name another folder in MCPASSAY_STATE`);
}
