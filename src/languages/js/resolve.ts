// Finds the file that an import names, as Node and TypeScript would.
import { posix } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { PACKAGE_ROOT, type PackageFiles } from "../package-files.ts";

type Config = Record<string, unknown>;

const EXTENSIONS = [".js", ".ts", ".mjs", ".cjs", ".mts", ".cts", ".tsx", ".jsx", ".json"];
const CONDITIONS = ["node", "import", "require", "default", "module", "source"];
const BUILD_FOLDER = /\/(?:dist|build|out|lib|bin)(?:\/(?:esm|cjs|src|node))*\//;

export const isRecord = (value: unknown): value is Config =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const packageNameOf = (specifier: string): string =>
  specifier
    .split("/")
    .slice(0, specifier.startsWith("@") ? 2 : 1)
    .join("/");

export class Resolver {
  readonly #files: PackageFiles;
  readonly #configs = new Map<string, Config>();

  constructor(files: PackageFiles) {
    this.#files = files;
  }

  /** A JSON file, comments allowed. */
  json(path: string): unknown {
    const text = this.#files.read(path) ?? "";
    try {
      return JSON.parse(text);
    } catch {
      return parseJsonc(text, [], { allowTrailingComma: true });
    }
  }

  /** Empty where it is missing or holds no object. */
  config(path: string): Config {
    let config = this.#configs.get(path);
    if (!config) {
      const parsed = this.json(path);
      config = isRecord(parsed) ? parsed : {};
      this.#configs.set(path, config);
    }
    return config;
  }

  resolve(specifier: string, from: string): string | undefined {
    const plain = specifier.replace(/^file:\/\//, "").replace(/\?.*$/, "");
    if (/^\.{0,2}(\/|$)/.test(plain)) return this.file(posix.resolve(posix.dirname(from), plain));
    const home = this.#homeOf(from);
    const manifest = this.config(`${home}/package.json`);
    const name = packageNameOf(plain);
    const folder = this.#files.mounts.get(name) ?? (manifest.name === name && manifest.exports ? home : undefined);
    return (
      this.#alias(plain, home) ??
      (plain.startsWith("#") ? this.#mapped(manifest.imports, plain, home) : undefined) ??
      (folder === undefined ? undefined : this.inPackage(folder, `.${plain.slice(name.length)}`))
    );
  }

  inPackage(folder: string, subpath: string): string | undefined {
    const { exports } = this.config(`${folder}/package.json`);
    const bySubpath =
      isRecord(exports) && Object.keys(exports).some((key) => key.startsWith(".")) ? exports : { ".": exports };
    return this.#mapped(bySubpath, subpath, folder) ?? this.file(posix.join(folder, subpath));
  }

  /** The file at a path, or where it is build output that is not there, its source. */
  file(path: string): string | undefined {
    return this.#built(path) ?? this.#sourceOf(path);
  }

  #built(path: string, depth = 0): string | undefined {
    const stem = path.replace(/\.[cm]?jsx?$/, "");
    const candidates = [
      path,
      ...EXTENSIONS.map((extension) => path + extension),
      ...[".ts", ".mts", ".cts", ".tsx"].map((extension) => stem + extension),
    ];
    const found = candidates.find((candidate) => this.#files.has(candidate));
    if (found || depth > 1) return found;
    const { main } = this.#files.has(`${path}/package.json`) ? this.config(`${path}/package.json`) : {};
    const entry = typeof main === "string" ? posix.join(path, main) : undefined;
    return (
      (entry && (this.#built(entry, depth + 1) ?? this.#sourceOf(entry))) ??
      (depth === 0 ? this.#built(posix.join(path, "index"), 2) : undefined)
    );
  }

  #sourceOf(path: string): string | undefined {
    const home = this.#homeOf(path);
    const inside = path.slice(home.length);
    const { outDir, rootDir } = this.#compilerOptions(`${home}/tsconfig.json`);
    const out = typeof outDir === "string" ? `${outDir.slice(home.length)}/` : undefined;
    const built = out !== undefined && inside.startsWith(out) ? out : BUILD_FOLDER.exec(inside)?.[0];
    if (built === undefined || !inside.startsWith(built)) return undefined;
    const rest = inside.slice(built.length);
    const roots = [
      ...(typeof rootDir === "string" ? [rootDir] : []),
      `${home}/src`,
      home,
      `${home}/source`,
      `${home}/lib`,
    ];
    return roots
      .flatMap((root) => [rest, rest.replace(/\.[cm]?js$/, "")].map((name) => this.#built(posix.join(root, name), 1)))
      .find(Boolean);
  }

  #homeOf(path: string): string {
    return [...this.#files.mounts.values()].find((folder) => path.startsWith(`${folder}/`)) ?? PACKAGE_ROOT;
  }

  /** With paths made absolute, and those of extended files beneath. */
  #compilerOptions(path: string, depth = 0): Config {
    const { compilerOptions, extends: bases } = this.config(path);
    const folder = posix.dirname(path);
    const inherited = [bases]
      .flat()
      .flatMap((base) =>
        typeof base === "string" && depth < 4
          ? [this.#compilerOptions(posix.resolve(folder, base.replace(/(\.json)?$/, ".json")), depth + 1)]
          : [],
      );
    const own = isRecord(compilerOptions) ? { ...compilerOptions } : {};
    for (const key of ["baseUrl", "outDir", "rootDir"])
      if (typeof own[key] === "string") own[key] = posix.resolve(folder, own[key]);
    return Object.assign({}, ...inherited, own, own.paths ? { pathsBase: folder } : {});
  }

  #alias(specifier: string, home: string): string | undefined {
    const path = ["tsconfig.json", "jsconfig.json"]
      .map((name) => `${home}/${name}`)
      .find((candidate) => this.#files.has(candidate));
    if (!path) return undefined;
    const { paths, baseUrl, pathsBase } = this.#compilerOptions(path);
    const mapped = this.#mapped(paths, specifier, String(baseUrl ?? pathsBase));
    return (
      mapped ??
      (typeof baseUrl === "string" && specifier.includes("/") ? this.#built(posix.join(baseUrl, specifier)) : undefined)
    );
  }

  /** Looks a name up in an `exports`, `imports` or `paths` table. */
  #mapped(table: unknown, name: string, folder: string): string | undefined {
    if (!isRecord(table)) return undefined;
    for (const pattern of Object.keys(table).sort((left, right) => right.indexOf("*") - left.indexOf("*"))) {
      const [prefix = "", suffix] = pattern.split("*");
      if (
        suffix === undefined
          ? name !== pattern
          : Object.hasOwn(table, name) || !name.startsWith(prefix) || !name.endsWith(suffix)
      )
        continue;
      const middle = name.slice(prefix.length, name.length - (suffix?.length ?? 0));
      const found = targetsOf(table[pattern])
        .map((target) => this.file(posix.join(folder, target.replaceAll("*", middle))))
        .find(Boolean);
      if (found) return found;
    }
    return undefined;
  }
}

function targetsOf(entry: unknown): string[] {
  if (typeof entry === "string") return [entry];
  if (Array.isArray(entry)) return entry.flatMap(targetsOf);
  return isRecord(entry) ? CONDITIONS.flatMap((condition) => targetsOf(entry[condition])) : [];
}
