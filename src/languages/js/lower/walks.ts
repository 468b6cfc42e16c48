// `for (let i = 0; i < list.length; i++)` visits every item, also where it is not known which items are there.
import type * as Ast from "oxc-parser";
import { intrinsic, when } from "../../../ir/build.ts";
import type { Stmt } from "../../../ir/ir.ts";
import type { Context, Span } from "./context.ts";
import { lowerExpression } from "./expressions.ts";

const HEADER =
  /^for\s*\(\s*(?:let|var)\s+([\w$]+)\s*=\s*0\s*;\s*\1\s*<\s*([\w$.]+)\.length\s*;\s*(?:\1\+\+|\+\+\1)\s*\)\s*$/;
const LONGEST_HEADER = 200;

const escaped = (name: string) => name.replace(/[$.]/g, "\\$&");

/** A pattern for code that changes a counter. */
export function writesTo(counter: string): string {
  const name = escaped(counter);
  return `\\b${name}\\s*(?:\\+\\+|--|[-+]?=[^=>])|(?:\\+\\+|--)${name}\\b`;
}

/** The counting loop, or in its place a loop over the items where the list's length is not known. */
export function walkOr(cx: Context, node: Ast.ForStatement, body: Stmt[], counting: Stmt): Stmt {
  const textOf = (span: Span) => cx.source.text.slice(cx.span(span).start, cx.span(span).end);
  const header = textOf({ start: node.start, end: Math.min(node.body.start, node.start + LONGEST_HEADER) });
  const [, counter, list] = HEADER.exec(header) ?? [];
  const length = node.test?.type === "BinaryExpression" ? node.test.right : undefined;
  if (!counter || !list || length?.type !== "MemberExpression") return counting;
  const changes = `${writesTo(counter)}|${escaped(list)}\\.(?:push|splice|(?:un)?shift|pop)\\b`;
  if (new RegExp(changes).test(textOf(node.body))) return counting;
  const [iterable, at] = [lowerExpression(cx, length.object), cx.at(node)];
  const walk: Stmt = { kind: "each", name: cx.temporary(), keyName: counter, iterable, body, at };
  return when(intrinsic("is-open-list", [iterable], at), [walk], [counting]);
}
