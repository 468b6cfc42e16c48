// Functions, lambdas and classes. No part of a function is read from the tree before it is needed.

import type { Node } from "web-tree-sitter";
import {
  constant,
  declare,
  intrinsic,
  listOf,
  NOTHING,
  once,
  operator,
  run,
  sequence,
  variable,
  when,
} from "../../../ir/build.ts";
import type { Expr, FunctionBody, FunctionDef, Stmt } from "../../../ir/ir.ts";
import type { SourceFile } from "../../../ir/source-file.ts";
import {
  CLASS,
  type Context,
  childrenOf,
  contextFor,
  madeUpFunction,
  partOf,
  temporary,
  writeName,
} from "./context.ts";
import { argumentsOf, expression } from "./expressions.ts";
import { block } from "./statements.ts";
import { docstringOf } from "./strings.ts";

export interface ParameterDef {
  name: string;
  kind: "positional" | "either" | "keyword" | "args" | "kwargs";
  default?: () => Expr;
  annotation?: () => Expr;
}

const REGISTERS = /\.(add_tool|tool)\(|@[\w.]+\.tool\s/;

const LONG_FUNCTION = 400;

export class PythonDef implements FunctionDef {
  readonly name: string;
  readonly source: SourceFile;
  readonly at: number;
  readonly end: number;
  readonly async: boolean;
  readonly registers: boolean;
  readonly isMethod: boolean;
  readonly parameters: () => ParameterDef[];
  readonly returns: () => Expr | undefined;
  readonly doc: () => string | null;
  readonly lower: () => FunctionBody;
  readonly #found: Context["found"] = { yields: false, body: [] };

  constructor(cx: Context, node: Node) {
    const { text } = node;
    this.name = partOf(node, "name")?.text ?? "<lambda>";
    this.source = cx.source;
    this.at = node.startIndex;
    this.end = this.at + text.length;
    this.async = text.startsWith("async");
    this.registers = !cx.locals && !cx.classNames && REGISTERS.test(text);
    this.isMethod = cx.classNames !== undefined;
    this.parameters = once(() => parametersOf(cx, partOf(node, "parameters")));
    this.returns = once(() => {
      const type = partOf(node, "return_type");
      return type ? annotation(cx, type) : undefined;
    });
    this.doc = once(() => docstringOf(cx, partOf(node, "body")));
    this.lower = once(() => this.#lower(cx, node));
  }

  get generator(): boolean {
    this.lower();
    return this.#found.yields;
  }

  #lower(outer: Context, node: Node): FunctionBody {
    const params = this.parameters().map(({ name }) => name);
    const locals = new Set(params);
    const cx = contextFor(outer, this.end, locals);
    cx.self = this.isMethod ? params[0] : outer.self;
    cx.found = this.#found;
    const code = partOf(node, "body");
    const body: Stmt[] = node.type === "lambda" ? [{ kind: "return", value: expression(cx, code) }] : block(cx, code);
    this.#found.body = body;
    if (!outer.locals && !this.isMethod && this.end - this.at > LONG_FUNCTION)
      body.unshift(...standingIn(params, this.at));
    return { params, body: [...[...locals].slice(params.length).map((name) => declare(name, NOTHING)), ...body] };
  }
}

/** Lets the runtime answer for a function that only computes. */
function standingIn(params: string[], at: number): Stmt[] {
  const result = variable("%stand-in");
  return [
    declare(result.name, intrinsic("stand-in", params.map(variable), at)),
    when(operator("equal", [result, NOTHING], at), [], [{ kind: "return", value: result }]),
  ];
}

function parametersOf(cx: Context, list: Node | null): ParameterDef[] {
  const parameters: ParameterDef[] = [];
  let kind: ParameterDef["kind"] = "either";
  for (const node of childrenOf(list)) {
    if (node.type === "positional_separator") for (const earlier of parameters) earlier.kind = "positional";
    if (node.type === "keyword_separator") kind = "keyword";
    if (node.type.endsWith("_separator")) continue;
    const [, stars, name = ""] = /^(\**)\s*([^\s:=]*)/.exec(node.text) ?? [];
    const [value, type] = node.type === "identifier" ? [] : [partOf(node, "value"), partOf(node, "type")];
    parameters.push({
      name,
      kind: stars === "*" ? "args" : stars ? "kwargs" : kind,
      default: value ? once(() => expression(cx, value)) : undefined,
      annotation: type ? once(() => annotation(cx, type)) : undefined,
    });
    if (stars) kind = "keyword";
  }
  return parameters;
}

export const annotation = (cx: Context, node: Node): Expr => unquoted(cx, expression(cx, node));

/** A hint may name a class in quotes, at any depth. The texts in `Literal` and `Annotated` are only texts. */
function unquoted(cx: Context, hint: Expr): Expr {
  if (hint.kind === "array") return listOf(hint.items.map(({ value }) => unquoted(cx, value)));
  if (hint.kind === "const") {
    const quoted = typeof hint.value === "string" ? cx.parseExpression(hint.value) : undefined;
    return quoted ? annotation({ ...cx, classNames: undefined }, quoted) : hint;
  }
  if (hint.kind !== "intrinsic" || (hint.name !== "item" && hint.name !== "binary")) return hint;
  const [first = NOTHING, ...others] = hint.operands;
  if (/^[\w.]*(Literal|Annotated)\b/.test(cx.source.text.slice(hint.at, hint.at + 40)) && hint.name === "item")
    return hint;
  if (first.kind === "var" && /^(Literal|Annotated)$/.test(first.name)) return hint;
  return { ...hint, operands: [first, ...others.map((operand) => unquoted(cx, operand))] };
}

/** A function that works out an expression when it is asked to. */
export function thunk(cx: Context, node: Node, lower: (cx: Context, node: Node) => Expr): Expr {
  return madeUpFunction(
    cx,
    node.startIndex,
    once(() => [{ kind: "return", value: lower(cx, node) }]),
  );
}

/** Defaults wait for the first call, except where the variables that they read will have changed by then. */
export function functionValue(cx: Context, node: Node): Expr {
  const def = new PythonDef(cx, node);
  const isEager = cx.locals !== undefined || cx.loop !== undefined || cx.shadowed.size > 0;
  const defaults = isEager ? def.parameters().map((parameter) => parameter.default?.() ?? NOTHING) : [];
  return intrinsic("function", [{ kind: "function", def }, ...defaults], node.startIndex);
}

export function definition(cx: Context, whole: Node): Stmt[] {
  const isDecorated = whole.type === "decorated_definition";
  const node = (isDecorated ? partOf(whole, "definition") : whole) ?? whole;
  const decorators = (isDecorated ? childrenOf(whole) : [])
    .filter((child) => child.type === "decorator")
    .map((child) => ({ at: child.startIndex, text: child.text, value: expression(cx, childrenOf(child)[0]) }));
  const made = node.type === "class_definition" ? classValue(cx, node) : functionValue(cx, node);
  const decorated = decorators.reduceRight(
    (inner, { at, text, value }) => intrinsic("decorate", [value, inner, constant(text.slice(1, 200))], at),
    made,
  );
  return [run(writeName(cx, partOf(node, "name")?.text ?? "", decorated, node.startIndex))];
}

/** The class is made first and its body fills it in, so that methods can find it as `%class`. */
function classValue(cx: Context, node: Node): Expr {
  const at = node.startIndex;
  const code = partOf(node, "body");
  const args = argumentsOf(cx, partOf(node, "superclasses"));
  const bases: Expr = { kind: "array", items: args.filter(({ name }) => name === undefined) };
  const keywords = listOf(args.flatMap(({ name, value }) => (name ? [listOf([constant(name), value])] : [])));
  const made = variable(temporary(node));
  const header = [constant(partOf(node, "name")?.text), bases, constant(docstringOf(cx, code))];
  const body = block({ ...cx, classNames: new Set(), shadowed: new Set(), loop: cx.loop && { ...cx.loop } }, code);
  return sequence(
    [
      declare(made.name, intrinsic("class", header, at)),
      { kind: "block", scoped: true, body: [declare(CLASS.name, made), ...body] },
    ],
    intrinsic("finish-class", [made, keywords], at),
  );
}
