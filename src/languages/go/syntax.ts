// Parses one declaration and copies its tree out of WebAssembly, where every look at a node is slow.
import type { Parser, TreeCursor } from "web-tree-sitter";
import { parseWithinBudget } from "../tree-sitter.ts";

export class Node {
  readonly type: string;
  /** Its role in its parent. */
  readonly field: string | null;
  readonly at: number;
  readonly end: number;
  readonly children: Node[] = [];
  /** Its operator, or the `:=` or `*` that changes its meaning. */
  operator = "";
  readonly #file: string;

  constructor(type: string, field: string | null, at: number, end: number, file: string) {
    this.type = type;
    this.field = field;
    this.at = at;
    this.end = end;
    this.#file = file;
  }

  get text(): string {
    return this.#file.slice(this.at, this.end);
  }

  get first(): Node | undefined {
    return this.children[0];
  }

  child(field: string): Node | undefined {
    return this.children.find((child) => child.field === field);
  }

  all(field: string): Node[] {
    return this.children.filter((child) => child.field === field);
  }

  /** The children of the list in this field. */
  listed(field: string): Node[] {
    return this.child(field)?.children ?? [];
  }

  *descendants(): Generator<Node> {
    for (const child of this.children) {
      yield child;
      yield* child.descendants();
    }
  }
}

const LEAF = /identifier$|_literal$(?<!(?:func|composite)_literal)|^(?:nil|true|false|iota|label_name)$/;
const HAS_OPERATOR =
  /^(?:binary_expression|unary_expression|assignment_statement|range_clause|receive_statement|field_declaration)$/;
/** Only its child matters. */
const WRAPPER = /^(?:statement_list|literal_element|var_spec_list|parenthesized_type|parenthesized_expression)$/;

/** Go 1.26 lets `new` take a value, which the grammar does not know. Under this name it parses as any call. */
const NEW = "ñew";
const NEW_OF_VALUE = /(?<![\w.])new(?=\((?!\s*(?:\*?\[|map\[|struct\b|chan\b|func\b|interface\b)))/g;

export interface Parsed {
  root: Node;
  /** Some of it is not Go that the parser knows. */
  broken: boolean;
}

/** Parses `keyword` followed by the file's text from `start` to `end`. Offsets are those of the file. */
export function parseSpan(parser: Parser, file: string, start: number, end: number, keyword = ""): Parsed {
  const root = new Node("source_file", null, start, end, file);
  const tree = parseWithinBudget(parser, `${keyword}${file.slice(start, end).replace(NEW_OF_VALUE, NEW)}\n`);
  if (!tree) return { root, broken: true };
  const cursor = tree.walk();
  try {
    copyChildren(cursor, root, start - keyword.length, file);
    return { root, broken: tree.rootNode.hasError };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    // It is nested too deeply to copy, or to follow.
    root.children.length = 0;
    return { root, broken: true };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

type Kind = { type: string; role: "token" | "leaf" | "wrapper" | "inner" | "comment" };
const kinds: Kind[] = [];

function kindAt(cursor: TreeCursor): Kind {
  const id = cursor.nodeTypeId;
  const known = kinds[id];
  if (known) return known;
  const type = cursor.nodeType;
  const named = type === "comment" ? "comment" : LEAF.test(type) ? "leaf" : WRAPPER.test(type) ? "wrapper" : "inner";
  kinds[id] = { type, role: cursor.nodeIsNamed ? named : "token" };
  return kinds[id];
}

function copyChildren(cursor: TreeCursor, parent: Node, shift: number, file: string, field?: string | null): void {
  if (!cursor.gotoFirstChild()) return;
  const wantsOperator = field === undefined && HAS_OPERATOR.test(parent.type);
  do {
    const { type, role } = kindAt(cursor);
    if (role === "token") {
      if (wantsOperator && type !== "range" && type !== ",") parent.operator = type;
    } else if (role === "wrapper") copyChildren(cursor, parent, shift, file, field ?? cursor.currentFieldName);
    else if (role !== "comment") {
      const name = field ?? cursor.currentFieldName;
      const node = new Node(type, name, cursor.startIndex + shift, cursor.endIndex + shift, file);
      parent.children.push(node);
      if (role === "inner") copyChildren(cursor, node, shift, file);
    }
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** The value of a string or rune literal. */
export function unquote(literal: string): string {
  const inner = literal.slice(1, -1);
  if (literal[0] === "`") return inner.replaceAll("\r", "");
  return inner.replace(/(?:\\(?:x[\da-fA-F]{2}|[0-7]{3}))+|\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gs, (written) => {
    const letter = written[1] ?? "";
    if (written.length === 2) return ESCAPES[letter] ?? letter;
    if (letter === "u" || letter === "U")
      return String.fromCodePoint(Math.min(Number.parseInt(written.slice(2), 16), 0x10ffff));
    // These give bytes, several of which may make one character.
    const bytes = written.slice(1).split("\\");
    return Buffer.from(
      bytes.map((byte) => (/^x/i.test(byte) ? Number.parseInt(byte.slice(1), 16) : Number.parseInt(byte, 8))),
    ).toString();
  });
}
