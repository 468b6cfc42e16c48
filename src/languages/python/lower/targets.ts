// What can be assigned to: names, attributes, items, and patterns that unpack.
import type { Node } from "web-tree-sitter";
import { constant, declare, get, intrinsic, NOTHING, run, variable } from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import { CLASS, type Context, childrenOf, declareName, partOf, perform, temporary, writeName } from "./context.ts";
import { expression, keyOf, sliceBounds } from "./expressions.ts";
import { annotation, thunk } from "./functions.ts";

const SEQUENCES = /^(pattern_list|expression_list|(tuple|list)(_pattern)?)$/;
const isStarred = (node: Node) => node.type.startsWith("list_splat");

/** `isOwn` says of a name whether it lives only in the innermost scope. */
export function bindTarget(
  cx: Context,
  node: Node | null | undefined,
  value: Expr,
  isOwn?: (name: string) => boolean,
): Stmt[] {
  if (!node) return [run(value)];
  const at = node.startIndex;
  const owner = () => expression(cx, node.firstNamedChild);
  switch (node.type) {
    case "identifier": {
      const name = node.text;
      return [isOwn?.(name) ? declareName(cx, name, value) : run(writeName(cx, name, value, at))];
    }
    case "attribute":
      return [perform("set-attribute", [owner(), constant(partOf(node, "attribute")?.text), value], at)];
    case "subscript": {
      const bounds = sliceBounds(cx, node);
      return [perform(bounds ? "set-slice" : "set-item", [owner(), ...(bounds ?? [keyOf(cx, node)]), value], at)];
    }
  }
  const targets = childrenOf(node);
  const isGroup = node.type === "tuple_pattern" && targets.length === 1 && !node.text.includes(",");
  if (isGroup || !SEQUENCES.test(node.type)) return bindTarget(cx, targets[0], value, isOwn);
  const parts = variable(temporary(node));
  const unpacked = intrinsic("unpack", [value, constant(targets.length), constant(targets.findIndex(isStarred))], at);
  return [
    declare(parts.name, unpacked),
    ...targets.flatMap((target, index) => bindTarget(cx, target, get(parts, index, at), isOwn)),
  ];
}

export function assignment(cx: Context, node: Node): Stmt[] {
  const targets = [partOf(node, "left")];
  let right = partOf(node, "right");
  for (; right?.type === "assignment"; right = partOf(right, "right")) targets.push(partOf(right, "left"));
  const [first] = targets;
  const type = cx.classNames && first?.type === "identifier" ? partOf(node, "type") : null;
  const annotated = type
    ? [perform("annotate", [CLASS, constant(first?.text), thunk(cx, type, annotation)], node.startIndex)]
    : [];
  if (!right) return annotated;
  const value = expression(cx, right);
  if (targets.length === 1) return [...annotated, ...bindTarget(cx, first, value)];
  const shared = variable(temporary(node));
  return [declare(shared.name, value), ...targets.flatMap((target) => bindTarget(cx, target, shared))];
}

export function augmentedAssignment(cx: Context, node: Node): Stmt[] {
  const target = partOf(node, "left");
  const symbol = constant(partOf(node, "operator")?.type.slice(0, -1));
  const operands = [symbol, expression(cx, target), expression(cx, partOf(node, "right"))];
  return bindTarget(cx, target, intrinsic("in-place", operands, node.startIndex));
}

export function deletion(cx: Context, node: Node): Stmt[] {
  if (SEQUENCES.test(node.type)) return childrenOf(node).flatMap((target) => deletion(cx, target));
  if (node.type !== "subscript" || sliceBounds(cx, node)) return bindTarget(cx, node, NOTHING);
  return [perform("delete-item", [expression(cx, node.firstNamedChild), keyOf(cx, node)], node.startIndex)];
}
