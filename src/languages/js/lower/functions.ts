import type * as Ast from "oxc-parser";
import { call, declare, intrinsic, NOTHING, once, sequence, variable } from "../../../ir/build.ts";
import type { Expr, FunctionBody, FunctionDef, Stmt } from "../../../ir/ir.ts";
import type { Context, Span } from "./context.ts";
import { lowerExpression, THIS } from "./expressions.ts";
import { lowerPattern } from "./patterns.ts";
import { hoistedVariables, lowerStatements } from "./statements.ts";

type FunctionNode = Ast.Function | Ast.ArrowFunctionExpression;

export function makeDef(
  cx: Context,
  node: Span,
  name: string,
  lower: () => FunctionBody,
  traits: Partial<FunctionDef> = {},
): FunctionDef {
  return {
    name,
    source: cx.source,
    at: cx.at(node),
    self: "this",
    async: false,
    generator: false,
    registers: false,
    lower: once(lower),
    ...traits,
  };
}

export function lowerFunction(cx: Context, node: FunctionNode, name: string): Expr {
  const known = cx.recogniser.byText(cx.span(node));
  if (known && !known.isModule) return known.expr;
  if (known) {
    const body: Stmt[] = [
      { kind: "return", value: intrinsic("become-module", [variable("arguments"), known.expr], cx.at(node)) },
    ];
    return { kind: "function", def: makeDef(cx, node, name, () => ({ params: [], all: "arguments", body })) };
  }
  const expr: Expr = { kind: "function", def: defOf(cx, node, node.id?.name ?? name) };
  if (node.type !== "FunctionExpression" || !node.id) return expr;
  // A named function expression sees its own name, and nothing else does.
  const made = cx.temporary();
  const inner: Stmt[] = [
    declare(node.id.name, expr),
    { kind: "expr", expr: { kind: "assign", target: variable(made), value: variable(node.id.name), at: cx.at(node) } },
  ];
  return sequence([declare(made, NOTHING), { kind: "block", scoped: true, body: inner }], variable(made));
}

export function defOf(
  cx: Context,
  node: FunctionNode,
  name: string,
  prologue: Stmt[] = [],
  compiledAsync = false,
): FunctionDef {
  return makeDef(cx, node, name, () => lowerBody(cx.inFunction(compiledAsync), node, prologue), {
    self: node.type === "ArrowFunctionExpression" ? undefined : "this",
    async: node.async || compiledAsync,
    generator: node.generator && !compiledAsync,
    end: cx.span(node).end,
    registers: cx.recogniser.registersTools(cx.span(node)),
  });
}

function lowerBody(cx: Context, node: FunctionNode, prologue: Stmt[]): FunctionBody {
  const params: string[] = [];
  const unpacking: Stmt[] = [];
  let rest: string | undefined;
  for (const given of node.params) {
    const param = given.type === "TSParameterProperty" ? given.parameter : given;
    if (param.type === "Identifier" && param.name === "this") continue;
    const pattern = param.type === "RestElement" ? param.argument : param;
    const name = pattern.type === "Identifier" ? pattern.name : cx.temporary();
    if (pattern.type !== "Identifier") unpacking.push(...lowerPattern(cx, pattern, variable(name), "declare"));
    if (param.type === "RestElement") rest = name;
    else params.push(name);
  }
  const { start, end } = cx.span(node);
  const all =
    node.type !== "ArrowFunctionExpression" && cx.source.text.slice(start, end).includes("arguments")
      ? "arguments"
      : undefined;
  if (node.body?.type !== "BlockStatement") {
    return {
      params,
      rest,
      all,
      body: [...unpacking, { kind: "return", value: node.body ? lowerExpression(cx, node.body) : NOTHING }],
    };
  }
  const variables = hoistedVariables(node.body.body)
    .filter((name) => !params.includes(name))
    .map((name) => declare(name, NOTHING));
  return { params, rest, all, body: [...variables, ...unpacking, ...prologue, ...lowerStatements(cx, node.body.body)] };
}

/**
 * Compilers write an async function as a generator handed to a helper: `__awaiter(this, void 0, void 0, function* …)`,
 * `__async(this, null, function* …)` or `_asyncToGenerator(function* …)`. This gives the async function back.
 */
export function lowerAsyncHelper(cx: Context, node: Ast.CallExpression): Expr | undefined {
  const [first, second] = node.arguments;
  const last = node.arguments.at(-1);
  if (last?.type !== "FunctionExpression") return undefined;
  const helper = cx.source.text.slice(cx.at(node), cx.span(node.callee).end);
  const driven =
    node.arguments.length >= 3 &&
    (first?.type === "ThisExpression" || first?.type === "UnaryExpression" || first?.type === "Literal");
  const isAsync = last.generator ? driven || /asyncToGenerator/.test(helper) : /__awaiter\)?$/.test(helper);
  if (isAsync) {
    const made: Expr = { kind: "function", def: defOf(cx, last, "", [], true) };
    if (node.arguments.length === 1) return made;
    const passesArguments = second?.type === "Identifier" || second?.type === "ArrayExpression";
    const args = passesArguments ? [{ value: lowerExpression(cx, second), spread: true }] : [];
    return { ...call(made, [], cx.at(node)), args, receiver: THIS };
  }
  // For ES5, the generator itself is a state machine.
  return /__generator\)?$/.test(helper)
    ? intrinsic("state-machine", [{ kind: "function", def: defOf(cx, last, "") }, THIS], cx.at(node))
    : undefined;
}
