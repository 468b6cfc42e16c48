import type * as Ast from "oxc-parser";
import {
  assign,
  call,
  conditional,
  constant,
  declare,
  get,
  intrinsic,
  NOTHING,
  operator,
  run,
  sequence,
  variable,
} from "../../../ir/build.ts";
import type { Argument, CallExpr, Entry, Expr, Get, Stmt, Variable } from "../../../ir/ir.ts";
import { lowerClass, lowerSuperCall } from "./classes.ts";
import type { Context } from "./context.ts";
import { lowerAsyncHelper, lowerFunction } from "./functions.ts";
import { lowerPattern } from "./patterns.ts";

export const THIS = variable("this");

/** `name` is what an anonymous function here would be called. */
export function lowerExpression(cx: Context, node: Ast.Expression, name = ""): Expr {
  const lower = (inner: Ast.Expression) => lowerExpression(cx, inner);
  const at = cx.at(node);
  switch (node.type) {
    case "Identifier":
      return node.name === "undefined" ? NOTHING : variable(node.name);
    case "Literal":
      if ("regex" in node) return intrinsic("regex", [constant(node.regex.pattern), constant(node.regex.flags)], at);
      return constant(typeof node.value === "bigint" ? Number(node.value) : node.value);
    case "ThisExpression":
      return THIS;
    case "TemplateLiteral": {
      const parts = node.quasis.flatMap((quasi, index) => [
        constant(quasi.value.cooked ?? ""),
        ...node.expressions.slice(index, index + 1).map(lower),
      ]);
      return parts.length === 1 ? (parts[0] as Expr) : { kind: "concat", parts, at };
    }
    case "TaggedTemplateExpression": {
      const texts = (kind: "cooked" | "raw"): Expr => ({
        kind: "array",
        items: node.quasi.quasis.map((quasi) => ({ value: constant(quasi.value[kind] ?? "") })),
      });
      return call(
        lower(node.tag),
        [intrinsic("template-strings", [texts("cooked"), texts("raw")], at), ...node.quasi.expressions.map(lower)],
        at,
      );
    }
    case "MemberExpression":
      return lowerMember(cx, node);
    case "CallExpression":
      return lowerCall(cx, node);
    case "NewExpression":
      return { kind: "call", callee: lower(node.callee), args: lowerArguments(cx, node.arguments), mode: "new", at };
    case "ArrowFunctionExpression":
    case "FunctionExpression":
      return lowerFunction(cx, node, name);
    case "ClassExpression":
      return lowerClass(cx, node, name);
    case "ObjectExpression":
      return lowerObject(cx, node);
    case "ArrayExpression":
      return { kind: "array", items: lowerArguments(cx, node.elements) };
    case "ConditionalExpression":
      return conditional(lower(node.test), lower(node.consequent), lower(node.alternate));
    case "LogicalExpression":
      return logical(node.operator, lower(node.left), lower(node.right));
    case "BinaryExpression":
      return lowerBinary(cx, node);
    case "UnaryExpression":
      return lowerUnary(cx, node);
    case "UpdateExpression":
      return lowerUpdate(cx, node);
    case "AssignmentExpression":
      return lowerAssignment(cx, node);
    case "SequenceExpression": {
      const all = node.expressions.map(lower);
      return sequence(all.slice(0, -1).map(run), all.at(-1) ?? NOTHING);
    }
    case "AwaitExpression":
      return operator("await", [lower(node.argument)], at);
    case "YieldExpression": {
      const value = node.argument ? lower(node.argument) : NOTHING;
      if (cx.yieldAwaits) return operator("await", [value], at);
      if (!node.delegate) return operator("yield", [value], at);
      const [given, item] = [cx.temporary(), cx.temporary()];
      const iterable = intrinsic("delegated-items", [variable(given)], at);
      return sequence(
        [
          declare(given, value),
          { kind: "each", name: item, iterable, body: [run(operator("yield", [variable(item)], at))], at },
        ],
        intrinsic("delegated-result", [variable(given)], at),
      );
    }
    case "ImportExpression":
      return { kind: "import", specifier: lower(node.source), style: "dynamic", at };
    case "MetaProperty":
      return node.meta.name === "import" ? variable("%meta") : intrinsic("new-target", [THIS], at);
    case "ChainExpression":
    case "ParenthesizedExpression":
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "TSInstantiationExpression":
      return lowerExpression(cx, node.expression, name);
    default:
      return { kind: "opaque", operands: [] };
  }
}

