// Subscripts, slices, unpacking and iteration.
import { ALWAYS, NEVER } from "../../../engine/core/conditions.ts";
import { anyOfValues, get, set } from "../../../engine/core/heap.ts";
import { isExact, itemsOf, lengthOf, liveItems, replaceItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { merge } from "../../../engine/core/merge.ts";
import { derive, fromParts } from "../../../engine/core/text.ts";
import {
  hostOf,
  type Item,
  identity,
  isList,
  isNullish,
  isOpen,
  MISSING,
  Obj,
  type Single,
  Template,
  Union,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { some } from "../../table.ts";
import { callMethod, hasSpecial } from "./attributes.ts";
import { findInClass } from "./classes.ts";
import { entriesOf, filledIn, putValue, removeKey, valueAt } from "./dicts.ts";
import { raise } from "./errors.ts";
import { Class, classOf, Form, formOf, isDict, orElse, plain, whenAbsent } from "./kinds.ts";
import { keepIn } from "./library-objects.ts";

/** Set on `os.environ` and `sys.argv`, where all that is missing is really missing. */
export const COMPLETE = "%complete";

/** An index out of range fails, and that is never what lets input through. */
export function present(m: Machine, value: Value): Value {
  if (!(value instanceof Union)) return value;
  const options = m.options(value).filter((option) => option.value !== undefined);
  return options.length === 0 ? undefined : merge(m, options);
}

/**
 * Raises where the value is missing. Where it is missing on every path, it may well be the analysis that lacks it, so
 * the code goes on too, and what it then cannot resolve is reported.
 */
function required(m: Machine, holder: Obj, value: Value, error: string): Value {
  const absent = whenAbsent(m, value);
  if (absent === NEVER) return value;
  const isExpected = m.run.phase === "startup" && m.catcher?.allowance;
  if (!m.certain(absent) || holder.slots.has(COMPLETE) || isExpected) m.under(absent, () => raise(m, error));
  else if (m.catcher?.allowance) m.maybe(() => raise(m, error));
  return m.narrow(value);
}

export function getItem(m: Machine, owner: Value, given: Value): Value {
  const key = plain(m, given);
  return m.each(owner, (single) => {
    if (hasSpecial(m, single, "__getitem__")) return callMethod(m, single, "__getitem__", [given]);
    if (isDict(single)) {
      const value = valueAt(m, single, key);
      if (single.slots.has("%default")) return orElse(m, value, () => filledIn(m, single, key));
      return required(m, single, value, "KeyError");
    }
    if (isList(single)) return m.each(key, (index) => itemOfList(m, single, index));
    if (single instanceof Obj && (single.host instanceof Class || single.host instanceof Form))
      return parameterised(m, single, given);
    const isTypeArgument = key instanceof Obj || (key instanceof Unknown && key.external && !key.external.made);
    if (
      isTypeArgument &&
      (single instanceof Obj || single instanceof Unknown) &&
      single.external &&
      !single.external.made
    )
      return single;
    if (typeof single === "string" && typeof key === "number") return single.at(key);
    if (single instanceof Unknown && key === -1)
      return derive(m, single, "[-1]", { kind: "part" }, single.type === "string" ? "string" : undefined);
    return get(m, single, key);
  });
}

function parameterised(m: Machine, type: Obj, key: Value): Value {
  const args = isList(key) ? key.items.map((item) => item.value) : [key];
  const form = hostOf(type, Form);
  if (form) return form.args.length > 0 ? type : formOf(m, form.origin, args);
  const { name, make } = type.host as Class;
  if (make) return formOf(m, name, args);
  const members = findInClass(m, type, "__members__");
  return members instanceof Obj ? getItem(m, members, key) : type;
}

/** One piece of a split, unlike all of them, cannot be joined into the whole again. */
const lastOfRun = (m: Machine, run: Unknown): Value =>
  run.marks.some(({ chain }) => chain.steps.at(-1)?.kind === "split")
    ? derive(m, run, "last", { kind: "part" }, "string")
    : run;

function itemOfList(m: Machine, list: Obj, index: Single): Value {
  if (typeof index !== "number" || index >= 0) {
    const value = get(m, list, index);
    return list.slots.has(COMPLETE) ? required(m, list, value, "IndexError") : present(m, value);
  }
  const items = liveItems(m, list);
  const open = items.findLastIndex((item) => !isExact(item));
  if (items.length + index > open) return items.at(index)?.value;
  const start = items.findLastIndex((item, at) => at <= items.length + index && item.when === ALWAYS);
  const candidates = items.slice(Math.max(0, start));
  // The last piece of a split is no less checked for being, perhaps, the only one.
  return items.at(-1)?.many && candidates.length === 2 && candidates.every(({ value }) => value instanceof Unknown)
    ? lastOfRun(m, items.at(-1)?.value as Unknown)
    : anyOfValues(
        m,
        candidates.map((item) => item.value),
      );
}

export function setItem(m: Machine, owner: Value, key: Value, value: Value): undefined {
  m.each(owner, (single) => {
    if (hasSpecial(m, single, "__setitem__")) return callMethod(m, single, "__setitem__", [key, value]);
    keepIn(m, single, [value]);
    if (!isList(single)) return putValue(m, single, key, value);
    return void set(
      m,
      single,
      typeof key === "number" && key < 0 ? Math.max(0, single.items.length + key) : key,
      value,
    );
  });
}

export function deleteItem(m: Machine, owner: Value, key: Value): undefined {
  m.each(owner, (single) => {
    if (hasSpecial(m, single, "__delitem__")) return callMethod(m, single, "__delitem__", [key]);
    return isList(single) ? callMethod(m, single, "pop", [key]) : removeKey(m, single, key);
  });
}

const bound = (value: Value) => (isNullish(value) ? undefined : value);
const isBound = (value: Value): value is number | undefined => value === undefined || typeof value === "number";

export function slice(m: Machine, owner: Value, [start, stop, step]: Value[]): Value {
  const [from, to] = [bound(start) ?? 0, bound(stop)];
  const stepped = <Part>(parts: Part[]) =>
    typeof step !== "number" ? parts : (step < 0 ? parts.toReversed() : parts).filter((_, at) => at % step === 0);
  return m.each(plain(m, owner), (single) => {
    if (isList(single)) return m.list(stepped(sliceItems(m, liveItems(m, single), from, to)));
    if (typeof single === "string")
      return isBound(from) && isBound(to) ? stepped([...single].slice(from, to)).join("") : some("string");
    if (!isOpen(single)) return single instanceof Obj ? m.list(sliceItems(m, itemsOf(m, single), from, to)) : undefined;
    if (single instanceof Template) {
      const [head, ...tail] = single.parts;
      // Cutting a text short leaves its holes where they are.
      if (from === 0 && !(typeof head === "string" && typeof to === "number" && to >= 0 && to <= head.length))
        return single;
      if (typeof head === "string" && typeof from === "number" && from >= 0 && from <= head.length)
        return typeof to === "number" && to >= 0 && to <= head.length
          ? head.slice(from, to)
          : fromParts(m, [head.slice(from), ...tail]);
    }
    const type = single instanceof Template ? "string" : single.type;
    if (from === 0 && (to === undefined || type === "list")) return single;
    return derive(m, single, `slice ${identity(from)} ${identity(to)}`, { kind: from === 0 ? "first" : "part" }, type);
  });
}

export function sliceItems(m: Machine, items: Item[], from: Value, to: Value): Item[] {
  const open = items.findIndex((item) => !isExact(item));
  const known = open === -1 ? items.length : open;
  if (isBound(from) && isBound(to) && open === -1) return items.slice(from, to);
  if (typeof from === "number" && from >= 0 && from <= known)
    return typeof to === "number" && to >= from && to <= known ? items.slice(from, to) : items.slice(from);
  const kept = m.logic.atom();
  const rest = typeof from === "number" && from > 0 ? items.slice(known) : items;
  return rest.map((item) => ({ ...item, when: m.logic.and(item.when, kept), many: true }));
}

export function setSlice(m: Machine, owner: Value, [start, stop]: Value[], value: Value): undefined {
  m.each(owner, (list) => {
    if (!isList(list)) return undefined;
    const items = liveItems(m, list);
    const [before, after] = [
      sliceItems(m, items, 0, start ?? 0),
      isNullish(stop) ? [] : sliceItems(m, items, stop, undefined),
    ];
    return void replaceItems(m, list, [
      ...(isNullish(start) || start === 0 ? [] : before),
      ...itemsOf(m, value),
      ...after,
    ]);
  });
}

/** A list of exactly `count` values, of which the one at `star` takes what is left. */
export function unpack(m: Machine, value: Value, count: number, star: number): Obj {
  const whole = m.each(value, (single) =>
    single instanceof Unknown || isList(single)
      ? single
      : single instanceof Obj && single.external
        ? iterate(m, single)
        : m.list(itemsOf(m, single)),
  );
  const part = (_: unknown, index: number) => {
    if (index === star) return slice(m, whole, [index, index + 1 === count ? null : index + 1 - count]);
    return getItem(m, whole, star !== -1 && index > star ? index - count : index);
  };
  return m.listOf(Array.from({ length: count }, part));
}

/** What looping over an object that is no list goes through. */
export function iterate(m: Machine, owner: Obj): Value {
  const special = ["__iter__", "__aiter__"].find((name) => hasSpecial(m, owner, name));
  if (special) {
    const iterator = callMethod(m, owner, special);
    const next = ["__next__", "__anext__"].find((name) => hasSpecial(m, iterator, name));
    if (!next) return iterator;
    const items: Item[] = [];
    const when = m.logic.atom();
    m.under(when, () => items.push({ value: m.language.intrinsic(m, "next", [iterator, next]), when, many: true }));
    return m.list(items);
  }
  if (isDict(owner)) return m.list(entriesOf(m, owner).map(({ key, when, many }) => ({ value: key, when, many })));
  const members = hostOf(owner, Class) ? findInClass(m, owner, "__members__") : MISSING;
  if (members !== MISSING) return callMethod(m, members, "values");
  if (owner.external) return Object.assign(new Unknown(), { external: owner.external });
  return classOf(owner) ? new Unknown() : owner;
}

export function length(m: Machine, value: Value): Value {
  return m.each(value, (single) => {
    if (typeof single === "string") return [...single].length;
    if (hasSpecial(m, single, "__len__")) return callMethod(m, single, "__len__");
    if (single instanceof Obj) return lengthOf(m, single.items ? single : m.list(itemsOf(m, single)));
    if (!isOpen(single)) return some("number");
    single.derived ??= new Map();
    if (!single.derived.has("length"))
      single.derived.set("length", Object.assign(some("number"), { lengthOf: single }));
    return single.derived.get("length");
  });
}
