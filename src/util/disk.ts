import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { SOURCE_LIMITS } from "../model/source-limits.ts";
import { decodeText } from "./encoding.ts";

/** Follows links. Null for whatever cannot be reached. */
export function statOrNull(file: string): fs.Stats | null {
  try {
    return fs.statSync(file, { throwIfNoEntry: false }) ?? null;
  } catch {
    return null;
  }
}

export function realPathOrNull(file: string): string | null {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return null;
  }
}

/** True for the folder itself too. */
export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== ".." && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

export function relativeWithSlashes(from: string, to: string): string {
  return path.relative(from, to).split(path.sep).join("/");
}

/** The folder and those above it, nearest first, up to and including `ceiling`. */
export function* foldersUpFrom(folder: string, ceiling: string | null = null): Generator<string> {
  for (let current = folder; ; current = path.dirname(current)) {
    yield current;
    if (current === ceiling || current === path.dirname(current)) return;
  }
}

/** A folder that holds unrelated things, whatever package.json has strayed into it. */
export function isSharedFolder(folder: string): boolean {
  return folder === path.dirname(folder) || [os.homedir(), os.tmpdir()].some((it) => realPathOrNull(it) === folder);
}

/** Sorted. Empty where the folder cannot be read. */
export function childrenOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}

/** A regular file in a real folder. Null for a FIFO, a link that leads elsewhere, or too much to read. */
function readInside(folder: string, name: string, mostBytes: number): Buffer | null {
  const file = realPathOrNull(path.join(folder, name));
  const stats = file && isInside(folder, file) ? statOrNull(file) : null;
  return file && stats?.isFile() && stats.size <= mostBytes ? readOrNull(file) : null;
}

/** As UTF-8, for a format that allows nothing else. */
export function readTextInside(folder: string, name: string, mostBytes: number): string | null {
  const bytes = readInside(folder, name, mostBytes);
  return bytes && new TextDecoder().decode(bytes);
}

/** In whichever encoding it was saved. */
export function readSavedText(folder: string, name: string, mostBytes = SOURCE_LIMITS.manifestBytes): string | null {
  const bytes = readInside(folder, name, mostBytes);
  return bytes && decodeText(bytes);
}

/** Enough of a regular file to tell its kind. Empty where it cannot be read. */
export function readStart(file: string): Buffer {
  try {
    const descriptor = fs.openSync(file, "r");
    try {
      const start = Buffer.alloc(512);
      return start.subarray(0, fs.readSync(descriptor, start));
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return Buffer.alloc(0);
  }
}

export function readOrNull(file: string): Buffer | null {
  try {
    return fs.readFileSync(file);
  } catch {
    return null;
  }
}
