// Replaces a config so that it is whole at every moment, and is the same file to its links and its owner.
import fs from "node:fs";
import path from "node:path";
import { type Document, encode } from "../clients/document.ts";
import { ConfigError } from "../model/errors.ts";
import { childrenOf, statOrNull } from "../util/disk.ts";
import type { Environment } from "../util/environment.ts";
import { errorCode, fileProblem } from "../util/messages.ts";
import { DRAFT_NAME, writeWhole } from "../util/whole-file.ts";
import { backUp } from "./backups.ts";

const ABANDONED_AFTER_MS = 10_000;

/** Throws `ConfigError` where the file could not be written back as it is. */
export function checkWritable(document: Document): void {
  const { file, label, text } = document;
  explained(document, () => {
    fs.accessSync(file, fs.constants.W_OK);
    if ((fs.statSync(file).mode & 0o222) === 0)
      throw new ConfigError(`${label} is read-only. Make it writable, or change it where it is generated`);
    if (!fs.readFileSync(file).equals(encode(text, document)))
      throw new ConfigError(
        `${label} is neither UTF-8 nor UTF-16, or is being written. Save it as UTF-8, and try again`,
      );
  });
}

/** Returns the path of the backup. Throws `ConfigError`. */
export function save(document: Document, text: string, env: Environment): string {
  return explained(document, () => {
    const real = fs.realpathSync(document.file);
    const [before, after] = [encode(document.text, document), encode(text, document)];
    const backup = backUp(document.file, before, after, env);
    const refuseIfChanged = () => {
      if (!fs.readFileSync(real).equals(before))
        throw new ConfigError(`${document.label} has just been changed by another program. Try again`);
    };
    const stats = fs.statSync(real);
    clearLeftovers(path.dirname(real));
    if (stats.nlink > 1 || !swapped(real, after, stats, refuseIfChanged)) {
      refuseIfChanged();
      overwrite(real, before, after, encode(" ", document));
    }
    return backup;
  });
}

/** A run that was killed may have left its draft, which holds the config's secrets. */
function clearLeftovers(folder: string): void {
  for (const { name } of childrenOf(folder).filter((it) => it.isFile() && DRAFT_NAME.test(it.name))) {
    const file = path.join(folder, name);
    if (Date.now() - (statOrNull(file)?.mtimeMs ?? 0) > ABANDONED_AFTER_MS) fs.rm(file, () => {});
  }
}

/** False where a new file cannot take the old one's place: it is another user's, a mount, or in a closed folder. */
function swapped(file: string, bytes: Buffer, { uid, gid, mode }: fs.Stats, check: () => void): boolean {
  const beforeRename = (draft: string) => {
    const own = fs.statSync(draft);
    if (own.uid !== uid || own.gid !== gid) fs.chownSync(draft, uid, gid);
    fs.chmodSync(draft, mode & 0o7777);
    check();
  };
  try {
    writeWhole(file, bytes, { mode: 0o600, flush: true, beforeRename });
    return true;
  } catch (error) {
    if (/^E(PERM|ACCES|BUSY|XDEV|ROFS)$/.test(errorCode(error))) return false;
    throw error;
  }
}

/** Spaces at the end change no format's meaning, so the room is made first and the text then goes in with one write. */
function overwrite(file: string, before: Buffer, after: Buffer, space: Buffer): void {
  const padded = (bytes: Buffer) =>
    Buffer.concat([bytes, Buffer.alloc(Math.max(before.length, after.length) - bytes.length, space)]);
  for (const bytes of [before, after]) fs.writeFileSync(file, padded(bytes), { flag: "r+", flush: true });
  fs.truncateSync(file, after.length);
}

function explained<Result>({ label }: Document, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw error instanceof ConfigError ? error : new ConfigError(`cannot write ${label}: ${fileProblem(error)}`);
  }
}
