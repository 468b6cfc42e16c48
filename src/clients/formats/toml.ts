import { type AST, ParseError, parseTOML } from "toml-eslint-parser";
import { isMap, type Node, type Parsed } from "../tree.ts";

const MOST_PROBLEMS = 10;
const TABLE_START = /^[ \t]*\[/gm;

/** A table that holds a mistake is left out, so that it does not hide the others. */
export function parseToml(original: string): Parsed {
  const problems: Parsed["problems"] = [];
  for (let text = original; problems.length < MOST_PROBLEMS; ) {
    try {
      return { root: documentOf(parseTOML(text, { tomlVersion: "1.1" }).body[0]), problems };
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      problems.push({ offset: error.index, message: "this is not TOML, and its table is left out" });
      text = withoutTableAt(text, error.index);
    }
  }
  return { root: undefined, problems };
}

function withoutTableAt(text: string, offset: number): string {
  const starts = [...text.matchAll(TABLE_START)].map(({ index }) => index);
  // A list that is not closed is noticed only at the next table's heading.
  const own = starts.findLastIndex((start) => start <= offset);
  const last = own >= 0 && !parses(text.slice(0, starts[own])) ? own - 1 : own;
  const [start = 0, end = text.length] = [starts[last], starts[last + 1]];
  return text.slice(0, start) + " ".repeat(end - start) + text.slice(end);
}

function parses(text: string): boolean {
  try {
    parseTOML(text, { tomlVersion: "1.1" });
    return true;
  } catch {
    return false;
  }
}

const mapAt = ([start, end]: [number, number]): Node => ({ value: new Map(), start, end, keyStart: start });
const namesOf = ({ keys }: AST.TOMLKey) => keys.map((key) => (key.type === "TOMLBare" ? key.name : key.value));

function documentOf({ body, range }: AST.TOMLTopLevelTable): Node {
  const root = mapAt(range);
  for (const item of body) {
    if (item.type === "TOMLKeyValue") assign(root, item);
    else {
      const table = descend(root, item.resolvedKey, item.key, item.range);
      for (const pair of item.body) assign(table, pair);
    }
  }
  return root;
}

/** Makes the tables on the way, and stretches each to cover `range`. */
function descend(from: Node, keys: (string | number)[], written: AST.TOMLKey, range: [number, number]): Node {
  let node = from;
  const places = written.keys.map((it) => it.range);
  for (const key of keys) {
    if (typeof key === "number" && !Array.isArray(node.value)) node.value = [];
    const { value } = node;
    const inner = (Array.isArray(value) ? value[Number(key)] : isMap(node) && node.value.get(`${key}`)) || mapAt(range);
    if (Array.isArray(value)) value[Number(key)] = inner;
    else if (value instanceof Map) value.set(`${key}`, inner);
    const place = typeof key === "string" && places.shift();
    if (place) {
      inner.keys ??= [];
      inner.keys.push(place);
    }
    inner.end = Math.max(inner.end, range[1]);
    node = inner;
  }
  return node;
}

function assign(table: Node, { key, value, range }: AST.TOMLKeyValue): void {
  Object.assign(descend(table, namesOf(key), key, range), converted(value));
}

function converted(node: AST.TOMLContentNode): Node {
  const [start, end] = node.range;
  if (node.type === "TOMLArray") return { start, end, value: node.elements.map(converted) };
  if (node.type === "TOMLValue") return { start, end, value: node.value instanceof Date ? null : node.value };
  const table: Node = { start, end, value: new Map() };
  for (const pair of node.body) assign(table, pair);
  return table;
}
