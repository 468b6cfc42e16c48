// Functions: binding arguments to parameters, bound methods, signatures and decorators.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { isNullishCond } from "../../../engine/core/compare.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { evaluate } from "../../../engine/core/evaluate.ts";
import { anyOfValues, get, ownKeys, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import {
  type Call,
  type Closure,
  closureOf,
  externalOf,
  Host,
  hostOf,
  type Item,
  isConstant,
  isFunction,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { Expr } from "../../../ir/ir.ts";
import { describe } from "../../../libraries/lookup.ts";
import { hasNative } from "../../../libraries/python/shapes.ts";
import { type ParameterDef, PythonDef } from "../lower/functions.ts";
import { registerByDecorator } from "../sdk/shapes.ts";
import { Bound, Class, classOf, Descriptor, orElse } from "./kinds.ts";

/** The keyword under which a call holds a `**mapping` whose keys are not known. */
export const UNKNOWN_KEYWORDS = "**";

const SETS_UP = /^(__init__|__new__|__post_init__|model_post_init|__a?enter__)$/;
const ownDefaults = new WeakMap<Obj, (index: number) => Value>();

/** Works out an expression of a function's header, where the function was defined. */
function inHeader(m: Machine, { def, scope }: Closure, expr: Expr): Value {
  if (expr.kind === "const") return expr.value;
  return m.loading(() => {
    m.source = def.source;
    return evaluate(m, scope, expr);
  });
}

export function makeFunction(m: Machine, fn: Obj, defaults: Value[]): Obj {
  const closure = fn.callable as Closure;
  const def = closure.def as PythonDef;
  const defaultAt = (index: number): Value => {
    const written = def.parameters()[index]?.default;
    if (written && defaults[index] === undefined) defaults[index] = inHeader(m, closure, written()) ?? null;
    return defaults[index];
  };
  ownDefaults.set(fn, defaultAt);
  closure.arrange = (_, call) =>
    // The engine calls the methods of an object that it knows by its shape alone.
    ({
      ...arrange(
        m,
        def.parameters(),
        defaultAt,
        def.isMethod && classOf(call.self) ? prepend([call.self], call) : call,
      ),
      // What sets an object up is never left out to save steps.
      constructing: def.isMethod && [def, m.frame.def].some((one) => SETS_UP.test(one?.name ?? "")) ? fn : undefined,
    });
  return fn;
}

export const itemsIn = (call: Call): Item[] => call.items ?? call.args.map((value) => ({ value, when: ALWAYS }));

function prepend(first: Value[], call: Call): Call {
  const items = call.items && [...first.map((value) => ({ value, when: ALWAYS })), ...call.items];
  return { ...call, self: undefined, args: [...first, ...call.args], items };
}

function arrange(m: Machine, parameters: ParameterDef[], defaultAt: (index: number) => Value, call: Call): Call {
  const { named } = call;
  const open = named?.get(UNKNOWN_KEYWORDS);
  const run = call.items?.findIndex((item) => item.many) ?? -1;
  const args = parameters.map(({ name, kind, default: hasDefault }, index) => {
    if (kind === "args") return m.list(itemsIn(call).slice(run === -1 ? index : Math.min(run, index)));
    if (kind === "kwargs") return leftOver(m, parameters, call);
    const byPosition = kind !== "keyword" && index < call.args.length;
    if (!byPosition && !named?.has(name)) {
      // A spread of unknown length may reach any parameter.
      if (run !== -1 && kind !== "keyword") return anyOfValues(m, call.args.slice(run));
      if (open !== undefined) {
        const given = get(m, open, name);
        return hasDefault ? m.narrow(m.choose(isNullishCond(m, given), defaultAt(index), given)) : given;
      }
    }
    const given = byPosition ? call.args[index] : named?.get(name);
    return hasDefault ? orElse(m, given, () => defaultAt(index)) : given;
  });
  return { self: undefined, args, name: call.name };
}

function leftOver(m: Machine, parameters: ParameterDef[], call: Call): Obj {
  const taken = parameters.filter(({ kind }) => kind === "either" || kind === "keyword").map(({ name }) => name);
  return keywordsOf(m, call, taken);
}

/** A call's keyword arguments as a dict. */
export function keywordsOf(m: Machine, { named }: Pick<Call, "named">, except: string[] = []): Obj {
  const dict = m.object();
  for (const [name, value] of named ?? []) {
    if (name === UNKNOWN_KEYWORDS) dict.rest = value;
    else if (!except.includes(name)) dict.slots.set(name, value);
  }
  return dict;
}

/** A dict as keyword arguments. */
export function spreadKeywords(m: Machine, mapping: Value, named = new Map<string, Value>()): Map<string, Value> {
  const open: Value[] = [];
  for (const { value, when } of m.options(mapping)) {
    if (value instanceof Unknown || externalOf(value)) open.push(value);
    if (!(value instanceof Obj)) continue;
    for (const key of ownKeys(m, value)) named.set(key, m.choose(when, get(m, value, key), named.get(key)));
    if (value.entries?.length) open.push(Object.assign(m.object(), { entries: value.entries, rest: value.rest }));
    else if (value.rest !== undefined) open.push(value.rest);
  }
  if (named.has(UNKNOWN_KEYWORDS)) open.push(named.get(UNKNOWN_KEYWORDS));
  if (open.length > 0) named.set(UNKNOWN_KEYWORDS, anyOfValues(m, open));
  return named;
}

/** Stands in for a callee in a call that has `**mapping` among its arguments. */
export function spreading(m: Machine, callee: Value): Obj {
  return m.native((_, call) => {
    const named = new Map<string, Value>();
    for (const [name, value] of call.named ?? []) {
      if (name.startsWith("**")) spreadKeywords(m, value, named);
      else named.set(name, value);
    }
    return invoke(m, callee, { ...call, named });
  });
}

/** A bound closure stays a closure, so that the engine still sees which code it is. */
export function withArguments(m: Machine, target: Value, given: Bound["given"]): Obj {
  const complete = (call: Call): Call => {
    const completed = prepend(given.args, call);
    if (given.named) completed.named = new Map([...given.named, ...(call.named ?? [])]);
    return completed;
  };
  const bound = m.object(undefined, new Bound(target, given));
  const closure = closureOf(target);
  bound.callable = closure
    ? { ...closure, arrange: (_, call) => closure.arrange?.(m, complete(call)) ?? complete(call) }
    : (_, call) => invoke(m, target, complete(call));
  return bound;
}

/** A built-in function that becomes a method when it is put in a class. */
export function nativeMethod(m: Machine, method: (m: Machine, self: Obj, call: Call) => Value): Obj {
  const native = m.native((_, call) =>
    m.each(call.args[0], (self) =>
      self instanceof Obj
        ? method(m, self, { ...call, self, args: call.args.slice(1), items: call.items?.slice(1) })
        : undefined,
    ),
  );
  native.slots.set("%binds", true);
  return native;
}

export const binds = (value: Value): boolean =>
  value instanceof Obj && (value.slots.has("%binds") || (closureOf(value) !== undefined && !value.host));

export interface Parameter {
  name: string;
  kind: ParameterDef["kind"];
  /** Undefined where there is none. */
  default: Value;
  annotation: Value;
}

export class Signature extends Host {
  readonly parameters: Parameter[];

  constructor(parameters: Parameter[]) {
    super();
    this.parameters = parameters;
  }
}

/** The parameters that `inspect.signature` would give. Undefined for a function that is not known. */
export function signatureOf(m: Machine, given: Value, depth = 0): Parameter[] | undefined {
  const fn = m.options(given).findLast(({ value }) => isFunction(value))?.value;
  if (!(fn instanceof Obj) || depth > 20) return undefined;
  const bound = hostOf(fn, Bound);
  if (bound) {
    const all = signatureOf(m, bound.target, depth + 1);
    const left = all?.filter(({ kind }, index) => index >= bound.given.args.length || kind === "args");
    const { named } = bound.given;
    return left?.map((one) => (named?.has(one.name) ? { ...one, default: named.get(one.name) } : one));
  }
  const declared = fn.slots.has("__signature__") ? hostOf(get(m, fn, "__signature__"), Signature) : undefined;
  if (declared) return declared.parameters;
  if (fn.slots.has("__wrapped__")) return signatureOf(m, get(m, fn, "__wrapped__"), depth + 1);
  if (classOf(fn)) return signatureOf(m, m.language.intrinsic(m, "attribute", [fn, "__call__"]), depth + 1);
  const closure = closureOf(fn);
  if (!(closure?.def instanceof PythonDef)) return undefined;
  const changed = fn.slots.has("__annotations__") ? get(m, fn, "__annotations__") : undefined;
  return closure.def.parameters().map(({ name, kind, annotation }, index) => ({
    name,
    kind,
    default: ownDefaults.get(fn)?.(index),
    annotation: get(m, changed, name) ?? (annotation && inHeader(m, closure, annotation())),
  }));
}

export const parametersOf = (m: Machine, fn: Value): Parameter[] => signatureOf(m, fn) ?? [];

/** What every function knows of itself. */
export function functionAttribute(m: Machine, fn: Obj, name: string): Value {
  const def = closureOf(fn)?.def;
  if (!(def instanceof PythonDef)) return undefined;
  if (name === "__name__" || name === "__qualname__") return def.name;
  if (name === "__doc__") return def.doc();
  if (name === "__module__") return def.source.file.replace(/(\/__init__)?\.py$/, "").replaceAll("/", ".");
  if (name !== "__annotations__") return undefined;
  const hints = hintsOf(m, fn);
  set(m, fn, name, hints);
  return hints;
}

export function returnHintOf(m: Machine, fn: Value, depth = 0): Value {
  const inner = hostOf(fn, Bound)?.target ?? (fn instanceof Obj ? get(m, fn, "__wrapped__") : undefined);
  if (inner !== undefined && depth < 20) return returnHintOf(m, inner, depth + 1);
  const closure = closureOf(fn);
  const written = closure?.def instanceof PythonDef ? closure.def.returns() : undefined;
  return closure && written && inHeader(m, closure, written);
}

export function hintsOf(m: Machine, fn: Value): Obj {
  const hints = m.object();
  for (const { name, annotation } of parametersOf(m, fn))
    if (annotation !== undefined) hints.slots.set(name, annotation);
  const returns = returnHintOf(m, fn);
  if (returns !== undefined) hints.slots.set("return", returns);
  return hints;
}

/** Set on a function to the decorator that seems to check who calls it, and could not be read. */
export const GUARDED_BY = "%guarded";
const GUARDS = /auth|login|jwt|token|required|protect/i;

/** A decorator that cannot be read is taken to leave its function working as it is written. */
export function decorate(m: Machine, decorator: Value, target: Value, written: string): Value {
  return m.each(decorator, (single) => {
    const external = externalOf(single);
    const member = external && describe(external.library, external.path);
    const isRead =
      isFunction(single) || hasNative(member) || member?.mcp || member?.web || member?.carries || member?.returns;
    if (!isRead) {
      if (!member) registerByDecorator(m, single, target, written);
      if (!member && target instanceof Obj && GUARDS.test(written)) target.slots.set(GUARDED_BY, written);
      return target;
    }
    const result = callFunction(m, single, target);
    const isWrapper = target instanceof Obj && (target.callable || hostOf(target, Descriptor) || hostOf(target, Class));
    return isWrapper && (result instanceof Unknown || (isConstant(result) && external)) ? target : result;
  });
}
