// Expressions. Whatever Python does differently from the IR becomes an intrinsic of `runtime/intrinsics.ts`.

import type { Node } from "web-tree-sitter";
import {
  call,
  conditional,
  constant,
  declare,
  intrinsic,
  listOf,
  NOTHING,
  operator,
  sequence,
  variable,
  when,
} from "../../../ir/build.ts";
import type { Argument, Expr, Stmt } from "../../../ir/ir.ts";
import {
  both,
  CLASS,
  type Context,
  childrenOf,
  either,
  MODULE,
  madeUpFunction,
  partOf,
  perform,
  readName,
  temporary,
  writeName,
} from "./context.ts";
import { functionValue } from "./functions.ts";
import { yielding } from "./generators.ts";
import { stringLiteral } from "./strings.ts";
import { bindTarget } from "./targets.ts";

const NONE = constant(null);

export function expression(cx: Context, node: Node | null | undefined): Expr {
  if (!node) return NONE;
  const at = node.startIndex;
  const part = (field: string) => expression(cx, partOf(node, field));
  const parts = () => childrenOf(node).map((child) => expression(cx, child));
  switch (node.type) {
    case "identifier":
      return readName(cx, node.text, at);
    case "attribute":
      return intrinsic("attribute", [part("object"), constant(partOf(node, "attribute")?.text)], at);
    case "dotted_name":
    case "member_type": {
      const [first, ...names] = childrenOf(node);
      const step = (owner: Expr, name: Node) => intrinsic("attribute", [owner, constant(name.text)], at);
      return names.reduce(step, expression(cx, first));
    }
    case "call":
      return callExpression(cx, node);
    case "string":
    case "concatenated_string":
      return stringLiteral(cx, node);
    case "integer":
    case "float":
      return constant(Number(node.text.replace(/_|[jJ]$/g, "")));
    case "true":
    case "false":
      return constant(node.type === "true");
    case "none":
      return NONE;
    case "ellipsis":
      return variable("Ellipsis");
    case "type":
    case "parenthesized_expression":
      return expression(cx, childrenOf(node)[0]);
    case "list":
    case "tuple":
    case "expression_list":
    case "pattern_list":
      return { kind: "array", items: childrenOf(node).map((child) => item(cx, child)) };
    case "set":
      return intrinsic("set", [{ kind: "array", items: childrenOf(node).map((child) => item(cx, child)) }], at);
    case "dictionary":
      return dictionary(cx, node);
    case "subscript":
    case "generic_type":
      return subscript(cx, node);
    case "list_comprehension":
    case "generator_expression":
    case "set_comprehension":
    case "dictionary_comprehension":
      return comprehension(cx, node);
    case "binary_operator":
      return intrinsic("binary", [constant(partOf(node, "operator")?.type), part("left"), part("right")], at);
    case "union_type":
      return intrinsic("binary", [constant("|"), ...parts()], at);
    case "unary_operator": {
      const [sign, operand] = [node.text[0], part("argument")];
      if (sign === "-" && operand.kind === "const") return constant(-Number(operand.value));
      return sign === "+"
        ? operand
        : intrinsic("binary", [constant("-"), constant(sign === "~" ? -1 : 0), operand], at);
    }
    case "not_operator":
    case "comparison_operator":
      return test(cx, node);
    case "boolean_operator": {
      const left = variable(temporary(node));
      const holds = intrinsic("truth", [left], at);
      const start = [declare(left.name, part("left"))];
      const isOr = partOf(node, "operator")?.type === "or";
      return sequence(start, isOr ? conditional(holds, left, part("right")) : conditional(holds, part("right"), left));
    }
    case "conditional_expression": {
      const [consequent, condition, alternate] = childrenOf(node);
      return conditional(test(cx, condition), expression(cx, consequent), expression(cx, alternate));
    }
    case "named_expression":
      return writeName(cx, partOf(node, "name")?.text ?? "", part("value"), at);
    case "await":
      return operator("await", parts(), at);
    case "yield":
      return yielding(cx, node);
    case "lambda":
      return functionValue(cx, node);
    default:
      return { kind: "opaque", operands: parts() };
  }
}

