import fs from "node:fs";
import os from "node:os";
import path from "node:path";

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

/** The text of a regular file in a real folder. Null for a FIFO, a link that leads elsewhere, or too much to read. */
export function readTextInside(folder: string, name: string, mostBytes: number): string | null {
  const file = realPathOrNull(path.join(folder, name));
  const stats = file && isInside(folder, file) ? statOrNull(file) : null;
  if (!file || !stats?.isFile() || stats.size > mostBytes) return null;
  try {
    return new TextDecoder().decode(fs.readFileSync(file));
  } catch {
    return null;
  }
}
