// Finds what is installed on this machine, by looking and never by running.
import path from "node:path";
import { childrenOf, foldersUpFrom, readSavedText, readStart, realPathOrNull, statOrNull } from "../../util/disk.ts";
import type { Machine } from "../machine.ts";
import { type Line, pathOf, variableOf } from "./line.ts";

const LARGEST_SHIM = 8192;
const isFile = (file: string) => statOrNull(file)?.isFile() === true;

/** By the entry's own PATH where it sets one. */
export function onPath(name: string, line: Line): string | null {
  const { env, platform } = line.machine;
  const own = variableOf(line, /^PATH$/i)?.replace(/\$\{?(env:)?PATH\}?|%PATH%/i, () => env.PATH ?? "");
  const folders = (own ?? env.PATH ?? "").split(path.delimiter).flatMap((it) => (it && pathOf(it, line)) || []);
  const endings = platform === "win32" ? [".cmd", ".exe", ""] : [""];
  return folders.flatMap((folder) => endings.map((it) => path.join(folder, name + it))).find(isFile) ?? null;
}

/** The `site-packages` of a Python installation or environment, and the user's own where they count. */
export function sitesOf(prefix: string | null, { home }: Machine): string[] {
  if (prefix === null) return [];
  const under = (folder: string) =>
    childrenOf(path.join(folder, "lib"))
      .filter(({ name }) => name.startsWith("python"))
      .flatMap(({ name }) => ["site-packages", "dist-packages"].map((it) => path.join(folder, "lib", name, it)));
  const own = [...under(prefix), path.join(prefix, "Lib", "site-packages")];
  if (isFile(path.join(prefix, "pyvenv.cfg"))) return own.flatMap((site) => [site, ...editableFolders(site)]);
  return [...under(path.join(home, ".local")), ...own, ...under(path.join(prefix, "local"))];
}

/** `pip install -e` names the project's folder in a `.pth` file. */
function editableFolders(site: string): string[] {
  return childrenOf(site)
    .filter(({ name }) => name.endsWith(".pth"))
    .flatMap(({ name }) => readSavedText(site, name, LARGEST_SHIM)?.split("\n") ?? [])
    .filter((it) => path.isAbsolute(it) && !/^[\\/]{2}/.test(it));
}

/** What `python -m` runs; with `__init__.py`, what an import does. */
export function moduleFile(module: string, folders: (string | null)[], inPackage = "__main__.py"): string | null {
  if (!/^\w[\w-]*(\.\w+)*$/.test(module)) return null;
  const stems = folders.flatMap((folder) => (folder ? path.join(folder, ...module.split(".")) : []));
  return stems.flatMap((stem) => [path.join(stem, inPackage), `${stem}.py`]).find(isFile) ?? null;
}

/** The module of a command that a manifest or `entry_points.txt` declares. */
export function commandModule(manifest: string, command: string): string | undefined {
  const declared = [...manifest.matchAll(/^[ \t]*["']?([\w.-]+)["']?[ \t]*=[ \t]*["']?([\w.]+):[\w.]+/gm)];
  return declared.find(([, name]) => name === command)?.[2];
}

export function projectCommand(project: string, command: string): boolean {
  const root = realPathOrNull(project);
  return root !== null && commandModule(readSavedText(root, "pyproject.toml") ?? "", command) !== undefined;
}

/** The file behind a command that npm, pip, pipx or uv installed. Otherwise the program itself. */
export function behindShim(program: string, machine: Machine): string {
  const real = realPathOrNull(program) ?? program;
  const folder = path.dirname(real);
  const text = readSavedText(folder, path.basename(real), LARGEST_SHIM) ?? "";
  const script = /(?:%~?dp0%?|\$basedir)[\\/]([^"\s]*node_modules[^"\s]+|\.\.[^"\s]+\.[cm]?js)/.exec(text)?.[1];
  if (script) return path.join(folder, script.replaceAll("\\", "/"));
  const module = /^from ([\w.]+) import \w+$[\s\S]*sys\.exit\(/m.exec(text)?.[1];
  if (!module || path.extname(real) === ".py") return real;
  const [, prefix = folder] = foldersUpFrom(folder);
  return moduleFile(module, sitesOf(prefix, machine), "__init__.py") ?? real;
}

/** Whether it is a script of a language that can be reviewed. */
export function isScript(file: string): boolean {
  if (/\.([cm]?[jt]sx?|pyw?|go)$/i.test(file)) return true;
  return isFile(file) && /^#!.*\b(node|tsx|bun|deno|python[\d.]*|uv)\b/.test(readStart(file).toString());
}
