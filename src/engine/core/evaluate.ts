// Expressions.
import type { Argument, CallExpr, ClassExpr, Entry, Expr, FunctionDef } from "../../ir/ir.ts";
import { externalAt, importLibrary } from "../library/externals.ts";
import { LIMITS } from "../limits.ts";
import { modeField } from "../server/modes.ts";
import { construct, initializeAsBase, invoke, invokeMethod } from "./calls.ts";
import { asValue, equal, isNullishCond, less, truthy } from "./compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "./conditions.ts";
import { execute } from "./execute.ts";
import { copyProperties, get, propertiesOf, readVariable, set, unreadVariable, writeVariable } from "./heap.ts";
import { isExact, itemsOf, putEntry } from "./lists.ts";
import type { Machine } from "./machine.ts";
import { isInput, marksOf } from "./marks.ts";
import { awaited } from "./promises.ts";
import { concat, mix } from "./text.ts";
import {
  Accessor,
  type Call,
  externalOf,
  type Item,
  isConstant,
  Obj,
  type Scope,
  Template,
  Union,
  Unknown,
  type Value,
} from "./values.ts";

// A review ends before V8 has optimised much. Until then, a function that holds a closure allocates its variables on
// every call, so the closures of the hottest functions here are kept in functions of their own.
export function evaluate(m: Machine, scope: Scope, expr: Expr): Value {
  if (m.pc === NEVER) return undefined;
  m.steps++;
  switch (expr.kind) {
    case "const":
      return expr.value;
    case "var":
      return readVariable(m, scope, expr.name);
    case "get": {
      const object = evaluate(m, scope, expr.object);
      const key = evaluate(m, scope, expr.key);
      m.at = expr.at;
      const value = get(m, object, key);
      const isOff = (value === undefined || value === false) && typeof key === "string" && object instanceof Obj;
      return isOff && object.epoch === 0 ? modeField(m, key, value) : value;
    }
    case "call":
      return evaluateCall(m, scope, expr);
    case "function":
      return makeClosure(m, expr.def, scope);
    case "class":
      return makeClass(m, scope, expr);
    case "object": {
      const object = m.object();
      object.madeAt = { source: m.source, at: expr.at };
      fill(m, scope, object, expr.entries);
      m.registry.noteObject(m, object);
      return object;
    }
    case "array":
      return m.list(evaluateItems(m, scope, expr.items));
    case "concat": {
      const parts = evaluateAll(m, scope, expr.parts);
      m.at = expr.at;
      return buildText(m, parts);
    }
    case "operator":
      return evaluateOperator(m, scope, expr);
    case "intrinsic": {
      const operands = evaluateAll(m, scope, expr.operands);
      m.at = expr.at;
      return m.pc === NEVER ? undefined : m.language.intrinsic(m, expr.name, operands);
    }
    case "logical":
      return evaluateLogical(m, scope, expr);
    case "conditional":
      return evaluateConditional(m, scope, expr);
    case "assign":
      return evaluateAssignment(m, scope, expr);
    case "sequence":
      execute(m, scope, expr.body);
      return evaluate(m, scope, expr.result);
    case "import": {
      const specifier = evaluate(m, scope, expr.specifier);
      m.at = expr.at;
      return m.pc === NEVER ? undefined : m.language.importModule(m, specifier, expr.style);
    }
    case "library":
      m.registry.inlined.add(expr.module);
      return externalAt(m, importLibrary(m, expr.module), expr.path);
    case "opaque":
      return mix(m, evaluateAll(m, scope, expr.operands));
  }
}

function evaluateAll(m: Machine, scope: Scope, exprs: readonly Expr[]): Value[] {
  const values: Value[] = [];
  for (let index = 0; index < exprs.length; index++) values.push(evaluate(m, scope, exprs[index] as Expr));
  return values;
}

function evaluateLogical(m: Machine, scope: Scope, expr: Expr & { kind: "logical" }): Value {
  const left = evaluate(m, scope, expr.left);
  const cond = expr.operator === "nullish" ? isNullishCond(m, left) : truthy(m, left);
  return m.branch(
    expr.operator === "or" ? not(cond) : cond,
    () => evaluate(m, scope, expr.right),
    () => m.narrow(left),
  );
}

function evaluateConditional(m: Machine, scope: Scope, expr: Expr & { kind: "conditional" }): Value {
  return m.branch(
    condition(m, scope, expr.test),
    () => evaluate(m, scope, expr.consequent),
    () => evaluate(m, scope, expr.alternate),
  );
}

