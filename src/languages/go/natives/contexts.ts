// `context`, `sync` and `time`.

import { callFunction } from "../../../engine/core/calls.ts";
import { asValue, truthy } from "../../../engine/core/compare.ts";
import { type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { anyOfValues, get, set } from "../../../engine/core/heap.ts";
import { deleteEntry, forEachItem } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { closureOf, Host, hostOf, isFunction, MISSING, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { some } from "../../table.ts";
import { keyOf, lookUp, makeMap, setIndex } from "../runtime/collections.ts";
import { go, sleep, waitIfServing } from "../runtime/concurrency.ts";
import { mayFail, tuple } from "../runtime/errors.ts";
import { byMember, Foreign, foreign, handle, type MemberNative } from "../runtime/foreign.ts";
import { arithmetic, isEqual } from "../runtime/operators.ts";
import { pointeeOf, storeThrough } from "../runtime/pointers.ts";
import { range } from "../runtime/ranges.ts";
import { parses } from "./format.ts";
import { parsesTime } from "./validators.ts";

class Context extends Host {
  readonly parent: Value;
  readonly entry: [key: Value, value: Value] | undefined;

  constructor(parent: Value, entry?: [Value, Value]) {
    super();
    this.parent = parent;
    this.entry = entry;
  }
}

function derived(
  m: Machine,
  parent: Value,
  entry?: [Value, Value],
  timeout = hostOf(parent, Context) && get(m, parent, "timeout"),
): Obj {
  const context = handle(m, "context", "Context", new Context(parent, entry));
  context.slots.set("timeout", timeout);
  return context;
}

export const background = (m: Machine): Obj => m.singleton(background, () => derived(m, undefined));
const isBareContext = (m: Machine, value: Value) => m.options(value).some((option) => hostOf(option.value, Context));

/** A struct that embeds a context is one too. */
export const isContext = (m: Machine, value: Value): boolean =>
  isBareContext(m, value) ||
  m
    .options(value)
    .some(
      ({ value: one }) => one instanceof Obj && one.slots.has("Context") && isBareContext(m, get(m, one, "Context")),
    );

/** What HTTP middleware has put into the context of a request. */
const carried = (m: Machine) => m.singleton(carried, (): { key: Value; value: Value; when: Cond }[] => []);

/** Once a large server has used many steps, a call that can come over stdio is taken to. */
export function mayComeOverHttp(m: Machine): boolean {
  const isOpen = (ways: { when: Cond }[]) => ways.some(({ when }) => m.possible(when));
  return isOpen(m.registry.sockets) && (m.spent < LIMITS.patientServerSteps || !isOpen(m.registry.served));
}

function fromTransport(m: Machine, key: Value): Value {
  if (m.run.phase !== "handler") return null;
  const { served, sockets } = m.registry;
  // A transport that was not seen may have put anything there.
  if (served.length + sockets.length === 0) return new Unknown();
  if (!mayComeOverHttp(m)) return null;
  const found = carried(m).filter((entry) => m.possible(m.logic.and(entry.when, isEqual(m, entry.key, key))));
  return anyOfValues(m, [null, ...found.slice(-2).map(({ value }) => value)]);
}

function valueIn(m: Machine, context: Value, key: Value): Value {
  return m.each(context, (single) => {
    const host = hostOf(single, Context);
    if (!host) return single === undefined ? fromTransport(m, key) : new Unknown();
    const found = host.entry ? isEqual(m, host.entry[0], key) : NEVER;
    return m.branch(
      found,
      () => host.entry?.[1],
      () => valueIn(m, host.parent, key),
    );
  });
}

const cancellable = (m: Machine, context: Value) =>
  tuple(
    m,
    context,
    m.native(() => undefined),
  );

export const CONTEXTS = byMember({
  "Background|TODO": background,
  WithValue: (m, [parent, key, value]) => {
    if (m.run.phase === "request") carried(m).push({ key, value, when: m.pc });
    return derived(m, parent, [key, value]);
  },
  WithoutCancel: (_, [parent]) => parent,
  "WithCancel|WithCancelCause|NotifyContext": (m, [parent]) => cancellable(m, parent),
  "WithTimeout|WithDeadline|WithTimeoutCause|WithDeadlineCause": (m, [parent]) =>
    cancellable(m, derived(m, parent, undefined, true)),
  "Context#.Value": (m, [key], { self }) => valueIn(m, self, key),
  "Context#.Err": mayFail,
});

/** A library's call that takes a context and gives one back, alone or with something of its own. */
export const passesContext: MemberNative = (m, args, _, { module, path }) => {
  const context = args.find((value) => isContext(m, value)) ?? args[0];
  return path.endsWith("Start") ? tuple(m, context, handle(m, module, "Span")) : context;
};

function entriesOf(m: Machine, holder: Value): Value {
  return m.each(holder, (single) => {
    if (!(single instanceof Obj)) return single;
    if (!single.slots.has("%map")) {
      // It has been there, empty, for as long as its holder has.
      const make = () => Object.assign(makeMap(m), { born: single.born });
      single.slots.set("%map", single.epoch === 0 ? m.loading(make) : make());
    }
    return get(m, single, "%map");
  });
}

function load(m: Machine, holder: Value, key: Value): Value {
  return m.each(entriesOf(m, holder), (map) => {
    const [value, there] = lookUp(m, map, key, true);
    return tuple(m, value ?? null, asValue(m, there));
  });
}

const held = (m: Machine, holder: Value): Value =>
  get(m, holder, "%value") ?? (/^(?:Value|Pointer)$/.test(hostOf(holder, Foreign)?.name ?? "") ? null : undefined);

function once(m: Machine, holder: Value, action: Value): Value {
  m.under(not(truthy(m, get(m, holder, "%done"))), () => {
    set(m, holder, "%done", true);
    set(m, holder, "%value", callFunction(m, action));
  });
  return get(m, holder, "%value");
}

export const SYNC = byMember({
  "Once#.Do": (m, [action], { self }) => void once(m, self, action),
  "OnceFunc|OnceValue|OnceValues": (m, [action]) => {
    const holder = m.object();
    return m.native(() => once(m, holder, action));
  },
  "WaitGroup#|Group#.Go|TryGo": (m, [action]) => go(m, action),
  "WaitGroup#|Group#.Wait": (m) => {
    if (m.run.phase === "startup") waitIfServing(m);
    return mayFail(m);
  },
  WithContext: (m, [context], _, { module }) => tuple(m, foreign(m, module, "Group"), context),
  "Group#.Do": (m, [, action]) => {
    const results = callFunction(m, action);
    return tuple(m, get(m, results, 0), get(m, results, 1), false);
  },
  "Pool#.Get": (m, _, { self }) =>
    m.each(get(m, self, "New"), (make) => (isFunction(make) ? callFunction(m, make) : null)),
  "Map#.Store|Swap": (m, [key, value], { self }) => setIndex(m, entriesOf(m, self), key, value),
  "Map#.Load|LoadAndDelete": (m, [key], { self }) => load(m, self, key),
  "Map#.LoadOrStore": (m, [key, value], { self }) => {
    const found = load(m, self, key);
    const there = truthy(m, get(m, found, 1));
    m.under(not(there), () => setIndex(m, entriesOf(m, self), key, value));
    return tuple(m, m.choose(there, get(m, found, 0), value), asValue(m, there));
  },
  "Map#.Delete": (m, [key], { self }) =>
    m.each(entriesOf(m, self), (map) => void (map instanceof Obj && deleteEntry(m, map, keyOf(m, key)))),
  "Map#.Range": (m, [visit], { self }) =>
    void forEachItem(m, range(m, entriesOf(m, self)), ({ key, value }) => callFunction(m, visit, key, value)),
  "Mutex#|RWMutex#.TryLock|TryRLock": () => true,
});

export const ATOMIC = byMember({}, (m, args, { self }, { path }) => {
  const isMethod = path.includes("#");
  const old = isMethod ? held(m, self) : pointeeOf(m, args[0]);
  const put = (value: Value) => (isMethod ? set(m, self, "%value", value) : storeThrough(m, args[0], value));
  if (path.includes("Load")) return old;
  if (path.includes("CompareAndSwap")) {
    const same = isEqual(m, old, args.at(-2));
    m.under(same, () => put(args.at(-1)));
    return asValue(m, same);
  }
  const value = path.includes("Add") ? arithmetic(m, "+", old, args.at(-1)) : args.at(-1);
  put(value);
  return path.includes("Add") ? value : old;
});

export const TIME = byMember(() => ({
  Sleep: (m) => sleep(m),
  "Parse|ParseInLocation": parsesTime,
  ParseDuration: parses("duration"),
  Duration: (_, [count]) => count,
  AfterFunc: (m, [, action]) => {
    callLater(m, action, { self: undefined, args: [] });
    return handle(m, "time", "Timer");
  },
}));

/** A function that a library calls at once, as one that retries does. */
export const callsNow: MemberNative = (m, args) => {
  const action = args.find(closureOf);
  return action ? (callFunction(m, action, ...args.filter((value) => isContext(m, value)), some()) ?? null) : MISSING;
};

/** All the values that have been put into a context. */
export const valuesIn = (m: Machine, context: Value): Value[] =>
  m.options(context).flatMap(({ value }) => {
    const host = hostOf(value, Context);
    return host ? [host.entry?.[1], ...valuesIn(m, host.parent)] : [];
  });
