// Reading and writing variables and properties.
import { externalMember } from "../library/externals.ts";
import { LIMITS } from "../limits.ts";
import { invoke } from "./calls.ts";
import { equal, isNullishCond, undecided } from "./compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "./conditions.ts";
import { CONTENTS } from "./journal.ts";
import { areRecords, elementAt, liveItems, lookUpEntry, putEntry, setElement } from "./lists.ts";
import type { Machine } from "./machine.ts";
import { advance, combine, exactly, isInput, isJudgedMark, marksOf } from "./marks.ts";
import { merge, overlay } from "./merge.ts";
import { noteMember } from "./stand-ins.ts";
import { derive } from "./text.ts";
import {
  Accessor,
  type Alternative,
  Deferred,
  type Item,
  isConstant,
  isNullish,
  MISSING,
  Obj,
  type Scope,
  type Single,
  type Slot,
  Template,
  Union,
  Unknown,
  type Value,
} from "./values.ts";

export function readVariable(m: Machine, start: Scope, name: string): Value {
  for (let scope: Scope | null = start; scope; scope = scope.parent) {
    const slot = scope.slots.get(name);
    if (slot === undefined && !scope.slots.has(name)) continue;
    if (scope.epoch !== m.journal.epoch) m.journal.read(scope, name);
    return resolveSlot(m, slot, undefined);
  }
  return m.language.global(m, name);
}

/** A variable that is yet to be worked out, so that an object can hold it without forcing that. */
export function unreadVariable(start: Scope, name: string): Deferred | undefined {
  let scope: Scope | null = start;
  while (scope && !scope.slots.has(name)) scope = scope.parent;
  const slot = scope?.slots.get(name);
  return slot instanceof Deferred && slot.once ? slot : undefined;
}

export function writeVariable(m: Machine, start: Scope, name: string, value: Value): void {
  let scope: Scope | null = start;
  while (scope && !scope.slots.has(name)) scope = scope.parent;
  store(m, scope ?? m.globals, name, value);
}

function resolveSlot(m: Machine, slot: Slot, self: Value): Value {
  if (isConstant(slot) || slot instanceof Obj) return slot;
  if (slot instanceof Deferred) return m.narrow(slot.read());
  if (slot instanceof Accessor)
    return slot.getter === undefined ? undefined : invoke(m, slot.getter, { self, args: [] });
  return m.narrow(slot);
}

/** The guard that a write to `holder` needs here. */
export function guardFor(m: Machine, holder: Scope): Cond {
  if (holder.id < m.oldestWritten) m.oldestWritten = holder.id;
  const isSeenOnlyHere =
    m.pc === holder.born || m.pc === m.floor || (holder.id > m.forkedAt && holder.id > m.divertedAt);
  return isSeenOnlyHere ? ALWAYS : m.logic.relativeTo(m.pc, holder.born);
}

/** Writes a slot of `holder` itself, under the path condition. */
export function store(m: Machine, holder: Scope, key: string, value: Value): void {
  if (m.pc === NEVER) return;
  if (holder.epoch !== m.journal.epoch) m.journal.beforeWrite(holder, key);
  const when = guardFor(m, holder);
  const slot = holder.slots.get(key);
  // One round or one call stands for many, so a counter can be any number afterwards.
  const counts =
    (m.unknownLoops > 0 || (m.journal.epoch !== 0 && holder.epoch === 0)) &&
    typeof value === "number" &&
    slot !== value &&
    isCounter(slot);
  const written = counts ? new Unknown([], "number") : value;
  if (when === ALWAYS || slot instanceof Accessor) holder.slots.set(key, written);
  else holder.slots.set(key, overlay(m, when, written, slot instanceof Deferred ? slot.read() : slot));
}

function isCounter(slot: Slot): boolean {
  return typeof slot === "number" || (slot instanceof Union && typeof slot.alternatives.at(-1)?.value === "number");
}

/** Finds a slot on an object or its prototypes. */
export function findSlot(m: Machine, object: Obj, key: string): Slot | typeof MISSING {
  for (let holder: Obj | null = object; holder; holder = holder.parent) {
    if (holder.epoch !== m.journal.epoch && holder === object) m.journal.read(holder, key);
    const slot = holder.slots.get(key);
    if (slot !== undefined || holder.slots.has(key)) return slot;
  }
  return MISSING;
}

