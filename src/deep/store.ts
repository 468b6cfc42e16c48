// What --deep keeps in the cache. Each file is written whole or not at all, and checked whenever it is read.
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { cacheFolder } from "../sources/cache-folder.ts";
import { fileProblem } from "../util/messages.ts";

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

export const sha256 = (data: Buffer | string): string => createHash("sha256").update(data).digest("hex");

export const deepFolder = (): string => path.join(cacheFolder(), "deep");

export const placeOf = ({ name, sha256 }: Pinned): string =>
  path.join(deepFolder(), `${sha256.slice(0, 16)}-${path.posix.basename(name)}`);

function readOrNull(file: string): Buffer | null {
  try {
    return fs.readFileSync(file);
  } catch {
    return null;
  }
}

/** Null where it is missing or has changed. */
export function readPinned(file: Pinned): Buffer | null {
  const bytes = readOrNull(placeOf(file));
  return bytes && sha256(bytes) === file.sha256 ? bytes : null;
}

export function writeWhole(file: string, data: Buffer | string): void {
  const draft = `${file}.${randomUUID()}.part`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    try {
      fs.writeFileSync(draft, data);
      fs.renameSync(draft, file);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  } catch (error) {
    throw new ConfigError(
      `The cache at ${cacheFolder()} cannot be written: ${fileProblem(error)}. Set MCPASSAY_CACHE to another folder.`,
    );
  }
}

const recordAt = (kind: string, key: string) => path.join(deepFolder(), `${sha256(key).slice(0, 16)}.${kind}`);

export function writeRecord(kind: string, key: string, data: Buffer): void {
  writeWhole(recordAt(kind, key), Buffer.concat([Buffer.from(sha256(data)), data]));
}

/** Null where it is missing or damaged. */
export function readRecord(kind: string, key: string): Buffer | null {
  const bytes = readOrNull(recordAt(kind, key));
  const data = bytes?.subarray(CHECKSUM_LENGTH);
  return data && bytes?.toString("latin1", 0, CHECKSUM_LENGTH) === sha256(data) ? data : null;
}

export const notInstalled = (what: string): ConfigError =>
  new ConfigError(`${what} is not in the cache, or is damaged there. Run once with --deep and without --offline.`);
