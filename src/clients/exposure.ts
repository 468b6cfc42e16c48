// Who else can read a config, or replace a file that it starts. Windows' access lists are not read.
import fs from "node:fs";
import path from "node:path";
import type { Configured } from "../model/client-config.ts";
import { foldersUpFrom, readTextInside, realPathOrNull, relativeWithSlashes, statOrNull } from "../util/disk.ts";

const OTHERS = { read: 0o4, write: 0o2, enter: 0o1 };
const STICKY = 0o1000;
const hasModes = process.platform !== "win32";

export function exposureOf(file: string): Configured["exposure"] {
  const real = realPathOrNull(file) ?? file;
  const allows = (it: string, right: number) => ((statOrNull(it)?.mode ?? 0) & right) !== 0;
  const folders = [...foldersUpFrom(path.dirname(real))];
  const top = folders.find((folder) => statOrNull(path.join(folder, ".git")));
  return {
    committed: top !== undefined && isTracked(top, relativeWithSlashes(top, real)),
    readableByOthers: hasModes && allows(real, OTHERS.read) && folders.every((it) => allows(it, OTHERS.enter)),
  };
}

/** Reads Git's index itself: running Git in someone else's checkout would obey its settings. */
function isTracked(top: string, name: string): boolean {
  const linked = /^gitdir: (?![\\/]{2})(.+)/.exec(readTextInside(top, ".git", 4096) ?? "")?.[1];
  const index = path.join(path.resolve(top, linked?.trim() ?? ".git"), "index");
  const stats = statOrNull(index);
  if (!stats?.isFile() || stats.size > 2 ** 28) return false;
  // The length of each name stands before it, in the low bits of its flags.
  const length = Buffer.from([Buffer.byteLength(name) & 0xff]);
  try {
    return fs.readFileSync(index).includes(Buffer.concat([length, Buffer.from(`${name}\0`)]));
  } catch {
    return false;
  }
}

/** The file, or a folder above it, through which any user could put other code in its place. */
export function writableByOthers(file: string): string | null {
  if (!hasModes) return null;
  for (const start of new Set([file, realPathOrNull(file) ?? file])) {
    const chain = [...foldersUpFrom(start)].map((it) => ({ it, stats: statOrNull(it) })).reverse();
    for (const [index, { it, stats }] of chain.entries()) {
      if (!stats) break;
      const below = chain[index + 1];
      // In a folder such as /tmp only the owner can replace a name, but anyone can take one that is free.
      const isOwned = !below || [0, process.getuid?.()].includes(below.stats?.uid ?? -1);
      const isCode = stats.isFile() || stats.isDirectory();
      if (isCode && stats.mode & OTHERS.write && !(stats.mode & STICKY && isOwned)) return it;
      if (!(stats.mode & OTHERS.enter)) break;
    }
  }
  return null;
}
