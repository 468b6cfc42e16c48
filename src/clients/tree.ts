// One form for JSON, TOML and YAML, with each value's place in the text.
import type { Json } from "../model/server-map.ts";

export interface Node {
  value: string | number | boolean | null | Node[] | Map<string, Node>;
  start: number;
  end: number;
  /** Where its key starts, for a value in a map. */
  keyStart?: number;
  /** Each place where its key is written. TOML repeats a table's. */
  keys?: [start: number, end: number][];
}

/** `root` holds what could be read around the problems. A problem never quotes the text, which may hold a secret. */
export interface Parsed {
  root: Node | undefined;
  problems: { offset: number; message: string }[];
}

export const isMap = (node: Node | undefined): node is Node & { value: Map<string, Node> } =>
  node?.value instanceof Map;

export function nodeAt(node: Node | undefined, ...keys: string[]): Node | undefined {
  return keys.reduce((inner, key) => (isMap(inner) ? inner.value.get(key) : undefined), node);
}

export const membersOf = (node: Node | undefined): [string, Node][] => (isMap(node) ? [...node.value] : []);
export const itemsOf = (node: Node | undefined): Node[] => (Array.isArray(node?.value) ? node.value : []);

/** People write a port or `true` without quotes. */
export function textOf(node: Node | undefined): string | null {
  return node === undefined || typeof node.value === "object" ? null : String(node.value);
}

export const textsOf = (node: Node | undefined): string[] => itemsOf(node).flatMap((item) => textOf(item) ?? []);

/** `change` is given each text with its node. */
export function plainOf(node: Node, change = (text: string, _node: Node) => text): Json {
  const { value } = node;
  if (Array.isArray(value)) return value.map((item) => plainOf(item, change));
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, plainOf(item, change)]));
  return typeof value === "string" ? change(value, node) : value;
}

/** Each value that is no map or list, with the keys that lead to it. */
export function* leavesOf(node: Node, keys: string[] = []): Generator<[string[], Node]> {
  if (textOf(node) !== null) yield [keys, node];
  for (const item of itemsOf(node)) yield* leavesOf(item, keys);
  for (const [key, item] of membersOf(node)) yield* leavesOf(item, [...keys, key]);
}
