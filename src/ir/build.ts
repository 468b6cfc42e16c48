// Short ways to write IR, for front ends.
import type { CallExpr, Constant, Expr, Get, Operator, Stmt, Variable } from "./ir.ts";

export const constant = (value: Constant): Expr => ({ kind: "const", value });
export const NOTHING = constant(undefined);
export const variable = (name: string): Variable => ({ kind: "var", name });

export const get = (object: Expr, key: string | number | Expr, at: number): Get => ({
  kind: "get",
  object,
  key: typeof key === "object" ? key : constant(key),
  at,
});

export const call = (callee: Expr, args: Expr[], at: number): CallExpr => ({
  kind: "call",
  callee,
  args: args.map((value) => ({ value })),
  mode: "plain",
  at,
});

export const operator = (name: Operator, operands: Expr[], at: number): Expr => ({
  kind: "operator",
  operator: name,
  operands,
  at,
});

export const intrinsic = (name: string, operands: Expr[], at: number): Expr => ({
  kind: "intrinsic",
  name,
  operands,
  at,
});

export const assign = (target: Variable | Get, value: Expr, at: number): Expr => ({
  kind: "assign",
  target,
  value,
  at,
});

export const conditional = (test: Expr, consequent: Expr, alternate: Expr): Expr => ({
  kind: "conditional",
  test,
  consequent,
  alternate,
});

export const listOf = (values: Expr[]): Expr => ({ kind: "array", items: values.map((value) => ({ value })) });
export const labelled = (label: string, body: Stmt[]): Stmt => ({ kind: "block", label, body, scoped: false });
export const sequence = (body: Stmt[], result: Expr): Expr => ({ kind: "sequence", body, result });
export const run = (expr: Expr): Stmt => ({ kind: "expr", expr });
export const declare = (name: string, value: Expr): Stmt => ({ kind: "declare", name, value });

export const when = (test: Expr, consequent: Stmt[], alternate: Stmt[] = []): Stmt => ({
  kind: "if",
  test,
  consequent,
  alternate,
});

export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}
