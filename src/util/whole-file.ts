// Writes a file whole or not at all: a draft beside it takes its place. A link there is replaced, never followed.
import fs from "node:fs";
import path from "node:path";

/** What is too large to hold comes in pieces. */
export type Contents = string | Uint8Array | Iterable<string>;

interface WriteOptions {
  /** The new file's permissions, before the umask. */
  mode?: number;
  /** Waits until the contents are on the disk, so that they outlast a power cut. */
  flush?: boolean;
  /** Sees the finished draft. If it throws, the file stays as it was. */
  beforeRename?(draft: string): void;
}

/** The name of what a run that was killed while writing leaves behind. */
export const DRAFT_NAME = /^\.mcpassay-\d+-[\da-z]*\.tmp$/;

/** Not by `node:crypto`, which takes milliseconds to load. A draft is only ever created, so its name may be guessed. */
const draftBeside = (file: string): string =>
  path.join(path.dirname(file), `.mcpassay-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);

export function writeWhole(file: string, contents: Contents, { mode, flush, beforeRename }: WriteOptions = {}): void {
  const draft = draftBeside(file);
  const descriptor = fs.openSync(draft, "wx", mode);
  try {
    writeAndClose(descriptor, contents, flush);
    beforeRename?.(draft);
    fs.renameSync(draft, file);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

/** Throws what `writeWhole` would in that folder, and leaves nothing behind. */
export function tryWriting(file: string): void {
  const draft = draftBeside(file);
  fs.closeSync(fs.openSync(draft, "wx"));
  fs.rmSync(draft);
}

/** For the cache and the state folder: makes the folders too, and lets only this user read. */
export function writePrivate(file: string, contents: Contents, { flush = false } = {}): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  writeWhole(file, contents, { mode: 0o600, flush });
}

export function writeAndClose(descriptor: number, contents: Contents, flush = false): void {
  try {
    const pieces = typeof contents === "string" || contents instanceof Uint8Array ? [contents] : contents;
    for (const piece of pieces) fs.writeFileSync(descriptor, piece);
    if (flush) fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
