// Lists and maps. Each element carries the condition under which it is there, so order survives conditional pushes.
import type { Site } from "../../ir/source-file.ts";
import { LIMITS } from "../limits.ts";
import { equal, isCharacter, isNoWildcard, isOneOf, truthy, undecided } from "./compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "./conditions.ts";
import { anyOfValues, element, guardFor, hasContent } from "./heap.ts";
import { CONTENTS } from "./journal.ts";
import type { Machine } from "./machine.ts";
import { combine, deepMarks, isInput, isJudgedMark, marksOf } from "./marks.ts";
import { anyOf, merge } from "./merge.ts";
import { keepSmall, trimmed } from "./summary.ts";
import { derive } from "./text.ts";
import {
  type Alternative,
  externalOf,
  filled,
  type Item,
  isConstant,
  isOpen,
  Obj,
  type Single,
  type Slot,
  Template,
  Union,
  Unknown,
  type Value,
} from "./values.ts";

/** The items that can be there on this path. Those that are certain to be are `ALWAYS` there. */
export function liveItems(m: Machine, holder: Obj): Item[] {
  const items = holder.items ?? holder.entries ?? [];
  m.journal.read(holder, CONTENTS);
  m.steps += items.length >> 3;
  if (items.every((item) => item.when === ALWAYS)) return items;
  return items.flatMap((item) => {
    const here = m.logic.and(m.pc, item.when);
    return here === NEVER ? [] : [here === m.pc ? { ...item, when: ALWAYS } : item];
  });
}

export const isExact = (item: Item): boolean => item.when === ALWAYS && !item.many;

/** What iterating over a value gives. */
export function itemsOf(m: Machine, value: Value): Item[] {
  const options = m.options(value);
  if (options.length === 1) return itemsOfSingle(m, options[0]?.value);
  return options.flatMap(({ value: single, when }) =>
    itemsOfSingle(m, single).map((item) => ({ ...item, when: m.logic.and(when, item.when) })),
  );
}

function itemsOfSingle(m: Machine, value: Single): Item[] {
  if (typeof value === "string") return [...value].map((character) => ({ value: character, when: ALWAYS }));
  if (value instanceof Template || (value instanceof Unknown && value.type === "string")) {
    const character = derive(m, value, "character", { kind: "split", separator: "" }, "string");
    return [{ value: character, when: truthy(m, value), many: true }];
  }
  if (value instanceof Unknown) return [{ value: element(m, value), when: hasContent(m, value), many: true }];
  if (!(value instanceof Obj)) return [];
  if (value.items) return liveItems(m, value);
  const iterated = m.language.intrinsic(m, "iterate", [value]);
  return iterated === value ? [] : itemsOf(m, iterated);
}

/** Runs `action` for each item, under the condition that it is there. */
export function forEachItem(m: Machine, all: readonly Item[], action: (item: Item, index: Value) => void): void {
  const items = joinRuns(m, all);
  let exact = true;
  let count = items.length;
  const { pc: start, steps } = m;
  const logged = m.run.log.length;
  const site = m.site();
  let mayLump = m.run.phase === "handler" && count > LIMITS.constants;
  for (let index = 0; index < count && m.pc !== NEVER; index++) {
    let item = items[index] as Item;
    // A shipped data set: once it has proved dear, one unknown record stands for all that are left.
    if (mayLump && m.steps - steps > LIMITS.dataLoopSteps) {
      mayLump = false;
      if (areRecords(m, items.slice(index))) {
        item = { value: filled([], "object"), key: item.key && filled([], "string"), when: m.logic.atom(), many: true };
        count = index + 1;
      }
    }
    if (index === 1 && count > 2 && items.every(isCount) && triesAgain(m, site, start, logged)) {
      item = { value: new Unknown([], "number"), when: m.logic.atom(), many: true };
      count = index + 1;
    }
    m.tick();
    exact &&= !item.many;
    const position = exact ? index : new Unknown([], "number");
    exact &&= item.when === ALWAYS;
    const { unknownLoops, loopStartedAt } = m;
    if (item.many) m.enterUnknownLoop();
    if (item.when === ALWAYS) action(item, position);
    else m.under(item.when, () => action(item, position));
    m.unknownLoops = unknownLoops;
    m.loopStartedAt = loopStartedAt;
    keepSmall(m, start);
  }
}

