// Where a path argument can lead. Servers read a path in several ways, and each of them has to stay inside.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { ConfigError } from "../../model/errors.ts";
import type { Folders } from "../../model/policy.ts";
import { isInside } from "../../util/disk.ts";
import { percentDecoded } from "../../util/messages.ts";

const MOST_LINKS = 40;
const LONGEST_PATH = 4096;
/** `$HOME/x`, `%TEMP%\x` and `~user`, which some servers fill in. */
const EXPANDED = /^\s*(\$[A-Za-z_{]|%[A-Za-z_]\w+%([\\/]|$)|~[A-Za-z_][\w-]*([\\/]|$))/;
const SEPARATORS = process.platform === "win32" ? /[\\/]/ : "/";

export interface Places {
  folders: Folders;
  /** The server's. */
  cwd: string;
  /** The system then stops a relative path that leads elsewhere than we suppose. */
  inSandbox: boolean;
  home: string;
  /** The guard's own files, which no argument may reach, wherever they lie. */
  kept: Folders;
}

export class PathRule {
  readonly #places: Places;

  /** The folders are resolved now, so that replacing one with a link later gains nothing. */
  constructor({ folders, kept, ...rest }: Places) {
    const real = (it: Folders) => ({ read: it.read.map(followed), write: it.write.map(followed) });
    this.#places = { ...rest, folders: real(folders), kept: real(kept) };
  }

  /** Why the path is refused, or null. */
  check(text: string, kind: "read" | "write" | "subpath"): string | null {
    if (text.includes("\0") || text.length > LONGEST_PATH) return "is not a path";
    if (EXPANDED.test(text)) return "starts with a variable that the guard cannot follow";
    const { folders, kept, cwd, inSandbox } = this.#places;
    const allowed = kind === "write" ? folders.write : [...folders.read, ...folders.write];
    const forbidden = kind === "read" ? kept.read : [...kept.read, ...kept.write];
    const isRootedElsewhere = inSandbox && !allowed.some((it) => isInside(it, cwd));
    try {
      for (const reading of this.#readingsOf(text)) {
        const isRelative = !path.isAbsolute(reading);
        const isSubpath = isRelative && (kind === "subpath" || isRootedElsewhere);
        if (isSubpath && /^\.\.([\\/]|$)/.test(path.normalize(reading))) return "climbs out of its folder";
        // The server's own folder is not known, but it is among these if the policy names it.
        const bases = isSubpath ? allowed.filter(isFolder) : [cwd];
        for (const target of bases.flatMap((base) => targetsOf(reading, base))) {
          if (forbidden.some((it) => isInside(it, target))) return "leads to the guard's own files";
          if (allowed.some((it) => isInside(it, target))) continue;
          const hint = isRelative && !isSubpath ? `. It is taken from ${cwd}, so try an absolute path` : "";
          const approved = allowed.length > 0 ? allowed.join(", ") : "none";
          return `leads outside the folders that it may ${kind === "write" ? "write" : "use"} (${approved})${hint}`;
        }
      }
      return null;
    } catch {
      return "cannot be followed to its end";
    }
  }

  #readingsOf(text: string): Set<string> {
    const trimmed = text.trim();
    // As a relative path it would start in a folder called `file:`, which only `..` makes real.
    const isUrl = /^file:\//i.test(trimmed);
    const readings = isUrl ? [fileURLToPath(trimmed), ...(text.includes("..") ? [text] : [])] : [text, trimmed];
    const others = readings.flatMap((it) => [it, percentDecoded(it)]).flatMap((it) => [it, it.replaceAll("\\", "/")]);
    const fromHome = (it: string) => (/^~([\\/]|$)/.test(it) ? this.#places.home + it.slice(1) : it);
    return new Set([...others.map(fromHome), ...others.filter((it) => it.includes(".."))]);
  }
}

const isFolder = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.isDirectory() === true;

/** A server may tidy `..` away before it opens a path. The system follows each link first. */
function targetsOf(file: string, base: string): string[] {
  const tidied = path.resolve(base, file);
  if (process.platform === "win32" || !file.includes("..")) return [followed(tidied)];
  return [followed(tidied), followed(path.isAbsolute(file) ? file : `${base}/${file}`)];
}

/** Like `realpath`, but also for a file that does not exist yet, and for a link to one. */
function followed(absolute: string): string {
  let at = path.parse(absolute).root;
  // Windows would send the user's login to whichever machine the path names.
  if (/^[\\/]{2}/.test(at)) return absolute;
  const parts = absolute.slice(at.length).split(SEPARATORS);
  let links = 0;
  for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
    const next = path.join(at, part);
    const stats = statsOf(next);
    if (!stats?.isSymbolicLink()) {
      // In the case that the disk has it in.
      at = stats && process.platform !== "linux" ? fs.realpathSync.native(next) : next;
      continue;
    }
    if (++links > MOST_LINKS) throw new ConfigError(`the links in ${absolute} form a loop. Mend them, or the policy`);
    const target = fs.readlinkSync(next);
    const { root } = path.parse(target);
    parts.unshift(...target.slice(root.length).split(SEPARATORS));
    at = root || at;
  }
  return at;
}

function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    // Under a file, or in a folder that the server cannot enter either.
    return undefined;
  }
}
