// Calls: to the program's own functions, to built-ins, to libraries, and to what could not be resolved.
import type { FunctionDef } from "../../ir/ir.ts";
import { callExternal } from "../library/call.ts";
import { feedHeldFunctions } from "../library/held.ts";
import { callUnresolved } from "../library/unresolved.ts";
import { LIMITS } from "../limits.ts";
import { ALWAYS, NEVER } from "./conditions.ts";
import { asPrototype } from "./evaluate.ts";
import { catching, execute } from "./execute.ts";
import { findSlot, get } from "./heap.ts";
import type { Frame, Machine } from "./machine.ts";
import { alternativesOf, conditionsOf, merge } from "./merge.ts";
import { promiseOf } from "./promises.ts";
import { remember, shortcut } from "./repeats.ts";
import { noteMember } from "./stand-ins.ts";
import { rejoined, summarise } from "./summary.ts";
import {
  type Alternative,
  type Call,
  type Closure,
  closureOf,
  externalOf,
  type Item,
  isConstant,
  isNullish,
  MISSING,
  Obj,
  type Scope,
  type Single,
  Union,
  Unknown,
  type Value,
} from "./values.ts";

export const callFunction = (m: Machine, callee: Value, ...args: Value[]): Value =>
  invoke(m, callee, { self: undefined, args });

export function invoke(m: Machine, callee: Value, call: Call): Value {
  if (m.pc === NEVER) return undefined;
  if (callee instanceof Obj && callee.callable) {
    m.tick();
    return typeof callee.callable === "function" ? callee.callable(m, call) : callClosure(m, callee.callable, call);
  }
  if (callee instanceof Union) return invokeEach(m, callee, call);
  const external = externalOf(callee) ?? (callee instanceof Obj ? externalOf(callee.parent) : undefined);
  if (!external) return callUnresolved(m, callee, call);
  feedHeldFunctions(m, external, call);
  return callExternal(m, external, callee, call);
}

const invokeEach = (m: Machine, callees: Union, call: Call): Value =>
  eachCallee(m, callees, call, (single, each) => invoke(m, single, each));

/** Where input picks among functions, each brings its own budget. A missing one beside real ones is no gap. */
function eachCallee(m: Machine, callees: Union, call: Call, action: (single: Single, call: Call) => Value): Value {
  const options = m.options(callees);
  const functions = new Set(
    options.map(({ value }) => closureOf(value)?.def ?? (value instanceof Obj ? value.parent : null)),
  ).size;
  if (functions > 2 && m.run.phase === "handler") m.run.extendBudget(m, functions);
  const each = options.some((option) => !isNullish(option.value)) ? { ...call, optional: true } : call;
  const { source, at } = m;
  return m.each(callees, (single) => {
    m.source = source;
    m.at = at;
    return action(single, isNullish(single) ? each : call);
  });
}

function invokeEachMethod(m: Machine, receiver: Value, key: Value, call: Call): Value {
  if (!(receiver instanceof Union))
    return eachCallee(m, key as Union, call, (single, each) => invokeMethod(m, receiver, single, each));
  // Where one of the objects has the method, another that lacks it is kept away by a test, or fails.
  const hasIt = ({ value }: Alternative) =>
    value instanceof Obj && typeof key === "string" && findSlot(m, value, key) !== MISSING;
  const lenient = receiver.alternatives.some(hasIt) ? { ...call, optional: true } : call;
  return eachCallee(m, receiver, lenient, (single, each) => invokeMethod(m, single, key, each));
}

export function invokeMethod(m: Machine, receiver: Value, key: Value, call: Call): Value {
  if (receiver instanceof Union || key instanceof Union) return invokeEachMethod(m, receiver, key, call);
  const bound: Call = { ...call, self: receiver, name: isConstant(key) ? String(key) : "[…]" };
  if (
    isConstant(key) &&
    !isNullish(receiver) &&
    (!(receiver instanceof Obj) || findSlot(m, receiver, String(key)) === MISSING)
  ) {
    const name = String(key);
    if (receiver instanceof Unknown) noteMember(m, receiver, name);
    const native =
      (receiver instanceof Obj ? receiver.host?.method?.(name) : undefined) ??
      m.language.method(m, receiver, name, bound);
    if (native) return native(m, bound);
  }
  return invoke(m, get(m, receiver, key), bound);
}

export function construct(m: Machine, type: Value, call: Call): Value {
  return m.each(type, (single) => {
    if (!(single instanceof Obj)) return invoke(m, single, { ...call, constructing: m.object() });
    if (!closureOf(single)) return invoke(m, single, { ...call, constructing: single });
    const instance = m.object();
    instance.parent = asPrototype(m, get(m, single, "prototype"));
    instance.madeAt = m.site();
    const result = invoke(m, single, { ...call, self: instance, constructing: single });
    m.registry.noteObject(m, instance);
    return result instanceof Obj ? result : instance;
  });
}

/** Runs a base class's constructor on an instance. A built-in or library base hands its inner state over. */
export function initializeAsBase(m: Machine, base: Value, call: Call): Value {
  const instance = call.self;
  return m.each(base, (single) => {
    const made = invoke(m, single, { ...call, constructing: single instanceof Obj ? single : m.object() });
    if (closureOf(single) || !(instance instanceof Obj) || isConstant(made) || made instanceof Union) return instance;
    if (made instanceof Obj) {
      for (const [key, slot] of made.slots) instance.slots.set(key, slot);
      Object.assign(instance, { items: made.items, entries: made.entries, host: made.host });
    }
    instance.external = externalOf(made);
    return instance;
  });
}

