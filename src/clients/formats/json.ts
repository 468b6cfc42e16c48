import { type Node as JsonNode, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { syntaxWords } from "../../util/json-syntax.ts";
import type { Node, Parsed } from "../tree.ts";

/** With comments and trailing commas. */
export function parseJson(text: string): Parsed {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  // Those after the first mostly follow from it.
  const problems = errors.slice(0, 1).map(({ error, offset }) => ({
    offset,
    message: `this is not JSON: ${syntaxWords(printParseErrorCode(error))}`,
  }));
  return { root: tree && converted(tree), problems };
}

function converted({ type, value, children = [], offset, length }: JsonNode): Node {
  const place = { start: offset, end: offset + length };
  if (type === "array") return { ...place, value: children.map(converted) };
  if (type !== "object") return { ...place, value };
  // Of a key that is given twice, clients keep the last.
  const members = children.flatMap(({ children: [key, item] = [] }): [string, Node][] =>
    key && item
      ? [[key.value, { ...converted(item), keyStart: key.offset, keys: [[key.offset, key.offset + key.length]] }]]
      : [],
  );
  return { ...place, value: new Map(members) };
}
