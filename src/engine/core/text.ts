// Texts with holes: joining them, cutting them, and changing what is in the holes.
import { HOLE, type Step } from "../../model/evidence.ts";
import { LIMITS } from "../limits.ts";
import { undecided } from "./compare.ts";
import { ALWAYS, NEVER, not } from "./conditions.ts";
import { isExact } from "./lists.ts";
import type { Machine } from "./machine.ts";
import { advance, deepMarks, isJudgedMark, marksOf } from "./marks.ts";
import { merge } from "./merge.ts";
import {
  type Alternative,
  type Item,
  isConstant,
  isNullish,
  Obj,
  type Part,
  type Single,
  Template,
  Union,
  Unknown,
  type Value,
  type ValueType,
} from "./values.ts";

export type Text = string | Unknown | Template;

export function toText(m: Machine, value: Value): Value {
  if (isConstant(value)) return String(value);
  if (value instanceof Obj) return value.host?.text ? value.host.text(m, value) : m.language.toText(m, value);
  if (!(value instanceof Union)) return value;
  const options = m.options(value);
  const isText = (single: Single) =>
    typeof single === "string" || single instanceof Unknown || single instanceof Template;
  return options.every((option) => isText(option.value))
    ? m.narrow(value)
    : m.each(value, (single) => toText(m, single));
}

export function concat(m: Machine, values: readonly Value[]): Value {
  const texts = values.map((value) => (typeof value === "string" ? value : toText(m, value)));
  let product = 1;
  for (const text of texts) {
    if (typeof text === "string") continue;
    const constants = text instanceof Union && text.alternatives.every((option) => isConstant(option.value));
    product *= constants ? text.alternatives.length : Number.POSITIVE_INFINITY;
  }
  const split = texts.findIndex((text) => text instanceof Union);
  if (split === -1 || product > LIMITS.concatProduct) return fromParts(m, texts);
  return m.each(texts[split], (choice) => concat(m, texts.with(split, choice)));
}

/** Joins values that are already texts. */
export function fromParts(m: Machine, texts: readonly Value[]): Value {
  const parts: Part[] = [];
  for (const text of texts) {
    if (typeof text === "string" || !(text instanceof Template)) addPart(parts, text as Part);
    else for (const part of text.parts) addPart(parts, part);
  }
  m.steps += parts.length >> 1;
  if (
    parts.length > LIMITS.templateParts ||
    parts.some((part) => typeof part === "string" && part.length > LIMITS.textLength)
  ) {
    return new Unknown(deepMarks(m, ...texts), "string");
  }
  const only = parts[0];
  if (parts.length === 0) return "";
  if (parts.length === 1 && (!(only instanceof Unknown) || only.type === "string" || only.marks.length > 0))
    return only;
  const joined = new Template(parts);
  for (const text of texts) {
    if (text instanceof Template && text.builds)
      joined.builds = [...(joined.builds ?? []), ...text.builds].slice(-LIMITS.cases);
  }
  return joined;
}

function addPart(parts: Part[], part: Part): void {
  const last = parts.length - 1;
  if (typeof part !== "string") parts.push(part);
  else if (last >= 0 && typeof parts[last] === "string") parts[last] += part;
  else if (part !== "") parts.push(part);
}

/** Joins a list's items. An optional item becomes an optional part, and a run is followed by a separator. */
export function joinItems(m: Machine, items: readonly Item[], separator: Value): Value {
  const parts: Value[] = [];
  let anyBefore = NEVER;
  for (const item of items) {
    const text = concat(m, [m.choose(anyBefore, separator, ""), isNullish(item.value) ? "" : item.value]);
    const run = item.many
      ? concat(m, [text, m.choose(m.logic.atom(), concat(m, [separator, new Unknown([], "string")]), "")])
      : text;
    parts.push(isExact(item) ? text : m.choose(item.when, run, ""));
    anyBefore = m.logic.or(anyBefore, item.when);
  }
  return fromParts(m, parts);
}

/** A new unknown made from a value. The same `key` on the same value gives the same one. */
export function derive(m: Machine, from: Unknown | Template, key: string, step?: Step, type?: ValueType): Value {
  from.derived ??= new Map();
  if (from.derived.has(key)) return m.narrow(from.derived.get(key));
  const value = new Unknown(advance(m, marksOf(m, from), step), type);
  if (type) value.known = "present";
  value.from = [from];
  value.by = key;
  from.derived.set(key, value);
  return value;
}

/** An unknown that keeps the marks of all these values. */
export function mix(m: Machine, values: Value[], step?: Step, type?: ValueType): Unknown {
  const value = new Unknown(advance(m, deepMarks(m, ...values), step), type);
  if (type) value.known = "present";
  value.from = values;
  value.by = step?.kind;
  return value;
}

