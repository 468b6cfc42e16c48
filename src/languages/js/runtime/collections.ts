// Map and Set.
import { invoke } from "../../../engine/core/calls.ts";
import { asValue } from "../../../engine/core/compare.ts";
import { get } from "../../../engine/core/heap.ts";
import {
  deleteEntry,
  EVERY_KEY,
  forEachItem,
  hasEntry,
  itemsOf,
  lengthOf,
  liveItems,
  lookUpEntry,
  putEntry,
} from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Host, hostOf, type Item, MISSING, type Native, Obj, type Value } from "../../../engine/core/values.ts";
import { table } from "../../table.ts";

export class Collection extends Host {
  readonly isSet: boolean;

  constructor(isSet: boolean) {
    super();
    this.isSet = isSet;
  }

  override get(m: Machine, self: Obj, key: string): Value | typeof MISSING {
    return key === "size" ? lengthOf(m, self) : MISSING;
  }

  override method(name: string): Native | undefined {
    const method = METHODS.get(name === "%iterator" ? (this.isSet ? "keys" : "entries") : name);
    return method && ((m, { self, args }) => (self instanceof Obj ? method(m, self, args) : undefined));
  }
}

export function collectionConstructor(isSet: boolean): Native {
  return (m, { args: [given] }) => {
    const collection = m.object(undefined, new Collection(isSet));
    collection.entries = [];
    forEachItem(m, itemsOf(m, given), ({ value }) =>
      putEntry(m, collection, isSet ? value : get(m, value, 0), isSet ? value : get(m, value, 1)),
    );
    return collection;
  };
}

const listing = (pick: (m: Machine, entry: Item) => Value) => (m: Machine, self: Obj) =>
  m.list(liveItems(m, self).map((entry) => ({ value: pick(m, entry), when: entry.when, many: entry.many })));

const METHODS = table<(m: Machine, self: Obj, args: Value[]) => Value>({
  "get|peek": (m, self, [key]) => lookUpEntry(m, self, key),
  has: (m, self, [key]) => asValue(m, hasEntry(m, self, key)),
  "set|add": (m, self, [key, value]) => {
    putEntry(m, self, key, hostOf(self, Collection)?.isSet ? key : value);
    return self;
  },
  "delete|del": (m, self, [key]) => {
    const had = hasEntry(m, self, key);
    deleteEntry(m, self, key);
    return asValue(m, had);
  },
  "clear|flushAll": (m, self) => void deleteEntry(m, self, EVERY_KEY),
  "union|symmetricDifference": (m, self, [other]) =>
    collectionConstructor(true)(m, { self: undefined, args: [m.list([...itemsOf(m, self), ...itemsOf(m, other)])] }),
  keys: listing((_, entry) => entry.key),
  values: listing((_, entry) => entry.value),
  entries: listing((m, entry) => m.listOf([entry.key, entry.value])),
  forEach: (m, self, [callback, receiver]) =>
    void forEachItem(m, liveItems(m, self), ({ key, value }) =>
      invoke(m, callback, { self: receiver, args: [m.narrow(value), key, self] }),
    ),
});
