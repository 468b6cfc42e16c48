// `yield`. A generator runs to its end at once, unless it is a context manager: that stops where it yields, and what
// comes after becomes a function of its own, which is called when the `with` ends.
import type { Node } from "web-tree-sitter";
import { intrinsic, NOTHING, once, operator, run, sequence, variable, when } from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import { type Context, childrenOf, madeUpFunction } from "./context.ts";
import { expression } from "./expressions.ts";

const SENT: Expr = { kind: "opaque", operands: [] };

export function yielding(cx: Context, node: Node): Expr {
  const at = node.startIndex;
  const value = expression(cx, childrenOf(node)[0]);
  const { found } = cx;
  found.yields = true;
  if (/^yield\s+from\b/.test(node.text)) {
    const body = [run(operator("yield", [variable("%yielded")], at))];
    return sequence([{ kind: "each", name: "%yielded", iterable: value, body, at }], SENT);
  }
  const rest = madeUpFunction(
    cx,
    at,
    once(() => after(found.body, whole) ?? []),
  );
  const stop = when(intrinsic("suspends", [rest], at), [{ kind: "return", value: NOTHING }]);
  const whole = sequence([run(operator("yield", [value], at)), stop], SENT);
  return whole;
}

/** The statements that are left to run once `marker` has. */
function after(body: Stmt[], marker: Expr): Stmt[] | undefined {
  for (const [index, stmt] of body.entries()) {
    const rest = restOf(stmt, marker);
    if (rest) return [...rest, ...body.slice(index + 1)];
  }
  return undefined;
}

function restOf(stmt: Stmt, marker: Expr): Stmt[] | undefined {
  if (stmt.kind === "expr") return stmt.expr === marker ? [] : undefined;
  if (stmt.kind === "if") return after(stmt.consequent, marker) ?? after(stmt.alternate, marker);
  const body = stmt.kind === "try" || stmt.kind === "block" ? after(stmt.body, marker) : undefined;
  return body && [{ ...stmt, body } as Stmt];
}
