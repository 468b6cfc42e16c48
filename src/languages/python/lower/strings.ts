// String literals, with their escapes and the holes of f-strings.
import type { Node } from "web-tree-sitter";
import { constant, intrinsic } from "../../../ir/build.ts";
import type { Expr } from "../../../ir/ir.ts";
import { type Context, childrenOf, partOf } from "./context.ts";
import { expression } from "./expressions.ts";

const OPENING = /^([a-z]*)("""|'''|"|')/i;
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|N\{([^}]*)\}|([\s\S]))/g;
const SIMPLE: Record<string, string> = {
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
/** A character that is given by name is not looked up. Where the name says that it is invisible, one such stands for it. */
const INVISIBLE_NAME = /^(ZERO WIDTH|TAG |WORD JOINER|INVISIBLE|(LEFT|RIGHT)-TO-)/i;

export function decode(written: string, prefix: string): string {
  const text = written.replace(/\r\n?/g, "\n");
  if (prefix.includes("r")) return text;
  return text.replace(ESCAPE, (whole, octal, byte, short, long, name, other) => {
    if (other !== undefined) return SIMPLE[other] ?? whole;
    if (prefix.includes("b") && !octal && !byte) return whole;
    if (name !== undefined) return INVISIBLE_NAME.test(name) ? "\u200b" : "\ufffd";
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long, 16);
    return code > 0x10ffff ? whole : String.fromCodePoint(code);
  });
}

export function stringLiteral(cx: Context, node: Node): Expr {
  const parts = (node.type === "string" ? [node] : childrenOf(node)).flatMap((piece) => partsOf(cx, piece));
  if (parts.every((part) => typeof part === "string")) return constant(parts.join(""));
  return {
    kind: "concat",
    parts: parts.map((part) => (typeof part === "string" ? constant(part) : part)),
    at: node.startIndex,
  };
}

function partsOf(cx: Context, node: Node): (string | Expr)[] {
  const { text, startIndex } = node;
  const [opening = "", letters = "", quote = ""] = OPENING.exec(text) ?? [];
  const prefix = letters.toLowerCase();
  const end = text.length - quote.length;
  if (!/[ft]/.test(prefix)) return [decode(text.slice(opening.length, end), prefix)];
  const between = (from: number, to: number) => decode(text.slice(from, to).replace(/([{}])\1/g, "$1"), prefix);
  const parts: (string | Expr)[] = [];
  let done = opening.length;
  for (const hole of childrenOf(node)) {
    if (hole.type !== "interpolation") continue;
    parts.push(between(done, hole.startIndex - startIndex), ...holeParts(cx, hole));
    done = hole.endIndex - startIndex;
  }
  return [...parts, between(done, end)];
}

function holeParts(cx: Context, hole: Node): (string | Expr)[] {
  const value = partOf(hole, "expression");
  const after = value ? cx.source.text.slice(value.endIndex, hole.endIndex - 1) : "";
  const [, echo, conversion = "", format = ""] = /^(\s*=)?\s*(?:!(\w))?(?::([\s\S]*))?/.exec(after) ?? [];
  const formatted = intrinsic(
    "format",
    [expression(cx, value), constant(conversion || (echo && !format ? "r" : "")), constant(format)],
    hole.startIndex,
  );
  return echo ? [`${value?.text}${echo}`, formatted] : [formatted];
}

export function docstringOf(cx: Context, body: Node | null): string | null {
  let first = body?.firstNamedChild;
  while (first?.type === "comment") first = first.nextNamedSibling;
  const literal = first?.type === "expression_statement" ? first.firstNamedChild : null;
  if (literal?.type !== "string" && literal?.type !== "concatenated_string") return null;
  const text = stringLiteral(cx, literal);
  return text.kind === "const" ? String(text.value) : null;
}
