import path from "node:path";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { readSavedText, realPathOrNull, statOrNull } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import { withCommas } from "../../util/messages.ts";
import { type Ecosystem, ecosystemOf } from "../code-files.ts";
import { readGoProject } from "../go/project.ts";
import { LimitError } from "../limits.ts";
import { readPythonProject } from "../python/project.ts";
import { declaredDependencies, peekManifest } from "./manifest.ts";
import type { Entry, Project, Surroundings } from "./project.ts";

export const MANIFESTS_OF: Record<Ecosystem, string[]> = {
  npm: ["package.json"],
  pypi: ["pyproject.toml", "setup.py", "setup.cfg"],
  go: ["go.mod"],
};
export const MANIFESTS = Object.values(MANIFESTS_OF).flat();

const NOT_THE_PRODUCT =
  /(^|\/)(\.[^/]*|tests?|__tests__|e2e|testdata|fixtures|examples?|samples?|docs?|vendor|third_party|dist|build)\//;

export const isProduct = (file: string) => !NOT_THE_PRODUCT.test(file);

/** The Python and Go projects whose root is this folder. One with no code here is another language's tooling. */
export function projectsAt(where: Surroundings, files: string[], entry?: Entry): Project[] {
  const used = new Set(entry ? [entry.ecosystem] : files.map(ecosystemOf));
  const isOnlyKind = !entry && !files.includes("package.json");
  const isRead = (ecosystem: Project["ecosystem"]) => used.has(ecosystem) || isOnlyKind;
  const python = isRead("pypi") ? readPythonProject(where, files, entry?.file) : null;
  const go = isRead("go") ? readGoProject(where) : null;
  return [python, go].filter((project) => project !== null);
}

/** The ecosystems in which a folder is a project. */
export function ecosystemsAt(folder: string): Ecosystem[] {
  const all = Object.keys(MANIFESTS_OF) as Ecosystem[];
  return all.filter((ecosystem) => MANIFESTS_OF[ecosystem].some((name) => namesProject(folder, name)));
}

/** The real folders below `root` that are projects of their own. npm's count only where `withNpm` says so. */
export function projectsBelow(root: string, files: string[], withNpm: boolean): string[] {
  // All of a wheel is installed together, whatever manifests it ships.
  if (files.some((file) => /^[^/]+\.dist-info\/METADATA$/.test(file))) return [];
  const manifests = files.filter(
    (it) => it.includes("/") && MANIFESTS.includes(path.posix.basename(it)) && isProduct(it),
  );
  if (manifests.length > SOURCE_LIMITS.workspacePackages) {
    throw new LimitError(root, `holds more than the limit of ${withCommas(SOURCE_LIMITS.workspacePackages)} packages`);
  }
  const own = manifests.length > 0 ? ecosystemsAt(root) : [];
  function isApart(folder: string, manifest: string): boolean {
    if (manifest === "go.mod") return true;
    const isImported = () => [folder, path.dirname(folder)].some((it) => statOrNull(path.join(it, "__init__.py")));
    if (manifest !== "package.json") return !own.includes("pypi") || !isImported();
    // Python and Go projects keep web pages and launchers for npm, which are not worth a parser's start.
    const declared = declaredDependencies(peekManifest(folder) ?? {}, { development: true });
    return withNpm && (own.length === 0 || [...declared.keys()].some((name) => /mcp|modelcontextprotocol/.test(name)));
  }
  const folders = manifests.flatMap((file) => {
    const [folder, manifest] = [path.join(root, path.dirname(file)), path.basename(file)];
    // Behind a link lies a project that is listed by its real path too.
    return realPathOrNull(folder) === folder && namesProject(folder, manifest) && isApart(folder, manifest)
      ? [folder]
      : [];
  });
  return [...new Set(folders)];
}

/** Whether a manifest makes its folder a project. Many only hold a linter's settings, or a module type. */
export function namesProject(folder: string, manifest: string): boolean {
  if (manifest === "package.json") {
    const fields = peekManifest(folder);
    return fields !== null && (textAt(fields, "name") !== null || "dependencies" in fields);
  }
  const text = readSavedText(folder, manifest);
  if (text === null || manifest === "go.mod") return text !== null;
  if (manifest === "pyproject.toml") return /^[ \t]*\[ *(project|tool\.poetry|build-system)\b/m.test(text);
  if (statOrNull(path.join(folder, "__init__.py"))) return false;
  return manifest === "setup.cfg" ? /^\[metadata\]/m.test(text) : /\b(setuptools|distutils)\b/.test(text);
}

/** Whether naming this file means its whole project. A setup.py may be any module. */
export function standsForFolder(file: string): boolean {
  const name = path.basename(file);
  if (/^(Docker|Container)file$/.test(name)) return true;
  return MANIFESTS.includes(name) && (name !== "setup.py" || namesProject(path.dirname(file), name));
}
