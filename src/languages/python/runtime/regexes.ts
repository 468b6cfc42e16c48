// `re`. A pattern is put into JavaScript's syntax, in which the engine and the checks read it.
import { callFunction } from "../../../engine/core/calls.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { marksOf } from "../../../engine/core/marks.ts";
import { byName, captures, matches, regexFor } from "../../../engine/core/patterns.ts";
import { applyStep, concat, derive, mapText, mix, splitText, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  Host,
  hostOf,
  identity,
  isConstant,
  isOpen,
  MISSING,
  type Native,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import { fromJson } from "../../../engine/library/json.ts";
import type { Step } from "../../../model/evidence.ts";
import { isCallback, some, table } from "../../table.ts";
import { errorClass } from "./errors.ts";
import { argument, type RuntimeModule } from "./kinds.ts";
import { translatePattern, translateReplacement } from "./regex-syntax.ts";
import { escaped } from "./strings.ts";

const FLAGS = { "I|IGNORECASE": 2, "M|MULTILINE": 8, "S|DOTALL": 16, "U|UNICODE": 32, "X|VERBOSE": 64, "A|ASCII": 256 };

class Pattern extends Host {
  readonly written: Value;
  /** Undefined where the pattern is not known. */
  readonly source: string | undefined;
  readonly flags: string = "";

  constructor(written: Value, flags: Value) {
    super();
    this.written = written;
    const bits = typeof flags === "number" ? flags : 0;
    const letters = Object.entries({ i: 2, m: 8, s: 16, x: 64 }).flatMap(([letter, bit]) =>
      bits & bit ? [letter] : [],
    );
    if (typeof written === "string")
      ({ source: this.source, flags: this.flags } = translatePattern(written, letters.join("")));
  }

  override get(_m: Machine, _self: Obj, key: string): Value | typeof MISSING {
    return key === "pattern" ? this.written : MISSING;
  }

  override method(name: string): Native | undefined {
    const method = METHODS.get(name);
    return method && ((m, call) => method(m, this, call, name));
  }
}

class Match extends Host {
  readonly #group: (key: Value) => Value;
  readonly #all: Record<"groups" | "groupdict", () => Value>;

  constructor(group: (key: Value) => Value, groups: () => Value, groupdict: () => Value) {
    super();
    this.#group = group;
    this.#all = { groups, groupdict };
  }

  override method(name: string): Native | undefined {
    if (name === "groups" || name === "groupdict") return this.#all[name];
    if (name === "group" || name === "__getitem__" || name === "expand")
      return (m, { args }) => (args.length > 1 ? m.listOf(args.map(this.#group)) : this.#group(args[0] ?? 0));
    if (name === "span") return (m) => m.listOf([some("number"), some("number")]);
    return name === "start" || name === "end" ? () => some("number") : undefined;
  }
}

function knownMatch(m: Machine, found: RegExpMatchArray): Obj {
  const group = (key: Value) => (typeof key === "number" ? found[key] : found.groups?.[String(key)]) ?? null;
  const groups = () => m.listOf(found.slice(1).map((text) => text ?? null));
  return m.object(undefined, new Match(group, groups, () => fromJson(m, { ...found.groups })));
}

function openMatch(m: Machine, text: Value, source: string, flags: string, isWhole: boolean): Obj {
  const groups = isOpen(text) && source !== "" ? captures(m, text, source, flags) : undefined;
  const piece = (key: string, type?: "string" | "list") =>
    isOpen(text) ? derive(m, text, `${key} of ${source}`, { kind: "part" }, type) : some(type);
  const known = (key: Value) => groups?.find(({ name }, index) => key === index || (name !== null && key === name));
  const group = (key: Value) => (key === 0 && isWhole ? text : (known(key)?.value ?? piece(identity(key), "string")));
  const match = m.object(
    undefined,
    new Match(
      group,
      () => (groups ? m.listOf(groups.slice(1).map(({ value }) => value)) : piece("groups", "list")),
      () => (groups ? m.object(byName(groups)) : piece("names")),
    ),
  );
  match.slots.set("string", text);
  return match;
}

type Method = (m: Machine, pattern: Pattern, call: Call, name: string) => Value;

const eachText = (m: Machine, text: Value, action: (text: Value) => Value) => m.each(toText(m, text), action);

const search: Method = (m, { source: inner, flags }, call, name) =>
  eachText(m, argument(call, 0, "string"), (text) => {
    if (inner === undefined) return mix(m, [text], { kind: "unknown-call", name: "a computed regular expression" });
    // Without the lookbehind, the `m` flag would let the start be that of any line.
    const start = flags.includes("m") ? "(?<![^])" : "^";
    const source = name === "search" ? inner : `${start}(?:${inner})${name === "fullmatch" ? "$" : ""}`;
    const real = typeof text === "string" ? regexFor(m, source, flags, text) : null;
    const found = real?.exec(String(text));
    if (real) return found ? knownMatch(m, found) : null;
    return m.narrow(
      m.choose(matches(m, text, source, flags), openMatch(m, text, source, flags, name === "fullmatch"), null),
    );
  });

const findAll: Method = (m, { source, flags }, call, name) =>
  eachText(m, argument(call, 0, "string"), (text) => {
    const real = typeof text === "string" && source !== undefined ? regexFor(m, source, `${flags}g`, text) : null;
    if (real) {
      const shown = (found: RegExpMatchArray) =>
        found.length > 2 ? m.listOf(found.slice(1).map((part) => part ?? "")) : (found.at(-1) ?? "");
      return m.listOf(
        [...String(text).matchAll(real)].map((found) => (name === "findall" ? shown(found) : knownMatch(m, found))),
      );
    }
    const piece = isOpen(text) ? derive(m, text, `found ${source}`, { kind: "part" }) : new Unknown();
    const value = name === "findall" ? piece : openMatch(m, text, source ?? "", flags, false);
    return m.list([
      { value, when: source === undefined ? m.logic.atom() : matches(m, text, source, flags), many: true },
    ]);
  });

const substitute: Method = (m, { source, flags }, call, name) => {
  const [given, text, count] = [argument(call, 0, "repl"), argument(call, 1, "string"), argument(call, 2, "count")];
  const all = !count;
  const fixed = typeof given === "string" ? translateReplacement(given) : null;
  const inConstant = (part: string): Value => {
    const real = source === undefined ? null : regexFor(m, source, `${flags}g`, part);
    if (!real) return some("string");
    const parts: Value[] = [];
    let done = 0;
    for (const found of part.matchAll(real)) {
      m.tick();
      const expanded = fixed?.replace(
        /\$(?:(\$)|(&)|(\d+)|<(\w+)>)/g,
        (_, sign, whole, index, key) => sign ?? (whole ? found[0] : index ? found[index] : found.groups?.[key]) ?? "",
      );
      parts.push(
        part.slice(done, found.index),
        expanded ?? (isCallback(given) ? callFunction(m, given, knownMatch(m, found)) : given),
      );
      done = found.index + found[0].length;
      if (!all) break;
    }
    return concat(m, [...parts, part.slice(done)]);
  };
  const result = eachText(m, text, (single) => {
    if (isConstant(single)) return inConstant(String(single));
    const step: Step =
      source === undefined
        ? { kind: "unknown-call", name: "a computed regular expression" }
        : { kind: "replace", pattern: source, flags: all ? `${flags}g` : flags, all, replacement: fixed };
    const replaced = mapText(m, single, `sub ${source} ${flags} ${all} ${identity(given)}`, step, inConstant);
    const added = isCallback(given)
      ? runApart(m, given, { self: undefined, args: [openMatch(m, undefined, "", "", false)] })
      : given;
    return marksOf(m, added).length > 0 ? concat(m, [replaced, toText(m, added)]) : replaced;
  });
  return name === "subn" ? m.listOf([result, some("number")]) : result;
};

const split: Method = (m, { source, flags }, call) =>
  eachText(m, argument(call, 0, "string"), (text) => {
    if (source === undefined) return mix(m, [text], { kind: "part" }, "list");
    const cut = (part: string) => {
      const real = regexFor(m, source, flags, part);
      return real ? part.split(real).map((piece) => piece ?? "") : [part];
    };
    return isOpen(text) ? m.list(splitText(m, text, source, cut)) : m.listOf(cut(String(text)));
  });

const METHODS = table<Method>({
  "match|search|fullmatch": search,
  "findall|finditer": findAll,
  "sub|subn": substitute,
  split,
});

/** `re.sub(pattern, …)` is `re.compile(pattern).sub(…)`, with the flags at this position. */
const compiling =
  (name: string, flagsAt: number): Native =>
  (m, call) =>
    m.each(argument(call, 0, "pattern"), (given) => {
      const pattern = hostOf(given, Pattern) ?? new Pattern(given, argument(call, flagsAt, "flags"));
      return name === "compile"
        ? m.object(undefined, pattern)
        : pattern.method(name)?.(m, { ...call, args: call.args.slice(1) });
    });

const FLAGS_AT = { compile: 1, match: 2, search: 2, fullmatch: 2, findall: 2, finditer: 2, split: 3, sub: 4, subn: 4 };

export const RE: RuntimeModule = {
  functions: {
    ...Object.fromEntries(Object.entries(FLAGS_AT).map(([name, at]) => [name, compiling(name, at)])),
    escape: (m, { args: [text] }) =>
      typeof text === "string"
        ? escaped(text).replace(/[ #&~]/g, "\\$&")
        : applyStep(m, text, {
            kind: "replace",
            pattern: "[()[\\]{}?*+\\-|^$\\\\.&~# \\t\\n]",
            flags: "g",
            all: true,
            replacement: "\\$&",
          }),
  },
  values: {
    ...Object.fromEntries(Object.entries(FLAGS).map(([names, bit]) => [names, () => bit])),
    error: (m) => errorClass(m, "PatternError"),
  },
};

/** The pattern of a pydantic field or a JSON Schema, which may match anywhere. */
export function searchPattern(value: Value): { source: string; flags: string } | undefined {
  const { source, flags } = hostOf(value, Pattern) ?? new Pattern(value, 0);
  return source === undefined ? undefined : { source, flags };
}

export const isPattern = (value: Value): boolean => hostOf(value, Pattern) !== undefined;