function logicalCondition(m: Machine, scope: Scope, expr: Expr & { kind: "logical" }): Cond {
  const left = condition(m, scope, expr.left);
  let right = NEVER;
  m.under(expr.operator === "and" ? left : not(left), () => {
    right = condition(m, scope, expr.right);
  });
  return expr.operator === "and" ? m.logic.and(left, right) : m.logic.or(left, right);
}

/** Evaluates a test straight to its condition, without making a value of it. */
export function condition(m: Machine, scope: Scope, expr: Expr): Cond {
  const { kind } = expr;
  if (kind === "logical" && expr.operator !== "nullish") return logicalCondition(m, scope, expr);
  if (kind !== "operator" || !TESTS.has(expr.operator)) return truthy(m, evaluate(m, scope, expr));
  const first = expr.operands[0] as Expr;
  const second = expr.operands[1];
  if (expr.operator === "not") return not(condition(m, scope, first));
  const left = evaluate(m, scope, first);
  const right = second && evaluate(m, scope, second);
  m.at = expr.at;
  if (expr.operator === "is-nullish") return isNullishCond(m, left);
  return expr.operator === "equal" ? equal(m, left, right) : less(m, left, right);
}

const TESTS = new Set(["not", "equal", "less", "is-nullish"]);

function evaluateOperator(m: Machine, scope: Scope, expr: Expr & { kind: "operator" }): Value {
  if (TESTS.has(expr.operator)) return asValue(m, condition(m, scope, expr));
  const operands = evaluateAll(m, scope, expr.operands);
  const first = operands[0];
  m.at = expr.at;
  switch (expr.operator) {
    case "add":
      return add(m, first, operands[1]);
    case "await":
      return awaited(m, first);
    case "yield":
      m.frame.yields?.push({ value: first, when: m.pc === m.frame.entry ? ALWAYS : m.pc, many: m.unknownLoops > 0 });
      return new Unknown();
    case "keys":
      return m.list(propertiesOf(m, first).map(({ key, when, many }) => ({ value: key, when, many })));
    case "without": {
      const remainder = m.object();
      copyProperties(m, remainder, first, operands.slice(1).map(String));
      return remainder;
    }
    default: {
      const items = itemsOf(m, first);
      const open = items.findIndex((item) => !isExact(item));
      return m.list(items.slice(Math.min(Number(operands[1]), open === -1 ? items.length : open)));
    }
  }
}

export function add(m: Machine, left: Value, right: Value): Value {
  if (isConstant(left) && isConstant(right)) return (left as number) + (right as number);
  const isNumber = (value: Value) =>
    m
      .options(value)
      .every(({ value }) =>
        value instanceof Unknown ? value.type === "number" : isConstant(value) && typeof value !== "string",
      );
  const isText = (value: Value) =>
    m
      .options(value)
      .some(
        ({ value }) =>
          typeof value === "string" ||
          value instanceof Template ||
          (value instanceof Unknown && value.type === "string"),
      );
  if (isNumber(left) && isNumber(right)) return mix(m, [left, right], { kind: "inert" }, "number");
  if ((isNumber(left) && !isText(right)) || (isNumber(right) && !isText(left))) return mix(m, [left, right]);
  return buildText(m, [left, right]);
}

/** Remembers where input was put into a text, for the trace. */
export function buildText(m: Machine, parts: Value[]): Value {
  const text = concat(m, parts);
  if (!(text instanceof Template)) return text;
  const marks = parts.flatMap((part) => (part instanceof Template ? [] : marksOf(m, part).filter(isInput)));
  if (marks.length > 0) text.builds = [...(text.builds ?? []), { site: m.site(), time: m.clock++, marks }];
  return text;
}

function evaluateAssignment(m: Machine, scope: Scope, { target, value, at }: Expr & { kind: "assign" }): Value {
  const object = target.kind === "get" ? evaluate(m, scope, target.object) : undefined;
  const key = target.kind === "get" ? evaluate(m, scope, target.key) : undefined;
  const result = evaluate(m, scope, value);
  m.at = at;
  if (m.pc === NEVER) return undefined;
  if (target.kind === "var") writeVariable(m, scope, target.name, result);
  else set(m, object, key, result);
  return result;
}

function evaluateItems(m: Machine, scope: Scope, args: Argument[]): Item[] {
  const items: Item[] = [];
  for (const argument of args) {
    if (argument.name !== undefined) continue;
    const value = evaluate(m, scope, argument.value);
    if (!argument.spread) items.push({ value, when: ALWAYS });
    else for (const item of itemsOf(m, value)) items.push(item);
  }
  return items;
}

