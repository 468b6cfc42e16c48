// The methods of lists, tuples, deques and sets.
import { callFunction } from "../../../engine/core/calls.ts";
import { asValue } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { anyOfValues } from "../../../engine/core/heap.ts";
import { append, isExact, itemsOf, replaceItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { combine, deepMarks, isInput } from "../../../engine/core/marks.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import {
  type Call,
  hostOf,
  type Item,
  isConstant,
  isList,
  isNullish,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { some, table } from "../../table.ts";
import { SetOf } from "./kinds.ts";
import { isIn, isSubset, same } from "./truth.ts";

export const one = (value: Value): Item => ({ value: value ?? null, when: ALWAYS });

/** Leaves out the items that are certainly among `known` or earlier in the list. */
function distinct(items: Item[], known: Item[] = []): Item[] {
  const seen = new Set(known.filter(isExact).map((item) => item.value));
  return items.filter((item) => !seen.has(item.value) && (!isExact(item) || seen.add(item.value)));
}

export const makeSet = (m: Machine, items: Item[]): Obj =>
  Object.assign(m.list(distinct(items)), { host: new SetOf() });

export function extend(m: Machine, self: Value, items: Item[], atStart = false): undefined {
  if (self instanceof Obj) append(m, self, hostOf(self, SetOf) ? distinct(items, self.items) : items, atStart);
  else if (self instanceof Unknown && !self.exactly && m.journal.epoch !== 0 && self.marks.some(isInput))
    self.marks = combine(m, [self.marks, deepMarks(m, ...items.map((item) => item.value))]);
}

export function keepWhere(m: Machine, items: Item[], keeps: (value: Value) => Cond): Item[] {
  return items.flatMap((item) => {
    let test = NEVER;
    m.under(item.when, () => {
      test = keeps(m.narrow(item.value));
    });
    return m.possible(test) ? [m.certain(test) ? item : { ...item, when: m.logic.and(item.when, test) }] : [];
  });
}

function change(m: Machine, self: Value, items: Item[]): undefined {
  if (isList(self)) replaceItems(m, self, items);
}

function take(m: Machine, self: Value, items: Item[], index: Value): Value {
  const at = typeof index === "number" ? (index < 0 ? items.length + index : index) : undefined;
  const passed = at === undefined ? items : (index as number) < 0 ? items.slice(at) : items.slice(0, at + 1);
  if (at !== undefined && passed.every(isExact)) {
    change(m, self, items.toSpliced(at, 1));
    return items[at]?.value;
  }
  // A queue that is worked off is empty once each of its items has had its turn.
  if (m.unknownLoops > 0) change(m, self, []);
  return anyOfValues(
    m,
    items.map((item) => item.value),
  );
}

export function sorted(m: Machine, items: Item[], { named }: Call): Item[] {
  const key = named?.get("key");
  if (!items.every(isExact) || items.length > LIMITS.alternatives) return items;
  const keys = new Map(items.map((item) => [item, isNullish(key) ? item.value : callFunction(m, key, item.value)]));
  if (![...keys.values()].every(isConstant)) return items;
  const rank = (item: Item) => keys.get(item) as number;
  const ordered = items.toSorted((left, right) => Number(rank(left) > rank(right)) - Number(rank(left) < rank(right)));
  return named?.get("reverse") === true ? ordered.reverse() : ordered;
}

const all = (m: Machine, { args }: Call) => args.flatMap((value) => itemsOf(m, value));
const common = (m: Machine, items: Item[], other: Value) => keepWhere(m, items, (value) => isIn(m, value, other));
const without = (m: Machine, items: Item[], other: Value) => keepWhere(m, items, (value) => not(isIn(m, value, other)));

export const LIST_METHODS = table<(m: Machine, items: Item[], call: Call) => Value>({
  "append|add": (m, _, { self, args }) => extend(m, self, [one(args[0])]),
  appendleft: (m, _, { self, args }) => extend(m, self, [one(args[0])], true),
  "extend|update": (m, _, call) => extend(m, call.self, all(m, call)),
  insert: (m, items, { self, args: [index, value] }) => {
    if (typeof index !== "number" || index === 0 || !isList(self)) return extend(m, self, [one(value)], index === 0);
    return change(m, self, items.toSpliced(index, 0, one(value)));
  },
  pop: (m, items, { self, args: [index = -1] }) => take(m, self, items, index),
  popleft: (m, items, { self }) => take(m, self, items, 0),
  "remove|discard": (m, items, { self, args: [unwanted] }) =>
    change(
      m,
      self,
      items.filter((item) => item.many || !m.certain(same(m, item.value, unwanted))),
    ),
  clear: (m, _, { self }) => change(m, self, []),
  copy: (m, items, { self }) => (hostOf(self, SetOf) ? makeSet(m, items) : m.list([...items])),
  reverse: (m, items, { self }) => change(m, self, items.toReversed()),
  sort: (m, items, call) => change(m, call.self, sorted(m, items, call)),
  "index|count": (_, items, { name, args: [wanted] }) => {
    if (!isConstant(wanted) || !items.every((item) => isExact(item) && isConstant(item.value))) return some("number");
    const values = items.map((item) => item.value);
    return name === "index" ? values.indexOf(wanted) : values.filter((value) => value === wanted).length;
  },
  "union|symmetric_difference": (m, items, call) => makeSet(m, [...items, ...all(m, call)]),
  intersection: (m, items, { args }) => makeSet(m, common(m, items, args[0])),
  difference: (m, items, { args }) => makeSet(m, without(m, items, args[0])),
  intersection_update: (m, items, { self, args }) => change(m, self, common(m, items, args[0])),
  difference_update: (m, items, { self, args }) => change(m, self, without(m, items, args[0])),
  issubset: (m, _, { self, args }) => asValue(m, isSubset(m, self, args[0])),
  issuperset: (m, _, { self, args }) => asValue(m, isSubset(m, args[0], self)),
  isdisjoint: (m, items, { args }) => asValue(m, not(anyOf(m, common(m, items, args[0])))),
  // A generator is the list of what it yields.
  "__next__|__anext__|send|asend": (m, items, { self }) => take(m, self, items, 0),
  "close|aclose": () => undefined,
});
