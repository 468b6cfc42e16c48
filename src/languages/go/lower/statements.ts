// Statements, apart from loops and assignments.
import {
  constant,
  declare,
  get,
  intrinsic,
  labelled,
  NOTHING,
  operator,
  run,
  variable,
  when,
} from "../../../ir/build.ts";
import type { Expr, Stmt } from "../../../ir/ir.ts";
import type { Node } from "../syntax.ts";
import { asError, assignTo, bindAll, lowerAssignment, lowerDeclaration, resultsOf } from "./assignments.ts";
import { lowerPostponed } from "./calls.ts";
import type { Context, Enclosing } from "./context.ts";
import { arithmetic, equality, lowerExpression, NIL, opaque } from "./expressions.ts";
import { closure, DEFERRED } from "./functions.ts";
import { lowerLoop } from "./loops.ts";
import { typeOf } from "./types.ts";

/** Deferred calls that only release something. */
const RELEASES = /^(?:[\w.]+\.(?:R?Unlock|Done|Body\.Close)|cancel\w*)\(\)$/;

export const lowerBlock = (c: Context, nodes: Node[]): Stmt[] => c.inBlock(() => lowerStatements(c, nodes));

const LOGS = /^[\w.()]*(?:[lL]og|span|fmt\.F?[pP]rint)/;
const SECRET_NAME = /token|secret|key|pass|dsn|url|conn|auth|stack/i;

