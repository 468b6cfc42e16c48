// Destructuring, in declarations, parameters and assignments.
import type * as Ast from "oxc-parser";
import { assign, conditional, constant, declare, get, intrinsic, operator, run, variable } from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import type { Context } from "./context.ts";
import { lowerExpression, lowerKey } from "./expressions.ts";

export type Pattern = Ast.BindingPattern | Ast.AssignmentTarget | Ast.AssignmentTargetWithDefault;

export function lowerPattern(cx: Context, pattern: Pattern, value: Expr, mode: "declare" | "assign"): Stmt[] {
  const at = cx.at(pattern);
  if (pattern.type === "Identifier" && mode === "declare") return [declare(pattern.name, value)];
  if (pattern.type !== "AssignmentPattern" && pattern.type !== "ObjectPattern" && pattern.type !== "ArrayPattern") {
    const target = lowerExpression(cx, pattern as Ast.Expression);
    return target.kind === "var" || target.kind === "get" ? [run(assign(target, value, at))] : [];
  }
  const name = cx.temporary();
  const whole = variable(name);
  const inner = (part: Pattern, from: Expr) => lowerPattern(cx, part, from, mode);
  if (pattern.type === "AssignmentPattern") {
    const missing = operator("equal", [whole, constant(undefined)], at);
    return [
      declare(name, value),
      ...inner(pattern.left, conditional(missing, lowerExpression(cx, pattern.right), whole)),
    ];
  }
  if (pattern.type === "ArrayPattern") {
    const elements = pattern.elements.flatMap((element, index) => {
      if (!element) return [];
      return element.type === "RestElement"
        ? inner(element.argument, operator("drop", [whole, constant(index)], at))
        : inner(element, get(whole, index, cx.at(element)));
    });
    return [declare(name, intrinsic("indexable", [value], at)), ...elements];
  }
  const taken: Expr[] = [];
  const properties = pattern.properties.flatMap((property) => {
    if (property.type === "RestElement") return inner(property.argument, operator("without", [whole, ...taken], at));
    const key = lowerKey(cx, property.key, property.computed);
    taken.push(key);
    return inner(property.value, get(whole, key, cx.at(property)));
  });
  return [declare(name, value), ...properties];
}

export function namesIn(pattern: Pattern | Ast.BindingRestElement | Ast.AssignmentTargetRest | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "RestElement":
      return namesIn(pattern.argument);
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "ObjectPattern":
      return pattern.properties.flatMap((property) =>
        namesIn(property.type === "RestElement" ? property : property.value),
      );
    default:
      return [];
  }
}
