// Dicts, and unknown values that are used as dicts.
import { callFunction } from "../../../engine/core/calls.ts";
import { isNullishCond, whether } from "../../../engine/core/compare.ts";
import { type Cond, not } from "../../../engine/core/conditions.ts";
import { copyProperties, get, ownKeys, propertiesOf, remove, set } from "../../../engine/core/heap.ts";
import {
  deleteEntry,
  EVERY_KEY,
  forEachItem,
  isExact,
  itemsOf,
  lookUpEntry,
  putEntry,
} from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import {
  type Call,
  type Item,
  identity,
  isConstant,
  isList,
  isOpen,
  Obj,
  type Single,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { table } from "../../table.ts";
import { callMethod, hasSpecial } from "./attributes.ts";
import { keywordsOf } from "./functions.ts";
import { argument, isDict, orElse, plain, whenAbsent } from "./kinds.ts";

/** Equal tuples are one key. */
function keyFor(m: Machine, key: Single): Single {
  if (!isList(key) || !key.items.every(isExact)) return key;
  return m.singleton(`tuple ${key.items.map(({ value }) => identity(value)).join()}`, () => key);
}

const isEntryKey = (key: Single) => (typeof key === "string" ? key[0] === "%" : !isOpen(key));

/** Undefined where the key is not there. */
export function valueAt(m: Machine, dict: Single, given: Value): Value {
  return m.each(plain(m, given), (key) =>
    dict instanceof Obj && isEntryKey(key) ? lookUpEntry(m, dict, keyFor(m, key)) : get(m, dict, key),
  );
}

export function putValue(m: Machine, dict: Single, given: Value, value: Value): undefined {
  const key = m.narrow(plain(m, given));
  const owner = dict instanceof Obj ? dict.slots.get("%owner") : undefined;
  if (owner instanceof Obj) set(m, owner, key, value);
  m.each(key, (single) =>
    dict instanceof Obj && isEntryKey(single)
      ? void putEntry(m, dict, keyFor(m, single), value ?? null)
      : void set(m, dict, single, value ?? null),
  );
}

export function removeKey(m: Machine, dict: Single, key: Value): undefined {
  if (dict instanceof Obj && dict.entries) deleteEntry(m, dict, plain(m, key));
  m.each(plain(m, key), (single) => void remove(m, dict, single));
}

/** Of what is not known, a key that holds `None` cannot be told from one that is missing. */
function whenMissing(m: Machine, dict: Single, key: Value, value: Value): Cond {
  if (dict instanceof Obj && (dict.rest === undefined || (typeof key === "string" && dict.slots.has(key))))
    return whenAbsent(m, value);
  return isNullishCond(m, value);
}

export const hasKey = (m: Machine, dict: Single, key: Value): Cond =>
  whether(m, key, (single) => not(whenMissing(m, dict, single, valueAt(m, dict, single))));

function valueOr(m: Machine, dict: Single, key: Value, fallback: Value): Value {
  const value = valueAt(m, dict, key);
  if (fallback === undefined || fallback === null) return orElse(m, value, () => null);
  return m.branch(
    whenMissing(m, dict, key, value),
    () => fallback,
    () => m.narrow(value),
  );
}

export function entriesOf(m: Machine, dict: Value): Item[] {
  return propertiesOf(m, dict).map((item) =>
    item.many && (isConstant(item.key) || item.key instanceof Obj) ? { ...item, many: false } : item,
  );
}

export function update(m: Machine, dict: Single, source: Value): undefined {
  m.each(source, (given) => {
    const isMapping = isDict(given) || (given instanceof Unknown && given.type !== "list");
    const owner = dict instanceof Obj ? dict.slots.get("%owner") : undefined;
    if (isMapping && owner instanceof Obj) copyProperties(m, owner, given);
    if (isMapping && dict instanceof Obj) return void copyProperties(m, dict, given);
    if (given instanceof Obj && given.external && !given.parent && dict instanceof Obj)
      return void copyProperties(m, dict, given);
    const pairs = hasSpecial(m, given, "items") ? callMethod(m, given, "items") : given;
    if (isMapping) forEachItem(m, entriesOf(m, given), ({ key, value }) => putValue(m, dict, key, value));
    else forEachItem(m, itemsOf(m, pairs), ({ value }) => putValue(m, dict, get(m, value, 0), get(m, value, 1)));
    return undefined;
  });
}

export function makeDict(m: Machine, call: Pick<Call, "args" | "named">): Obj {
  const dict = m.object();
  dict.madeAt = m.site();
  update(m, dict, call.args[0]);
  if (call.named) update(m, dict, keywordsOf(m, call));
  m.registry.noteObject(m, dict);
  return dict;
}

/** What a `defaultdict` makes for a key that it lacks. */
export function filledIn(m: Machine, dict: Obj, key: Value): Value {
  const made = callFunction(m, dict.slots.get("%default") as Value);
  putValue(m, dict, key, made);
  return made;
}

const listing = (pick: (m: Machine, entry: Item) => Value) => (m: Machine, self: Single) =>
  m.list(entriesOf(m, self).map((entry) => ({ value: pick(m, entry), when: entry.when, many: entry.many })));

const pairs = listing((m, { key, value }) => m.listOf([key, value]));

export const DICT_METHODS = table<(m: Machine, self: Single, call: Call) => Value>({
  get: (m, self, call) => valueOr(m, self, argument(call, 0, "key"), argument(call, 1, "default")),
  keys: listing((_, { key }) => key),
  values: listing((_, { value }) => value),
  "items|most_common": pairs,
  pop: (m, self, { args: [key, fallback] }) => {
    const value = valueOr(m, self, key, fallback);
    removeKey(m, self, key);
    return value;
  },
  popitem: (m, self) => get(m, pairs(m, self), 0),
  setdefault: (m, self, { args: [key, fallback] }) => {
    const value = valueOr(m, self, key, fallback);
    m.under(not(hasKey(m, self, key)), () => putValue(m, self, key, fallback));
    return value;
  },
  update: (m, self, call) => update(m, self, call.args[0]) ?? (call.named && update(m, self, keywordsOf(m, call))),
  copy: (m, self) => (self instanceof Obj ? makeDict(m, { args: [self] }) : self),
  clear: (m, self) => {
    if (!(self instanceof Obj)) return undefined;
    deleteEntry(m, self, EVERY_KEY);
    for (const key of ownKeys(m, self)) remove(m, self, key);
    return undefined;
  },
  move_to_end: () => undefined,
  __getitem__: (m, self, { args }) => valueAt(m, self, args[0]),
  __setitem__: (m, self, { args }) => putValue(m, self, args[0], args[1]),
});
