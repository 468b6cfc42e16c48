// As much of the dependency tree as can be had with no request: from a lockfile, or from what is installed.

import path from "node:path";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import type { Tree, TreePackage } from "../../model/supply.ts";
import { findInstalled } from "../../sources/dependencies/installed.ts";
import { parseGoMod, replacementOf } from "../../sources/go/go-mod.ts";
import { peekManifest } from "../../sources/projects/manifest.ts";
import type { Source } from "../../sources/source.ts";
import { isInside, readSavedText, relativeWithSlashes, statOrNull } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { hooksOf } from "../install/npm-hooks.ts";
import type { Asked } from "../manifests.ts";
import { flatten, merged, type Node, nodesBy, npmNeeds } from "./graph.ts";

export interface KnownTree extends Required<Tree> {
  /** The direct dependencies that only a registry can resolve. */
  unresolved: Asked[];
  /** The real folder of each installed package, by `name@version`. */
  folders: Map<string, string>;
}

export async function treeOnDisk(source: Source, asked: Asked[]): Promise<KnownTree> {
  const { ecosystem } = source.package;
  if (ecosystem === "go") return goTree(source, asked);
  if (asked.length === 0)
    return { lockfile: null, unlocked: [], packages: [], gaps: [], unresolved: [], folders: new Map() };
  return ecosystem === "pypi" ? pythonTree(source, asked) : npmTree(source, asked);
}

function treeOf(
  asked: Asked[],
  lockfile: string | null,
  find: (asked: Asked) => Node | undefined,
): Omit<KnownTree, "folders"> {
  const roots = asked.map(find);
  const lacking = new Set<string>();
  const packages = merged(
    flatten(
      roots.filter((it) => it !== undefined),
      lacking,
    ),
  );
  const names = [...lacking]
    .slice(0, 3)
    .map((name) => shown(name, 80))
    .join(", ");
  const gaps = names ? [`${lockfile ?? "node_modules"} lacks dependencies of ${names}.`] : [];
  if (lockfile && packages.length === 0) gaps.push(`${lockfile} could not be read, or holds none of the dependencies.`);
  const unresolved = asked.filter((_, index) => !roots[index]);
  const unlocked = lockfile && packages.length === 0 ? null : unresolved.map(({ name }) => name);
  return { lockfile, unlocked, packages, gaps, unresolved };
}

async function npmTree(source: Source, asked: Asked[]): Promise<KnownTree> {
  const { lockfile, find: locked } = await npmLock(source);
  const versions = lockfile ? await import("../../sources/npm/pick-version.ts") : null;
  const folders = new Map<string, string>();
  const installed = (key: string, name: string, from: string) => {
    const root = findInstalled(key, name, from, source.ceiling)?.root;
    return root && (source.ceiling === null || isInside(source.ceiling, root)) ? nodeAt(root) : undefined;
  };
  const nodeAt = nodesBy((root: string): Node => {
    const manifest = peekManifest(root) ?? {};
    const [name, version] = [textAt(manifest, "name") ?? path.basename(root), textAt(manifest, "version") ?? ""];
    folders.set(`${name}@${version}`, root);
    const installs = !source.isBundle && hooksOf(manifest, root).length > 0;
    return {
      name,
      version,
      installs,
      address: null,
      needs: () => npmNeeds(manifest, (key) => installed(key, key, root)),
    };
  });
  const outside: string[] = [];
  const tree = treeOf(asked, lockfile, ({ npm, name, wanted, from }) => {
    if (!npm) return undefined;
    const node = locked(npm);
    // A lockfile that has fallen behind its manifest is passed over, as an install would.
    const fits = node && (from !== "registry" || versions?.mayMean(wanted, node.version));
    if (!fits) outside.push(name);
    return fits ? node : installed(npm.key, name, npm.folder);
  });
  for (const one of lockfile ? tree.packages : []) {
    const found = one.installs === false ? null : installed(one.name, one.name, source.package.root);
    if (found?.version === one.version) one.installs = found.installs;
  }
  const isVendored = source.isBundle && tree.unresolved.length === 0;
  if (isVendored) return { ...tree, lockfile: "node_modules", folders };
  return { ...tree, unlocked: outside.length === asked.length ? null : outside, folders };
}

async function npmLock({ projectRoot, package: pkg, published, isBundle }: Source) {
  const { NPM_LOCKS } = await import("./npm-locks.ts");
  for (const root of isBundle ? [] : new Set([projectRoot, pkg.root])) {
    // Of a packed package's lockfiles, npm obeys only a shrinkwrap.
    for (const [file, read] of published ? NPM_LOCKS.slice(0, 1) : NPM_LOCKS) {
      const text = readSavedText(root, file, SOURCE_LIMITS.fileBytes);
      if (!text) continue;
      const lock = await read(text);
      const find = (npm: NonNullable<Asked["npm"]>) => lock({ ...npm, folder: relativeWithSlashes(root, npm.folder) });
      return { lockfile: relativeWithSlashes(pkg.root, path.join(root, file)), find };
    }
    // Bun's older lockfile is binary. It is not read, but it is there.
    const binary = path.join(root, "bun.lockb");
    if (!published && statOrNull(binary))
      return { lockfile: relativeWithSlashes(pkg.root, binary), find: () => undefined };
  }
  return { lockfile: null, find: () => undefined };
}

async function pythonTree({ package: { root }, published, ceiling }: Source, asked: Asked[]): Promise<KnownTree> {
  const [{ pythonLockIn }, { workspaceOf }] = await Promise.all([
    import("./python-locks.ts"),
    import("../../sources/python/project.ts"),
  ]);
  for (const folder of published ? [] : new Set([root, workspaceOf({ root, ceiling })?.root ?? root])) {
    const lock = pythonLockIn(folder);
    if (!lock) continue;
    const tree = treeOf(asked, relativeWithSlashes(root, path.join(folder, lock.file)), lock.find);
    return { ...tree, packages: merged(tree.packages, lock.flat), folders: new Map() };
  }
  return { lockfile: null, unlocked: [], packages: [], gaps: [], unresolved: asked, folders: new Map() };
}

/** A go.mod names every module of the build, each at the version that is built. */
function goTree({ package: { root } }: Source, asked: Asked[]): KnownTree {
  const goMod = parseGoMod(readSavedText(root, "go.mod") ?? "");
  const direct = new Set(asked.map(({ name }) => name));
  const packages = [...goMod.requires].flatMap(([required, wanted]): TreePackage[] => {
    const { path: name, version } = replacementOf(goMod, required) ?? { path: required, version: wanted };
    return version ? [{ name, version, through: direct.has(name) ? [name] : [], installs: false, address: null }] : [];
  });
  const lockfile = statOrNull(path.join(root, "go.sum")) ? "go.sum" : null;
  return { lockfile, unlocked: [], packages: merged(packages), gaps: [], unresolved: [], folders: new Map() };
}
