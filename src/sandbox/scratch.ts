// The folders that a server can write. It may have put links anywhere in them, and this process would resolve those
// against the real root, so each part of a path is opened by itself, from the folder before it.
import fs from "node:fs";
import path from "node:path";
import type { Enclosure } from "./enclosure.ts";
import type { Place } from "./layout.ts";
import { isWithin } from "./places.ts";
import { SandboxError, type ScratchFiles } from "./types.ts";

const { O_RDONLY, O_WRONLY, O_CREAT, O_EXCL, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
const MAX_READ = 16 * 2 ** 20;

function withOpen<T>(file: string, flags: number, use: (fd: number) => T): T {
  const fd = fs.openSync(file, flags | O_NOFOLLOW | O_NONBLOCK);
  try {
    return use(fd);
  } finally {
    fs.closeSync(fd);
  }
}

function orElse<T>(fallback: T, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof SandboxError) throw error;
    return fallback;
  }
}

/** Makes the scratch folders and the copies. Nothing runs in the sandbox yet. */
export function fillScratch(root: string, places: Place[], owner: number | undefined): void {
  const copy = (source: string, target: string, to: string) => {
    const stat = fs.lstatSync(source);
    const isCovered = places.some((place) => place.target === target && root + place.staged !== to);
    if (stat.isDirectory()) {
      fs.mkdirSync(to);
      for (const name of isCovered ? [] : fs.readdirSync(source)) {
        copy(`${source}/${name}`, `${target}/${name}`, `${to}/${name}`);
      }
    } else if (stat.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), to);
    else if (stat.isFile()) {
      fs.copyFileSync(source, to);
      fs.chmodSync(to, (stat.mode & 0o777) | 0o600);
    } else return;
    if (owner !== undefined) fs.lchownSync(to, owner, owner);
  };
  for (const { source, target, staged } of places.filter((place) => place.isCopied)) {
    try {
      if (source) copy(fs.realpathSync(source), target, root + staged);
      else fs.mkdirSync(root + staged);
      if (owner !== undefined) fs.lchownSync(root + staged, owner, owner);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      const why = code === "ENOSPC" ? "it is larger than the sandbox's disk limit" : code;
      throw new SandboxError(`${source || target} could not be copied into the sandbox: ${why}.`);
    }
  }
}

export function scratchFiles(enclosure: Enclosure, places: Place[], owner: number | undefined): ScratchFiles {
  const own = (entry: string) => owner !== undefined && fs.lchownSync(entry, owner, owner);

  /** Calls `use` with a path whose last part alone may be a link. A change makes the folders on its way. */
  function at<T>(file: string, isChange: boolean, use: (entry: string) => T): T {
    const inside = path.resolve("/", file);
    const place = places.findLast(({ target }) => isWithin(inside, target));
    if (!place || (isChange && place.access !== "copy"))
      throw new SandboxError(`${inside} is not in one of the sandbox's scratch folders.`);
    if (!enclosure.isOpen) throw new SandboxError("The sandbox has closed.");
    const descend = (entry: string, [name, ...rest]: string[]): T => {
      if (name === undefined) return use(entry);
      if (isChange && !fs.lstatSync(entry, { throwIfNoEntry: false })) {
        fs.mkdirSync(entry);
        own(entry);
      }
      return withOpen(entry, O_RDONLY | O_DIRECTORY, (fd) => descend(`/proc/self/fd/${fd}/${name}`, rest));
    };
    return descend(enclosure.root + place.staged, inside.slice(place.target.length).split("/").filter(Boolean));
  }

  function change(file: string, make: (entry: string) => void): void {
    try {
      at(file, true, make);
    } catch (error) {
      if (error instanceof SandboxError) throw error;
      throw new SandboxError(`${file} could not be changed in the sandbox (${(error as NodeJS.ErrnoException).code}).`);
    }
  }

  function clear(entry: string): void {
    const stat = fs.lstatSync(entry, { throwIfNoEntry: false });
    if (stat?.isDirectory()) fs.rmdirSync(entry);
    else if (stat) fs.unlinkSync(entry);
  }

  function readRegular(fd: number): Buffer | null {
    const stat = fs.fstatSync(fd);
    if (!stat.isFile()) return null;
    const content = Buffer.alloc(Math.min(stat.size, MAX_READ));
    return content.subarray(0, fs.readSync(fd, content));
  }

  function kindOf(entry: string) {
    const stat = fs.lstatSync(entry);
    if (stat.isSymbolicLink()) return "link";
    return stat.isFile() ? "file" : stat.isDirectory() ? "folder" : "other";
  }

  const listFolder = (entry: string) =>
    withOpen(entry, O_RDONLY | O_DIRECTORY, (fd) => fs.readdirSync(`/proc/self/fd/${fd}`));

  return {
    write: (file, content, mode = 0o644) =>
      change(file, (entry) => {
        clear(entry);
        withOpen(entry, O_WRONLY | O_CREAT | O_EXCL, (fd) => {
          fs.writeFileSync(fd, content);
          if (owner !== undefined) fs.fchownSync(fd, owner, owner);
          fs.fchmodSync(fd, mode);
        });
      }),
    makeFolder: (folder) =>
      change(folder, (entry) => {
        if (fs.lstatSync(entry, { throwIfNoEntry: false })?.isDirectory()) return;
        fs.mkdirSync(entry);
        own(entry);
      }),
    link: (file, target) =>
      change(file, (entry) => {
        clear(entry);
        fs.symlinkSync(target, entry);
        own(entry);
      }),
    read: (file) => orElse(null, () => at(file, false, (entry) => withOpen(entry, O_RDONLY, readRegular))),
    kindOf: (file) => orElse(null, () => at(file, false, kindOf)),
    list: (folder) => orElse([], () => at(folder, false, listFolder).sort()),
  };
}
