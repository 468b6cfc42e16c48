// What lowering has to know about the place that it is at, and Python's rules for names.
import type { Node } from "web-tree-sitter";
import { assign, declare, get, intrinsic, run, variable } from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import type { SourceFile } from "../../../ir/source-file.ts";

export interface Unit {
  source: SourceFile;
  /** Parses an annotation that is written as a string. */
  parseExpression(text: string): Node | undefined;
}

export interface Context extends Unit {
  /** Absent at the top of a module, whose names are its attributes. */
  locals?: Set<string>;
  /** The names that `global` and `nonlocal` hand to a scope further out. */
  outer: Map<string, "global" | "nonlocal">;
  /** Directly in a class body: the names that it has bound so far. */
  classNames?: Set<string>;
  /** Names that a loop, a comprehension or an `except` has declared for itself. */
  shadowed: ReadonlySet<string>;
  loop?: { label: string; breaks: boolean; continues: boolean };
  /** The first parameter of the enclosing method, for `super()`. */
  self?: string;
  /** Where the enclosing function or module ends. */
  end: number;
  /** What lowering the enclosing function has come to. */
  found: { yields: boolean; body: Stmt[] };
}

export const MODULE = variable("%module");
export const CLASS = variable("%class");

export const contextFor = ({ source, parseExpression }: Unit, end: number, locals?: Set<string>): Context => ({
  source,
  parseExpression,
  locals,
  outer: new Map(),
  shadowed: new Set(),
  end,
  found: { yields: false, body: [] },
});

export const childrenOf = (node: Node | null | undefined): Node[] =>
  (node?.namedChildren ?? []).filter((child) => child.type !== "comment" && child.type !== "line_continuation");

export const partOf = (node: Node, field: string): Node | null => node.childForFieldName(field);

/** A name that no code can spell, and that no other node has. */
export const temporary = (node: Node): string => `%${node.id}`;

export const readName = (cx: Context, name: string, at: number): Expr =>
  cx.classNames?.has(name) && !cx.shadowed.has(name) ? get(CLASS, name, at) : variable(name);

export function writeName(cx: Context, name: string, value: Expr, at: number): Expr {
  const outer = cx.outer.get(name);
  if (cx.shadowed.has(name) || outer === "nonlocal") return assign(variable(name), value, at);
  if (cx.classNames && !outer) {
    cx.classNames.add(name);
    return assign(get(CLASS, name, at), value, at);
  }
  if (!cx.locals || outer) return assign(get(MODULE, name, at), value, at);
  cx.locals.add(name);
  return assign(variable(name), value, at);
}

/** Binds a name that lives for one round of a loop, which spares joining its values from all rounds. */
export function declareName(cx: Context, name: string, value: Expr): Stmt {
  cx.shadowed = new Set([...cx.shadowed, name]);
  return declare(name, value);
}

export const perform = (name: string, operands: Expr[], at: number): Stmt => run(intrinsic(name, operands, at));
export const both = (left: Expr, right: Expr): Expr => ({ kind: "logical", operator: "and", left, right });
export const either = (left: Expr, right: Expr): Expr => ({ kind: "logical", operator: "or", left, right });

/** A function with no parameters that stands for no function in the source. */
export function madeUpFunction({ source }: Context, at: number, body: () => Stmt[]): Expr {
  const flags = { async: false, generator: false, registers: false };
  return { kind: "function", def: { name: "", source, at, ...flags, lower: () => ({ params: [], body: body() }) } };
}
