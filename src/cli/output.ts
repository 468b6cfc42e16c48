import fs from "node:fs";
import path from "node:path";
import { type Contents, tryWriting, writeAndClose, writeWhole } from "../util/whole-file.ts";
import type { Stream } from "./context.ts";
import { CommandError } from "./messages.ts";

/** These name an open descriptor, which may lead to a regular file but must never be replaced. */
const DESCRIPTOR = /^\/(dev\/(stdout|stderr|fd\/\d+)|proc\/self\/fd\/\d+)$/;

const REASONS: Record<string, string> = {
  ENOENT: "its folder does not exist",
  ENOTDIR: "its folder does not exist",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  ENAMETOOLONG: "the name is too long",
};

/** Resolves once the stream has taken all of it. A reader that leaves early, such as `head`, is no error. */
export function writeStream(stream: Stream, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.write(text, (error?: NodeJS.ErrnoException | null) => {
      if (error && error.code !== "EPIPE") reject(cannotWrite("the report", error));
      else resolve();
    });
  });
}

/** Refuses now a file that could not be written later, and returns the function that writes it. */
export function prepareFile(name: string, cwd: string): (text: Contents) => void {
  const file = path.resolve(cwd, name);
  const explained = <Result>(action: () => Result): Result => {
    try {
      return action();
    } catch (error) {
      throw cannotWrite(name, error as NodeJS.ErrnoException);
    }
  };

  const existing = explained(() => fs.statSync(file, { throwIfNoEntry: false }));
  if (existing?.isDirectory() || name.endsWith("/")) throw new CommandError(`cannot write ${name}: ${REASONS.EISDIR}`);
  if (existing) explained(() => fs.accessSync(file, fs.constants.W_OK));
  if (existing && (!existing.isFile() || DESCRIPTOR.test(file))) {
    return (text) => explained(() => writeAndClose(fs.openSync(file, "a"), text));
  }
  explained(() => tryWriting(file));
  // Renaming replaces a link and does not follow it, so one that a reviewed folder holds cannot redirect the report.
  return (text) => explained(() => writeWhole(file, text, { mode: (existing?.mode ?? 0o666) & 0o666 }));
}

function cannotWrite(what: string, error: NodeJS.ErrnoException): CommandError {
  return new CommandError(`cannot write ${what}: ${REASONS[error.code ?? ""] ?? error.code ?? error.message}`);
}