export function callWith(self: Value, items: Item[]): Call {
  const values = items.map((item) => item.value);
  return newCall(self, values, items.every(isExact) ? undefined : items);
}

/** With every field there, so that a copy with one changed is a plain copy. */
function newCall(self: Value, args: Value[], items?: Item[]): Call {
  return { self, args, items, named: undefined, constructing: undefined, optional: false, name: undefined };
}

function evaluateArguments(m: Machine, scope: Scope, { receiver, args }: CallExpr): Call {
  const self = receiver && evaluate(m, scope, receiver);
  if (args.every(isPositional)) {
    const values: Value[] = [];
    for (let index = 0; index < args.length; index++) values.push(evaluate(m, scope, (args[index] as Argument).value));
    return newCall(self, values);
  }
  const call = callWith(self, evaluateItems(m, scope, args));
  for (const { name, value } of args) {
    if (name === undefined) continue;
    call.named ??= new Map();
    call.named.set(name, evaluate(m, scope, value));
  }
  return call;
}

const isPositional = (argument: Argument) => !argument.spread && argument.name === undefined;

function evaluateCall(m: Machine, scope: Scope, expr: CallExpr): Value {
  const method = expr.callee.kind === "get" && expr.mode !== "new" && !expr.receiver ? expr.callee : undefined;
  const target = evaluate(m, scope, method ? method.object : expr.callee);
  const key = method && evaluate(m, scope, method.key);
  if (
    expr.mode === "optional" &&
    !(target instanceof Union) &&
    isConstant(target) &&
    !target &&
    typeof target !== "string"
  )
    return undefined;
  const call = evaluateArguments(m, scope, expr);
  if (m.pc === NEVER) return undefined;
  m.at = expr.at;
  call.optional = expr.mode === "optional";
  call.name = expr.callee.kind === "var" ? expr.callee.name : undefined;
  if (method) return invokeMethod(m, target, key, call);
  if (expr.mode === "new") return construct(m, target, call);
  return expr.mode === "base" ? initializeAsBase(m, target, call) : invoke(m, target, call);
}

export function makeClosure(m: Machine, def: FunctionDef, scope: Scope): Obj {
  const closure = m.object();
  closure.callable = { def, scope };
  if (def.registers) m.registry.noteRegistrar(closure);
  return closure;
}

function makeClass(m: Machine, scope: Scope, expr: ClassExpr): Obj {
  const type = makeClosure(m, expr.initializer, scope);
  const prototype = m.object({ constructor: type });
  prototype.hidden = new Set(["constructor"]);
  type.slots.set("prototype", prototype);
  type.hidden = new Set(["prototype"]);
  if (expr.base) {
    const base = evaluate(m, scope, expr.base);
    type.parent = asPrototype(m, base);
    prototype.parent = asPrototype(m, get(m, base, "prototype"));
  }
  fill(m, scope, prototype, expr.members);
  fill(m, scope, type, expr.statics);
  return type;
}

export function asPrototype(m: Machine, value: Value): Obj | null {
  const single = m.options(value).find((option) => !isConstant(option.value))?.value;
  if (single instanceof Obj || single === undefined) return single ?? null;
  const standIn = m.object();
  standIn.external = externalOf(single);
  return standIn;
}

function fill(m: Machine, scope: Scope, object: Obj, entries: Entry[]): void {
  for (let index = 0; index < entries.length; index++) {
    const entry = entries[index] as Entry;
    if (entry.kind === "spread") {
      copyProperties(m, object, evaluate(m, scope, entry.value));
      continue;
    }
    const key = evaluate(m, scope, entry.key);
    // A bundle's namespace objects name hundreds of things, of which a few are ever used.
    const unread =
      entries.length > LIMITS.namespaceSize && entry.value.kind === "var" && unreadVariable(scope, entry.value.name);
    if (unread && typeof key === "string") {
      object.slots.set(key, unread);
      continue;
    }
    const value = evaluate(m, scope, entry.value);
    if (key instanceof Union) set(m, object, key, value);
    else if (!isConstant(key)) putEntry(m, object, key, value);
    else if (entry.kind === "value") object.slots.set(String(key), value);
    else {
      const slot = object.slots.get(String(key));
      const pair = slot instanceof Accessor ? slot : undefined;
      object.slots.set(
        String(key),
        entry.kind === "getter" ? new Accessor(value, pair?.setter) : new Accessor(pair?.getter, value),
      );
    }
  }
}
