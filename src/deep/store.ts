// What --deep keeps in the cache. Each file is written whole or not at all, and checked whenever it is read.

import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { cacheFolder, cacheProblem } from "../sources/cache-folder.ts";
import { readOrNull } from "../util/disk.ts";
import { sha256 } from "../util/sha256.ts";
import { writePrivate } from "../util/whole-file.ts";

export interface Setting {
  cwd: string;
  offline: boolean;
  onProgress(step: string): void;
  /** Ends the downloads' connections. */
  signal: AbortSignal;
}

export interface Pinned {
  name: string;
  sha256: string;
}

const CHECKSUM_LENGTH = 64;

export const deepFolder = (): string => path.join(cacheFolder(), "deep");

export const placeOf = ({ name, sha256 }: Pinned): string =>
  path.join(deepFolder(), `${sha256.slice(0, 16)}-${path.posix.basename(name)}`);

/** Null where it is missing or has changed. */
export function readPinned(file: Pinned): Buffer | null {
  const bytes = readOrNull(placeOf(file));
  return bytes && sha256(bytes) === file.sha256 ? bytes : null;
}

export const writePinned = (file: Pinned, data: Buffer): void => write(placeOf(file), data);

function write(file: string, data: Buffer): void {
  try {
    writePrivate(file, data);
  } catch (error) {
    throw new ConfigError(cacheProblem(error));
  }
}

const recordAt = (kind: string, key: string) => path.join(deepFolder(), `${sha256(key).slice(0, 16)}.${kind}`);

export function writeRecord(kind: string, key: string, data: Buffer): void {
  write(recordAt(kind, key), Buffer.concat([Buffer.from(sha256(data)), data]));
}

/** Null where it is missing or damaged. */
export function readRecord(kind: string, key: string): Buffer | null {
  const bytes = readOrNull(recordAt(kind, key));
  const data = bytes?.subarray(CHECKSUM_LENGTH);
  return data && bytes?.toString("latin1", 0, CHECKSUM_LENGTH) === sha256(data) ? data : null;
}

export const notInstalled = (what: string): ConfigError =>
  new ConfigError(`${what} is not in the cache, or is damaged there. Run once with --deep and without --offline.`);