const isCount = ({ value, key }: Item) => typeof value === "number" && key === undefined;

const COUNTS_TRIES = /attempt|retr(y|ies)|tries\b/i;

/**
 * Whether a handler's loop at `site` tries an outside call until it succeeds, so that its rounds are alike. The round began
 * at `start`, with `logged` effects. A loop over stages looks the same, but for its words.
 */
export function triesAgain(m: Machine, { source, at }: Site, start: Cond, logged: number): boolean {
  return (
    m.run.phase === "handler" && m.run.log.length > logged && m.pc !== start && COUNTS_TRIES.test(source.excerpt(at))
  );
}

/** Plain objects that hold no code and no input. */
export function areRecords(m: Machine, items: readonly Item[]): boolean {
  const isData = (slot: Slot, depth: number): boolean => {
    if (slot instanceof Union) return slot.alternatives.every(({ value }) => isData(value, depth));
    if (isOpen(slot)) return !externalOf(slot) && marksOf(m, slot).length === 0;
    if (!(slot instanceof Obj)) return isConstant(slot);
    if (
      slot.callable ||
      slot.external ||
      (slot.host && !slot.items) ||
      slot.parent ||
      slot.entries ||
      slot.rest !== undefined
    )
      return false;
    const inner = [...slot.slots.values(), ...(slot.items ?? []).map((item) => item.value)];
    return depth < LIMITS.markDepth && inner.every((value) => isData(value, depth + 1));
  };
  m.steps += items.length;
  return items.every(({ value }) => value instanceof Obj && isData(value, 0));
}

/** Neighbouring runs of texts that are not the caller's are all alike, and one round will do for them. */
function joinRuns(m: Machine, items: readonly Item[]): readonly Item[] {
  const isRun = (item: Item | undefined): item is Item =>
    item?.many === true &&
    item.key === undefined &&
    m.options(item.value).every(({ value }) => isOpen(value) && !externalOf(value)) &&
    !marksOf(m, item.value).some(isInput);
  if (!items.some((item, index) => item.many && items[index + 1]?.many)) return items;
  const joined: Item[] = [];
  for (const item of items) {
    const last = joined.at(-1);
    if (isRun(last) && isRun(item))
      joined[joined.length - 1] = { ...last, when: trimmed(m, m.logic.or(last.when, item.when)) };
    else joined.push(item);
  }
  return joined;
}

function placed(m: Machine, holder: Obj, item: Item): Item {
  return { ...item, when: m.logic.and(guardFor(m, holder), item.when) };
}

export function append(m: Machine, list: Obj, items: readonly Item[], atStart = false): void {
  m.journal.beforeChange(list);
  // A list made inside an unknown loop is new in each round, so what is pushed on it is there once.
  const repeats = m.unknownLoops > 0 && list.id < m.loopStartedAt;
  const added = items.map((item) => ({ ...placed(m, list, item), many: item.many || repeats }));
  list.items ??= [];
  if (list.items.length + added.length > LIMITS.listLength) m.tick(Number.POSITIVE_INFINITY);
  if (atStart) list.items = [...added, ...list.items];
  else for (const item of added) list.items.push(item);
}

/** Gives a list other items on this path. */
export function replaceItems(m: Machine, list: Obj, items: Item[]): void {
  m.journal.beforeChange(list);
  const when = guardFor(m, list);
  const guarded = (cond: Cond, all: Item[]) =>
    all.map((item) => ({ ...item, when: m.logic.and(cond, item.when) })).filter((item) => item.when !== NEVER);
  list.items = when === ALWAYS ? items : [...guarded(not(when), list.items ?? []), ...guarded(when, items)];
}

export function elementAt(m: Machine, list: Obj, index: number): Value {
  const direct = list.items?.[index];
  const items = liveItems(m, list);
  const firstOpen = items.findIndex((item) => !isExact(item));
  if (firstOpen === -1 || index < firstOpen) return m.narrow((items === list.items ? direct : items[index])?.value);
  const run = items.slice(firstOpen, index + 1).find((item) => item.many);
  // Past the known start, positions are approximate. Counting up from 0 still visits every element.
  if (run && index > firstOpen)
    return anyOfValues(m, [undefined, ...items.slice(items.indexOf(run)).map((item) => laterOf(m, item, index))]);
  const choices: Alternative<Value>[] = [];
  let none = ALWAYS;
  for (const item of items.slice(index)) {
    choices.push({ value: item.value, when: m.logic.and(none, item.when) });
    none = m.logic.and(none, not(item.when));
    if (none === NEVER) break;
  }
  return m.narrow(merge(m, [{ value: undefined, when: none }, ...choices]));
}

