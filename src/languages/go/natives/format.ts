// `fmt`, `strconv` and `errors`.
import { invokeMethod } from "../../../engine/core/calls.ts";
import { asValue, isNullishCond, testOpen, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { buildText } from "../../../engine/core/evaluate.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isJudgedMark, marksOf } from "../../../engine/core/marks.ts";
import { concat, derive, joinItems, mapText, mix, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  hostOf,
  isConstant,
  isList,
  isNullish,
  isOpen,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { some } from "../../table.ts";
import { hasType } from "../runtime/assertions.ts";
import { errorIs, Failure, makeError, mayFail, outsideFailure, tuple, unwrap } from "../runtime/errors.ts";
import { byMember, isForeign, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import { hasMethod } from "../runtime/methods.ts";
import { Pointer, storeThrough } from "../runtime/pointers.ts";
import { write } from "./streams.ts";
import { textOf } from "./strings.ts";
import { urlText } from "./urls.ts";

const VERB = /%(?:\[(\d+)\])?[-+# 0]*(\*|\d+)?(?:\.(\*|\d*))?(?:\[(\d+)\])?([a-zA-Z%])/g;
const NESTING = 6;
let depth = 0;

/** An object as `%v` prints it. */
export function objectText(m: Machine, object: Obj): Value {
  if (hostOf(object, Failure)) return get(m, object, "message");
  if (isForeign(object, "URL")) return urlText(m, object);
  if (object.slots.has("%text")) return get(m, object, "%text");
  const method = ["Error", "String"].find((name) => hasMethod(object, name));
  if (depth >= NESTING || (!method && !object.items)) return mix(m, [object], { kind: "json" }, "string");
  depth++;
  try {
    if (method) return invokeMethod(m, object, method, { self: object, args: [] });
    return concat(m, ["[", joinItems(m, itemsOf(m, object), " "), "]"]);
  } finally {
    depth--;
  }
}

const shown = (m: Machine, value: Value): Value =>
  m.options(value).some((option) => isNullish(option.value))
    ? m.each(value, (single) => toText(m, single ?? ""))
    : toText(m, value);

/** Go's quoting is not a shell's: within its double quotes `$` and backquotes stay as they are. */
function quoted(m: Machine, value: Value): Value {
  const step = { kind: "replace", pattern: '["\\\\]', flags: "g", all: true, replacement: "\\$&" } as const;
  return concat(m, ['"', mapText(m, shown(m, value), "quote", step, (part) => JSON.stringify(part).slice(1, -1)), '"']);
}

function formatted(m: Machine, verb: string, value: Value): Value {
  if (verb === "q") return quoted(m, value);
  if (verb === "c") return textOf(m, value);
  if (verb === "T" || verb === "p") return some("string");
  if (/[svw]/.test(verb) || m.options(value).every((option) => isConstant(option.value) && /[dt]/.test(verb)))
    return shown(m, value);
  return mix(m, [value], { kind: "inert" }, "string");
}

export function sprintf(m: Machine, call: Call, start: number): Value {
  const items = itemsFrom(call, start + 1);
  const run = items.findIndex((item) => item.many);
  const valueAt = (index: number) =>
    items[run !== -1 && index > run ? Math.min(index, items.length - 1) : index]?.value;
  const fill = (format: Value, next: { index: number }): Value =>
    mapText(m, format, `format ${m.clock++}`, undefined, (text) => {
      const parts: Value[] = [];
      let end = 0;
      for (const { 0: whole, 1: before, 2: width, 3: precision, 4: after, 5: verb = "", index } of text.matchAll(
        VERB,
      )) {
        if (before ?? after) next.index = Number(before ?? after) - 1;
        next.index += Number(width === "*") + Number(precision === "*");
        parts.push(text.slice(end, index), verb === "%" ? "%" : formatted(m, verb, valueAt(next.index++)));
        end = index + whole.length;
      }
      return buildText(m, [...parts, text.slice(end)]);
    });
  return m.each(textOf(m, call.args[start]), (format) => {
    if (items.length === 0 && isOpen(format)) return format;
    const next = { index: 0 };
    const text = fill(format, next);
    // A hole in the format may hold verbs of its own.
    const left = isOpen(format) ? items.slice(next.index).map(({ value }) => shown(m, value)) : [];
    return left.length > 0 ? buildText(m, [text, ...left]) : text;
  });
}

function sprint(m: Machine, call: Call, start: number, name: string): Value {
  if (name.endsWith("f")) return sprintf(m, call, start);
  const items = itemsFrom(call, start).map((item) => ({ ...item, value: shown(m, item.value) }));
  return buildText(m, name.endsWith("ln") ? [joinItems(m, items, " "), "\n"] : [joinItems(m, items, "")]);
}

const isError = (m: Machine, value: Value) =>
  m.options(value).some((option) => hostOf(option.value, Failure) || hasMethod(option.value, "Error"));

export const FORMAT = byMember({
  "Sprint|Sprintf|Sprintln": (m, _, call, { path }) => sprint(m, call, 0, path),
  "Append|Appendf|Appendln": (m, [start], call, { path }) => concat(m, [textOf(m, start), sprint(m, call, 1, path)]),
  "Fprint|Fprintf|Fprintln": (m, [writer], call, { path }) => write(m, writer, sprint(m, call, 1, path)),
  "Print|Printf|Println": () => some("number"),
  Errorf: (m, [format, ...args], call) =>
    makeError(
      m,
      sprintf(m, call, 0),
      String(format).includes("%w") ? args.findLast((value) => isError(m, value)) : undefined,
    ),
  "Sscan|Sscanf|Sscanln": (m, [text, ...targets]) => {
    for (const target of targets) {
      const isNumber = typeof hostOf(target, Pointer)?.read(m) === "number";
      storeThrough(m, target, mix(m, [text], { kind: isNumber ? "inert" : "part" }, isNumber ? "number" : "string"));
    }
    return some("number");
  },
});

const UNITS: Record<string, number> = { ns: 1, us: 1e3, µs: 1e3, ms: 1e6, s: 1e9, m: 6e10, h: 36e11 };

export const CONSTANT_PARSERS = {
  number: (text: string) => (/^[-+]?[\d.]+$/.test(text) && !Number.isNaN(Number(text)) ? Number(text) : undefined),
  boolean: (text: string) => (/^(?:1|t|true)$/i.test(text) ? true : /^(?:0|f|false)$/i.test(text) ? false : undefined),
  duration: (text: string) => {
    const parts = [...text.slice(0, 100).matchAll(/([\d.]+)([a-zµ]+)/g)];
    return parts.length > 0 || text === "0"
      ? parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNITS[unit] ?? 0), 0)
      : undefined;
  },
};

/** The value, and an error where the text is not of that form. */
export const parses =
  (kind: keyof typeof CONSTANT_PARSERS): MemberNative =>
  (m, [given]) =>
    m.each(textOf(m, given), (text) => {
      const type = kind === "boolean" ? "boolean" : "number";
      if (!isOpen(text)) {
        const value = CONSTANT_PARSERS[kind](String(text));
        return tuple(m, value ?? (type === "number" ? 0 : false), value === undefined ? outsideFailure(m) : null);
      }
      const fits = marksOf(m, text).some(isJudgedMark)
        ? testOpen(m, text, { kind: "is-number" }, () => ALWAYS)
        : undefined;
      return tuple(
        m,
        derive(m, text, type, { kind: "inert" }, type),
        fits === undefined ? mayFail(m) : failsUnless(m, fits),
      );
    });

export const failsUnless = (m: Machine, passes: Cond): Value => m.narrow(m.choose(passes, null, outsideFailure(m)));

export const STRCONV = byMember({
  "Atoi|ParseInt|ParseUint|ParseFloat": parses("number"),
  ParseBool: parses("boolean"),
  "Itoa|FormatInt|FormatUint|FormatFloat|FormatBool": (m, [value]) => formatted(m, "d", value),
  "Quote|QuoteToASCII": (m, [text]) => quoted(m, text),
});

function errorAs(m: Machine, error: Value, target: Value): Cond {
  const pointer = hostOf(target, Pointer);
  let found = NEVER;
  for (const candidate of [error, unwrap(m, error)]) {
    const fits = m.logic.and(
      not(found),
      pointer?.type ? hasType(m, candidate, pointer.type) : m.logic.and(truthy(m, candidate), m.logic.atom()),
    );
    m.under(fits, () =>
      pointer?.write(
        m,
        m.each(candidate, (one) => (hostOf(one, Failure) ? outsideDetails() : one)),
      ),
    );
    found = m.logic.or(found, fits);
  }
  return found;
}

const outsideDetails = () => Object.assign(new Unknown(), { known: "filled" });

const wraps: MemberNative = (m, [error], call) =>
  m.branch(
    isNullishCond(m, error),
    () => null,
    () => makeError(m, concat(m, [sprintf(m, call, 1), ": ", shown(m, error)]), m.narrow(error)),
  );

export const ERRORS = byMember({
  New: (m, [text]) => makeError(m, textOf(m, text)),
  "Errorf|Newf": (m, _, call) => makeError(m, sprintf(m, call, 0)),
  "Wrap|Wrapf|WithMessage|WithMessagef": wraps,
  "WithStack|Cause": (_, [error]) => error,
  Is: (m, [error, target]) => asValue(m, errorIs(m, error, target)),
  As: (m, [error, target]) => asValue(m, errorAs(m, error, target)),
  Unwrap: (m, [error]) => unwrap(m, error),
  "Join|Append|Combine|NewAggregate": (m, _, call) =>
    itemsFrom(call, 0)
      .flatMap((item) => (isList(item.value) ? itemsOf(m, item.value) : [item]))
      .reduceRight(
        (later: Value, { value, when }) => m.choose(m.logic.and(when, not(isNullishCond(m, value))), value, later),
        null,
      ),
});
