// Declarations and assignments.

import { assign, constant, declare, get, intrinsic, once, run, variable } from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import type { ErrorHandling } from "../runtime/errors.ts";
import type { Node } from "../syntax.ts";
import type { Type } from "../types.ts";
import { appended } from "./calls.ts";
import type { Context } from "./context.ts";
import { arithmetic, lowerExpression, lowerHolder, lowerPlace } from "./expressions.ts";
import { definitionOf, typeOf } from "./types.ts";

/** What a library returns has no type here, so the name that it is given has to tell. */
const ERROR_NAME = /^(?:e|[a-z]?err(?:or)?\d*|err[A-Z_]\w*|\w+Err(?:or)?\d*)$/;
const READS_EXISTING = /^(?:identifier|selector_expression|index_expression|type_assertion_expression)$/;

const isError = (c: Context, { text }: Node) => ERROR_NAME.test(text) || c.local(text)?.type?.kind === "error";

const handling = (c: Context): ErrorHandling =>
  c.inOpenLoop ? "ends a loop" : c.passesErrorOn ? "passed on" : "handled";

export const asError = (c: Context, value: Expr): Expr =>
  value.kind === "call" ? intrinsic("error", [value, constant(handling(c))], value.at) : value;

/** A call's results, as a list of this length. */
export const resultsOf = (c: Context, call: Expr, count: number, endsInError: boolean, at: number): Expr =>
  intrinsic("results", [call, constant(count), constant(endsInError && handling(c))], at);

/** One value for each target. The statements have to run first. */
export function lowerValues(c: Context, targets: Node[], given: Node[]): { before: Stmt[]; values: Expr[] } {
  const [only] = given;
  const last = targets.at(-1);
  if (only && last && given.length === 1 && targets.length > 1) {
    const value = lowerExpression(c, only);
    const saysWhether = value.kind === "intrinsic" && /^(?:index|assert|receive)$/.test(value.name);
    const results = saysWhether
      ? { ...value, name: `${value.name}-ok` }
      : resultsOf(c, value, targets.length, isError(c, last), only.at);
    const held = c.temporary();
    return { before: [declare(held, results)], values: targets.map(({ at }, index) => get(variable(held), index, at)) };
  }
  const values = targets.map((target, index) => {
    const node = given[index];
    const value = lowerExpression(c, node);
    if (isError(c, target)) return asError(c, value);
    const isShared = node && READS_EXISTING.test(node.type) && c.changed.has(target.text);
    return isShared ? intrinsic("copy-of", [value], target.at) : value;
  });
  if (values.length === 1) return { before: [], values };
  const held = values.map((value) => ({ name: c.temporary(), value }));
  return {
    before: held.map(({ name, value }) => declare(name, value)),
    values: held.map(({ name }) => variable(name)),
  };
}

export function assignTo(c: Context, target: Node, value: Expr): Stmt {
  const { at, first, children } = target;
  if (target.text === "_") return run(value);
  if (target.type === "selector_expression")
    return run(assign(get(lowerHolder(c, first), children[1]?.text ?? "", at), value, at));
  if (target.type === "index_expression")
    return run(intrinsic("set-index", [lowerHolder(c, first), lowerExpression(c, children[1]), value], at));
  if (target.operator === "*") return run(intrinsic("store", [lowerExpression(c, first), value], at));
  const place = lowerExpression(c, target);
  return run(place.kind === "var" || place.kind === "get" ? assign(place, value, at) : value);
}

/** With `declares`, as `:=` does: a name that this block does not have yet is a new variable. */
export function bindAll(
  c: Context,
  targets: Node[],
  values: Expr[],
  declares: boolean,
  types: (Type | undefined)[] = [],
): Stmt[] {
  return targets.map((target, index) => {
    const value = values[index] ?? constant(undefined);
    const isNew = declares && target.text !== "_" && !c.isInThisBlock(target.text);
    return isNew ? declare(c.declare(target.text, types[index]), value) : assignTo(c, target, value);
  });
}

/** The type of an expression, where it is written in it. */
function writtenType(c: Context, node: Node): Type | undefined {
  if (node.type === "composite_literal" || node.type === "type_assertion_expression")
    return typeOf(c, node.child("type"));
  return node.child("function")?.text === "make" ? typeOf(c, node.listed("arguments")[0]) : undefined;
}

export function lowerAssignment(c: Context, node: Node): Stmt[] {
  const [targets, given] = [node.listed("left"), node.listed("right")];
  const [[target], [source]] = [targets, given];
  if (!target || !source) return [];
  if (node.operator.length > 1 && node.operator !== ":=") {
    const value = arithmetic(
      node.operator.slice(0, -1),
      lowerExpression(c, target),
      lowerExpression(c, source),
      node.at,
    );
    return [assignTo(c, target, value)];
  }
  const declares = node.type === "short_var_declaration";
  const args = source.child("function")?.text === "append" && c.isBuiltin("append") ? source.listed("arguments") : [];
  const grown = !declares && targets.length === 1 && args[0]?.text === target.text && lowerPlace(c, target);
  if (grown) return [run(intrinsic("append-to", [grown[0], constant(grown[1]), appended(c, args)], node.at))];
  const types = declares ? given.map((value) => writtenType(c, value)) : [];
  const { before, values } = lowerValues(c, targets, given);
  return [...before, ...bindAll(c, targets, values, declares, types)];
}

export interface Spec {
  names: Node[];
  type: Type | undefined;
  lower(): { before: Stmt[]; values: Expr[] };
}

/** The lines of a `var` or a `const`. A constant with no value repeats the line above. */
export function specsOf(c: Context, declaration: Node): Spec[] {
  let repeated: Node | undefined;
  return declaration.children.map((line, index) => {
    if (line.type !== "const_spec" || line.child("value")) repeated = line;
    const [names, given, written] = [line.all("name"), repeated?.listed("value") ?? [], repeated?.child("type")];
    const type = written && typeOf(c, written);
    const lower = once(() => {
      c.iota = index;
      if (given.length > 0) return lowerValues(c, names, given);
      return {
        before: [],
        values: names.map(({ at }) => intrinsic("zero", [c.typeValue(type ?? { kind: "any" })], at)),
      };
    });
    return { names, type, lower };
  });
}

export function lowerDeclaration(c: Context, node: Node): Stmt[] {
  if (node.type !== "type_declaration") {
    return specsOf(c, node).flatMap(({ names, type, lower }) => {
      const { before, values } = lower();
      return [
        ...before,
        ...bindAll(
          c,
          names,
          values,
          true,
          names.map(() => type),
        ),
      ];
    });
  }
  for (const spec of node.children) {
    const name = spec.child("name")?.text ?? "";
    let definition: ReturnType<typeof definitionOf> = { params: [], type: { kind: "any" }, isAlias: false };
    const declared = { name, methods: new Map(), definition: () => definition };
    c.declareType(name, { kind: "named", declared, args: [] });
    definition = definitionOf(c, spec);
    if (definition.isAlias) c.declareType(name, definition.type);
  }
  return [];
}