/** Two positions in one run hold different values, so a test on one says nothing about the other. */
function laterOf(m: Machine, item: Item, index: number): Value {
  const { value } = item;
  if (!item.many || !(value instanceof Unknown) || value.compare || value.exactly || value.external) return value;
  return derive(m, value, `at ${index}`, undefined, value.type);
}

export function setElement(m: Machine, list: Obj, index: number | undefined, value: Value): void {
  const old = index === undefined ? undefined : list.items?.[index];
  if (index === undefined || !old || old.many) {
    append(m, list, [{ value, when: ALWAYS, many: index !== list.items?.length }]);
    return;
  }
  m.journal.beforeChange(list);
  (list.items as Item[])[index] = { ...old, value: m.choose(guardFor(m, list), value, old.value) };
}

export function lengthOf(m: Machine, holder: Obj): Value {
  const items = liveItems(m, holder);
  if (items.every(isExact)) return items.length;
  const length = new Unknown([], "number");
  length.lengthOf = m.list(items);
  return length;
}

/** The condition that a list has more than `count` items, or undefined where that cannot be told. */
export function longerThan(m: Machine, items: readonly Item[], count: number): Cond | undefined {
  if (count < items.filter((item) => item.when === ALWAYS).length) return ALWAYS;
  if (count === 0) return anyOf(m, items);
  return items.some((item) => item.many) ? undefined : anyOf(m, items.slice(count));
}

function matchingEntries(m: Machine, holder: Obj, key: Value): Alternative<Value>[] {
  m.journal.read(holder, CONTENTS);
  const entries = holder.entries ?? [];
  m.steps += entries.length >> 4;
  const matches: Alternative<Value>[] = [];
  let unmatched = ALWAYS;
  let guesses = 0;
  for (let index = entries.length - 1; index >= 0 && unmatched !== NEVER && guesses < LIMITS.openTexts; index--) {
    const entry = entries[index] as Item;
    if (
      key !== entry.key &&
      (isConstant(key) || key instanceof Obj) &&
      (isConstant(entry.key) || entry.key instanceof Obj)
    )
      continue;
    if (isNoWildcard(m, entry.key, key)) continue;
    // Which unknown key an entry has is of no interest, and asking of every pair would only grow the conditions.
    const same =
      key !== entry.key &&
      !isConstant(entry.key) &&
      !(entry.key instanceof Obj) &&
      !(key instanceof Obj) &&
      entries.length > LIMITS.openTexts
        ? m.logic.and(isMember(m, holder, key, entry.key), m.logic.atom())
        : isAmong(m, key, entry.key, entry.many);
    const when = m.logic.and(unmatched, m.logic.and(entry.when, same));
    if (!m.possible(when)) continue;
    if (!isConstant(entry.key) && !(entry.key instanceof Obj) && !deepMarks(m, entry.value).some(isInput)) guesses++;
    matches.unshift({ value: entry.value, when });
    unmatched = m.logic.and(unmatched, not(when));
  }
  return matches;
}

/** That a caller's value is in a collection which the caller did not fill is a check of it. */
function isMember(m: Machine, holder: Obj, key: Value, held: Value): Cond {
  if (!isOpen(key) || !marksOf(m, key).some(isJudgedMark) || marksOf(m, held).some(isJudgedMark)) return ALWAYS;
  return undecided(m, key, `in #${holder.id}`, { kind: "member" });
}

export function lookUpEntry(m: Machine, holder: Obj, key: Value, otherwise?: Value): Value {
  const matches = matchingEntries(m, holder, key);
  return m.narrow(merge(m, [{ value: otherwise, when: not(anyOf(m, matches)) }, ...matches]));
}

export const hasEntry = (m: Machine, holder: Obj, key: Value): Cond => anyOf(m, matchingEntries(m, holder, key));

