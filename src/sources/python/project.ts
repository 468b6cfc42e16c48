import path from "node:path";
import type { Requirement } from "../../model/package.ts";
import { readSavedText, statOrNull } from "../../util/disk.ts";
import { at, entriesAt, type Fields, textAt, textsIn } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { parseToml, parseTomlOrNull } from "../formats/toml.ts";
import { matchFolders } from "../projects/folder-pattern.ts";
import { readManifestText } from "../projects/manifest.ts";
import type { Project, Surroundings } from "../projects/project.ts";
import { foldersOfRepository } from "../projects/workspace.ts";
import { distributionsIn, type InstalledDistribution, installedUnder } from "./installed.ts";
import { lockedIn } from "./locks.ts";
import {
  type Declaration,
  fromMetadata,
  fromPyproject,
  fromRequirementsFile,
  fromScript,
  fromSetupCfg,
  fromSetupPy,
} from "./manifests.ts";
import { allows, ceilingOf, type Declared, newestFirst, normalName, pinnedIn } from "./requirement.ts";

/** A uv workspace: it holds the lockfile and the environment of its members. */
interface UvWorkspace {
  root: string;
  pyproject: Fields;
  members: string[];
}

/** Null where nothing in the folder says that it is one. `entry` is the script to start from, if there is one. */
export function readPythonProject(where: Surroundings, files: string[], entry?: string): Project | null {
  const { root, label } = where;
  const text = readManifestText(root, "pyproject.toml", label);
  const pyproject = text === null ? null : parseToml(text, `The pyproject.toml of ${shown(label)}`);
  const infos = files.filter((file) => /^[^/]+\.dist-info\/METADATA$/.test(file));
  const from = (file: string | undefined, read: (text: string) => Declaration) => {
    const content = file && files.includes(file) ? readSavedText(root, file) : null;
    return content === null ? [] : [read(content)];
  };
  const unnamed = (declared: Declared[]) => (declared.length > 0 ? [{ name: null, version: null, declared }] : []);
  const declarations: Declaration[] = [
    ...unnamed(entry ? fromScript(readSavedText(root, entry) ?? "") : []),
    // Several make a folder of installed packages, which none of them names.
    ...from(infos.length === 1 ? infos[0] : undefined, fromMetadata),
    ...from("PKG-INFO", fromMetadata),
    ...(pyproject ? [fromPyproject(pyproject)] : []),
    ...from("setup.cfg", fromSetupCfg),
    ...from(files.includes("__init__.py") ? undefined : "setup.py", fromSetupPy),
  ];
  if (!declarations.some(({ declared }) => declared.length > 0)) {
    declarations.push(...unnamed(fromRequirementsFile(root, "requirements.txt")));
  }
  if (declarations.length === 0 && infos.length === 0) return null;

  const workspace = pyproject && workspaceOf(where);
  const folders = pyproject ? foldersOf(root, pyproject, workspace) : new Map<string, string>();
  const declared = declarations.flatMap((it) => it.declared);
  return {
    ecosystem: "pypi",
    name: declarations.find((it) => it.name)?.name ?? null,
    version: declarations.find((it) => it.version)?.version ?? null,
    requirements: resolve(declared, where, workspace?.root ?? root, elsewhere(pyproject, workspace)),
    workspace: workspace?.root ?? null,
    folders,
  };
}

/** What is installed for a project, itself included. */
export function installedFor(where: Surroundings, top = workspaceOf(where)?.root): Map<string, InstalledDistribution> {
  if (where.published) return distributionsIn(where.root);
  const inEnvironments = [...new Set([top ?? where.root, where.root])].flatMap((it) => [...installedUnder(it)]);
  return new Map([...inEnvironments, ...distributionsIn(where.root)]);
}

function resolve(declared: Declared[], where: Surroundings, top: string, notOnIndex: Set<string>) {
  const installed = installedFor(where, top);
  const locks = where.published ? [] : [...new Set([where.root, top])].flatMap(lockedIn);
  const asked = new Map(declared.toReversed().map(({ name, range }) => [name, notOnIndex.has(name) ? null : range]));
  const requirements = new Map<string, Requirement>();
  for (const name of new Set([...asked.keys(), ...installed.keys(), ...locks.flatMap((lock) => [...lock.keys()])])) {
    const range = asked.get(name) ?? null;
    const pinned = range && pinnedIn(range);
    // A lockfile that has fallen behind its manifest is passed over, as an install would.
    const locked = locks.flatMap((lock) => newestFirst(lock.get(name) ?? [])).find((it) => allows(range ?? "", it));
    const candidates = [
      ["installed", installed.get(name)?.version],
      ["range", pinned],
      ["lockfile", locked],
    ] as const;
    const [versionFrom, version] = candidates.find(([, it]) => it) ?? (["unknown", null] as const);
    const below = range ? ceilingOf(range) : null;
    requirements.set(name, { range, version: version ?? null, versionFrom, below });
  }
  return requirements;
}

export function workspaceOf({ root, ceiling }: Pick<Surroundings, "root" | "ceiling">): UvWorkspace | null {
  for (const above of foldersOfRepository(root, ceiling)) {
    const pyproject = peekPyproject(above);
    const patterns = textsIn(at(pyproject, "tool", "uv", "workspace", "members"));
    const members = matchFolders(above, patterns).filter((it) => statOrNull(path.join(it, "pyproject.toml")));
    if (pyproject && (above === root ? members.length > 0 : members.includes(root))) {
      return { root: above, pyproject, members };
    }
  }
  return null;
}

function sourcesOf(pyproject: Fields | null): [string, unknown][] {
  const sources = [
    entriesAt(pyproject, "tool", "uv", "sources"),
    entriesAt(pyproject, "tool", "poetry", "dependencies"),
  ];
  return sources.flat().map(([name, source]) => [normalName(name), source]);
}

/** The dependencies that come from a folder, a repository or an index of the project's own choice. */
function elsewhere(pyproject: Fields | null, workspace: UvWorkspace | null): Set<string> {
  const sources = [...sourcesOf(workspace?.pyproject ?? null), ...sourcesOf(pyproject)];
  const keys = ["workspace", "path", "git", "url", "index", "source"];
  return new Set(sources.filter(([, source]) => keys.some((key) => at(source, key))).map(([name]) => name));
}

function foldersOf(root: string, pyproject: Fields, workspace: UvWorkspace | null): Map<string, string> {
  const folders = new Map<string, string>();
  for (const member of workspace ? [workspace.root, ...workspace.members] : []) {
    const name = textAt(peekPyproject(member), "project", "name");
    if (name) folders.set(normalName(name), member);
  }
  for (const [name, source] of sourcesOf(pyproject)) {
    const relative = textAt(source, "path");
    if (relative) folders.set(name, path.resolve(root, relative));
  }
  const declared = new Set(fromPyproject(pyproject).declared.map(({ name }) => name));
  return new Map([...folders].filter(([name]) => declared.has(name)));
}

const peekPyproject = (folder: string) => parseTomlOrNull(readSavedText(folder, "pyproject.toml"));
