// A config as it was before each change. Copies hold its secrets, so they lie in the user's own folder, not beside it.
import fs from "node:fs";
import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { fileNameFor, stateFolder, writeRecord, writeState } from "../state/folder.ts";
import { childrenOf, readSavedText, realPathOrNull } from "../util/disk.ts";
import type { Environment } from "../util/environment.ts";
import { at, parseOrNull } from "../util/json.ts";
import { sha256 } from "../util/sha256.ts";

const BACKUPS_VERSION = 1;
/** Says which config a folder's copies are of, and how they are named. */
const ABOUT = "about.json";

/** Throws `ConfigError` where a newer mcpassay keeps it. */
function folderFor(real: string, env: Environment): string {
  const folder = path.join(stateFolder(env), "backups", fileNameFor(real));
  const version = at(parseOrNull(readSavedText(realPathOrNull(folder) ?? folder, ABOUT)), "formatVersion");
  if (typeof version !== "number" || version <= BACKUPS_VERSION) return folder;
  throw new ConfigError(`a newer mcpassay keeps the backups of ${real}. Update mcpassay, or move ${folder} away`);
}

const markOf = (bytes: Buffer) => sha256(bytes).slice(0, 16);

/** Returns the copy's path. It keeps the name that `config` has even as a link, since that tells its format. */
export function backUp(config: string, before: Buffer, after: Buffer, env: Environment): string {
  const real = fs.realpathSync(config);
  const folder = folderFor(real, env);
  writeRecord(path.join(folder, ABOUT), { formatVersion: BACKUPS_VERSION, config: real });
  const moment = new Date().toISOString().replace(/[-:.]/g, "");
  // The name says what replaced it, so that undoing can tell whether the config was edited since.
  const file = path.join(folder, `${moment}-${markOf(after)}-${path.basename(config)}`);
  writeState(file, before, { flush: true });
  return file;
}

/** Newest first. */
export function backupsOf(config: string, env: Environment): string[] {
  const folder = folderFor(fs.realpathSync(config), env);
  const names = childrenOf(folder).flatMap(({ name }) => (/^\d/.test(name) ? name : []));
  return names
    .sort()
    .reverse()
    .map((name) => path.join(folder, name));
}

export const wasReplacedBy = (backup: string, bytes: Buffer): boolean =>
  path.basename(backup).split("-")[1] === markOf(bytes);
