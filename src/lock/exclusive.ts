// One writer at a time, and files that are replaced whole. A writer that was killed holds nobody up.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ConfigError } from "../model/errors.ts";
import { childrenOf, statOrNull } from "../util/disk.ts";
import { errorCode, fileProblem, shown } from "../util/messages.ts";
import { sha256 } from "../util/sha256.ts";

/** A turn takes milliseconds. This is for a writer on another machine, or one whose process id was used again. */
const ABANDONED_AFTER_MS = 30_000;

export type Replace = (file: string, text: string) => void;

/**
 * Runs `work` while no other process does so for `file`. Each writer puts a marker in a folder beside the file, and
 * has the turn if it then sees no other marker.
 */
export async function exclusively<Result>(file: string, work: (replace: Replace) => Result): Promise<Result> {
  const folder = path.join(path.dirname(file), `.${path.basename(file)}.writing`);
  const host = sha256(os.hostname()).slice(0, 8);
  const marker = path.join(folder, `${host}-${process.pid}-${randomBytes(6).toString("hex")}`);
  while (!explained(file, () => takeTurn(marker, host))) await sleep(5 + Math.random() * 45);
  try {
    return work((target, text) => explained(target, () => replace(target, text, `${marker}.staged`)));
  } finally {
    for (const own of [`${marker}.staged`, marker]) fs.rmSync(own, { force: true });
    try {
      fs.rmdirSync(folder);
    } catch {
      // The next writer is in it already.
    }
  }
}

function takeTurn(marker: string, host: string): boolean {
  const folder = path.dirname(marker);
  try {
    fs.mkdirSync(folder);
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
  }
  try {
    // A link in its place, which a cloned repository could hold, must not lead to files being removed elsewhere.
    if (!fs.lstatSync(folder).isDirectory()) throw new ConfigError(`${shown(folder)} is in the way. Remove it`);
    fs.writeFileSync(marker, "", { flag: "wx" });
  } catch (error) {
    if (errorCode(error) === "ENOENT") return false;
    throw error;
  }
  const others = childrenOf(folder).filter(({ name }) => name !== path.basename(marker) && MARKER.test(name));
  if (others.length === 0) return true;
  fs.rmSync(marker, { force: true });
  for (const { name } of others)
    if (isAbandoned(path.join(folder, name), host)) fs.rmSync(path.join(folder, name), { force: true });
  return false;
}

const MARKER = /^([\da-f]{8})-(\d+)-[\da-f]{12}(\.staged)?$/;

function isAbandoned(marker: string, host: string): boolean {
  const [, itsHost, pid] = MARKER.exec(path.basename(marker)) ?? [];
  if (Math.abs(Date.now() - (statOrNull(marker)?.mtimeMs ?? 0)) > ABANDONED_AFTER_MS) return true;
  try {
    if (itsHost === host) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}

function replace(file: string, text: string, staged: string): void {
  fs.writeFileSync(staged, text, { flag: "wx", mode: (statOrNull(file)?.mode ?? 0o666) & 0o666, flush: true });
  fs.renameSync(staged, file);
}

function explained<Result>(file: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const problem = errorCode(error) === "ENOENT" ? "its folder does not exist" : fileProblem(error);
    throw new ConfigError(`cannot write ${shown(file)}: ${problem}`);
  }
}
