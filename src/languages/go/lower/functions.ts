// Functions, methods and function literals.
import { assign, constant, declare, intrinsic, NOTHING, once, run, variable } from "../../../ir/build.ts";
import type { Expr, FunctionBody, FunctionDef, Stmt } from "../../../ir/ir.ts";
import { type Declaration, type Program, REGISTERS } from "../program.ts";
import type { Node } from "../syntax.ts";
import { fieldsOf, parametersIn } from "../types.ts";
import { Context, type Enclosing } from "./context.ts";
import { lowerStatements } from "./statements.ts";
import { declareTypeParameters, type Parameter, parametersOf, signatureOf } from "./types.ts";

const SELF = "%self";
export const DEFERRED = "%deferred";

export function declaredFunction(program: Program, declaration: Declaration): FunctionDef {
  const { file, start, end, names, receiver } = declaration;
  const open = () => {
    const [c, node] = [new Context(program, declaration), declaration.node()];
    const ofReceiver = /\[(.*)\]/s.exec(node?.child("receiver")?.text ?? "")?.[1]?.split(",") ?? [];
    for (const name of ofReceiver) c.declareType(name.trim(), { kind: "parameter", name: name.trim() });
    return { c, node, typeParameters: [...declareTypeParameters(c, node), ...ofReceiver.map((name) => name.trim())] };
  };
  const def: FunctionDef = {
    name: names[0] ?? "",
    source: file.source,
    at: start,
    end,
    self: receiver === undefined ? undefined : SELF,
    async: false,
    generator: false,
    registers: REGISTERS.test(file.source.text.slice(start, end).replace(/^[^{]*/, "")),
    lower: once(() => {
      const { c, node, typeParameters } = open();
      return node?.child("body") ? lowerFunction(c, node, typeParameters) : unreadBody(start);
    }),
  };
  program.signatures.set(
    def,
    once(() => {
      const { c, node } = open();
      return signatureOf(c, node);
    }),
  );
  return def;
}

/** For a function that is written in assembly, or that does not parse. */
const unreadBody = (at: number): FunctionBody => ({
  params: [],
  all: "%all",
  body: [{ kind: "return", value: intrinsic("unread", [variable("%all")], at) }],
});

export function closure(c: Context, at: number, body: FunctionBody): Expr & { kind: "function" } {
  const { source } = c.file;
  return {
    kind: "function",
    def: { name: "", source, at, async: false, generator: false, registers: false, lower: () => body },
  };
}

/** A function that is never called, and only gives the runtime the scope that it was made in. */
export const currentScope = (c: Context): Expr => closure(c, 0, { params: [], body: [] });

export function lowerLiteral(c: Context, node: Node): Expr {
  const made = closure(c, node.at, lowerFunction(c, node, []));
  made.def.end = node.end;
  const signature = signatureOf(c, node);
  c.program.signatures.set(made.def, () => signature);
  return made;
}

function lowerFunction(c: Context, node: Node, typeParameters: string[]): FunctionBody {
  const { enclosing: outer, passesErrorOn, inOpenLoop } = c;
  c.inOpenLoop = false;
  const lowered = c.inBlock((): FunctionBody => {
    const [self] = parametersOf(c, node.child("receiver"));
    const [given, results] = [parametersOf(c, node.child("parameters")), parametersOf(c, node.child("result"))];
    const bind = (parameter: Parameter) => ({ ...parameter, local: c.declare(parameter.name, parameter.type) });
    const [receiver, params] = [self && bind(self), given.map(bind)];
    const all = receiver ? [receiver, ...params] : params;
    const named = results.some(({ name }) => name !== "_") ? results.map(bind) : [];
    const enclosing: Enclosing = {
      results: results.map(({ type }) => type),
      names: named.map(({ local }) => local),
      defers: false,
      breakable: [],
      ahead: new Set(),
    };
    c.enclosing = enclosing;
    const body = lowerStatements(c, node.listed("body"));
    const prologue: Stmt[] = [
      ...(receiver ? [declare(receiver.local, variable(SELF))] : []),
      // The engine may enter a function that registers tools with nothing known of its arguments.
      ...(node.type !== "func_literal" && REGISTERS.test(node.text) ? all : [])
        .filter(({ type }) => fieldsOf(type).length > 0)
        .map(({ local, type }) => declare(local, intrinsic("typed", [variable(local), c.typeValue(type)], node.at))),
      ...typeParameters.map((name, index) => {
        const clues = all
          .filter(({ type }) => parametersIn(type).includes(name))
          .flatMap(({ type, local }) => [constant(c.program.types.refOf(type)), variable(local)]);
        return declare(
          `%${name}`,
          intrinsic("infer", [variable(`%argument ${index}`), constant(name), ...clues], node.at),
        );
      }),
      ...all
        .filter(({ name, type }) => c.changed.has(name) && type.kind !== "pointer")
        .map(({ local }) => run(assign(variable(local), intrinsic("copy-of", [variable(local)], node.at), node.at))),
      ...named.map(({ local, type }) => declare(local, intrinsic("zero", [c.typeValue(type)], node.at))),
    ];
    return {
      params: params.filter(({ variadic }) => !variadic).map(({ local }) => local),
      rest: params.find(({ variadic }) => variadic)?.local,
      body: [...prologue, ...(enclosing.defers ? withDeferred(body, node.at) : body)],
    };
  });
  Object.assign(c, { enclosing: outer, passesErrorOn, inOpenLoop });
  return lowered;
}

const withDeferred = (body: Stmt[], at: number): Stmt[] => [
  declare(DEFERRED, { kind: "array", items: [] }),
  {
    kind: "try",
    body: [...body, { kind: "return", value: NOTHING }],
    finalizer: [run(intrinsic("unwind", [variable(DEFERRED)], at))],
  },
];
