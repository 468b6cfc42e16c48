// Gives one value of a config new content, by the smallest edits, and proves that nothing else changed.
import { isDeepStrictEqual as isEqual } from "node:util";
import type { Document } from "../clients/document.ts";
import { isMap, itemsOf, membersOf, type Node, nodeAt, plainOf } from "../clients/tree.ts";
import type { Json } from "../model/server-map.ts";
import { Syntax } from "./syntax.ts";

export type Values = { [key: string]: Json };
type Path = (string | number)[];

const MOST_EDITS = 500;

export const isValues = (value: Json | undefined): value is Values =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The new text. Null where no such edit was found, as when YAML shares the value with another entry. */
export function patched(document: Pick<Document, "text" | "format" | "parse">, path: Path, value: Json): string | null {
  let { text } = document;
  let { root } = document.parse(text);
  if (!root) return null;
  const expected = withValue(plainOf(root), path, value);
  for (let edits = 0; edits < MOST_EDITS; edits++) {
    const node = path.reduce<Node | undefined>(
      (inner, key) => (typeof key === "number" ? itemsOf(inner)[key] : nodeAt(inner, key)),
      root,
    );
    if (!root || !node) return null;
    const next = nextEdit(new Syntax(text, document.format), node, value);
    if (next === null) return isEqual(plainOf(root), expected) ? text : null;
    text = next;
    const parsed = document.parse(text);
    root = parsed.problems.length > 0 ? undefined : parsed.root;
  }
  return null;
}

function withValue(whole: Json | undefined, [key, ...rest]: Path, value: Json): Json {
  if (key === undefined) return value;
  if (Array.isArray(whole)) return whole.with(Number(key), withValue(whole[Number(key)], rest, value));
  return isValues(whole) ? { ...whole, [key]: withValue(whole[key], rest, value) } : null;
}

/** Null once the node holds the value. */
function nextEdit(syntax: Syntax, node: Node, value: Json): string | null {
  if (isEqual(plainOf(node), value)) return null;
  if (isMap(node) && isValues(value)) return inMap(syntax, node, value);
  return (Array.isArray(value) && inList(syntax, node, value)) || syntax.replace(node, value);
}

function inMap(syntax: Syntax, map: Node, values: Values): string | null {
  const keys = Object.keys(values);
  const gone = membersOf(map).filter(([key]) => !keys.includes(key));
  const fresh = keys.filter((key) => !nodeAt(map, key));
  // A member that is renamed keeps its place and its comments: `url` becomes `command`, and `headers` becomes `env`.
  const leaves = (value: Json | undefined): unknown[] => (isValues(value) ? Object.values(value) : [value]);
  const likeness = (node: Node, key: string) =>
    2 * leaves(plainOf(node)).filter((it) => leaves(values[key]).includes(it)).length +
    Number(Array.isArray(node.value) === Array.isArray(values[key]));
  const [pair] = gone
    .flatMap(([, node]) => fresh.filter((key) => isMap(node) === isValues(values[key])).map((key) => ({ node, key })))
    .sort((a, b) => likeness(b.node, b.key) - likeness(a.node, a.key));
  if (pair) return syntax.rename(pair.node, pair.key);
  const [added] = fresh;
  if (added !== undefined) return syntax.add(map, added, values[added] ?? null, keys[keys.indexOf(added) - 1]);
  if (gone[0]) return syntax.remove(map, gone[0][1]);
  for (const [key, member] of membersOf(map)) {
    const edit = nextEdit(syntax, member, values[key] ?? null);
    if (edit !== null) return edit;
  }
  return null;
}

/** The items at the end that both have stay as they are written. Null where there are none. */
function inList(syntax: Syntax, list: Node, values: Json[]): string | null {
  const items = itemsOf(list).map((it) => plainOf(it));
  let kept = 0;
  while (kept < Math.min(items.length, values.length) && isEqual(items.at(-1 - kept), values.at(-1 - kept))) kept++;
  if (kept === 0) return null;
  return kept < items.length ? syntax.shift(list, items.length - kept) : syntax.prepend(list, values.slice(0, -kept));
}
