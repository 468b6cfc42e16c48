// Calls, conversions and the built-in functions.

import { constant, get, intrinsic, listOf, NOTHING, sequence } from "../../../ir/build.ts";
import type { Argument, Expr } from "../../../ir/ir.ts";
import type { Node } from "../syntax.ts";
import { pointee } from "../types.ts";
import type { Context } from "./context.ts";
import { lowerExpression, lowerIndex, lowerOwner, NIL } from "./expressions.ts";
import { asType, bracketed, typeOf } from "./types.ts";

const TAKES_VALUES = /^(?:len|cap|delete|clear|close|min|max)$/;

const lowerArgument = (c: Context, node: Node): Argument =>
  node.type === "variadic_argument"
    ? { value: intrinsic("elements", [lowerExpression(c, node.first)], node.at), spread: true }
    : { value: lowerExpression(c, node) };

function lowerArguments(c: Context, nodes: Node[]): Argument[] {
  const args = nodes.map((node) => lowerArgument(c, node));
  const only = args.length === 1 ? args[0]?.value : undefined;
  // The only argument may be a call with several results.
  return only?.kind === "call" ? [{ value: intrinsic("spread-results", [only], only.at), spread: true }] : args;
}

export function lowerCall(c: Context, node: Node): Expr {
  const [target, args] = [node.child("function"), node.listed("arguments")];
  if (!target) return NOTHING;
  const at =
    target.type === "selector_expression" && target.text.includes("\n") ? (target.children[1]?.at ?? 0) : node.at;
  const types = node.child("type_arguments")?.children;
  if (types && !asType(c, target)) return callOf(lowerIndex(c, target, types, true, at), lowerArguments(c, args), at);
  return lowerApplication(c, target, args, at);
}

export function lowerConversion(c: Context, node: Node): Expr {
  const [target, operand] = [node.child("type"), node.all("operand")];
  return target ? lowerApplication(c, target, operand, node.at) : NOTHING;
}

const callOf = (callee: Expr, args: Argument[], at: number): Expr => ({
  kind: "call",
  callee,
  args,
  mode: "plain",
  at,
});

function lowerApplication(c: Context, target: Node, args: Node[], at: number): Expr {
  const builtin = target.type === "identifier" && c.isBuiltin(target.text) && lowerBuiltin(c, target.text, args, at);
  if (builtin) return builtin;
  const isPointer = target.type === "pointer_type" || target.operator === "*";
  const type = args.length === 1 ? asType(c, target, isPointer) : undefined;
  if (type) return intrinsic("convert", [lowerExpression(c, args[0]), c.typeValue(type)], at);
  return callOf(lowerCallee(c, target, at), lowerArguments(c, args), at);
}

function lowerCallee(c: Context, target: Node, at: number): Expr {
  if (/^(?:index_expression|generic_type|type_instantiation_expression)$/.test(target.type))
    return lowerIndex(c, target.first, bracketed(target), true, at);
  const isMember = target.type === "selector_expression" || target.type === "qualified_type";
  if (!isMember || (target.first && asType(c, target.first))) return lowerExpression(c, target);
  const name = target.children[1]?.text ?? "";
  const owner = lowerOwner(c, target.first);
  const methods = owner.kind === "import" ? undefined : c.program.methods.get(name);

  const type = target.first?.type === "identifier" ? c.local(target.first.text)?.type : undefined;
  const isOfLibrary = type && pointee(type).kind === "foreign";
  if (!methods && !isOfLibrary) return get(owner, name, at);
  return get(intrinsic("receiver", [owner, constant(name), type ? c.typeValue(type) : NIL], at), name, at);
}

function lowerBuiltin(c: Context, name: string, args: Node[], at: number): Expr | undefined {
  const values = (start = 0) => args.slice(start).map((node) => lowerExpression(c, node));
  if (TAKES_VALUES.test(name)) return intrinsic(name, values(), at);
  switch (name) {
    case "append":
      return intrinsic("append", [lowerExpression(c, args[0]), appended(c, args)], at);
    case "copy": {
      // A slice of a slice is a value of its own here, so what is written has to go to the whole.
      const target = lowerExpression(c, args[0]);
      const [whole = NIL, start = NIL] =
        target.kind === "intrinsic" && target.name === "slice" ? target.operands : [target];
      return intrinsic("copy", [whole, lowerExpression(c, args[1]), start], at);
    }
    case "make":
      return intrinsic("make", [c.typeValue(typeOf(c, args[0])), ...values(1)], at);
    case "new": {
      const type = args[0] && asType(c, args[0], true);
      if (!type) return intrinsic("pointer-to", values(), at);
      return intrinsic("pointer-to", [intrinsic("zero", [c.typeValue(type)], at), c.typeValue(type)], at);
    }
    case "panic":
      return sequence([{ kind: "throw", value: values()[0] ?? NIL, at }], NOTHING);
    case "recover":
      return NIL;
    case "print":
    case "println":
      return listOf(values());
    default:
      return undefined;
  }
}

/** What a call of `append` adds, as a list. */
export const appended = (c: Context, args: Node[]): Expr => ({
  kind: "array",
  items: args.slice(1).map((node) => lowerArgument(c, node)),
});

/** The function and the arguments of a `go` or a `defer`, which are evaluated at once although the call is not. */
export function lowerPostponed(c: Context, node: Node | undefined, wrap: (call: Expr) => Expr): Expr[] {
  const call = lowerExpression(c, node);
  if (call.kind !== "call") return [wrap(call), listOf([])];
  const { callee, args, at } = call;
  const isMethod = callee.kind === "get" && callee.object.kind !== "import";
  return [isMethod ? intrinsic("bind", [callee.object, callee.key], at) : callee, { kind: "array", items: args }];
}
