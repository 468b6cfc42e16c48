// Making texts: `str`, `repr`, f-strings, `format` and `%`.

import { buildText } from "../../../engine/core/evaluate.ts";
import { get } from "../../../engine/core/heap.ts";
import { isExact, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { mix, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  hostOf,
  isConstant,
  isList,
  Obj,
  Template,
  Union,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { exactJson, INEXACT } from "../../../engine/library/json.ts";
import { some } from "../../table.ts";
import { attribute, callMethod, hasSpecial } from "./attributes.ts";
import { UNKNOWN_KEYWORDS } from "./functions.ts";
import { getItem } from "./items.ts";
import { Class, isDict, isText } from "./kinds.ts";

export function str(m: Machine, value: Value): Value {
  if (isConstant(value)) return value === true ? "True" : value === false ? "False" : String(value ?? "None");
  if (!(value instanceof Union)) return toText(m, value);
  const isOpenText = (single: Value) => isText(single) || single instanceof Unknown;
  return m.options(value).every((option) => isOpenText(option.value))
    ? m.narrow(value)
    : m.each(value, (single) => str(m, single));
}

export function objectToText(m: Machine, object: Obj): Value {
  const special = ["__str__", "__fspath__", "__repr__"].find((name) => hasSpecial(m, object, name));
  if (special)
    return m.each(callMethod(m, object, special), (text) => (text instanceof Obj ? some("string") : str(m, text)));
  if (hostOf(object, Class)) return `<class '${hostOf(object, Class)?.name}'>`;
  const known = object.parent ? INEXACT : exactJson(m, object);
  return known === INEXACT || known === undefined ? mix(m, [object], { kind: "json" }, "string") : literal(known);
}

function literal(json: unknown): string {
  if (typeof json === "string") {
    const quote = json.includes("'") && !json.includes('"') ? '"' : "'";
    return quote + json.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`).replaceAll("\n", "\\n") + quote;
  }
  if (Array.isArray(json)) return `[${json.map(literal).join(", ")}]`;
  if (typeof json === "object" && json !== null)
    return `{${Object.entries(json)
      .map((entry) => entry.map(literal).join(": "))
      .join(", ")}}`;
  return json === true ? "True" : json === false ? "False" : String(json ?? "None");
}

export function repr(m: Machine, value: Value): Value {
  return m.each(value, (single) => {
    if (isConstant(single)) return literal(single);
    return isList(single) || isDict(single) ? objectToText(m, single) : mix(m, [single], { kind: "json" }, "string");
  });
}

/** One hole of an f-string or a format. A format for numbers refuses anything else. */
export function formatted(m: Machine, value: Value, conversion: Value, format: string): Value {
  if (conversion === "r" || conversion === "a") return repr(m, value);
  if (!/[bdeEfFgGinoxX%]$/.test(format) || format.includes("{")) return str(m, value);
  if (typeof value === "number" && /^[di]$/.test(format)) return String(Math.trunc(value));
  return mix(m, [value], { kind: "inert" }, "string");
}

/** Fills in each placeholder in the known parts of a text. Where the text is not known, the values may be anywhere in it. */
function fillIn(
  m: Machine,
  text: Value,
  placeholder: RegExp,
  values: Value[],
  fill: (found: string[]) => Value,
): Value {
  const filledPart = (part: Value): Value[] => {
    if (typeof part !== "string") return [part];
    const parts: Value[] = [];
    let done = 0;
    for (const found of part.matchAll(placeholder)) {
      m.tick();
      parts.push(part.slice(done, found.index), fill([...found]));
      done = found.index + found[0].length;
    }
    return [...parts, part.slice(done)];
  };
  if (typeof text === "string") return buildText(m, filledPart(text));
  const known = text instanceof Template ? text.parts : [text];
  const parts = known.flatMap(filledPart);
  return buildText(m, parts.length > known.length ? parts : [text, mix(m, values, undefined, "string")]);
}

const FIELD = /\{\{|\}\}|\{(\w*)((?:\.\w+|\[[^\]{}]*\])*)(?:!(\w))?(?::((?:[^{}]|\{\w*\})*))?\}/g;

export function format(m: Machine, text: Value, { args, named, items }: Pick<Call, "args" | "named" | "items">): Value {
  let next = 0;
  const positional = (index: number) => args[index] ?? items?.findLast((item) => item.many)?.value;
  return fillIn(
    m,
    text,
    FIELD,
    [...args, ...(named?.values() ?? [])],
    ([whole = "", name, path = "", conversion, spec = ""]) => {
      if (name === undefined) return whole[0];
      let value = /^\d*$/.test(name)
        ? positional(name === "" ? next++ : Number(name))
        : named?.has(name)
          ? named.get(name)
          : get(m, named?.get(UNKNOWN_KEYWORDS), name);
      for (const [, field, key = ""] of path.matchAll(/\.(\w+)|\[([^\]]*)\]/g))
        value = field ? attribute(m, value, field) : getItem(m, value, /^\d+$/.test(key) ? Number(key) : key);
      return formatted(m, value, conversion, spec);
    },
  );
}

const SPECIFIER = /%(?:\(([^)]*)\))?[-#0 +]*\d*(?:\.\d+)?([a-zA-Z%])/g;

export function percentFormat(m: Machine, text: Value, given: Value): Value {
  return m.each(given, (values) => {
    const items = isList(values) ? itemsOf(m, values) : [{ value: values, when: 1, many: values instanceof Unknown }];
    let next = 0;
    return fillIn(m, text, SPECIFIER, [values], ([, name, kind = ""]) => {
      if (kind === "%") return "%";
      if (name !== undefined) return formatted(m, getItem(m, values, name), kind, kind);
      const item = items[next++] ?? items.findLast((other) => !isExact(other));
      return formatted(m, item?.value, kind, kind === "b" ? "" : kind);
    });
  });
}

/** `textwrap.dedent`, or with `fromLine` 1 the same for a docstring. */
export function dedent(text: string, fromLine = 0): string {
  const lines = text.split("\n");
  const margins = lines.slice(fromLine).flatMap((line) => (line.trim() ? [line.length - line.trimStart().length] : []));
  const margin = margins.reduce((least, width) => Math.min(least, width), text.length);
  return lines.map((line, index) => (index < fromLine ? line.trimStart() : line.slice(margin))).join("\n");
}

/** `inspect.cleandoc`. */
export function cleanDoc(m: Machine, doc: Value): Value {
  return m.each(doc, (text) => {
    if (typeof text !== "string") return text ?? null;
    const lines = dedent(text, 1).split("\n");
    return lines.slice(Math.max(0, lines.findIndex(Boolean)), lines.findLastIndex(Boolean) + 1).join("\n");
  });
}
