// Finds the description of a module and of a member in it.
import type { Library, Member } from "./define.ts";

interface PathNode {
  member?: Member;
  /** On the root: the answers given so far. */
  found?: Map<string, Member | undefined>;
  next: Map<string, PathNode>;
  /** Those of `next` that stand for a family of names, such as `delete_*` or `*Error`. */
  families?: { start: string; end: string; node: PathNode }[];
}

const trees = new WeakMap<Library, PathNode>();

function treeOf(library: Library): PathNode {
  let root = trees.get(library);
  if (root) return root;
  root = { next: new Map() };
  for (const [pattern, member] of Object.entries(library.members)) {
    let nodes = [root];
    for (const segment of pattern === "" ? [] : pattern.split(".")) {
      nodes = nodes.flatMap((node) => segment.split("|").map((name) => childOf(node, name)));
    }
    for (const node of nodes) node.member = member;
  }
  trees.set(library, root);
  return root;
}

function childOf(node: PathNode, name: string): PathNode {
  let child = node.next.get(name);
  if (child) return child;
  child = { next: new Map() };
  node.next.set(name, child);
  const [start = "", end] = name.split("*");
  if (end !== undefined && start + end !== "") node.families = [...(node.families ?? []), { start, end, node: child }];
  return child;
}

function match(node: PathNode, segments: string[], index: number): Member | undefined {
  const segment = segments[index];
  if (segment === undefined) return node.member ?? node.next.get("**")?.member;
  const family = node.families?.find(({ start, end }) => segment.startsWith(start) && segment.endsWith(end));
  for (const child of [node.next.get(segment), family?.node, node.next.get("*")]) {
    const found = child && match(child, segments, index + 1);
    if (found) return found;
  }
  const deep = node.next.get("**");
  for (let from = index; deep?.next.size && from < segments.length; from++) {
    const found = match(deep, segments, from);
    if (found) return found;
  }
  return deep?.member;
}

const segmentsOf = (path: string) => (path === "" ? [] : path.split("."));

export function describe(library: Library | undefined, path: string): Member | undefined {
  if (!library) return undefined;
  const root = treeOf(library);
  root.found ??= new Map();
  if (!root.found.has(path)) root.found.set(path, match(root, segmentsOf(path), 0));
  return root.found.get(path);
}

/** Whether the description spells this path out, as a member or on the way to one, with no wildcard. */
export function isSpelledOut(library: Library | undefined, path: string): boolean {
  let node = library && treeOf(library);
  for (const segment of segmentsOf(path)) node = node?.next.get(segment);
  return node !== undefined;
}

/** Returns a function that finds a module's description: by its exact name, else by the longest matching pattern. */
export function indexLibraries(libraries: readonly Library[]): (module: string) => Library | undefined {
  const exact = new Map<string, Library>();
  const prefixes: [string, Library][] = [];
  for (const library of libraries) {
    for (const name of library.modules) {
      if (name.endsWith("*")) prefixes.push([name.slice(0, -1), library]);
      else exact.set(name, library);
    }
  }
  prefixes.sort(([left], [right]) => right.length - left.length);
  const found: Map<string, Library | undefined> = exact;
  return (module) => {
    if (!found.has(module)) found.set(module, prefixes.find(([prefix]) => `${module}/`.startsWith(prefix))?.[1]);
    return found.get(module);
  };
}
