// The reviewed program's read-only view of its own package. Only listed files exist in it.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { PACKAGE_ROOT, type Package } from "../model/package.ts";

export { PACKAGE_ROOT };

export class PackageFiles {
  readonly #files = new Map<string, { name: string; root: string; relative: string }>();
  #folders: Map<string, Set<string>> | undefined;
  /** The folder of each mounted dependency. */
  readonly mounts = new Map<string, string>();

  constructor(pkg: Package) {
    for (const relative of pkg.files)
      this.#files.set(`${PACKAGE_ROOT}/${relative}`, { name: relative, root: pkg.root, relative });
    for (const [name, { prefix, root, files }] of Object.entries(pkg.dependencies)) {
      const folder = posix.join(PACKAGE_ROOT, prefix);
      this.mounts.set(name, folder);
      for (const relative of files)
        this.#files.set(`${folder}/${relative}`, { name: `${prefix}/${relative}`, root, relative });
    }
  }

  pathOf(name: string): string {
    return posix.join(PACKAGE_ROOT, name);
  }

  /** What a report calls the file at this path. */
  nameOf(path: string): string {
    return this.#files.get(path)?.name ?? posix.relative(PACKAGE_ROOT, path);
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  contains(path: string): boolean {
    return [PACKAGE_ROOT, ...this.mounts.values()].some((root) => `${path}/`.startsWith(`${root}/`));
  }

  paths(): Iterable<string> {
    return this.#files.keys();
  }

  read(path: string): string | undefined {
    const file = this.#files.get(path);
    if (!file) return undefined;
    try {
      const text = new TextDecoder().decode(readFileSync(join(file.root, file.relative)));
      // A lone carriage return ends a line, except in Go.
      return text.includes("\r") && !path.endsWith(".go") ? text.replace(/\r(?!\n)/g, "\n") : text;
    } catch {
      return undefined;
    }
  }

  /** The names in a folder; undefined if it is none. */
  list(folder: string): string[] | undefined {
    if (!this.#folders) {
      this.#folders = new Map();
      for (let path of this.#files.keys()) {
        for (let slash = path.lastIndexOf("/"); slash > 0; slash = path.lastIndexOf("/")) {
          const names = this.#folders.get(path.slice(0, slash));
          if (names) {
            names.add(path.slice(slash + 1));
            break;
          }
          this.#folders.set(path.slice(0, slash), new Set([path.slice(slash + 1)]));
          path = path.slice(0, slash);
        }
      }
    }
    const names = this.#folders.get(folder);
    return names && [...names];
  }
}