const KEEPS_START = /^(replace|path-(normalize|resolve|real|parent))$/;

/** Applies a step to each hole of a text, and `ofConstant` to each constant part. The text keeps its shape. */
export function mapText(
  m: Machine,
  value: Value,
  key: string,
  step: Step | undefined,
  ofConstant: (text: string) => Value,
): Value {
  if (isConstant(value)) return ofConstant(String(value));
  m.tick();
  if (value instanceof Obj) return mapText(m, toText(m, value), key, step, ofConstant);
  if (value instanceof Union) {
    const mapped = value.alternatives.map(({ value, when }) => ({
      value: mapText(m, value, key, step, ofConstant),
      when,
    }));
    return mapped.some((option) => option.value instanceof Union)
      ? merge(m, mapped)
      : new Union(mapped as Alternative[]);
  }
  if (value instanceof Unknown) {
    const derived = derive(m, value, key, step, "string");
    if (derived instanceof Unknown && (!step || KEEPS_START.test(step.kind))) {
      derived.absolute =
        value.absolute || step?.kind === "path-real" || (step?.kind === "path-resolve" && step.base === null);
    }
    if (derived instanceof Unknown && (step?.kind !== "replace" || value.absolute)) {
      if (value.known === "filled" || step?.kind.startsWith("path-")) derived.known = "filled";
      if (!step) derived.compare = value.compare;
    }
    return derived;
  }
  value.derived ??= new Map();
  if (!value.derived.has(key)) {
    const mapped = fromParts(
      m,
      value.parts.map((part) => mapText(m, part, key, step, ofConstant)),
    );
    if (mapped instanceof Template) mapped.builds ??= value.builds;
    value.derived.set(key, mapped);
  }
  return value.derived.get(key);
}

export const applyStep = (m: Machine, value: Value, step: Step): Value =>
  mapText(m, value, JSON.stringify(step), step, (text) => text);

/** Splits a text at a plain separator. A hole that may hold separators becomes a run of pieces. */
export function splitText(
  m: Machine,
  text: Unknown | Template,
  separator: string,
  cut: (constant: string) => string[],
): Item[] {
  const split: Step = { kind: "split", separator };
  if (text instanceof Unknown) {
    const later = derive(m, text, `split ${separator}`, split, "string") as Unknown;
    // That there is no later piece is a fact of its own, or a test of each piece would be absorbed by that of the first.
    // A walk along a path that is already placed has tests enough to keep.
    const isPlaced = text.marks.some(({ chain }) => chain.steps.some(({ kind }) => kind.startsWith("path-")));
    const none = undecided(m, later, "missing", isPlaced ? undefined : { kind: "empty" });
    return [
      { value: derive(m, text, `first ${separator}`, { kind: "first" }, "string"), when: ALWAYS },
      { value: later, when: not(none), many: true },
    ];
  }
  const items: Item[] = [];
  let piece: Value[] = [];
  const close = (): void => {
    const value = fromParts(m, piece);
    items.push({ value, when: ALWAYS, many: items.length > 0 && marksOf(m, value).length > 0 });
    piece = [];
  };
  for (const part of text.parts) {
    if (typeof part !== "string") piece.push(applyStep(m, part, split));
    else {
      for (const [index, word] of cut(part).entries()) {
        if (index > 0) close();
        piece.push(word);
      }
    }
  }
  close();
  return items;
}

export function startsAtRoot(value: Value): boolean {
  const start = value instanceof Template ? value.parts[0] : value;
  if (start instanceof Union) return start.alternatives.every((option) => startsAtRoot(option.value));
  return start instanceof Unknown ? start.absolute : typeof start === "string" && start.startsWith("/");
}

/** A text as a report shows it. Of a part's alternatives it shows the one that the defaults give, else the longest. */
export function render(m: Machine, value: Value, depth = 0): string {
  if (isConstant(value)) return String(value);
  m.steps++;
  if (value instanceof Unknown || depth > LIMITS.markDepth * 2) return HOLE;
  if (value instanceof Obj) return value.host?.text ? render(m, value.host.text(m, value), depth + 1) : HOLE;
  if (value instanceof Template) return value.parts.map((part) => render(m, part, depth + 1)).join("");
  const options = m.options(value).filter((option) => !isNullish(option.value));
  // Where the caller's text may stand here, showing a harmless default in its place would hide that.
  const chosen =
    options.find((option) => marksOf(m, option.value).some(isJudgedMark)) ??
    options.find((option) => option.value !== "" && !(option.value instanceof Unknown)) ??
    options.find((option) => option.value !== "");
  return chosen ? render(m, chosen.value, depth + 1) : "";
}
