// Whole folders of the cache. An install script may have written to them, so no link is followed.
import fs from "node:fs";
import path from "node:path";

/** Visits a folder before what is in it, and goes in unless `visit` gives false. */
export function walk(top: string, visit: (file: string, stats: fs.Stats) => unknown): void {
  const waiting = [top];
  for (let file = waiting.pop(); file !== undefined; file = waiting.pop()) {
    try {
      const stats = fs.lstatSync(file);
      if (visit(file, stats) === false || !stats.isDirectory()) continue;
      for (const name of fs.readdirSync(file)) waiting.push(path.join(file, name));
    } catch {
      // It is gone, closed to us, or nested past the longest path.
    }
  }
}

export function sizeOf(top: string, except?: string): number {
  let bytes = 0;
  walk(top, (file, stats) => {
    bytes += stats.size;
    return file !== except;
  });
  return bytes;
}

const LONG_PATH = 2_000;

/** Also where a script has made a folder read-only, or nested folders past the longest path. */
export function removeFolder(top: string): void {
  try {
    fs.rmSync(top, { recursive: true, force: true });
  } catch {
    const tops = [top];
    for (const folder of tops) {
      walk(folder, (file, stats) => {
        if (!stats.isDirectory()) return;
        fs.chmodSync(file, 0o700);
        if (Buffer.byteLength(file) < Buffer.byteLength(top) + LONG_PATH) return;
        const moved = path.join(fs.mkdtempSync(top + path.sep), "moved");
        fs.renameSync(file, moved);
        tops.push(moved);
      });
    }
    fs.rmSync(top, { recursive: true, force: true });
  }
}
