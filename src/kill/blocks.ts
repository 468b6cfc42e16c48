// A block keeps guards from starting a server. That its file is there is what counts, whatever it holds.
import fs from "node:fs";
import path from "node:path";
import { fileNameFor, stateFolder, unusable, writeRecord } from "../state/folder.ts";
import type { Environment } from "../util/environment.ts";

const BLOCK_VERSION = 1;

export const blockFile = (name: string, env: Environment): string =>
  path.join(stateFolder(env), "blocks", `${fileNameFor(name)}.json`);

export function block(name: string, env: Environment): void {
  if (isBlocked(name, env)) return;
  writeRecord(blockFile(name, env), { formatVersion: BLOCK_VERSION, name, blockedAt: new Date().toISOString() });
}

/** Throws `ConfigError` where it cannot tell. */
export function isBlocked(name: string, env: Environment): boolean {
  const file = blockFile(name, env);
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw unusable(file, error);
  }
}

/** Returns whether it was blocked. */
export function release(name: string, env: Environment): boolean {
  if (!isBlocked(name, env)) return false;
  const file = blockFile(name, env);
  try {
    fs.rmSync(file, { force: true });
  } catch (error) {
    throw unusable(file, error);
  }
  return true;
}
