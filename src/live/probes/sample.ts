// Plain values for arguments that have to match a pattern. The pattern is the server's, so it is run only within bounds.
import type { AST } from "@eslint-community/regexpp";
import { matches } from "../../checks/judges/pattern-language.ts";
import { charactersOf, parsePattern } from "../../model/patterns.ts";
import type { Json } from "../../model/server-map.ts";
import { fieldsOf, isObject } from "../client/wire.ts";

const LONGEST = 200;
const PLAINEST_FIRST = [..."a1A_-. ", ...Array.from({ length: 94 }, (_, at) => String.fromCharCode(33 + at))];

function spelled(node: AST.Element | AST.Pattern, flags: string): string {
  switch (node.type) {
    case "Pattern":
    case "Group":
    case "CapturingGroup":
      return (node.alternatives[0]?.elements ?? [])
        .map((it) => spelled(it, flags))
        .join("")
        .slice(0, LONGEST);
    case "Quantifier":
      return node.min === 0 ? "" : spelled(node.element, flags).repeat(Math.min(node.min, LONGEST));
    case "Assertion":
    case "Backreference":
      return "";
    default: {
      const set = charactersOf(node, flags);
      return PLAINEST_FIRST.find((char) => (set >> BigInt(char.charCodeAt(0))) & 1n) ?? "";
    }
  }
}

/** `text` where it matches or nothing better is found, and else the shortest plain text that does. */
export function matching(text: string, source: string, flags = ""): string {
  const pattern = matches(source, flags, text) === true ? null : parsePattern(source, flags);
  const sample = pattern && spelled(pattern, flags);
  if (sample === null) return text;
  const fit = [text + sample, sample + text, sample].find((candidate) => matches(source, flags, candidate) === true);
  // A pattern that is too costly to run may still have been spelled rightly.
  return fit ?? (matches(source, flags, text) === null ? sample : text);
}

/** The value with each text in it fitted to its schema's pattern. */
export function withPatterns(value: Json, schema: Json | undefined): Json {
  const { pattern, items, properties, anyOf } = fieldsOf(schema);
  if (Array.isArray(anyOf)) return withPatterns(value, anyOf[0]);
  if (Array.isArray(value)) return value.map((item) => withPatterns(item, items));
  if (!isObject(value))
    return typeof value === "string" && typeof pattern === "string" ? matching(value, pattern) : value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, withPatterns(inner, fieldsOf(properties)[key])]),
  );
}
