// String methods: the real ones on constants, and what they do to holes otherwise.
import { callFunction } from "../../../engine/core/calls.ts";
import { asValue, type TextTest, testText } from "../../../engine/core/compare.ts";
import { NEVER } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isJudged, isJudgedMark, marksOf } from "../../../engine/core/marks.ts";
import { regexFor } from "../../../engine/core/patterns.ts";
import { concat, derive, fromParts, mapText, mix, render, splitText, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  hostOf,
  type Item,
  identity,
  isConstant,
  isOpen,
  type Native,
  Template,
  Union,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { HOLE, type Step } from "../../../model/evidence.ts";
import { isCallback, some, table } from "../../table.ts";
import { fromMatch, matchOpen, Regex } from "./regexes.ts";

type Open = Unknown | Template;
type TextMethod = (m: Machine, text: Open | string, args: Value[], name: string) => Value;

/** Characters that a replacing function is tried on, to learn what it escapes. */
const GROUPS_GIVEN = 8;
const METACHARACTERS = [..."\\'\"`$;&|<>()!\n *?#~{}[]%"];

export function stringMethod(name: string): Native | undefined {
  const method = METHODS.get(name);
  return (
    method && ((m, call) => m.each(toText(m, call.self), (text) => apply(m, text as Open | string, call, name, method)))
  );
}

function apply(m: Machine, text: Open | string, call: Call, name: string, method: TextMethod): Value {
  const { args } = call;
  const choice = args.findIndex((value) => value instanceof Union && value.alternatives.length <= 4);
  if (choice !== -1 && typeof text === "string")
    return m.each(args[choice], (single) => apply(m, text, { ...call, args: args.with(choice, single) }, name, method));
  // These take a text as a pattern, or can make a huge one.
  const needsCare =
    /^(match|search|repeat|pad)/.test(name) &&
    (typeof args[0] !== "number" || args[0] * String(text).length > LIMITS.textLength || args[0] > LIMITS.listLength);
  if (
    typeof text !== "string" ||
    !args.every(isConstant) ||
    needsCare ||
    (name.startsWith("replace") && text.length * String(args[1]).length > LIMITS.textLength * 8)
  ) {
    return method(m, text, args, name);
  }
  m.tick(1 + (text.length >> 8));
  try {
    return fromJson(
      m,
      Reflect.apply(Reflect.get(String.prototype, name), text, name === "localeCompare" ? args.slice(0, 1) : args),
    );
  } catch {
    return some();
  }
}

const keepsHoles: TextMethod = (m, text, _, name) => {
  const isTrim = name.startsWith("trim");
  if (isTrim && text instanceof Template) {
    const last = text.parts.length - 1;
    const trimmed = fromParts(
      m,
      text.parts.map((part, index) =>
        typeof part !== "string" ? part : index === 0 ? part.trimStart() : index === last ? part.trimEnd() : part,
      ),
    );
    if (trimmed instanceof Template) trimmed.builds = text.builds;
    return trimmed;
  }
  return mapText(m, text, name, undefined, (part) =>
    /Lower/.test(name) ? part.toLowerCase() : /Upper/.test(name) ? part.toUpperCase() : part,
  );
};

const tests =
  (kind: TextTest): TextMethod =>
  (m, text, [piece]) =>
    asValue(m, testText(m, kind, text, toText(m, piece)));

function cut(m: Machine, text: Open | string, [from = 0, to]: Value[], name: string): Value {
  if (typeof text === "string") return some("string");
  const start = text instanceof Template ? text.parts[0] : undefined;
  if (
    typeof start === "string" &&
    text instanceof Template &&
    typeof from === "number" &&
    from >= 0 &&
    from <= start.length
  ) {
    if (typeof to === "number" && to >= 0 && to <= start.length && name !== "substr") return start.slice(from, to);
    return fromParts(m, [start.slice(from), ...text.parts.slice(1)]);
  }
  // Cutting a text short leaves what it starts with, and where its holes are, as they were.
  if (from === 0 && (to === undefined || (text instanceof Template && marksOf(m, text).some(isJudgedMark))))
    return text;
  return derive(
    m,
    text,
    `${name} ${identity(from)} ${identity(to)}`,
    { kind: from === 0 ? "first" : "part" },
    "string",
  );
}

function search(m: Machine, text: Open | string, [piece]: Value[], name: string): Value {
  const regex = hostOf(piece, Regex);
  const position = new Unknown([], "number");
  const found = regex ? regex.test(m, text) : testText(m, "contains", text, toText(m, piece));
  if (found === NEVER) return -1;
  position.position = {
    found,
    atStart: () =>
      regex || name === "lastIndexOf" ? m.logic.atom() : testText(m, "starts-with", text, toText(m, piece)),
  };
  return position;
}

function split(m: Machine, text: Open | string, [separator, limit]: Value[]): Value {
  const regex = hostOf(separator, Regex);
  const cutConstant = (part: string): string[] =>
    part.split((regex ? regexFor(m, regex.source, regex.flags, part) : String(separator)) ?? HOLE);
  if (!regex && !isConstant(separator)) return mix(m, [text], { kind: "part" }, "list");
  if (typeof text === "string")
    return m.listOf(cutConstant(text).slice(0, typeof limit === "number" ? limit : undefined));
  const items = splitText(m, text, regex?.source ?? String(separator), cutConstant);
  const key = keyOfSplit(items);
  if (key && limit === undefined && !regex?.source.includes("("))
    splits.set(key, { text, separator, items: [...items] });
  return m.list(items);
}

const keyOfSplit = (items: Item[]) => items.map(({ value }) => value).find(isOpen);
const splits = new WeakMap<Open, { text: Open; separator: Value; items: Item[] }>();

/** `text.split(a).join(b)` is a replacement, and escapers are written so. Undefined for any other list. */
export function asReplacement(m: Machine, items: Item[], glue: Value): Value {
  const key = keyOfSplit(items);
  const made = key && splits.get(key);
  const isUntouched =
    made?.items.length === items.length && made.items.every(({ value }, at) => value === items[at]?.value);
  if (!isUntouched || typeof glue !== "string" || made.separator === "") return undefined;
  return glue === made.separator
    ? made.text
    : replace(m, made.text, [made.separator, glue.replaceAll("$", "$$$$")], "replaceAll");
}

function match(m: Machine, text: Open | string, [pattern]: Value[], name: string): Value {
  const regex = hostOf(pattern, Regex) ?? (typeof pattern === "string" ? new Regex(pattern, "") : undefined);
  const real = regex && typeof text === "string" ? regexFor(m, regex.source, regex.flags, text) : null;
  if (real && typeof text === "string") {
    return name === "matchAll" && real.global
      ? m.listOf([...text.matchAll(real)].map((found) => fromMatch(m, found)))
      : fromMatch(m, text.match(real));
  }
  return regex && isOpen(text) && name === "match"
    ? matchOpen(m, regex, text)
    : mix(m, [text], { kind: "part" }, name === "matchAll" ? "list" : undefined);
}

function replace(m: Machine, text: Open | string, [pattern, replacement]: Value[], name: string): Value {
  const regex = hostOf(pattern, Regex);
  if (!regex && typeof pattern !== "string") {
    // Filling in a placeholder whose name is not known puts the value somewhere after the start.
    const filledIn = isCallback(replacement) ? callFunction(m, replacement, ...laterGroups(0)) : replacement;
    return marksOf(m, filledIn).length === 0 && isOpen(text) ? text : concat(m, [text, some("string"), filledIn]);
  }
  const all = name === "replaceAll" || (regex?.flags.includes("g") ?? false);
  const source = regex?.source ?? String(pattern);
  const inConstant = (part: string) => replaceInConstant(m, part, regex ?? source, all, replacement);
  if (typeof text === "string") return inConstant(text);
  const step = (given: string | null): Step => ({
    kind: "replace",
    pattern: source,
    flags: regex?.flags ?? null,
    all,
    replacement: given,
  });
  if (isCallback(replacement)) {
    const form = replacementOf(m, regex ?? source, replacement);
    const replaced = mapText(m, text, `replace ${source} ${identity(replacement)}`, step(form), inConstant);
    return form === null ? concat(m, [replaced, addedBy(m, replacement, text)]) : replaced;
  }
  const isFixed = isConstant(replacement);
  // A pattern tied to an end of the text cannot be applied to each constant part alone.
  const anchored = regex && /^\^|\$$/.test(source) && isFixed;
  const ofPart = (part: string) =>
    anchored && text instanceof Template && part !== (source.startsWith("^") ? text.parts[0] : text.parts.at(-1))
      ? part
      : inConstant(part);
  const replaced = mapText(
    m,
    text,
    `replace ${source} ${all} ${identity(replacement)}`,
    step(isFixed ? String(replacement) : null),
    ofPart,
  );
  return isFixed || text instanceof Template || marksOf(m, replacement).length === 0
    ? replaced
    : concat(m, [replaced, replacement]);
}

/** Runs a replacing function on pieces of a text that is not known. Gives what it brings in from elsewhere. */
function addedBy(m: Machine, replacer: Value, text: Open): Value {
  const piece = derive(m, text, "piece", { kind: "part" }, "string");
  const own = new Set(marksOf(m, text).map((mark) => mark.chain.source));
  const result = runApart(m, replacer, { self: undefined, args: new Array(GROUPS_GIVEN).fill(piece) });
  const added = marksOf(m, result).filter(({ chain }) => isJudged(chain.source) && !own.has(chain.source));
  return added.length > 0 ? new Unknown(added, "string") : "";
}

/** What a replacing function does, as a replacement text, where it treats every metacharacter alike. */
function replacementOf(m: Machine, pattern: Regex | string, replacer: Value): string | null {
  const hit = (character: string) =>
    typeof pattern === "string"
      ? pattern === character
      : regexFor(m, pattern.source, pattern.flags, character)?.test(character);
  const samples = METACHARACTERS.filter(hit)
    .slice(0, 6)
    .map((character) => [character, callFunction(m, replacer, character, character, ...laterGroups(2))] as const);
  // The backslash is no model for the rest: what escapes it cannot be told from it.
  const [model = "", given] = samples.find(([character]) => character !== "\\") ?? samples[0] ?? [];
  const around = typeof given === "string" ? given.split(model) : undefined;
  if (around && samples.every(([character, result]) => result === around.join(character)))
    return around.map((piece) => piece.replaceAll("$", "$$$$")).join("$&");
  // Entities and percent codes differ for each character, and all are harmless.
  return samples.length > 0 && samples.every(([, result]) => typeof result === "string" && /^[%\w]+$/.test(result))
    ? "_"
    : null;
}

function replaceInConstant(m: Machine, text: string, pattern: Regex | string, all: boolean, replacement: Value): Value {
  const source = typeof pattern === "string" ? pattern.replace(/[^\w]/g, "\\$&") : pattern.source;
  const flags = typeof pattern === "string" ? "" : pattern.flags.replace(/[gy]/g, "");
  const real = regexFor(m, source, `${flags}g`, text);
  if (!real) return some("string");
  if (isConstant(replacement) && text.length * String(replacement).length < LIMITS.textLength * 8) {
    return text.replace(all ? real : new RegExp(real.source, flags), String(replacement));
  }
  const parts: Value[] = [];
  let end = 0;
  for (const found of text.matchAll(real)) {
    m.tick();
    parts.push(
      text.slice(end, found.index),
      isCallback(replacement) ? callFunction(m, replacement, ...found, found.index, text) : replacement,
    );
    end = found.index + found[0].length;
    if (!all) break;
  }
  return concat(m, [...parts, text.slice(end)]);
}

/** What a replacer is given after its first arguments. */
const laterGroups = (given: number) => Array.from({ length: GROUPS_GIVEN - given }, () => some("string"));

const METHODS = table<TextMethod>({
  "toLowerCase|toUpperCase|toLocaleLowerCase|toLocaleUpperCase|trim|trimStart|trimEnd|trimLeft|trimRight|normalize|toWellFormed":
    keepsHoles,
  "toString|valueOf|repeat": (_, text) => text,
  padStart: (m, text, [, filler]) => (isConstant(filler) ? text : concat(m, [filler, text])),
  padEnd: (m, text, [, filler]) => (isConstant(filler) ? text : concat(m, [text, filler])),
  startsWith: tests("starts-with"),
  endsWith: tests("ends-with"),
  includes: tests("contains"),
  "indexOf|lastIndexOf|search": search,
  "slice|substring|substr": cut,
  "charAt|at": (m, text, [index = 0]) => {
    const first = render(m, text)[0];
    if (index === 0 && first !== undefined && first !== HOLE) return first;
    return isOpen(text)
      ? derive(m, text, `[${identity(index)}]`, { kind: index === 0 ? "first" : "part" }, "string")
      : some("string");
  },
  "charCodeAt|codePointAt": (m, text) => mix(m, [text], { kind: "inert" }, "number"),
  localeCompare: () => some("number"),
  concat: (m, text, args) => concat(m, [text, ...args]),
  split,
  "match|matchAll": match,
  "replace|replaceAll": replace,
});
