import type { TreePackage } from "../../model/supply.ts";
import { at, textsIn } from "../../util/json.ts";
import { SUPPLY_LIMITS } from "../limits.ts";
import { npmDependencies } from "../manifests.ts";

const MOST_WAYS = 20;

/** One package of a tree. The same object stands for it wherever it is needed. */
export interface Node extends Omit<TreePackage, "through"> {
  /** A folder of the project itself: it brings packages, and is none. */
  local?: boolean;
  /** Undefined for one that is required and was not found, and null for one that may be absent. */
  needs(): (Node | undefined | null)[];
}

/** Makes each node once, however often and in whichever cycle it is asked for. */
export function nodesBy<Key>(make: (key: Key) => Node | undefined): (key: Key) => Node | undefined {
  const made = new Map<Key, Node | undefined>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key);
  };
}

/** Each package that the direct dependencies lead to, with those that do. `lacking` gets those with a need unmet. */
export function flatten(roots: Node[], lacking = new Set<string>()): TreePackage[] {
  const packages = new Map<string, TreePackage>();
  const needs = new Map<Node, Node[]>();
  for (const root of roots) {
    const reached = new Set([root]);
    for (const node of reached) {
      const { name, version, installs, address } = node;
      if (!needs.has(node)) {
        const all = node.needs();
        if (all.includes(undefined)) lacking.add(name);
        needs.set(
          node,
          all.filter((it) => !!it),
        );
      }
      if (reached.size < SUPPLY_LIMITS.lockedPackages) for (const next of needs.get(node) ?? []) reached.add(next);
      if (node.local) continue;
      const known = packages.get(`${name}@${version}`) ?? { name, version, installs, address, through: [] };
      packages.set(`${name}@${version}`, known);
      if (node === root) known.through = [root.name, ...known.through.filter((it) => it !== root.name)];
      else if (known.through.length < MOST_WAYS && !known.through.includes(root.name)) known.through.push(root.name);
    }
  }
  return [...packages.values()];
}

/** One list of several, by name and version. */
export function merged(...lists: TreePackage[][]): TreePackage[] {
  const packages = new Map<string, TreePackage>();
  for (const one of lists.flat()) {
    const key = `${one.name}@${one.version}`;
    const known = packages.get(key);
    packages.set(key, known ? { ...known, through: [...new Set([...known.through, ...one.through])] } : one);
  }
  return [...packages].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, one]) => one);
}

/** The needs of a package in npm's form. Its peers and optional dependencies may be absent. */
export function npmNeeds(manifest: unknown, find: (key: string) => Node | undefined): (Node | undefined | null)[] {
  const bundled = textsIn(at(manifest, "bundleDependencies") ?? at(manifest, "bundledDependencies"));
  return npmDependencies(manifest).map(
    ({ key, section }) => find(key) ?? (section === "dependencies" && !bundled.includes(key) ? undefined : null),
  );
}
