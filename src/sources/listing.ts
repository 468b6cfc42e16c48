import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../model/errors.ts";
import type { NotChecked } from "../model/package.ts";
import { SOURCE_LIMITS } from "../model/source-limits.ts";
import { childrenOf, isInside, isSharedFolder, realPathOrNull, statOrNull } from "../util/disk.ts";
import { fileProblem, shown } from "../util/messages.ts";
import { checkEntryCount, checkFileSize, checkNesting, fewNotes } from "./limits.ts";
import { isEnvironment } from "./python/installed.ts";

export interface Listing {
  files: string[];
  skipped: NotChecked[];
  /** The environments and folders of compiled Python that were left out. */
  generated?: string[];
}

const LEFT_OUT = new Set([".git", "node_modules", ".mypy_cache", ".pytest_cache", ".ruff_cache"]);

/** A Python environment, or what `go mod vendor` wrote. */
function holdsDependencies(folder: string, children: fs.Dirent[]): boolean {
  const names = children.map((child) => child.name);
  if (path.basename(folder) !== "vendor") return isEnvironment(names);
  return names.includes("modules.txt") && statOrNull(path.join(folder, "..", "go.mod")) !== null;
}

/** The regular files under a real folder, apart from those in the real folders of `except`. */
export function listFiles(root: string, label: string, except: ReadonlySet<string> = new Set()): Listing {
  const files: string[] = [];
  const skipped: NotChecked[] = [];
  const skip = (file: string, why: string) => skipped.push({ what: shown(file), why });
  const generated: string[] = [];
  let entries = 0;

  function visitFolder(folder: string, prefix: string, depth: number, behindLink: boolean): void {
    checkNesting(label, depth);
    let children: fs.Dirent[] = [];
    try {
      children = fs.readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      const problem = `cannot be read: ${fileProblem(error)}`;
      if (depth === 0) throw new TargetError(`${shown(label)} ${problem}. Check its permissions.`);
      skip(prefix, `the folder ${problem}`);
    }
    if (depth > 0 && (path.basename(folder) === "__pycache__" || holdsDependencies(folder, children))) {
      generated.push(prefix);
      return;
    }
    entries += children.length;
    checkEntryCount(label, entries);
    for (const child of children) {
      if (LEFT_OUT.has(child.name)) continue;
      const file = prefix + child.name;
      const full = path.join(folder, child.name);
      if (child.isSymbolicLink()) visitLink(full, file, depth, behindLink);
      else if (!child.isDirectory()) visitFile(full, file);
      else if (!except.has(full)) visitFolder(full, `${file}/`, depth + 1, behindLink);
    }
  }

  function visitLink(link: string, file: string, depth: number, behindLink: boolean): void {
    const real = realPathOrNull(link);
    if (!real) skip(file, "it is a link that leads nowhere");
    else if (!isInside(root, real)) skip(file, "it is a link that leaves the package");
    else if (!statOrNull(real)?.isDirectory()) visitFile(real, file);
    // One link to a folder on each path: more would allow loops, and trees that double at every level.
    else if (!behindLink && !isInside(real, link)) visitFolder(real, `${file}/`, depth + 1, true);
  }

  function visitFile(full: string, file: string): void {
    const stats = statOrNull(full);
    const tooLarge = stats && checkFileSize(label, file, stats.size);
    if (!stats?.isFile()) skip(file, stats ? "it is not a regular file" : "it cannot be read");
    else if (tooLarge) skipped.push(tooLarge);
    else files.push(file);
  }

  visitFolder(root, "", 0, false);
  return {
    files: files.sort(),
    generated: generated.sort(),
    skipped: fewNotes(skipped.sort((a, b) => (a.what < b.what ? -1 : 1))),
  };
}

/** The files nearest to a lone script, which it may import. Its folder can hold anything, so this stops early. */
export function listNearby(root: string): string[] {
  const files: string[] = [];
  const prefixes = [""];
  const descend = !isSharedFolder(root);
  let budget: number = SOURCE_LIMITS.entriesNearLoneFile;
  for (const prefix of prefixes) {
    const children = childrenOf(path.join(root, prefix));
    if (prefix && holdsDependencies(path.join(root, prefix), children)) continue;
    for (const child of children) {
      if (budget-- <= 0) return files.sort();
      if (child.name.startsWith(".") || child.name === "__pycache__" || LEFT_OUT.has(child.name)) continue;
      const file = prefix + child.name;
      if (child.isDirectory() && descend) prefixes.push(`${file}/`);
      if (child.isFile() && (statOrNull(path.join(root, file))?.size ?? 0) <= SOURCE_LIMITS.fileBytes) files.push(file);
    }
  }
  return files.sort();
}