/** A list's callback is handed the whole list too. What a function does not take must cost nothing to look through. */
function withoutSurplus(def: FunctionDef, call: Call): Call {
  const { params, rest, all } = def.lower();
  if (call.args.length <= params.length || rest || all) return call;
  return { ...call, args: call.args.slice(0, params.length) };
}

function callClosure(m: Machine, closure: Closure, given: Call): Value {
  const call = closure.arrange ? closure.arrange(m, given) : withoutSurplus(closure.def, given);
  const { def, scope: home } = closure;
  if (m.run.phase === "handler") m.run.called.add(def);
  const cut = shortcut(m, closure, call);
  if (cut !== MISSING) return cut;
  const { source, at, escapes, divertedAt, oldestWritten, steps, frame: caller, run } = m;
  const { activity } = run;
  const logged = run.log.length;
  const handlers = m.registry.handlerCount();
  const { inexact } = m.logic;
  const frame = m.newFrame(def, caller);
  const scope = m.scope(home);
  const body = bind(m, def, scope, call);
  m.registry.entered.add(def);
  m.frame = frame;
  m.oldestWritten = Number.POSITIVE_INFINITY;
  m.source = def.source;
  m.at = def.at;
  if (def.generator) frame.yields = [];
  const isAsync = def.async && !def.generator;
  const thrown = catching(m, false, () => execute(m, scope, body));
  if (m.pc !== NEVER) frame.returns.push({ value: undefined, when: m.pc });
  const isPlain = frame.returns.length === 1 && m.escapes === escapes && !(frame.returns[0]?.value instanceof Union);
  const { returns, errors } = isPlain ? { returns: frame.returns, errors: thrown } : outcomesOf(m, frame, thrown);
  if (m.escapes === escapes) m.pc = frame.entry;
  else m.pc = rejoined(m, frame.entry, conditionsOf(isAsync ? [...returns, ...errors] : returns));
  // The rough approximations of a hurried run let in paths that never made the call, and undo the tests before it.
  if (m.logic.inexact !== inexact && m.logic.effort === LIMITS.hurriedConditionWork)
    m.pc = m.logic.and(frame.entry, m.pc);
  const result = frame.yields
    ? m.list(frame.yields)
    : returns.length === 1
      ? returns[0]?.value
      : merge(m, seenFromHere(m, returns));
  // An async function's throws come back inside its promise.
  if (isAsync && m.pc === frame.entry) m.escapes = escapes;
  if (!isAsync && errors.length > 0) m.catcher?.thrown.push(...errors);
  remember(m, def, call, {
    result,
    effects: run.log.slice(logged),
    losesInput: run.activity !== activity,
    stirs: errors.length > 0 || m.oldestWritten < scope.id,
    changesState: m.oldestWritten < run.startedAt,
    threw: returns.length === 0,
    cost: m.steps - steps,
  });
  m.oldestWritten = Math.min(oldestWritten, m.oldestWritten);
  m.divertedAt = divertedAt;
  if (call.args.length < 3 && m.registry.handlerCount() > handlers + 1 && result instanceof Obj && externalOf(result))
    m.registry.factories.set(def, result);
  m.frame = caller;
  m.source = source;
  m.at = at;
  return isAsync ? promiseOf(m, result, seenFromHere(m, errors)) : result;
}

/** A result is only ever seen on the paths that came back, so its conditions need not repeat them. */
const seenFromHere = (m: Machine, outcomes: Alternative<Value>[]) =>
  outcomes.map(({ value, when }) => ({ value, when: m.logic.relativeTo(when, m.pc) }));

/** The different values that a call returns and throws, each with a small condition. */
function outcomesOf(m: Machine, frame: Frame, thrown: Alternative<Value>[]) {
  const distinct = (outcomes: Alternative<Value>[]): Alternative<Value>[] => {
    const only = outcomes[0];
    if (!only || (outcomes.length === 1 && !(only.value instanceof Union))) return outcomes;
    return alternativesOf(m, outcomes, true);
  };
  const returns = distinct(frame.returns);
  const errors = lumpErrors(m, distinct(thrown));
  summarise(m, frame.entry, [...returns, ...errors], frame.blurred);
  return { returns, errors };
}

/** Code that catches tells errors apart by their class and their code, so one of each kind will do. */
function lumpErrors(m: Machine, errors: Alternative<Value>[]): Alternative<Value>[] {
  if (errors.length === 0) return errors;
  const kinds = new Map<unknown, Alternative<Value>>();
  for (const error of errors) {
    const { value } = error;
    const kind =
      value instanceof Obj ? (value.slots.has("code") ? value.slots.get("code") : value.parent) : typeof value;
    const same = kinds.get(kind);
    if (same) same.when = m.logic.or(same.when, error.when);
    else kinds.set(kind, { ...error });
  }
  return [...kinds.values()];
}

function bind(m: Machine, def: FunctionDef, scope: Scope, call: Call) {
  const { params, rest, all, body } = def.lower();
  const { slots } = scope;
  if (def.self) slots.set(def.self, call.self);
  for (let index = 0; index < params.length; index++) {
    const name = params[index] as string;
    slots.set(name, index < call.args.length ? call.args[index] : call.named?.get(name));
  }
  if (rest || all) {
    const items: Item[] = call.items ?? call.args.map((value) => ({ value, when: ALWAYS }));
    const run = items.findIndex((item) => item.many);
    if (rest) slots.set(rest, m.list(items.slice(run === -1 ? params.length : Math.min(run, params.length))));
    if (all) slots.set(all, m.list([...items]));
  }
  return body;
}