export function get(m: Machine, target: Value, key: Value): Value {
  if (typeof key === "string" && target instanceof Obj) return getFromObject(m, target, key);
  if (isNullish(target)) return undefined;
  if (target instanceof Union || key instanceof Union) return getFromEach(m, target, key);
  if (!isConstant(key)) return getByUnknownKey(m, target, key);
  if (target instanceof Obj) return getFromObject(m, target, key);
  const builtin = m.language.property(m, target, String(key));
  if (builtin !== MISSING) return builtin;
  if (typeof target === "string") return typeof key === "number" ? target[key] : undefined;
  if (target instanceof Template) return typeof key === "number" ? characterAt(m, target, key) : undefined;
  if (!(target instanceof Unknown)) return undefined;
  if (typeof key !== "number") return field(m, target, String(key));
  return target.type === "string" ? characterAt(m, target, key) : element(m, target, key);
}

function getFromEach(m: Machine, target: Value, key: Value): Value {
  if (target instanceof Union) return m.each(target, (single) => get(m, single, key));
  return m.each(key, (single) => get(m, target, single));
}

function getFromObject(m: Machine, object: Obj, constantKey: string | number | boolean | null | undefined): Value {
  if (object.items && isIndex(constantKey)) return elementAt(m, object, Number(constantKey));
  const key = String(constantKey);
  const slot = findSlot(m, object, key);
  if (slot !== MISSING) return resolveSlot(m, slot, object);
  for (let holder: Obj | null = object; holder; holder = holder.parent) {
    const special = holder.host?.get ? holder.host.get(m, holder, key) : MISSING;
    if (special !== MISSING) return special;
    if (holder.external) return externalMember(m, holder, key);
  }
  const builtin = m.language.property(m, object, key);
  if (builtin !== MISSING) return builtin;
  const spread = object.rest === undefined ? undefined : get(m, object.rest, key);
  return object.entries && !object.host ? lookUpEntry(m, object, key, spread) : spread;
}

const isIndex = (key: unknown) =>
  typeof key === "number" || (typeof key === "string" && key.charCodeAt(0) < 58 && /^\d{1,9}$/.test(key));

function characterAt(m: Machine, text: Unknown | Template, index: number): Value {
  const start = text instanceof Template ? text.parts[0] : undefined;
  if (typeof start === "string" && index >= 0 && index < start.length) return start[index];
  return derive(m, text, `[${index}]`, { kind: index === 0 ? "first" : "part" }, "string");
}

/** A field of an unknown. A field of the input is a source of its own, so that tests on it stay apart. */
export function field(m: Machine, owner: Unknown, key: string): Value {
  if (owner.external) return externalMember(m, owner, key);
  noteMember(m, owner, key);
  if (!owner.exactly) return derive(m, owner, `.${key}`, { kind: "part" });
  const name = owner.exactly.kind === "request" ? key.toLowerCase() : key;
  owner.derived ??= new Map();
  let value = owner.derived.get(`.${name}`);
  if (value === undefined) {
    const source = owner.exactly.child(name);
    source.firstRead ??= m.site();
    value = exactly(source, name === "{}" ? "string" : undefined);
    owner.derived.set(`.${name}`, value);
  }
  return value;
}

/** An element of an unknown list. With no index, the one that stands for them all. */
export function element(m: Machine, list: Unknown, index?: number): Value {
  const key = `[${index ?? ""}]`;
  if (list.external) return externalMember(m, list, "[]");
  if (!list.exactly) return derive(m, list, key, { kind: index === 0 && list.type !== "list" ? "first" : "part" });
  const any = field(m, list, "[]") as Unknown;
  if (index === undefined) return any;
  list.derived ??= new Map();
  if (!list.derived.has(key)) list.derived.set(key, exactly(any.exactly ?? list.exactly));
  return list.derived.get(key);
}

