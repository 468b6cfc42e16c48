// Calls: to the program's own functions, to built-ins, to libraries, and to what could not be resolved.
import type { FunctionDef } from "../../ir/ir.ts";
import { callExternal } from "../library/call.ts";
import { callUnresolved } from "../library/unresolved.ts";
import { LIMITS } from "../limits.ts";
import { ALWAYS, NEVER } from "./conditions.ts";
import { asPrototype } from "./evaluate.ts";
import { catching, execute } from "./execute.ts";
import { findSlot, get } from "./heap.ts";
import type { Frame, Machine } from "./machine.ts";
import { deepMarks, isInput, signature } from "./marks.ts";
import { anyOf, merge } from "./merge.ts";
import { promiseOf } from "./promises.ts";
import { mix } from "./text.ts";
import {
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
  type Value,
} from "./values.ts";

export const callFunction = (m: Machine, callee: Value, ...args: Value[]): Value => invoke(m, callee, { self: undefined, args });

export function invoke(m: Machine, callee: Value, call: Call): Value {
  if (m.pc === NEVER) return undefined;
  if (callee instanceof Union) return eachCallee(m, callee, call, (single, each) => invoke(m, single, each));
  if (callee instanceof Obj && callee.callable) {
    m.tick();
    return typeof callee.callable === "function" ? callee.callable(m, call) : callClosure(m, callee.callable, call);
  }
  const external = externalOf(callee) ?? (callee instanceof Obj ? externalOf(callee.parent) : undefined);
  return external ? callExternal(m, external, callee, call) : callUnresolved(m, callee, call);
}

/** Where input picks among functions, each brings its own budget. A missing one beside real ones is no gap. */
function eachCallee(m: Machine, callees: Union, call: Call, action: (single: Single, call: Call) => Value): Value {
  const options = m.options(callees);
  const functions = options.filter((option) => option.value instanceof Obj).length;
  if (functions > 2 && m.run.phase === "handler") m.run.extendBudget(m, functions);
  const each = options.some((option) => !isNullish(option.value)) ? { ...call, optional: true } : call;
  const { source, at } = m;
  return m.each(callees, (single) => {
    m.source = source;
    m.at = at;
    return action(single, isNullish(single) ? each : call);
  });
}

export function invokeMethod(m: Machine, receiver: Value, key: Value, call: Call): Value {
  if (receiver instanceof Union) return eachCallee(m, receiver, call, (single, each) => invokeMethod(m, single, key, each));
  if (key instanceof Union) return eachCallee(m, key, call, (single, each) => invokeMethod(m, receiver, single, each));
  const bound: Call = { ...call, self: receiver, name: isConstant(key) ? String(key) : "[…]" };
  if (isConstant(key) && !isNullish(receiver) && (!(receiver instanceof Obj) || findSlot(m, receiver, String(key)) === MISSING)) {
    const name = String(key);
    const native = (receiver instanceof Obj ? receiver.host?.method?.(name) : undefined) ?? m.language.method(m, receiver, name, bound);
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

function callClosure(m: Machine, { def, scope: home }: Closure, call: Call): Value {
  const cut = cutOff(m, def, call);
  if (cut !== MISSING) return cut;
  const { source, at, escapes, frame: caller, run } = m;
  const activity = run.activity;
  const frame = m.newFrame(def, caller);
  const scope = m.scope(home);
  const body = bind(m, def, scope, call);
  m.registry.entered.add(def);
  m.frame = frame;
  m.source = def.source;
  m.at = def.at;
  if (def.generator) frame.yields = [];
  const thrown = def.async && !def.generator ? catching(m, false, () => execute(m, scope, body)) : execute(m, scope, body);
  if (m.pc !== NEVER) frame.returns.push({ value: undefined, when: m.pc });
  const result = frame.yields ? m.list(frame.yields) : merge(m, frame.returns);
  if (m.escapes === escapes) m.pc = frame.entry;
  else m.pc = m.logic.or(anyOf(m, frame.returns), thrown ? anyOf(m, thrown) : NEVER);
  // An async function's throws come back inside its promise.
  if (m.pc === frame.entry && thrown) m.escapes = escapes;
  if (run.activity !== activity || m.pc !== frame.entry || thrown?.length) run.busy.add(def);
  m.frame = caller;
  m.source = source;
  m.at = at;
  return thrown ? promiseOf(m, result, thrown) : result;
}

function bind(m: Machine, def: FunctionDef, scope: Scope, call: Call) {
  const { params, rest, all, body } = def.lower();
  const { slots } = scope;
  if (def.self) {
    slots.set(def.self, call.self);
    if (call.constructing) slots.set("%constructing", call.constructing);
  }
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

/** What a call gives without being run: where it recurses on the unknown, or only repeats work that led nowhere. */
function cutOff(m: Machine, def: FunctionDef, call: Call): Value | typeof MISSING {
  let unknownRepeats = 0;
  let onStack = false;
  for (let frame: Frame | null = m.frame; frame; frame = frame.caller) {
    if (frame.def !== def) continue;
    onStack = true;
    // Wrappers such as `withRetry` nest without recursing: they are handed a different function each time.
    if (frame.entry !== m.pc && !call.args.some(isNewFunction)) unknownRepeats++;
  }
  const tooDeep = m.frame.depth >= LIMITS.callDepth;
  if (tooDeep && !onStack) return callUnresolved(m, undefined, { ...call, name: def.name, optional: false }, false);
  const concrete = call.args.length > 0 && call.args.every((value) => isConstant(value) || value instanceof Obj) && m.run.phase !== "handler";
  if (tooDeep || unknownRepeats >= (concrete ? LIMITS.jsonDepth : LIMITS.unknownRecursion)) return mix(m, call.args);
  return isQuietRepeat(m, def, call) ? mix(m, call.args) : MISSING;

  function isNewFunction(value: Value): boolean {
    return closureOf(value) !== undefined && m.frame.depth < LIMITS.callDepth / 2 && (value as Obj).born === m.pc;
  }
}

/** Formatters and loggers are called again and again on text from outside, and nothing comes of it. */
function isQuietRepeat(m: Machine, def: FunctionDef, call: Call): boolean {
  const { run } = m;
  if (run.phase !== "handler" || m.steps < LIMITS.handlerSteps / 16 || run.busy.has(def)) return false;
  if (call.args.every((value) => isConstant(value) || value instanceof Obj)) return false;
  const marks = deepMarks(m, ...call.args).filter(isInput);
  if (marks.length > 0 && m.steps < m.budget / 2) return false;
  const counts = run.calls.get(def) ?? new Map<string, number>();
  run.calls.set(def, counts);
  const key = signature(marks);
  counts.set(key, (counts.get(key) ?? 0) + 1);
  return (counts.get(key) ?? 0) > LIMITS.quietCalls;
}