export function putEntry(m: Machine, holder: Obj, key: Value, value: Value): void {
  const put = (single: Value): undefined => {
    m.journal.beforeChange(holder);
    holder.entries ??= [];
    m.steps += holder.entries.length >> 4;
    const entry = {
      ...placed(m, holder, { key: single, value, when: ALWAYS }),
      many: !isConstant(single) && m.unknownLoops > 0,
    };
    const index = holder.entries.findIndex((other) => other.key === single);
    const old = holder.entries[index];
    const isStranger = (other: Value) =>
      !isConstant(other) && !(other instanceof Obj) && !marksOf(m, other).some(isInput);
    // What is filed under keys from outside is all alike: a few stand for the rest, unless they hold input.
    const isSurplus =
      !old &&
      m.run.phase === "handler" &&
      isStranger(single) &&
      holder.entries.filter((other) => isStranger(other.key)).length >= LIMITS.openTexts;
    if (isSurplus && !deepMarks(m, value).some(isInput)) return;
    if (!old && isOpen(single) && m.run.phase === "handler") foldOldestOpen(m, holder.entries);
    if (!old) holder.entries.push(entry);
    else
      holder.entries[index] = {
        ...old,
        value: m.choose(entry.when, value, old.value),
        when: trimmed(m, m.logic.or(old.when, entry.when)),
      };
  };
  if (m.options(key).every(({ value }) => !isOpen(value))) m.each(key, put);
  else put(m.narrow(key));
}

/** A cache gains an entry at each call, and each look-up would ask about them all. One stands for the two oldest. */
function foldOldestOpen(m: Machine, entries: Item[]): void {
  const open = entries.filter(({ key }) => !isConstant(key) && !(key instanceof Obj));
  const [oldest, next] = open;
  if (!oldest || !next || open.length < LIMITS.numbers) return;
  const value = m.choose(m.logic.atom(), oldest.value, next.value);
  const key = new Unknown(combine(m, [marksOf(m, oldest.key), marksOf(m, next.key)]));
  entries[entries.indexOf(oldest)] = { key, value, when: m.logic.atom(), many: true };
  entries.splice(entries.indexOf(next), 1);
}

export function deleteEntry(m: Machine, holder: Obj, key: Value | typeof EVERY_KEY): void {
  m.journal.beforeChange(holder);
  const when = guardFor(m, holder);
  holder.entries = holder.entries?.flatMap((entry) => {
    // Only a certain match removes: keeping an entry too long hides nothing.
    if (key !== EVERY_KEY && !m.options(key).some((option) => option.value === entry.key)) return [entry];
    const hit = key === EVERY_KEY ? when : m.logic.and(when, equal(m, key, entry.key));
    const left = m.logic.and(entry.when, not(hit));
    return left === NEVER ? [] : [{ ...entry, when: left }];
  });
}

export const EVERY_KEY = Symbol("every key");

/** One unknown that stands for many can match any number of constants at once. */
function isAmong(m: Machine, wanted: Value, held: Value, many: boolean | undefined): Cond {
  if (isNoWildcard(m, held, wanted)) return NEVER;
  const isRun =
    (many || (held instanceof Unknown && held.keyOf)) &&
    typeof wanted === "string" &&
    held instanceof Unknown &&
    !held.compare &&
    (held.keyOf || !held.marks.some(isInput));
  return isRun ? undecided(m, held, `has ${wanted}`) : equal(m, wanted, held);
}

/** The condition that one of the items equals `value`. */
export function contains(m: Machine, items: readonly Item[], value: Value): Cond {
  if (isCharacter(value) && items.every((item) => isExact(item) && typeof item.value === "string"))
    return isOneOf(m, value, items.map((item) => item.value).join(""));
  // Which of many names a setting or an answer equals is of no interest.
  if (
    items.length > LIMITS.constants &&
    isOpen(value) &&
    !(value instanceof Unknown && value.compare) &&
    !marksOf(m, value).some(isJudgedMark)
  )
    return m.logic.atom();
  let found = NEVER;
  for (const item of items) {
    if (isConstant(value) && isConstant(item.value) && value !== item.value) continue;
    found = m.logic.or(found, m.logic.and(item.when, isAmong(m, value, item.value, item.many)));
  }
  return found;
}
