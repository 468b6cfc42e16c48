// The modules of a package, and the folder that an import path stands for.
import { posix } from "node:path";
import { PACKAGE_ROOT, type PackageFiles } from "../package-files.ts";

export interface GoMod {
  path: string | undefined;
  /** Modules that are replaced by a folder, relative to the file. */
  folders: Map<string, string>;
}

export function readGoMod(text: string): GoMod {
  const mod: GoMod = { path: undefined, folders: new Map() };
  let group: string | undefined;
  for (const line of text.split(/\r\n?|\n/)) {
    const words: string[] = line.replace(/\/\/.*/, "").match(/[()]|=>|[^\s()"`]+/g) ?? [];
    if (words[0] === ")") group = undefined;
    else if (words[1] === "(" && words.length === 2) group = words[0];
    else {
      const [verb, name, ...rest] = group ? [group, ...words] : words;
      const target = rest[rest.indexOf("=>") + 1] ?? "";
      if (name === undefined) continue;
      if (verb === "module") mod.path ??= name;
      else if (verb === "replace" && /^\.\.?(\/|$)/.test(target)) mod.folders.set(name, target);
    }
  }
  return mod;
}

const isWithin = (path: string, module: string) => path === module || path.startsWith(`${module}/`);
const longestFirst = (left: string, right: string) => right.length - left.length;

export const isStandard = (path: string): boolean => !/^[^/]*\./.test(path);

export class Modules {
  readonly #files: PackageFiles;
  /** Those that have a go.mod. */
  readonly #folders = new Set<string>();
  readonly #roots: [module: string, folder: string][] = [];

  constructor(files: PackageFiles) {
    this.#files = files;
    for (const path of files.paths()) {
      if (!path.endsWith("/go.mod") || /\/(?:vendor|testdata)\//.test(path)) continue;
      const [folder, mod] = [posix.dirname(path), readGoMod(files.read(path) ?? "")];
      this.#folders.add(folder);
      if (mod.path) this.#roots.push([mod.path, folder]);
      for (const [name, target] of mod.folders) this.#roots.push([name, posix.join(folder, target)]);
    }
    this.#roots.push(...files.mounts);
    this.#roots.sort(([left], [right]) => longestFirst(left, right));
  }

  /** The folder of an import in a file of `from`, if its code is at hand. */
  folderOf(path: string, from: string): string | undefined {
    const found = this.#roots
      .filter(([module]) => isWithin(path, module))
      .map(([module, folder]) => ({ root: folder, folder: folder + path.slice(module.length) }))
      .filter(({ folder }) => this.#files.list(folder));
    // Sibling modules may all call themselves the same.
    const nearest = found.find(({ root }) => root === this.#rootOf(from)) ?? found[0];
    return nearest?.folder ?? (this.#rootOf(from) === undefined ? this.#guessFolder(path) : undefined);
  }

  #rootOf(start: string): string | undefined {
    let folder = start;
    while (folder !== "/" && !this.#folders.has(folder)) folder = posix.dirname(folder);
    return folder === "/" ? undefined : folder;
  }

  /** With no go.mod, as in a subfolder of a repository, a path's ending has to tell. */
  #guessFolder(path: string): string | undefined {
    if (/\/(?:mcp-go|go-sdk)\//.test(path) || /^(?:net|os|path|io|encoding|log|text|html|database)\//.test(path))
      return;
    const segments = path.split("/");
    const start = isStandard(path) ? 1 : 3;
    return segments
      .slice(start)
      .map((_, index) => `${PACKAGE_ROOT}/${segments.slice(start + index).join("/")}`)
      .find((folder) => this.#files.list(folder));
  }
}

/** The module that an import path belongs to. */
export function moduleOf(path: string, required: string[]): string {
  const [known] = required.filter((name) => isWithin(path, name)).sort(longestFirst);
  return known ?? /^(?:github\.com|gitlab\.com|golang\.org)\/[^/]+\/[^/]+/.exec(path)?.[0] ?? path;
}

/** A package's name is in its own files. Where those are not read, custom gives it. */
export const usualName = (path: string): string =>
  (
    path
      .replace(/[/.]v\d+$/, "")
      .split("/")
      .at(-1) ?? ""
  )
    .replace(/^go-|[-.]go$|-golang$/g, "")
    .replace(/\W/g, "");