/** An expression of which only the truth matters. */
export function test(cx: Context, node: Node | null | undefined): Expr {
  const at = node?.startIndex ?? 0;
  switch (node?.type) {
    case "parenthesized_expression":
      return test(cx, childrenOf(node)[0]);
    case "not_operator":
      return operator("not", [test(cx, partOf(node, "argument"))], at);
    case "boolean_operator": {
      const join = partOf(node, "operator")?.type === "or" ? either : both;
      return join(test(cx, partOf(node, "left")), test(cx, partOf(node, "right")));
    }
    case "comparison_operator":
      return comparisons(cx, node);
    default: {
      const value = expression(cx, node);
      return value.kind === "const" ? value : intrinsic("truth", [value], at);
    }
  }
}

function comparisons(cx: Context, node: Node): Expr {
  const operands = childrenOf(node).map((child) => expression(cx, child));
  const symbols = node.childrenForFieldName("operators").map((symbol) => symbol.type);
  const from = (index: number, left: Expr): Expr => {
    const [symbol = "==", right = NONE] = [symbols[index], operands[index + 1]];
    if (index >= symbols.length - 1) return comparison(symbol, left, right, node.startIndex);
    const middle = variable(`${temporary(node)}.${index}`);
    const first = comparison(symbol, left, sequence([declare(middle.name, right)], middle), node.startIndex);
    return both(first, from(index + 1, middle));
  };
  return from(0, operands[0] ?? NONE);
}

const OPPOSITES: Record<string, string> = { "!=": "==", "<>": "==", "is not": "is", "not in": "in" };

export function comparison(symbol: string, left: Expr, right: Expr, at: number): Expr {
  const opposite = OPPOSITES[symbol];
  if (opposite) return operator("not", [comparison(opposite, left, right, at)], at);
  if ((symbol === "is" || symbol === "==") && right.kind === "const" && right.value === null)
    return operator("is-nullish", [left], at);
  return intrinsic("compare", [constant(symbol), left, right], at);
}

function item(cx: Context, node: Node): Argument {
  return node.type === "list_splat"
    ? { value: expression(cx, childrenOf(node)[0]), spread: true }
    : { value: expression(cx, node) };
}

export function argumentsOf(cx: Context, list: Node | null): Argument[] {
  if (list?.type === "generator_expression") return [{ value: expression(cx, list) }];
  return childrenOf(list).map((node, index) => {
    if (node.type === "dictionary_splat") return { name: `**${index}`, value: expression(cx, childrenOf(node)[0]) };
    if (node.type !== "keyword_argument") return item(cx, node);
    return { name: partOf(node, "name")?.text, value: expression(cx, partOf(node, "value")) };
  });
}

function callExpression(cx: Context, node: Node): Expr {
  const target = partOf(node, "function");
  const name = target?.type === "attribute" ? partOf(target, "attribute") : null;
  // In a chain that runs over several lines, a call is where its name is.
  const at = name && name.startPosition.row > node.startPosition.row ? name.startIndex : node.startIndex;
  let callee =
    target && name
      ? intrinsic("method", [expression(cx, partOf(target, "object")), constant(name.text)], at)
      : expression(cx, target);
  const args = argumentsOf(cx, partOf(node, "arguments"));
  if (callee.kind === "var" && args.length === 0) {
    if (callee.name === "super" && cx.self) return call(callee, [CLASS, variable(cx.self)], at);
    if (callee.name === "globals") return intrinsic("variables", [MODULE], at);
    if (callee.name === "locals" || callee.name === "vars") {
      const names = [...(cx.locals ?? []), ...cx.shadowed];
      return { kind: "object", entries: names.map((key) => entry(constant(key), variable(key))), at };
    }
  }
  const [task] = args;
  // The coroutine would have run before the task is made of it, so it is wrapped here.
  if (task?.value.kind === "call" && /\b(create_task|ensure_future)$/.test((name ?? target)?.text ?? "")) {
    const body: Stmt[] = [{ kind: "return", value: task.value }];
    const { callee: work } = task.value;
    const named = work.kind === "var" ? work.name : work.kind === "get" && work.key.kind === "const" && work.key.value;
    const isUpkeep = constant(UPKEEP.test(String(named)));
    task.value = intrinsic("task", [madeUpFunction(cx, at, () => body), isUpkeep], at);
  }
  if (args.some((argument) => argument.name?.startsWith("**"))) callee = intrinsic("spreading", [callee], at);
  return { kind: "call", callee, args, mode: "plain", at };
}