const LOGICAL = { "&&": "and", "||": "or", "??": "nullish" } as const;
const logical = (symbol: keyof typeof LOGICAL, left: Expr, right: Expr): Expr => ({
  kind: "logical",
  operator: LOGICAL[symbol],
  left,
  right,
});

export function lowerKey(cx: Context, key: Ast.PropertyKey, computed: boolean): Expr {
  if (key.type === "PrivateIdentifier") return constant(`%#${key.name}`);
  return key.type === "Identifier" && !computed ? constant(key.name) : lowerExpression(cx, key);
}

export const nameOfKey = (key: Ast.PropertyKey): string =>
  key.type === "Identifier" || key.type === "PrivateIdentifier"
    ? key.name
    : key.type === "Literal"
      ? String(key.value)
      : "";

function lowerMember(cx: Context, node: Ast.MemberExpression): Get {
  const object =
    node.object.type === "Super"
      ? intrinsic("super", [variable("%super"), THIS], cx.at(node))
      : lowerExpression(cx, node.object);
  return get(object, lowerKey(cx, node.property, node.computed), cx.at(node.property));
}

export function lowerArguments(cx: Context, nodes: readonly (Ast.Argument | null)[]): Argument[] {
  return nodes.map((node) => {
    if (!node) return { value: NOTHING };
    return node.type === "SpreadElement"
      ? { value: lowerExpression(cx, node.argument), spread: true }
      : { value: lowerExpression(cx, node) };
  });
}

function isOptional(node: Ast.Expression): boolean {
  if (node.type === "MemberExpression") return node.optional || isOptional(node.object);
  if (node.type === "TSNonNullExpression") return isOptional(node.expression);
  return node.type === "CallExpression" && (node.optional || isOptional(node.callee));
}

function lowerCall(cx: Context, node: Ast.CallExpression): Expr {
  const { callee } = node;
  if (callee.type === "Super") return lowerSuperCall(lowerArguments(cx, node.arguments), cx.at(node));
  const compiledAsync = lowerAsyncHelper(cx, node);
  if (compiledAsync) return compiledAsync;
  // A chain of calls spans lines, and each call is where its method's name is.
  const at = cx.at(
    callee.type === "MemberExpression" && callee.object.type === "CallExpression" ? callee.property : node,
  );
  const made: CallExpr = {
    kind: "call",
    callee: lowerExpression(cx, callee),
    args: lowerArguments(cx, node.arguments),
    mode: isOptional(node) ? "optional" : "plain",
    at,
  };
  if (callee.type === "MemberExpression" && callee.object.type === "Super") made.receiver = THIS;
  return made;
}

function lowerObject(cx: Context, node: Ast.ObjectExpression): Expr {
  const names = () => node.properties.map((property) => (property.type === "Property" ? nameOfKey(property.key) : ""));
  const known = node.properties.length > 2 ? cx.recogniser.byNames("objectWith", names) : undefined;
  if (known) return known.expr;
  const entries = node.properties.flatMap((property): Entry[] => {
    if (property.type === "SpreadElement") return [{ kind: "spread", value: lowerExpression(cx, property.argument) }];
    if (nameOfKey(property.key) === "__proto__") return [];
    const kind = property.kind === "init" ? "value" : property.kind === "get" ? "getter" : "setter";
    return [
      {
        kind,
        key: lowerKey(cx, property.key, property.computed),
        value: lowerExpression(cx, property.value, nameOfKey(property.key)),
      },
    ];
  });
  return { kind: "object", entries, at: cx.at(node) };
}

const negate = (expr: Expr, at: number) => operator("not", [expr], at);

function lowerBinary(cx: Context, node: Ast.BinaryExpression | Ast.PrivateInExpression): Expr {
  const at = cx.at(node);
  if (node.left.type === "PrivateIdentifier")
    return intrinsic("in", [lowerKey(cx, node.left, false), lowerExpression(cx, node.right)], at);
  // Long texts are joined by hundreds of `+`, each a level deeper than the last.
  const chain: Ast.Expression[] = [];
  let first: Ast.Expression = node;
  for (; first.type === "BinaryExpression" && first.operator === "+"; first = first.left as Ast.Expression)
    chain.unshift(first.right);
  const operands = chain.length > 0 ? [first, ...chain].map((part) => lowerExpression(cx, part)) : [];
  const [start] = operands;
  if (start?.kind === "concat" || (start?.kind === "const" && typeof start.value === "string"))
    return { kind: "concat", parts: operands, at };
  if (start) return operands.reduce((sum, next) => operator("add", [sum, next], at));
  return binary(node.operator, lowerExpression(cx, node.left), lowerExpression(cx, node.right), at);
}

