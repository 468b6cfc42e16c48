import { type Document, isAlias, isMap, isScalar, isSeq, parseDocument } from "yaml";
import { membersOf, type Node, type Parsed } from "../tree.ts";

/** Aliases can make a small file stand for a huge one. */
const MOST_NODES = 200_000;
const MOST_ALIASES = 200;

export function parseYaml(text: string): Parsed {
  const document = parseDocument(text, { uniqueKeys: false, prettyErrors: false, logLevel: "silent" });
  const problems = document.errors.slice(0, 1).map(({ pos }) => ({ offset: pos[0], message: "this is not YAML" }));
  const budget = { nodes: MOST_NODES, aliases: MOST_ALIASES };
  return { root: converted(document.contents, document, budget), problems };
}

function converted(item: unknown, document: Document, budget: { nodes: number; aliases: number }): Node | undefined {
  if (budget.nodes-- < 0 || budget.aliases < 0) throw new RangeError("too many values");
  const inner = (it: unknown) => converted(it, document, budget);
  if (isAlias(item)) {
    budget.aliases--;
    return inner(item.resolve(document));
  }
  if (!isScalar(item) && !isSeq(item) && !isMap(item)) return undefined;
  const [start = 0, end = 0] = item.range ?? [];
  if (isSeq(item)) return { start, end, value: item.items.flatMap((it) => inner(it) ?? []) };
  if (isScalar(item)) {
    const { value, source = "" } = item;
    // As it is written, so that version 1.10 does not become 1.1.
    const keeps = value === null || typeof value === "boolean" || (typeof value === "number" && `${value}` === source);
    return { start, end, value: keeps ? value : source };
  }
  const members = new Map<string, Node>();
  for (const pair of item.items) {
    const [key, value] = [inner(pair.key), inner(pair.value)];
    if (!key || !value) continue;
    if (key.value !== "<<")
      members.set(String(key.value), { ...value, keyStart: key.start, keys: [[key.start, key.end]] });
    else for (const [name, merged] of membersOf(value)) if (!members.has(name)) members.set(name, merged);
  }
  return { start, end, value: members };
}
