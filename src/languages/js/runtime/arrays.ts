// Array methods, on known lists and on unknown ones alike.
import { invoke } from "../../../engine/core/calls.ts";
import { asValue, equal, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { anyOfValues, get, hasContent, set } from "../../../engine/core/heap.ts";
import { append, contains, forEachItem, isExact, itemsOf, lengthOf, replaceItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { combine, deepMarks, isInput } from "../../../engine/core/marks.ts";
import { merge } from "../../../engine/core/merge.ts";
import { joinItems } from "../../../engine/core/text.ts";
import {
  type Alternative,
  type Call,
  type Item,
  isConstant,
  isFunction,
  isList,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { callUnresolved } from "../../../engine/library/unresolved.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { some, table } from "../../table.ts";
import { asReplacement } from "./strings.ts";

type ListMethod = (m: Machine, items: Item[], call: Call) => Value;

export function arrayMethod(name: string): Native | undefined {
  const method = METHODS.get(name);
  return method && ((m, call) => method(m, itemsOf(m, call.self), call));
}

export const argumentItems = (call: Call): Item[] => call.items ?? call.args.map((value) => ({ value, when: ALWAYS }));

/** Calls the callback on each item, and hands each result over under the condition that the item is there. */
function visit(
  m: Machine,
  items: Item[],
  { self, args: [callback, receiver] }: Call,
  use: (result: Value, item: Item, index: Value) => void,
  until?: () => Cond,
): void {
  forEachItem(m, items, (item, index) => {
    m.under(not(until?.() ?? NEVER), () => {
      const result = invoke(m, callback, { self: receiver, args: [m.narrow(item.value), index, self] });
      if (m.pc !== NEVER) use(result, item, index);
    });
  });
}

function firstWhere(
  m: Machine,
  items: Item[],
  call: Call,
  wanted: boolean,
): { found: Cond; hits: (Alternative<Value> & { index: Value })[] } {
  const hits: (Alternative<Value> & { index: Value })[] = [];
  let found = NEVER;
  const use = (result: Value, item: Item, index: Value): void => {
    const test = wanted ? truthy(m, result) : not(truthy(m, result));
    if (!m.possible(test)) return;
    const when = m.logic.and(not(found), m.logic.and(item.when, m.certain(test) ? ALWAYS : test));
    hits.push({ value: item.value, when, index });
    found = m.logic.or(found, when);
  };
  visit(m, items, call, use, () => found);
  return { found, hits };
}

function find(m: Machine, items: Item[], call: Call): Value {
  const { found, hits } = firstWhere(m, items, call, true);
  return m.narrow(merge(m, [{ value: undefined, when: not(found) }, ...hits]));
}

function position(m: Machine, found: Cond, exact: Value): Value {
  if (!m.possible(found)) return -1;
  if (m.certain(found) && typeof exact === "number") return exact;
  const index = new Unknown([], "number");
  index.position = { found, atStart: () => m.logic.atom() };
  return index;
}

function flatten(m: Machine, items: Item[], depth: number): Item[] {
  return items.flatMap((item) =>
    m
      .options(item.value)
      .some(({ value }) => depth > 0 && (isList(value) || (value instanceof Unknown && value.type === "list")))
      ? m.options(item.value).flatMap(({ value, when }) => {
          const inner =
            isList(value) || (value instanceof Unknown && value.type === "list")
              ? flatten(m, itemsOf(m, value), depth - 1)
              : [{ value, when: ALWAYS }];
          return inner.map((one: Item) => ({
            value: one.value,
            when: m.logic.and(m.logic.and(item.when, when), one.when),
            many: item.many || one.many,
          }));
        })
      : [item],
  );
}

function map(m: Machine, items: Item[], call: Call): Item[] {
  const mapped: Item[] = [];
  visit(m, items, call, (value, { when, many }) => mapped.push({ value, when, many }));
  return mapped;
}

function slice(m: Machine, items: Item[], [from = 0, to]: Value[]): Item[] {
  const open = items.findIndex((item) => !isExact(item));
  if (typeof from === "number" && (to === undefined || typeof to === "number")) {
    if (open === -1 || (from >= 0 && to !== undefined && to >= 0 && to <= open)) return items.slice(from, to);
    if (from >= 0 && from <= open) return items.slice(from);
  }
  const kept = from === 0 ? ALWAYS : m.logic.atom();
  return items
    .slice(typeof from === "number" && from > 0 ? open : 0)
    .map((item) => ({ ...item, when: m.logic.and(item.when, kept), many: item.many || from !== 0 }));
}

function change(m: Machine, list: Value, items: Item[]): Value {
  if (isList(list)) replaceItems(m, list, items);
  return list;
}

function add(atStart: boolean): ListMethod {
  return (m, _, call) => {
    const { self } = call;
    if (self instanceof Obj) append(m, self, argumentItems(call), atStart);
    else if (self instanceof Unknown && !self.exactly && m.journal.epoch !== 0 && self.marks.some(isInput))
      self.marks = combine(m, [self.marks, deepMarks(m, ...call.args)]);
    return self instanceof Obj ? lengthOf(m, self) : some("number");
  };
}

function take(last: boolean): ListMethod {
  return (m, items, { self }) => {
    const end = last ? items.at(-1) : items[0];
    if (end && isExact(end)) change(m, self, last ? items.slice(0, -1) : items.slice(1));
    // A queue that is worked off is empty once each of its items has had its turn.
    else if (end && m.unknownLoops > 0) change(m, self, []);
    return !end || isExact(end) ? end?.value : anyOfValues(m, [undefined, ...items.map((item) => item.value)]);
  };
}

function sorted(m: Machine, items: Item[], compare: Value): Item[] {
  if (!items.every(isExact) || items.length > LIMITS.alternatives) return items;
  const order = (left: Item, right: Item): number => {
    const { value: one } = left;
    const { value: other } = right;
    const result = isFunction(compare)
      ? invoke(m, compare, { self: undefined, args: [one, other] })
      : isConstant(one) && isConstant(other)
        ? Number(String(one) > String(other)) - Number(String(one) < String(other))
        : 0;
    return typeof result === "number" ? result : 0;
  };
  return items.toSorted(order);
}

function reduce(m: Machine, items: Item[], { self, args }: Call): Value {
  let total = args.length > 1 ? args[1] : items[0]?.value;
  forEachItem(m, args.length > 1 || items[0]?.many ? items : items.slice(1), (item, index) => {
    const next = invoke(m, args[0], { self: undefined, args: [m.narrow(total), m.narrow(item.value), index, self] });
    total = m.choose(item.when, item.many && typeof next === "number" ? some("number") : next, total);
  });
  return m.narrow(total);
}

const indexed = (m: Machine, items: Item[], make: (index: Value, item: Item) => Value): Value =>
  m.list(items.map((item, index) => ({ ...item, value: make(items.every(isExact) ? index : some("number"), item) })));

const METHODS: Map<string, ListMethod> = table<ListMethod>({
  push: add(false),
  unshift: add(true),
  pop: take(true),
  shift: take(false),
  forEach: (m, items, call) => void visit(m, items, call, () => undefined),
  map: (m, items, call) => m.list(map(m, items, call)),
  flatMap: (m, items, call) => m.list(flatten(m, map(m, items, call), 1)),
  flat: (m, items, { args: [depth] }) =>
    m.list(flatten(m, items, typeof depth === "number" ? Math.min(depth, LIMITS.markDepth) : 1)),
  filter: (m, items, call) => {
    const kept: Item[] = [];
    visit(m, items, call, (result, item) => {
      const test = truthy(m, result);
      if (m.possible(test)) kept.push({ ...item, when: m.certain(test) ? item.when : m.logic.and(item.when, test) });
    });
    return m.list(kept);
  },
  find,
  findLast: (m, items, call) => find(m, items.toReversed(), call),
  "findIndex|findLastIndex": (m, items, call) => {
    const { found, hits } = firstWhere(m, items, call, true);
    return position(m, found, hits.length === 1 ? hits[0]?.index : undefined);
  },
  some: (m, items, call) => asValue(m, firstWhere(m, items, call, true).found),
  every: (m, items, call) => asValue(m, not(firstWhere(m, items, call, false).found)),
  includes: (m, items, { args }) => asValue(m, contains(m, items, args[0])),
  "indexOf|lastIndexOf": (m, items, { args: [wanted] }) => {
    const exact = items.every(isExact) ? items.findIndex((item) => equal(m, item.value, wanted) === ALWAYS) : -1;
    return position(m, contains(m, items, wanted), exact === -1 ? undefined : exact);
  },
  "join|toString": (m, items, { args: [separator] }) =>
    asReplacement(m, items, separator) ?? joinItems(m, items, separator ?? ","),
  slice: (m, items, { args }) => m.list(slice(m, items, args)),
  concat: (m, items, call) =>
    m.list([
      ...items,
      ...flatten(
        m,
        argumentItems(call).map((item) => asList(m, item)),
        1,
      ),
    ]),
  splice: (m, items, call) => {
    const [from, count = items.length] = call.args;
    const added = argumentItems(call).slice(2);
    const isKnown =
      typeof from === "number" &&
      typeof count === "number" &&
      items.slice(0, from < 0 ? undefined : from + count).every(isExact);
    const left = [...items];
    const removed = isKnown ? left.splice(from, count, ...added) : slice(m, items, [some("number")]);
    change(m, call.self, isKnown ? left : [...items, ...added]);
    return m.list(removed);
  },
  toSpliced: (m, items, call) => {
    const copy = m.list([...items]);
    METHODS.get("splice")?.(m, items, { ...call, self: copy });
    return copy;
  },
  with: (m, items, { args: [index, value] }) => {
    const copy = m.list([...items]);
    set(m, copy, index, value);
    return copy;
  },
  "reduce|reduceRight": reduce,
  sort: (m, items, { self, args }) => change(m, self, sorted(m, items, args[0])),
  toSorted: (m, items, { args }) => m.list([...sorted(m, items, args[0])]),
  reverse: (m, items, { self }) => change(m, self, items.toReversed()),
  toReversed: (m, items) => m.list(items.toReversed()),
  fill: (m, items, { self, args: [value] }) =>
    change(
      m,
      self,
      items.map((item) => ({ ...item, value })),
    ),
  at: (m, items, { self, args: [index] }) => {
    if (typeof index !== "number" || index >= 0) return get(m, self, index);
    return items.slice(index).every(isExact)
      ? items.at(index)?.value
      : anyOfValues(m, [undefined, ...items.map((item) => item.value)]);
  },
  "values|toArray|%iterator": (m, items) => m.list([...items]),
  keys: (m, items) => indexed(m, items, (index) => index),
  entries: (m, items) => indexed(m, items, (index, item) => m.listOf([index, item.value])),
  // A generator's result is a list here, and is stepped through by taking from its front.
  next: (m, items, call) => {
    // Its body has run already, so what is sent into it cannot be followed.
    if (call.args.length > 0) callUnresolved(m, some(), { ...call, name: "a value that is sent into a generator" });
    const [first] = items;
    return m.object({ done: asValue(m, not(first?.when ?? NEVER)), value: take(false)(m, items, call) });
  },
  return: () => undefined,
});

/** `concat` spreads a list, and an unknown is more often one than not. */
function asList(m: Machine, item: Item): Item {
  const { value } = item;
  return value instanceof Unknown && !value.type
    ? { ...item, value: m.list([{ value: get(m, value, some("number")), when: hasContent(m, value), many: true }]) }
    : item;
}
