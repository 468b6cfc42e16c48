import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER, not } from "../../../engine/core/conditions.ts";
import { catching } from "../../../engine/core/execute.ts";
import { anyOfValues } from "../../../engine/core/heap.ts";
import { forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf, merge } from "../../../engine/core/merge.ts";
import { awaited, Outcome, promiseOf } from "../../../engine/core/promises.ts";
import { rejoined } from "../../../engine/core/summary.ts";
import {
  type Alternative,
  closureOf,
  hostOf,
  type Item,
  isConstant,
  type Native,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { table } from "../../table.ts";
import { Namespace } from "../loader.ts";

/** Runs `action` as an async function would: what it throws goes into the promise. */
export function asPromise(m: Machine, action: () => Value): Obj {
  const start = m.pc;
  let value: Value;
  const thrown = catching(m, false, () => {
    value = action();
  });
  m.pc = thrown.length === 0 ? m.pc : rejoined(m, start, [m.pc, ...thrown.map(({ when }) => when)]);
  return promiseOf(m, value, thrown);
}

export function chained(m: Machine, promise: Value, onValue: Value, onError: Value): Obj {
  return asPromise(m, () => {
    const start = m.pc;
    let value: Value;
    const thrown = catching(m, !isConstant(onError), () => {
      // `import()` of one of the package's own files gives the module itself, and cannot fail.
      if (!hostOf(promise, Namespace)) m.mayThrow();
      value = awaited(m, promise);
    });
    const results: Alternative<Value>[] = [];
    const follow = (handler: Value, given: Value): void => {
      const result = m.each(handler, (one) => (isConstant(one) ? given : awaited(m, callFunction(m, one, given))));
      if (m.pc !== NEVER) results.push({ value: result, when: m.pc });
    };
    if (m.pc !== NEVER) follow(onValue, value);
    const { forkedAt } = m;
    m.enter(anyOf(m, thrown));
    if (m.pc !== NEVER && !isConstant(onError)) follow(onError, merge(m, thrown));
    else m.raise(merge(m, thrown));
    m.pc = rejoined(
      m,
      start,
      results.map(({ when }) => when),
    );
    m.forkedAt = forkedAt;
    return merge(m, results);
  });
}

export const PROMISE_METHODS = table({
  // biome-ignore lint/suspicious/noThenProperty: this is the table of a promise's methods
  then: (m, { self, args }) => chained(m, self, args[0], args[1]),
  catch: (m, { self, args }) => chained(m, self, undefined, args[0]),
  finally: (m, { self, args }) => {
    callFunction(m, args[0]);
    return self;
  },
});

function pending(m: Machine): { promise: Obj; resolve: Obj; reject: Obj } {
  const outcome = new Outcome();
  const settler = (how: "fulfilled" | "rejected") =>
    m.native((_, { args }) => void outcome.settle(m, how, args[0], m.pc));
  return { promise: m.object(undefined, outcome), resolve: settler("fulfilled"), reject: settler("rejected") };
}

export const promiseConstructor: Native = (m, { args: [executor] }) => {
  const { promise, resolve, reject } = pending(m);
  const entry = m.pc;
  const thrown = catching(m, false, () => callFunction(m, executor, resolve, reject));
  for (const { value, when } of thrown) hostOf(promise, Outcome)?.settle(m, "rejected", value, when);
  m.pc = entry;
  hostOf(promise, Outcome)?.summarise(m);
  return promise;
};

function gather(m: Machine, promises: Value, each: (promise: Value) => Value): Obj {
  return asPromise(m, () => {
    const results: Item[] = [];
    forEachItem(m, itemsOf(m, promises), (item) => results.push({ ...item, value: each(item.value) }));
    return m.list(results);
  });
}

export const PROMISE_STATICS = table({
  resolve: (m, { args }) => promiseOf(m, args[0]),
  reject: (m, { args }) => promiseOf(m, undefined, [{ value: args[0], when: ALWAYS }]),
  all: (m, { args }) => gather(m, args[0], (promise) => awaited(m, promise)),
  allSettled: (m, { args }) => {
    const fulfilled = m.native((_, call) => m.object({ status: "fulfilled", value: call.args[0] }));
    const rejected = m.native((_, call) => m.object({ status: "rejected", reason: call.args[0] }));
    return gather(m, args[0], (promise) => awaited(m, chained(m, promise, fulfilled, rejected)));
  },
  // The other runners are time limits, which never give a value.
  "race|any": (m, { args }) => {
    const runners = itemsOf(m, args[0])
      .map((item) => item.value)
      .filter((value) => hostOf(value, Outcome)?.fulfilled.length !== 0);
    return asPromise(m, () => (runners.length > 0 ? awaited(m, anyOfValues(m, runners)) : new Unknown()));
  },
  try: (m, { args: [action, ...args] }) => asPromise(m, () => awaited(m, callFunction(m, action, ...args))),
  withResolvers: (m) => m.object(pending(m)),
});

/** A library's function is described by its result already. The program's own gets a callback. */
export const promisify: Native = (m, { args: [target] }) =>
  m.each(target, (callee) => {
    if (!closureOf(callee)) return callee;
    return m.native((_, call) => {
      const { promise, resolve, reject } = pending(m);
      const done = m.native((__, { args: [error, value] }) => {
        const failed = truthy(m, error);
        m.under(failed, () => callFunction(m, reject, error));
        m.under(not(failed), () => callFunction(m, resolve, value));
        return undefined;
      });
      invoke(m, callee, { self: call.self, args: [...call.args, done] });
      return promise;
    });
  });