const UPKEEP = /monitor|clean_?up|health|heartbeat|keep_?alive|periodic/i;

const entry = (key: Expr, value: Expr) => ({ kind: "value" as const, key, value });

function dictionary(cx: Context, node: Node): Expr {
  const at = node.startIndex;
  const pairs = childrenOf(node).map((child): [Expr, Expr] =>
    child.type === "pair"
      ? [expression(cx, partOf(child, "key")), expression(cx, partOf(child, "value"))]
      : [NOTHING, expression(cx, childrenOf(child)[0])],
  );
  if (pairs.every(([key]) => key.kind === "const" && typeof key.value === "string" && key.value[0] !== "%"))
    return { kind: "object", entries: pairs.map(([key, value]) => entry(key, value)), at };
  const made = variable(temporary(node));
  const fill = pairs.map(([key, value]) =>
    key === NOTHING ? perform("update", [made, value], at) : perform("set-item", [made, key, value], at),
  );
  return sequence([declare(made.name, { kind: "object", entries: [], at }), ...fill], made);
}

export function keyOf(cx: Context, node: Node): Expr {
  const keys = node.type === "subscript" ? node.childrenForFieldName("subscript") : childrenOf(childrenOf(node).at(-1));
  return keys.length === 1 ? expression(cx, keys[0]) : listOf(keys.map((key) => expression(cx, key)));
}

export function sliceBounds(cx: Context, node: Node): Expr[] | undefined {
  const slice = partOf(node, "subscript");
  if (slice?.type !== "slice") return undefined;
  const bounds = [NONE, NONE, NONE];
  let index = 0;
  for (const child of slice.children) {
    if (child.type === ":") index++;
    else if (child.type !== "comment") bounds[index] = expression(cx, child);
  }
  return bounds;
}

function subscript(cx: Context, node: Node): Expr {
  const owner = expression(cx, node.firstNamedChild);
  const bounds = sliceBounds(cx, node);
  return intrinsic(bounds ? "slice" : "item", [owner, ...(bounds ?? [keyOf(cx, node)])], node.startIndex);
}

function comprehension(outer: Context, node: Node): Expr {
  const cx = { ...outer };
  const at = node.startIndex;
  const [body, ...clauses] = childrenOf(node);
  const made = variable(temporary(node));
  const isDictionary = body?.type === "pair";
  const from = (index: number): Stmt[] => {
    const clause = clauses[index];
    if (!clause && isDictionary)
      return [perform("set-item", [made, ...childrenOf(body).map((part) => expression(cx, part))], at)];
    if (!clause) return [perform("append", [made, expression(cx, body)], at)];
    if (clause.type !== "for_in_clause") return [when(test(cx, childrenOf(clause)[0]), from(index + 1))];
    const iterable = expression(cx, partOf(clause, "right"));
    const name = temporary(clause);
    const bound = bindTarget(cx, partOf(clause, "left"), variable(name), () => true);
    return [{ kind: "each", name, iterable, body: [...bound, ...from(index + 1)], at }];
  };
  const start: Expr = isDictionary ? { kind: "object", entries: [], at } : listOf([]);
  const result = node.type === "set_comprehension" ? intrinsic("set", [made], at) : made;
  return sequence([declare(made.name, start), ...from(0)], result);
}