function binary(symbol: string, left: Expr, right: Expr, at: number): Expr {
  const isNull = (expr: Expr) => expr.kind === "const" && (expr.value ?? null) === null;
  // Minifiers write `typeof x < "u"` for `typeof x !== "undefined"`.
  if (
    right.kind === "const" &&
    right.value === "u" &&
    left.kind === "intrinsic" &&
    left.name === "typeof" &&
    (symbol === "<" || symbol === ">")
  ) {
    return binary(symbol === "<" ? "!==" : "===", left, constant("undefined"), at);
  }
  switch (symbol) {
    case "+":
      return operator("add", [left, right], at);
    case "===":
      return operator("equal", [left, right], at);
    case "==":
      return isNull(left) || isNull(right)
        ? operator("is-nullish", [isNull(left) ? right : left], at)
        : operator("equal", [left, right], at);
    case "!==":
    case "!=":
      return negate(binary(symbol.replace("!", "="), left, right, at), at);
    case "<":
      return operator("less", [left, right], at);
    case ">":
      return operator("less", [right, left], at);
    case "<=":
    case ">=":
      return intrinsic("at-most", symbol === "<=" ? [left, right] : [right, left], at);
    case "in":
    case "instanceof":
      return intrinsic(symbol, [left, right], at);
    default:
      return intrinsic("arithmetic", [constant(symbol), left, right], at);
  }
}

function lowerUnary(cx: Context, node: Ast.UnaryExpression): Expr {
  const at = cx.at(node);
  const operand = lowerExpression(cx, node.argument);
  switch (node.operator) {
    case "!":
      return operand.kind === "const" ? constant(!operand.value) : negate(operand, at);
    case "void":
      return operand.kind === "const" ? NOTHING : sequence([run(operand)], NOTHING);
    case "typeof":
      return intrinsic("typeof", [operand], at);
    case "delete":
      return operand.kind === "get" ? intrinsic("delete", [operand.object, operand.key], at) : constant(true);
    case "~":
      return binary("^", operand, constant(-1), at);
    default:
      return binary("*", operand, constant(node.operator === "-" ? -1 : 1), at);
  }
}

/** A place that is both read and written, with its object and key worked out once. */
function lowerPlace(cx: Context, node: Ast.Expression): { setUp: Stmt[]; place: Variable | Get } {
  const place = lowerExpression(cx, node);
  if (place.kind === "var") return { setUp: [], place };
  if (place.kind !== "get") return { setUp: [], place: variable(cx.temporary()) };
  if (place.object.kind === "var" && place.key.kind === "const") return { setUp: [], place };
  const [object, key] = [cx.temporary(), cx.temporary()];
  return {
    setUp: [declare(object, place.object), declare(key, place.key)],
    place: get(variable(object), variable(key), place.at),
  };
}

function lowerUpdate(cx: Context, node: Ast.UpdateExpression): Expr {
  const at = cx.at(node);
  const { setUp, place } = lowerPlace(cx, node.argument);
  const old = cx.temporary();
  const change = assign(place, binary("-", variable(old), constant(node.operator === "++" ? -1 : 1), at), at);
  return sequence([...setUp, declare(old, place), run(change)], node.prefix ? place : variable(old));
}

function lowerAssignment(cx: Context, node: Ast.AssignmentExpression): Expr {
  const at = cx.at(node);
  const { left } = node;
  const name =
    left.type === "Identifier"
      ? left.name
      : left.type === "MemberExpression" && !left.computed
        ? nameOfKey(left.property)
        : "";
  const value = lowerExpression(cx, node.right, name);
  if (left.type === "ObjectPattern" || left.type === "ArrayPattern") {
    const whole = cx.temporary();
    return sequence([declare(whole, value), ...lowerPattern(cx, left, variable(whole), "assign")], variable(whole));
  }
  if (node.operator === "=") {
    const target = lowerExpression(cx, left);
    return target.kind === "var" || target.kind === "get" ? assign(target, value, at) : value;
  }
  const { setUp, place } = lowerPlace(cx, left);
  const symbol = node.operator.slice(0, -1);
  const change =
    symbol in LOGICAL
      ? logical(symbol as keyof typeof LOGICAL, place, assign(place, value, at))
      : assign(place, binary(symbol, place, value, at), at);
  return setUp.length > 0 ? sequence(setUp, change) : change;
}