function getByUnknownKey(
  m: Machine,
  target: Single,
  key: Exclude<Single, string | number | boolean | null | undefined>,
): Value {
  if (target instanceof Unknown) {
    if (target.external) return externalMember(m, target, "*");
    if (target.exactly || target.type === "list") return element(m, target);
    const found = derive(m, target, `[#${key.id}]`, { kind: "part" });
    // To find something under the caller's key, in a table that is not the caller's, is to find the key in it.
    const isLookUp = !(key instanceof Obj) && marksOf(m, key).some(isInput) && !target.marks.some(isInput);
    if (!isLookUp || target.type === "string") return found;
    return m.narrow(m.choose(undecided(m, key, `in #${target.id}`, { kind: "member" }), found, undefined));
  }
  if (!(target instanceof Obj)) return new Unknown(advance(m, marksOf(m, target), { kind: "part" }), "string");
  if (key instanceof Unknown && key.indexOf?.list === target) return m.narrow(key.indexOf.item);
  if (target.host?.any) return target.host.any(m);
  if (target.items) {
    const items = liveItems(m, target);
    if (items.length > LIMITS.constants && areRecords(m, items)) return new Unknown([], "object");
    return anyOfValues(m, [undefined, ...items.map((item) => item.value)]);
  }
  const matches: Alternative<Value>[] = [];
  let unmatched = ALWAYS;
  for (const name of selectableKeys(m, target)) {
    const when = m.logic.and(unmatched, equal(m, key, name));
    if (!m.possible(when)) continue;
    matches.push({ value: get(m, target, name), when });
    unmatched = m.logic.and(unmatched, not(when));
  }
  let otherwise: Value = target.rest === undefined ? undefined : get(m, target.rest, key);
  for (let holder: Obj | null = target; holder; holder = holder.parent) {
    if (holder.external) otherwise = externalMember(m, holder, "*");
  }
  if (target.entries && !target.host) otherwise = lookUpEntry(m, target, key, otherwise);
  return merge(m, [{ value: otherwise, when: unmatched }, ...matches]);
}

/** Own keys, and the methods that a class gives: `this[action](…)` can pick any of them. */
function selectableKeys(m: Machine, object: Obj): Set<string> {
  const keys = new Set(ownKeys(m, object));
  for (let base = object.parent; base; base = base.parent) for (const key of ownKeys(m, base)) keys.add(key);
  return keys;
}

/** Any one of these, with nothing known of which. */
export function anyOfValues(m: Machine, values: Value[]): Value {
  let left = ALWAYS;
  const choices = [...new Set(values)].map((value, index, all) => {
    const when = index === all.length - 1 ? left : m.logic.and(left, m.logic.atom());
    left = m.logic.and(left, not(when));
    return { value, when };
  });
  return merge(m, choices);
}

export function set(m: Machine, target: Value, key: Value, value: Value): void {
  if (target instanceof Union) m.each(target, (single) => void set(m, single, key, value));
  else if (key instanceof Union) m.each(key, (single) => void set(m, target, single, value));
  else if (target instanceof Unknown) setOnUnknown(m, target, key, value);
  else if (!(target instanceof Obj)) return;
  else if (target.items && (isIndex(key) || !isConstant(key)))
    setElement(m, target, isConstant(key) ? Number(key) : undefined, value);
  else if (key instanceof Unknown && key.keyOf && isCopyOf(m, value, key.keyOf)) spreadUnknown(m, target, key.keyOf);
  else if (!isConstant(key)) putEntry(m, target, key, value);
  else setOnObject(m, target, String(key), value);
}

/** `copy[key] = value` for each entry of the input is a spread of it, which keeps its fields apart. */
function isCopyOf(m: Machine, value: Value, owner: Unknown): boolean {
  const any = owner.exactly?.child("[]");
  return m
    .options(value)
    .some((option) => option.value instanceof Unknown && any !== undefined && option.value.exactly === any);
}

function setOnObject(m: Machine, object: Obj, key: string, value: Value): void {
  for (let holder: Obj | null = object; holder; holder = holder.parent) {
    const slot = holder.slots.get(key);
    if (slot instanceof Accessor) {
      if (slot.setter !== undefined) invoke(m, slot.setter, { self: object, args: [value] });
      return;
    }
  }
  if (object.host?.set?.(m, object, key, value)) return;
  if (object.items && key === "length") {
    if (typeof value === "number" && guardFor(m, object) === ALWAYS) {
      m.journal.beforeChange(object);
      object.items = object.items.slice(0, value);
    }
    return;
  }
  store(m, object, key, value);
  m.registry.noteAssignment(m, object, key, value);
}

/** `args.path = confine(args.path)` must be seen by the next read. Unknowns of start-up are left as they are. */
function setOnUnknown(m: Machine, target: Unknown, key: Value, value: Value): void {
  m.registry.noteAssignment(m, target, String(key), value);
  if (typeof key === "string" && !target.external) {
    if (m.journal.epoch !== 0 && !target.marks.some(isJudgedMark)) return;
    const old = field(m, target, key);
    target.derived?.set(`.${key}`, m.pc === m.floor ? value : m.choose(m.pc, value, old));
  } else if (!target.exactly && target.marks.some(isJudgedMark)) {
    target.marks = combine(m, [target.marks, marksOf(m, value)]);
  }
}

