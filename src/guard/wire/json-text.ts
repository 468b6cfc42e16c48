// Messages are judged as values and forwarded as text, so that numbers and unknown fields stay as they were written.
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";

export type JsonObject = Record<string, unknown>;
export type JsonPath = (string | number)[];

/** Go's decoder takes `Name` for `name`, and a long s for an s. */
export const folded = (key: string): string => key.toUpperCase().toLowerCase();

const [QUOTE, BACKSLASH, COLON] = [0x22, 0x5c, 0x3a];
const DEEPEST = 500;

/** Why two parsers could disagree about this valid JSON text, or null. `value` is what `JSON.parse` made of it. */
export function ambiguityOf(text: string, value: unknown): string | null {
  const keys = countKeys(value, 0);
  if (keys === Infinity) return `it is nested more than ${DEEPEST} deep`;
  return keys === countColons(text) ? null : "an object in it has the same key twice";
}

function countKeys(value: unknown, depth: number): number {
  if (typeof value !== "object" || value === null) return 0;
  if (depth >= DEEPEST) return Infinity;
  const children = Array.isArray(value) ? value : Object.values(value);
  let count = children === value ? 0 : children.length;
  for (const child of children) count += countKeys(child, depth + 1);
  return count;
}

function countColons(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === COLON) count++;
    else if (code === QUOTE) at = closingQuote(text, at);
  }
  return count;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); ; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
}

export function nodeAt(text: string, path: JsonPath): Node | undefined {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

export const textOf = (text: string, node: Node): string => text.slice(node.offset, node.offset + node.length);

/** The text with only some of the elements of the array, or members of the object, at `path`. */
export function keeping(text: string, path: JsonPath, keep: (key: string | number) => boolean): string {
  const node = nodeAt(text, path);
  if (!node?.children) return text;
  const kept = node.children.filter((child, at) => keep(node.type === "array" ? at : child.children?.[0]?.value));
  const inside = kept.map((child) => textOf(text, child)).join(",");
  return text.slice(0, node.offset + 1) + inside + text.slice(node.offset + node.length - 1);
}

/** The same for every way to order the keys and to escape the strings. Long integers keep their digits. */
export function canonical(text: string, node: Node): string {
  const parts = node.children?.map((child) => canonical(text, child));
  if (parts) return node.type === "object" ? `{${parts.sort()}}` : `[${parts}]`;
  const written = textOf(text, node);
  return /^-?\d{16,}$/.test(written) ? written : JSON.stringify(node.value);
}
