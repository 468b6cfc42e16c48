import type * as Ast from "oxc-parser";
import { assign, call, declare, get, NOTHING, run, sequence, variable } from "../../../ir/build.ts";
import type { Argument, Entry, Expr, FunctionDef, Stmt } from "../../../ir/ir.ts";
import type { Context } from "./context.ts";
import { lowerExpression, lowerKey, nameOfKey, THIS } from "./expressions.ts";
import { defOf, makeDef } from "./functions.ts";
import { namesIn } from "./patterns.ts";
import { lowerStatements } from "./statements.ts";

const FIELDS = "%fields";
const PARAMETER_FIELDS = "%parameters";
const initFields = (at: number): Stmt => run({ ...call(variable(FIELDS), [], at), receiver: THIS });

export function lowerSuperCall(args: Argument[], at: number): Expr {
  const base: Expr = { kind: "call", callee: variable("%super"), args, mode: "base", receiver: THIS, at };
  return sequence([run(base), run(call(variable(PARAMETER_FIELDS), [], at)), initFields(at)], THIS);
}

export function lowerClass(cx: Context, node: Ast.Class, givenName: string): Expr {
  const elements = node.body.body;
  const names = () => elements.map((element) => ("key" in element ? nameOfKey(element.key) : ""));
  const known = cx.recogniser.byNames("classWith", names) ?? cx.recogniser.byText(cx.span(node), true);
  if (known && !known.isModule) return known.expr;

  const at = cx.at(node);
  const name = node.id?.name ?? givenName;
  const methods = (isStatic: boolean): Entry[] =>
    elements.flatMap((element): Entry[] => {
      if (
        element.type !== "MethodDefinition" ||
        element.kind === "constructor" ||
        element.static !== isStatic ||
        !element.value.body
      )
        return [];
      const kind = element.kind === "method" ? "value" : element.kind === "get" ? "getter" : "setter";
      return [
        {
          kind,
          key: lowerKey(cx, element.key, element.computed),
          value: { kind: "function", def: defOf(cx, element.value, nameOfKey(element.key)) },
        },
      ];
    });
  const fields = (isStatic: boolean): Expr => ({
    kind: "function",
    def: makeDef(cx, node, "", () => ({ params: [], body: lowerFields(cx, elements, isStatic) })),
  });
  const made = variable(cx.temporary());
  const type: Expr = {
    kind: "class",
    base: node.superClass ? variable("%super") : null,
    initializer: constructorOf(cx, node, name),
    members: methods(false),
    statics: methods(true),
  };
  const hasStatics = elements.some(
    (element) => element.type === "StaticBlock" || (element.type === "PropertyDefinition" && element.static),
  );
  const body: Stmt[] = [
    declare("%super", node.superClass ? lowerExpression(cx, node.superClass) : NOTHING),
    declare(FIELDS, fields(false)),
    run(assign(made, type, at)),
    ...(node.id ? [declare(node.id.name, made)] : []),
    ...(hasStatics ? [run({ ...call(fields(true), [], at), receiver: made })] : []),
  ];
  return sequence([declare(made.name, NOTHING), { kind: "block", scoped: true, body }], made);
}

function lowerFields(cx: Context, elements: Ast.ClassElement[], isStatic: boolean): Stmt[] {
  return elements.flatMap((element): Stmt[] => {
    if (element.type === "StaticBlock")
      return isStatic ? [{ kind: "block", scoped: true, body: lowerStatements(cx, element.body) }] : [];
    if (
      (element.type !== "PropertyDefinition" && element.type !== "AccessorProperty") ||
      element.static !== isStatic ||
      !element.value
    )
      return [];
    const at = cx.at(element);
    return [
      run(
        assign(
          get(THIS, lowerKey(cx, element.key, element.computed), at),
          lowerExpression(cx, element.value, nameOfKey(element.key)),
          at,
        ),
      ),
    ];
  });
}

function constructorOf(cx: Context, node: Ast.Class, name: string): FunctionDef {
  const at = cx.at(node);
  const written = node.body.body.find(
    (element): element is Ast.MethodDefinition =>
      element.type === "MethodDefinition" && element.kind === "constructor" && !!element.value.body,
  );
  // TypeScript's `constructor(private x)` sets its fields after `super()`, where there is one.
  const properties = (written?.value.params ?? []).flatMap((param) =>
    param.type === "TSParameterProperty" ? namesIn(param.parameter) : [],
  );
  const setProperties = properties.map((field) => run(assign(get(THIS, field, at), variable(field), at)));
  const later: Expr = {
    kind: "function",
    def: makeDef(cx, node, "", () => ({ params: [], body: setProperties }), { self: undefined }),
  };
  const prologue = node.superClass ? [declare(PARAMETER_FIELDS, later)] : [...setProperties, initFields(at)];
  if (written) return defOf(cx, written.value, name, prologue);
  const forward = node.superClass ? [run(lowerSuperCall([{ value: variable("%all"), spread: true }], at))] : [];
  return makeDef(cx, node, name, () => ({ params: [], rest: "%all", body: [...prologue, ...forward] }));
}