export function remove(m: Machine, target: Value, key: Value): void {
  m.each(target, (object) => {
    if (!(object instanceof Obj) || !isConstant(key) || !object.slots.has(String(key))) return;
    const certain = guardFor(m, object) === ALWAYS;
    store(m, object, String(key), undefined);
    if (certain) object.slots.delete(String(key));
  });
}

/** Keys that start with `%` belong to the engine or the front end. */
export function ownKeys(m: Machine, object: Obj): string[] {
  m.journal.read(object, CONTENTS);
  const keys = object.host?.keys ? object.host.keys(m) : [];
  for (const key of object.slots.keys()) if (key[0] !== "%" && !object.hidden?.has(key)) keys.push(key);
  m.steps += keys.length >> 2;
  if (!keys.some(isIndex)) return keys;
  return [
    ...keys.filter(isIndex).sort((left, right) => Number(left) - Number(right)),
    ...keys.filter((key) => !isIndex(key)),
  ];
}

/** An object's own properties as items with keys. Of an unknown, one item that stands for them all. */
export function propertiesOf(m: Machine, value: Value): Item[] {
  return m.options(value).flatMap(({ value: single, when }) => {
    const items = propertiesOfSingle(m, single);
    return when === ALWAYS ? items : items.map((item) => ({ ...item, when: m.logic.and(when, item.when) }));
  });
}

function propertiesOfSingle(m: Machine, value: Single): Item[] {
  if (value instanceof Unknown) {
    const key = value.exactly ? field(m, value, "{}") : derive(m, value, "{}", { kind: "part" }, "string");
    if (key instanceof Unknown) key.keyOf = value;
    return [{ key, value: element(m, value), when: hasContent(m, value), many: true }];
  }
  if (!(value instanceof Obj)) return [];
  if (value.items) return liveItems(m, value).map((item, index) => ({ ...item, key: String(index) }));
  const items: Item[] = value.rest === undefined ? [] : propertiesOf(m, value.rest);
  for (const key of ownKeys(m, value)) {
    const held = get(m, value, key);
    // A property that was set on some paths only is not there on the others.
    const absent = held instanceof Union ? held.alternatives.find((option) => option.value === undefined) : undefined;
    items.push({ key, value: held, when: absent ? not(absent.when) : ALWAYS });
  }
  return value.entries && !value.host ? [...items, ...value.entries.map((item) => ({ ...item, many: true }))] : items;
}

/** The condition that an unknown list or object is not empty. */
export function hasContent(m: Machine, value: Unknown): Cond {
  value.tests ??= new Map();
  let cond = value.tests.get("has-content");
  if (cond === undefined) {
    const source = value.exactly;
    const facts =
      source &&
      [source, source.child("[]")].map(({ root }) => ({
        chain: root,
        test: { kind: "empty" as const },
        negated: true,
      }));
    cond = m.logic.atom({ facts, site: m.site() }, source);
    value.tests.set("has-content", cond);
  }
  return cond;
}

/** Copies own properties, as a spread or `Object.assign` does. */
export function copyProperties(m: Machine, target: Obj, source: Value, except: readonly string[] = []): void {
  m.each(source, (single) => {
    const open = single instanceof Obj ? (single.external ? single : single.rest) : single;
    if (open instanceof Unknown || open instanceof Obj || open instanceof Union) spreadUnknown(m, target, open);
    if (!(single instanceof Obj)) return;
    for (const key of ownKeys(m, single)) {
      if (except.includes(key)) continue;
      const value = get(m, single, key);
      const old = target.slots.has(key) && value instanceof Union ? get(m, target, key) : undefined;
      setOnObject(m, target, key, old === undefined ? value : m.choose(isNullishCond(m, value), old, value));
    }
    if (!single.host) for (const entry of single.entries ?? []) putEntry(m, target, entry.key, entry.value);
  });
}

function spreadUnknown(m: Machine, target: Obj, unknown: Value): void {
  // Only the caller is taken to override what is written out: anything else would blur every `{ ...defaults, ...extra }`.
  if (marksOf(m, unknown).some(isJudgedMark)) {
    for (const key of ownKeys(m, target)) {
      const given = get(m, unknown, key);
      store(m, target, key, m.choose(isNullishCond(m, given), get(m, target, key), given));
    }
  }
  m.journal.beforeChange(target);
  const holdsInput = (value: Value) => marksOf(m, value).some(isJudgedMark);
  if (!holdsInput(target.rest)) target.rest = unknown;
  else if (holdsInput(unknown)) target.rest = anyOfValues(m, [target.rest, unknown]);
}
