// A config as it was before each change. Copies hold its secrets, so they lie in the user's own folder, not beside it.

import path from "node:path";
import { fileNameFor, stateFolder, writeState } from "../state/folder.ts";
import { childrenOf } from "../util/disk.ts";
import type { Environment } from "../util/environment.ts";
import { sha256 } from "../util/sha256.ts";

const folderFor = (real: string, env: Environment) => path.join(stateFolder(env), "backups", fileNameFor(real));
const markOf = (bytes: Buffer) => sha256(bytes).slice(0, 16);

/** `real` is the config's real path, and `name` the one that tells its format. Returns the copy's path. */
export function backUp(real: string, name: string, before: Buffer, after: Buffer, env: Environment): string {
  const moment = new Date().toISOString().replace(/[-:.]/g, "");
  // The name says what replaced it, so that undoing can tell whether the config was edited since.
  const file = path.join(folderFor(real, env), `${moment}-${markOf(after)}-${name}`);
  writeState(file, before, { flush: true });
  return file;
}

/** Newest first. */
export function backupsOf(real: string, env: Environment): string[] {
  const folder = folderFor(real, env);
  const names = childrenOf(folder).flatMap(({ name }) => (/^\d/.test(name) ? name : []));
  return names
    .sort()
    .reverse()
    .map((name) => path.join(folder, name));
}

export const wasReplacedBy = (backup: string, bytes: Buffer): boolean =>
  path.basename(backup).split("-")[1] === markOf(bytes);
