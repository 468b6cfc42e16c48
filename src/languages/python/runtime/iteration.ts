// The built-in functions that go through collections, and `itertools`.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { asValue } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER, not } from "../../../engine/core/conditions.ts";
import { callWith } from "../../../engine/core/evaluate.ts";
import { anyOfValues } from "../../../engine/core/heap.ts";
import { forEachItem, isExact, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf, merge } from "../../../engine/core/merge.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  type Alternative,
  type Call,
  type Item,
  isNullish,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { some } from "../../table.ts";
import { callMethod, hasSpecial } from "./attributes.ts";
import { raise } from "./errors.ts";
import { sliceItems } from "./items.ts";
import { argument, type RuntimeModule } from "./kinds.ts";
import { keepWhere, one, sorted } from "./lists.ts";
import { binary } from "./operators.ts";
import { truth } from "./truth.ts";

export function mapOver(m: Machine, items: readonly Item[], change: (value: Value, index: Value) => Value): Obj {
  const changed: Item[] = [];
  forEachItem(m, items, ({ value, when, many }, index) => {
    const result = change(m.narrow(value), index);
    if (m.pc !== NEVER) changed.push({ value: result, when, many });
  });
  return m.list(changed);
}

const anyNumberOf = (value: Value, when = ALWAYS): Item[] => [{ value, when, many: true }];

function range(m: Machine, { args }: Call): Value {
  const [start, stop, step = 1] = args.length === 1 ? [0, args[0]] : args;
  if (typeof start !== "number" || typeof stop !== "number" || typeof step !== "number" || step === 0)
    return m.list(anyNumberOf(mix(m, args, { kind: "inert" }, "number"), m.logic.atom()));
  const length = Math.max(0, Math.ceil((stop - start) / step));
  const most = m.run.phase === "handler" ? LIMITS.numbers : LIMITS.knownRounds;
  return length > most
    ? m.list(anyNumberOf(some("number")))
    : m.listOf(Array.from({ length }, (_, index) => start + index * step));
}

/** In a handler, one round with any number stands for all the rounds of a counted loop. */
export function anyRound(m: Machine, counted: Value): Value {
  if (counted === undefined) return m.list(anyNumberOf(some("number")));
  const items = itemsOf(m, counted);
  if (m.run.phase !== "handler" || items.length < 2) return counted;
  return m.list(anyNumberOf(some("number"), anyOf(m, items)));
}

/** The characters of a text that is not known, after two rounds that stand for any earlier ones. */
export function scan(m: Machine, text: Value): Value {
  if (!(text instanceof Unknown) || text.type !== "string" || m.run.phase !== "handler") return text;
  const earlier = () => ({ value: some("string"), when: m.logic.atom() });
  return m.list([earlier(), earlier(), ...itemsOf(m, text)]);
}

function zip(m: Machine, { args }: Call): Obj {
  const lists = args.map((value) => itemsOf(m, value));
  const rows: Item[] = [];
  for (let index = 0; lists.length > 0 && lists.every((list) => index < list.length); index++) {
    const cells = lists.map((list) => list[index] as Item);
    if (cells.every(isExact)) rows.push(one(m.listOf(cells.map((cell) => cell.value))));
    else {
      // From here on, any item of one list may meet any of another.
      const rests = lists.map((list) => list.slice(index));
      const when = rests.reduce((all, rest) => m.logic.and(all, anyOf(m, rest)), ALWAYS);
      const row = m.listOf(
        rests.map((rest) =>
          anyOfValues(
            m,
            rest.map((item) => item.value),
          ),
        ),
      );
      return m.list([...rows, ...anyNumberOf(row, when)]);
    }
  }
  return m.list(rows);
}

function next(m: Machine, { args }: Call): Value {
  const [iterator, fallback] = args;
  const special = ["__next__", "__anext__"].find((name) => hasSpecial(m, iterator, name));
  if (special) return callMethod(m, iterator, special);
  const items = itemsOf(m, iterator);
  if (items[0] && isExact(items[0]) && iterator instanceof Obj && iterator.items)
    return callMethod(m, iterator, "__next__");
  const firsts: Alternative<Value>[] = [];
  let none = ALWAYS;
  for (const { value, when } of items) {
    firsts.push({ value, when: m.logic.and(none, when) });
    none = m.logic.and(none, not(when));
  }
  if (args.length < 2 && !m.certain(none)) m.under(none, () => raise(m, "StopIteration"));
  return m.narrow(merge(m, [{ value: fallback, when: none }, ...firsts]));
}

const extreme =
  (pick: (...numbers: number[]) => number): Native =>
  (m, { args, named }) => {
    const items = args.length === 1 ? itemsOf(m, args[0]) : args.map(one);
    const values = items.map((item) => item.value);
    if (!named?.has("key") && values.length < LIMITS.alternatives && values.every((value) => typeof value === "number"))
      if (values.length > 0 && items.every(isExact)) return pick(...values);
    const isNumber = (value: Value) =>
      typeof value === "number" || (value instanceof Unknown && value.type === "number");
    if (values.some((value) => m.options(value).some((option) => isNumber(option.value))))
      return mix(m, values, { kind: "inert" }, "number");
    return anyOfValues(m, named?.has("default") ? [...values, named.get("default")] : values);
  };

