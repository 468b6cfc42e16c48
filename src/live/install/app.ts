// The folder of an install that holds the package, and that the sandbox sees as `APP`.
import fs from "node:fs";
import path from "node:path";
import type { Mount } from "../../sandbox/types.ts";
import { walk } from "../../sources/folders.ts";
import { readStart, statOrNull } from "../../util/disk.ts";
import type { Stage } from "./stage.ts";

/** Where the copy is, inside. */
export const APP = "/app";

/** Makes no links. An archive's modes were dropped when it was unpacked, so what looks like a program may be run. */
export function copyFiles(from: string, files: string[], to: string): void {
  for (const folder of new Set([".", ...files.map((file) => path.dirname(file))])) {
    fs.mkdirSync(path.join(to, folder), { recursive: true });
  }
  for (const file of files) {
    const copy = path.join(to, file);
    fs.copyFileSync(path.join(from, file), copy, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(copy, /^(2321|7f454c46)/.test(readStart(copy).toString("hex", 0, 4)) ? 0o755 : 0o644);
  }
}

/** Undoes a strict umask, and the modes that a script has set, since the server may run as another user. */
export function makeReadable(folder: string): void {
  walk(folder, (file, stats) => {
    const mode = stats.isDirectory() || stats.mode & 0o100 ? 0o755 : 0o644;
    if (!stats.isSymbolicLink() && (stats.mode & 0o7777) !== mode) fs.chmodSync(file, mode);
  });
}

export const appIn = (folder: string) => path.join(folder, "app");

/** For the steps of an install. */
export const writableApp = (draft: string): Mount => ({ source: appIn(draft), target: APP, access: "write" });

export function copyStage({ top, files }: Stage, draft: string): void {
  copyFiles(top, files, appIn(draft));
  makeReadable(appIn(draft));
}

/** A link that a package or its script has left would be followed on this machine. */
export const isRealFolder = (folder: string): boolean =>
  statOrNull(folder) !== null && fs.lstatSync(folder).isDirectory();
