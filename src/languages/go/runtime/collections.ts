// Slices and maps. Bytes are texts, whether they are held as a string or as a slice.

import { isNullishCond, testOpen } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { anyOfValues, get, guardFor, set, store } from "../../../engine/core/heap.ts";
import {
  append,
  hasEntry,
  isExact,
  itemsOf,
  lengthOf,
  liveItems,
  lookUpEntry,
  putEntry,
} from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isJudgedMark, marksOf } from "../../../engine/core/marks.ts";
import { concat, derive, fromParts } from "../../../engine/core/text.ts";
import {
  filled,
  Host,
  hostOf,
  type Item,
  identity,
  isConstant,
  isList,
  isNullish,
  Obj,
  type Single,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { some } from "../../table.ts";
import { ANY, isBytes, type Type, underlying } from "../types.ts";
import { fillBytes } from "./buffers.ts";
import { Channel } from "./concurrency.ts";
import { Foreign } from "./foreign.ts";
import { holderOf, Pointer } from "./pointers.ts";
import { declaredTypes, Struct, zeroOf } from "./structs.ts";

/** Up to this length, a slice or a count is spelled out. */
export const SPELLED_OUT = 64;

export class Mapping extends Host {
  readonly element: Type;

  constructor(element: Type) {
    super();
    this.element = element;
  }
}

export function makeMap(m: Machine, type: Type = ANY): Obj {
  const shape = underlying(type);
  const host =
    shape.kind === "foreign"
      ? new Foreign(shape.module, shape.name)
      : new Mapping("element" in shape ? shape.element : ANY);
  const map = m.object(undefined, host);
  map.entries = [];
  if (type.kind === "named") declaredTypes.set(map, type);
  return map;
}

/** The slices that are nil for as long as they are empty. */
export const nilSlices = new WeakSet<Obj>();

export function nilSlice(m: Machine): Obj {
  const list = m.list([]);
  nilSlices.add(list);
  return list;
}

export function sliceOf(type: Type, list: Obj): Obj {
  declaredTypes.set(list, type);
  return list;
}

export const isText = (value: Value): boolean =>
  typeof value === "string" || value instanceof Template || (value instanceof Unknown && value.type === "string");

export function make(m: Machine, type: Type, size: Value): Value {
  const shape = underlying(type);
  if (shape.kind === "channel") return Object.assign(m.list([]), { host: new Channel(shape.element) });
  if (shape.kind !== "slice") return makeMap(m, type);
  if (isBytes(shape)) return size === 0 ? "" : some("string");
  const length = typeof size === "number" && size <= SPELLED_OUT ? Math.max(0, size) : 0;
  return sliceOf(type, m.listOf(Array.from({ length }, () => zeroOf(m, shape.element))));
}

/** A struct of constants is a key by its type and its fields. */
export function keyOf(m: Machine, key: Value): Value {
  const struct = hostOf(key, Struct);
  if (!struct || struct.source || !(key instanceof Obj)) return key;
  const [{ type }, fields] = [struct, [...key.slots.keys()].map((name) => get(m, key, name))];
  return fields.every(isConstant) ? `%${type.kind === "named" && type.declared.name} ${fields.join()}` : key;
}

/** An element, and the condition that it is there. */
export function lookUp(m: Machine, target: Single, given: Value, asksWhether: boolean): [Value, Cond] {
  const key = keyOf(m, given);
  // Where the config file had to be left out, a table that was never made may be one of its sections.
  if (target === null && asksWhether && m.settings.withoutFiles && m.run.phase === "handler") {
    const there = m.logic.atom();
    return [m.choose(there, filled(), undefined), there];
  }
  if (isNullish(target)) return [undefined, NEVER];
  if (target instanceof Obj && target.host instanceof Pointer) return [index(m, target.host.read(m), key), ALWAYS];
  if (target instanceof Obj && !target.items && !target.external) {
    const spare = target.rest === undefined ? undefined : index(m, target.rest, key);
    const zero = target.host instanceof Mapping ? zeroOf(m, target.host.element) : undefined;
    const there = asksWhether ? m.logic.or(hasEntry(m, target, key), not(isNullishCond(m, spare))) : ALWAYS;
    return [lookUpEntry(m, target, key, spare ?? zero), there];
  }
  if (typeof target === "string") return [typeof key === "number" ? target.charCodeAt(key) : some("number"), ALWAYS];
  if (isList(target) && typeof key !== "number") {
    const values = liveItems(m, target).map((item) => item.value);
    return [values.length > 0 ? anyOfValues(m, values) : new Unknown(), ALWAYS];
  }
  const isCallersKey = !(key instanceof Unknown && key.type === "number") && marksOf(m, key).some(isJudgedMark);
  if (target instanceof Unknown && isCallersKey && !target.marks.some(isJudgedMark)) {
    const there = testOpen(m, key, { kind: "member" }, () => m.logic.atom());
    const found = Object.assign(new Unknown(target.marks), { known: "filled", external: target.external });
    return [m.choose(there, found, undefined), there];
  }
  const value = get(m, target, key);
  return [value, asksWhether ? not(isNullishCond(m, value)) : ALWAYS];
}

export const index = (m: Machine, target: Value, key: Value): Value =>
  m.each(target, (single) => lookUp(m, single, key, false)[0]);

/** An element that is about to be written into. A slice that was made with an unknown length gets one to stand for all. */
export function innerElement(m: Machine, target: Value, key: Value): Value {
  return m.each(target, (single) => {
    const type = isList(single) && liveItems(m, single).length === 0 ? declaredTypes.get(single) : undefined;
    const shape = type && underlying(type);
    if (shape?.kind !== "slice" || !isList(single)) return index(m, single, key);
    const value = zeroOf(m, shape.element);
    append(m, single, [{ value, when: ALWAYS, many: true }]);
    return value;
  });
}

export function setIndex(m: Machine, target: Value, key: Value, value: Value): undefined {
  m.each(target, (single) => {
    if (single instanceof Obj && !single.items) putEntry(m, single, keyOf(m, key), value);
    else if (isText(single)) fillBytes(m, single, value);
    else set(m, single, key, value);
    return undefined;
  });
}

export function length(m: Machine, value: Value): Value {
  return m.each(value, (single) => {
    if (isConstant(single)) return typeof single === "string" ? single.length : 0;
    if (single instanceof Obj)
      return single.rest === undefined && !single.external ? lengthOf(m, single) : some("number");
    single.derived ??= new Map();
    if (!single.derived.has("%length"))
      single.derived.set("%length", Object.assign(some("number"), { lengthOf: single }));
    return single.derived.get("%length");
  });
}

export function slice(m: Machine, value: Value, from: Value, to: Value): Value {
  const start = from ?? 0;
  return m.each(value, (single) => {
    if (start === 0 && to === undefined) return single;
    if (typeof single === "string")
      return typeof start === "number" && isConstant(to)
        ? single.slice(start, to as number | undefined)
        : some("string");
    if (isConstant(single)) return single;
    if (single instanceof Obj) return m.list(sliceItems(m, itemsOf(m, single), start, to));
    const [head, ...others] = single instanceof Template ? single.parts : [];
    if (typeof head === "string" && typeof start === "number" && start <= head.length) {
      const isWithin = typeof to === "number" && to <= head.length;
      return isWithin ? head.slice(start, to) : fromParts(m, [head.slice(start), ...others]);
    }
    // Cutting a text short leaves its holes where they were. What is cut from a list is a list of the same.
    if (single instanceof Template ? start === 0 : single.type !== "string" && (single.exactly || single.external))
      return single;
    const step = { kind: start === 0 ? "first" : "part" } as const;
    return derive(
      m,
      single,
      `[${identity(start)}:${identity(to)}]`,
      step,
      single instanceof Unknown ? single.type : "string",
    );
  });
}

function sliceItems(m: Machine, items: Item[], from: Value, to: Value): Item[] {
  const open = items.findIndex((item) => !isExact(item));
  const known = open === -1 ? items.length : open;
  const perhaps = (all: Item[]) => {
    const there = all.length > 0 ? m.logic.atom() : ALWAYS;
    return all.map((item) => ({ ...item, when: m.logic.and(item.when, there) }));
  };
  const head = to === undefined ? items : typeof to === "number" && to <= known ? items.slice(0, to) : perhaps(items);
  if (typeof from !== "number") return perhaps(head);
  return head.slice(Math.min(from, items[known]?.many ? known : from));
}

/** What `list...` gives. A text stays whole. */
export const elements = (m: Machine, value: Value): Value =>
  m.each(value, (single) => (isText(single) ? m.listOf([single]) : (single ?? m.list([]))));

export function appendItems(m: Machine, list: Value, added: Item[]): Value {
  if (m.options(list).some(({ value }) => isText(value)))
    return concat(m, [
      list,
      ...added.map(({ value }) => (typeof value === "number" ? String.fromCharCode(value) : value)),
    ]);
  const items = [...itemsOf(m, list), ...added];
  if (items.length > LIMITS.listLength) m.tick(Number.POSITIVE_INFINITY);
  return sameType(list, m.list(items));
}

function sameType(old: Value, list: Obj): Obj {
  const type = old instanceof Obj && declaredTypes.get(old);
  return type ? sliceOf(type, list) : list;
}

/** `x = append(x, …)`. One list with optional items stands for all the ways through the branches around it. */
export function appendTo(m: Machine, owner: Value, key: string, added: Item[]): undefined {
  m.each(owner, (single) => {
    if (!(single instanceof Obj)) return void set(m, single, key, appendItems(m, get(m, single, key), added));
    const holder = holderOf(single, key);
    const place = new Pointer(holder, key);
    const old = place.read(m);
    if (!holder.slots.has(key) || m.options(old).some(({ value }) => isText(value)))
      return void place.write(m, appendItems(m, old, added));
    const [when, repeats] = [guardFor(m, holder), m.unknownLoops > 0 && holder.id < m.loopStartedAt];
    const { pc } = m;
    m.pc = m.floor;
    const whole = place.read(m);
    const kept = isList(whole) ? whole.items : itemsOf(m, whole);
    const placed = added.map((item) => ({ ...item, when: m.logic.and(when, item.when), many: item.many || repeats }));
    const list = sameType(whole, m.list([...kept, ...placed]));
    if (m.options(whole).some(({ value }) => !(value instanceof Obj) || nilSlices.has(value))) nilSlices.add(list);
    store(m, holder, key, list);
    m.pc = pc;
    m.tick(kept.length > LIMITS.listLength ? Number.POSITIVE_INFINITY : kept.length >> 5);
    return undefined;
  });
}