export function fold(m: Machine, items: Item[], start: Value, step: (total: Value, value: Value) => Value): Value {
  let total = start;
  forEachItem(m, items, ({ value, when, many }) => {
    const result = step(m.narrow(total), m.narrow(value));
    total = m.choose(when, many && typeof result === "number" ? some("number") : result, total);
  });
  return m.narrow(total);
}

const filter =
  (wanted: boolean): Native =>
  (m, { args: [test, values] }) =>
    m.list(
      keepWhere(m, itemsOf(m, values), (value) => {
        const holds = truth(m, isNullish(test) ? value : callFunction(m, test, value));
        return wanted ? holds : not(holds);
      }),
    );

const starMap: Native = (m, { args: [fn, rows] }) =>
  mapOver(m, itemsOf(m, rows), (row) => invoke(m, fn, callWith(undefined, itemsOf(m, row))));

const anyThat = (m: Machine, values: Value, wanted: boolean) =>
  anyOf(
    m,
    keepWhere(m, itemsOf(m, values), (value) => (wanted ? truth(m, value) : not(truth(m, value)))),
  );

export const ITERATING: Record<string, Native> = {
  range,
  zip: (m, call) => zip(m, call),
  "next|anext": next,
  "iter|aiter": (m, { args }) =>
    m.list(args.length > 1 ? anyNumberOf(callFunction(m, args[0]), m.logic.atom()) : [...itemsOf(m, args[0])]),
  reversed: (m, { args }) => m.list(itemsOf(m, args[0]).toReversed()),
  sorted: (m, call) => m.list([...sorted(m, itemsOf(m, call.args[0]), call)]),
  enumerate: (m, call) =>
    mapOver(m, itemsOf(m, call.args[0]), (value, index) =>
      m.listOf([binary(m, "+", index, argument(call, 1, "start") ?? 0), value]),
    ),
  map: (m, { args: [fn, ...lists] }) =>
    lists.length === 1
      ? mapOver(m, itemsOf(m, lists[0]), (value) => callFunction(m, fn, value))
      : starMap(m, { self: undefined, args: [fn, zip(m, { self: undefined, args: lists })] }),
  filter: filter(true),
  any: (m, { args }) => asValue(m, anyThat(m, args[0], true)),
  all: (m, { args }) => asValue(m, not(anyThat(m, args[0], false))),
  min: extreme(Math.min),
  max: extreme(Math.max),
  sum: (m, call) =>
    fold(m, itemsOf(m, call.args[0]), argument(call, 1, "start") ?? 0, (total, value) => binary(m, "+", total, value)),
};

const chained = (m: Machine, lists: Item[]): Obj =>
  m.list(
    lists.flatMap((list) =>
      itemsOf(m, list.value).map((item) => ({
        ...item,
        when: m.logic.and(list.when, item.when),
        many: item.many || list.many,
      })),
    ),
  );

export const ITERTOOLS: RuntimeModule = {
  functions: {
    starmap: starMap,
    filterfalse: filter(false),
    "takewhile|dropwhile": (m, { args }) => m.list(sliceItems(m, itemsOf(m, args[1]), some("number"), undefined)),
    zip_longest: (m, call) => zip(m, call),
    islice: (m, { args: [values, ...bounds] }) => {
      const [from, to] = bounds.length === 1 ? [0, bounds[0]] : bounds;
      return m.list(sliceItems(m, itemsOf(m, values), from ?? 0, to ?? undefined));
    },
    "cycle|accumulate|compress": (m, { args }) => m.list([...itemsOf(m, args[0])]),
    repeat: (m, { args }) => m.list(anyNumberOf(args[0])),
    count: (m) => m.list(anyNumberOf(some("number"))),
    batched: (m, { args }) => m.list(anyNumberOf(args[0])),
    groupby: (m, call) =>
      mapOver(m, itemsOf(m, call.args[0]), (value) => {
        const key = argument(call, 1, "key");
        return m.listOf([isNullish(key) ? value : callFunction(m, key, value), m.listOf([value])]);
      }),
    product: (m, { args }) => {
      let rows = [{ values: [] as Value[], when: ALWAYS, many: false }];
      for (const list of args) {
        const items = itemsOf(m, list);
        m.tick(rows.length * items.length);
        rows = rows.flatMap((row) =>
          items.map((item) => ({
            values: [...row.values, item.value],
            when: m.logic.and(row.when, item.when),
            many: row.many || !!item.many,
          })),
        );
      }
      return m.list(rows.map(({ values, when, many }) => ({ value: m.listOf(values), when, many })));
    },
  },
  values: {
    chain: (m) => {
      const chain = m.native((_, { args, items }) => chained(m, items ?? args.map(one)));
      chain.slots.set(
        "from_iterable",
        m.native((_, { args }) => chained(m, itemsOf(m, args[0]))),
      );
      return chain;
    },
  },
};