/** `if err != nil { return … }`, with at most a line for the log, and no secret that the error could give away. */
function onlyReturnsError(node: Node | undefined): boolean {
  if (node?.type !== "if_statement" || !/^\w+ != nil$/.test(node.child("condition")?.text ?? "")) return false;
  const body = node.listed("consequence");
  const [last, code] = [body.at(-1), (node.child("consequence")?.text ?? "").replace(/"[^"\n]*"/g, "")];
  const calls = last?.text.replace(/"[^"\n]*"/g, "").match(/\w+(?=\()/g) ?? [];
  return (
    last?.type === "return_statement" &&
    calls.every((name) => /err|fail|wrap|join|printf|^new$|^string$/i.test(name)) &&
    body.slice(0, -1).every(({ text }) => LOGS.test(text)) &&
    !SECRET_NAME.test(code)
  );
}

export function lowerStatements(c: Context, nodes: Node[]): Stmt[] {
  const labelOf = (node: Node) => (node.type === "labeled_statement" ? node.first?.text : undefined);
  const { ahead } = c.enclosing;
  for (const label of nodes.map(labelOf)) if (label) ahead.add(label);
  let body: Stmt[] = [];
  for (const [index, node] of nodes.entries()) {
    const label = labelOf(node);
    c.passesErrorOn =
      node.type === "return_statement" || onlyReturnsError(node.child("initializer") ? node : nodes[index + 1]);
    if (label) {
      ahead.delete(label);
      body = [labelled(`goto ${label}`, body)];
    }
    body.push(...lowerStatement(c, label ? node.children[1] : node, label));
  }
  return body;
}

export function lowerStatement(c: Context, node: Node | undefined, label?: string): Stmt[] {
  if (!node) return [];
  const { at, first } = node;
  const part = (field: string) => lowerExpression(c, node.child(field));
  const postponed = () => lowerPostponed(c, first, (call) => closure(c, at, { params: [], body: [run(call)] }));
  switch (node.type) {
    case "expression_statement":
      return [run(lowerExpression(c, first))];
    case "short_var_declaration":
    case "assignment_statement":
      return lowerAssignment(c, node);
    case "var_declaration":
    case "const_declaration":
    case "type_declaration":
      return lowerDeclaration(c, node);
    case "inc_statement":
    case "dec_statement": {
      const value = arithmetic("+", lowerExpression(c, first), constant(node.type === "inc_statement" ? 1 : -1), at);
      return first ? [assignTo(c, first, value)] : [];
    }
    case "return_statement":
      return [{ kind: "return", value: lowerResults(c, first?.children ?? [], at) }];
    case "if_statement":
      return c.inBlock(() => [
        ...lowerStatement(c, node.child("initializer")),
        when(
          part("condition"),
          lowerBlock(c, node.listed("consequence")),
          lowerStatement(c, node.child("alternative")),
        ),
      ]);
    case "block":
      return lowerBlock(c, node.children);
    case "labeled_statement":
      return lowerStatements(c, [node]);
    case "for_statement":
      return breakable(c, label, true, (target) => lowerLoop(c, node, target));
    case "expression_switch_statement":
    case "type_switch_statement":
      return breakable(c, label, false, () => [
        ...lowerStatement(c, node.child("initializer")),
        ...lowerSwitch(c, node),
      ]);
    case "select_statement":
      return breakable(c, label, false, () => lowerSelect(c, node));
    case "break_statement":
    case "continue_statement":
      return lowerJump(c, node);
    case "goto_statement":
      // Going back only repeats what has been followed already.
      return c.enclosing.ahead.has(first?.text ?? "")
        ? [{ kind: "jump", label: `goto ${first?.text}` }]
        : [run(intrinsic("end-path", [], at))];
    case "send_statement":
      return [run(intrinsic("send", [part("channel"), part("value")], at))];
    case "go_statement":
      return [run(intrinsic("go", postponed(), at))];
    case "defer_statement":
      if (RELEASES.test(first?.text ?? "")) return [];
      c.enclosing.defers = true;
      return [run(intrinsic("defer", [variable(DEFERRED), ...postponed()], at))];
    case "empty_statement":
    case "fallthrough_statement":
      return [];
    case "ERROR":
      return [...node.children.filter(isStatement).flatMap((inner) => lowerStatement(c, inner)), run(opaque(c, node))];
    default:
      return [run(lowerExpression(c, node))];
  }
}

const isStatement = ({ type }: Node) => /_(?:statement|declaration)$/.test(type);

function lowerResults(c: Context, given: Node[], at: number): Expr {
  const { results, names } = c.enclosing;
  const endsInError = results.at(-1)?.kind === "error";
  const values = given.length > 0 ? given.map((node) => lowerExpression(c, node)) : names.map(variable);
  const last = values.pop();
  if (!last) return NOTHING;
  if (values.length === 0 && results.length > 1) return resultsOf(c, last, results.length, endsInError, at);
  const ending = endsInError ? asError(c, last) : last;
  return values.length === 0 ? ending : intrinsic("tuple", [...values, ending], at);
}

export type Breakable = Enclosing["breakable"][number];

function breakable(
  c: Context,
  label: string | undefined,
  isLoop: boolean,
  lower: (target: Breakable) => Stmt[],
): Stmt[] {
  const target: Breakable = { label, exit: c.temporary(), next: isLoop ? c.temporary() : undefined, used: new Set() };
  c.enclosing.breakable.push(target);
  const body = c.inBlock(() => lower(target));
  c.enclosing.breakable.pop();
  return target.used.has(target.exit) ? [labelled(target.exit, body)] : body;
}

function lowerJump(c: Context, { type, first }: Node): Stmt[] {
  const breaks = type === "break_statement";
  const target = c.enclosing.breakable.findLast(({ label, next }) => (first ? label === first.text : breaks || next));
  const label = breaks ? target?.exit : target?.next;
  if (!target || !label) return [];
  target.used.add(label);
  return [{ kind: "jump", label }];
}

const isCase = ({ type }: Node) => type.endsWith("_case");
const bodyOf = (clause: Node) => clause.children.filter(({ field }) => field === null);
const anyOf = (tests: Expr[]): Expr =>
  tests.reduce((left, right) => ({ kind: "logical", operator: "or", left, right }), constant(false));

/** The first arm whose test holds, or else the one with no test. */
function firstOf(arms: { test: Expr | undefined; body: Stmt[] }[]): Stmt[] {
  const otherwise = arms.find(({ test }) => !test)?.body ?? [];
  return arms.reduceRight((rest, { test, body }) => (test ? [when(test, body, rest)] : rest), otherwise);
}

function lowerSwitch(c: Context, node: Node): Stmt[] {
  const [subject, held] = [node.child("value"), c.temporary()];
  const head = subject ? [declare(held, lowerExpression(c, subject))] : [];
  const clauses = node.children.filter(isCase);
  if (node.type === "type_switch_statement")
    return [...head, ...firstOf(clauses.map((clause) => lowerTypeCase(c, clause, held, node.listed("alias")[0])))];
  const bodies = clauses.map((clause) => lowerBlock(c, bodyOf(clause)));
  for (let index = clauses.length - 2; index >= 0; index--)
    if (clauses[index]?.children.at(-1)?.type === "fallthrough_statement")
      bodies[index]?.push(...(bodies[index + 1] ?? []));
  const arms = clauses.map((clause, index) => {
    const tests = clause
      .listed("value")
      .map((value) => (subject ? equality(c, variable(held), value, value.at) : lowerExpression(c, value)));
    return { test: tests.length > 0 ? anyOf(tests) : undefined, body: bodies[index] ?? [] };
  });
  return [...head, ...firstOf(arms)];
}

function lowerTypeCase(c: Context, clause: Node, held: string, alias: Node | undefined) {
  const [subject, { at }] = [variable(held), clause];
  const types = clause.all("type").map((node) => (node.text === "nil" ? undefined : typeOf(c, node)));
  const tests = types.map((type) =>
    type ? intrinsic("has-type", [subject, c.typeValue(type)], at) : intrinsic("equal", [subject, NIL], at),
  );
  const only = types.length === 1 ? types[0] : undefined;
  const value = only ? intrinsic("assert", [subject, c.typeValue(only)], at) : subject;
  const body = c.inBlock(() => [
    ...(alias ? [declare(c.declare(alias.text, only), value)] : []),
    ...lowerStatements(c, bodyOf(clause)),
  ]);
  return { test: tests.length > 0 ? anyOf(tests) : undefined, body };
}

function lowerSelect(c: Context, node: Node): Stmt[] {
  const clauses = node.children.filter(isCase);
  const waiting = clauses.flatMap((clause) => clause.child("communication") ?? []);
  const held = waiting.map(() => c.temporary());
  const channels = waiting.map((one, index) =>
    declare(
      held[index] ?? "",
      one.type === "send_statement" ? constant(true) : lowerExpression(c, one.child("right")?.first),
    ),
  );
  const chosen = c.temporary();
  const choice = intrinsic("select", [constant(waiting.length < clauses.length), ...held.map(variable)], node.at);
  const arms = clauses.map((clause) =>
    c.inBlock(() => {
      const communication = clause.child("communication");
      if (!communication) return { test: undefined, body: lowerStatements(c, bodyOf(clause)) };
      const index = waiting.indexOf(communication);
      const start = lowerCommunication(c, communication, variable(held[index] ?? ""));
      const test = operator("equal", [variable(chosen), constant(`case ${index}`)], clause.at);
      return { test, body: [...start, ...lowerStatements(c, bodyOf(clause))] };
    }),
  );
  return [...channels, declare(chosen, choice), ...firstOf(arms)];
}

function lowerCommunication(c: Context, node: Node, channel: Expr): Stmt[] {
  if (node.type === "send_statement") return lowerStatement(c, node);
  const [targets, received] = [node.listed("left"), c.temporary()];
  const values = targets.map(({ at }, index) => get(variable(received), index, at));
  return [
    declare(received, intrinsic("receive-chosen", [channel], node.at)),
    ...bindAll(c, targets, values, node.operator === ":="),
  ];
}
