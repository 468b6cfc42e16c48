// The methods of texts: the real ones on constants, and what they do to holes otherwise.
import { asValue, type TextTest, testText } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER } from "../../../engine/core/conditions.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { marksOf } from "../../../engine/core/marks.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { concat, derive, fromParts, joinItems, mapText, mix, splitText, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  type Item,
  identity,
  isConstant,
  isList,
  isNullish,
  Template,
  Union,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import type { Step } from "../../../model/evidence.ts";
import { some, table } from "../../table.ts";
import { entriesOf, makeDict, putValue } from "./dicts.ts";
import { spreadKeywords } from "./functions.ts";
import { argument, isDict, plain } from "./kinds.ts";
import { format } from "./text.ts";

type Text = string | Unknown | Template;
type TextMethod = (m: Machine, text: Text, call: Call, name: string) => Value;

export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/-]/g, "\\$&");

const changesCase =
  (change: (text: string) => string): TextMethod =>
  (m, text, _, name) =>
    mapText(m, text, name, undefined, change);

const titled = (text: string) => text.toLowerCase().replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase());

/** Changes the start and the end of a text, which in a template are its first and its last part. */
function atEnds(
  m: Machine,
  text: Text,
  step: Step | undefined,
  change: Partial<Record<"start" | "end", (part: string) => string>>,
): Value {
  const key = `ends ${JSON.stringify(step)}`;
  const keep = (part: string) => part;
  const { start = keep, end = keep } = change;
  if (!(text instanceof Template)) return mapText(m, text, key, step, (part) => end(start(part)));
  const last = text.parts.length - 1;
  const parts = text.parts.map((part, index) => {
    const how = index === 0 && change.start ? start : index === last ? change.end : undefined;
    return how ? mapText(m, part, key, step, last === 0 ? (piece) => end(start(piece)) : how) : part;
  });
  const changed = fromParts(m, parts);
  if (changed instanceof Template) changed.builds = text.builds;
  return changed;
}

const removing = (pattern: string): Step => ({ kind: "replace", pattern, flags: "g", all: true, replacement: "" });

const strip: TextMethod = (m, text, { args: [given] }, name) => {
  if (!isNullish(given) && typeof given !== "string") return typeof text === "string" ? some("string") : text;
  const drops = (character: string) => (given ? given.includes(character) : character.trim() === "");
  const start = (part: string) => {
    let from = 0;
    while (from < part.length && drops(part[from] as string)) from++;
    return part.slice(from);
  };
  const end = (part: string) => {
    let to = part.length;
    while (to > 0 && drops(part[to - 1] as string)) to--;
    return part.slice(0, to);
  };
  const set = `[${escaped(given ?? "")}]+`;
  const pattern = [...(name === "rstrip" ? [] : [`^${set}`]), ...(name === "lstrip" ? [] : [`${set}$`])].join("|");
  const change = name === "lstrip" ? { start } : name === "rstrip" ? { end } : { start, end };
  return atEnds(m, text, given?.trim() ? removing(pattern) : undefined, change);
};

const removeAffix: TextMethod = (m, text, { args: [affix] }, name) => {
  if (typeof affix !== "string") return typeof text === "string" ? some("string") : text;
  return name === "removeprefix"
    ? atEnds(m, text, removing(`^${escaped(affix)}`), {
        start: (part) => (part.startsWith(affix) ? part.slice(affix.length) : part),
      })
    : atEnds(m, text, removing(`${escaped(affix)}$`), {
        end: (part) => (affix && part.endsWith(affix) ? part.slice(0, -affix.length) : part),
      });
};

const tests =
  (kind: TextTest): TextMethod =>
  (m, text, { args: [given] }) => {
    const isSeveral = m.options(given).some(({ value }) => isList(value));
    const pieces = isSeveral ? itemsOf(m, given) : [{ value: given, when: ALWAYS }];
    const hits = pieces.map(({ value, when }) => ({
      when: m.logic.and(when, testText(m, kind, text, toText(m, value))),
    }));
    return asValue(m, anyOf(m, hits));
  };

const fits =
  (pattern: string): TextMethod =>
  (m, text) =>
    asValue(m, matches(m, text, pattern, ""));

function cutConstant(text: string, separator: string | undefined, most: number, fromEnd: boolean): string[] {
  const pieces = separator === undefined ? text.split(/\s+/).filter(Boolean) : text.split(separator);
  if (most < 0 || pieces.length <= most + 1) return pieces;
  const joined = (part: string[]) => part.join(separator ?? " ");
  const kept = pieces.length - most;
  return fromEnd
    ? [joined(pieces.slice(0, kept)), ...pieces.slice(kept)]
    : [...pieces.slice(0, most), joined(pieces.slice(most))];
}

const split: TextMethod = (m, text, call, name) => {
  const separator = name === "splitlines" ? "\n" : (argument(call, 0, "sep") ?? undefined);
  const limit = name === "splitlines" ? -1 : (argument(call, 1, "maxsplit") ?? -1);
  if (separator !== undefined && typeof separator !== "string") return mix(m, [text], { kind: "part" }, "list");
  const most = typeof limit === "number" ? limit : -1;
  if (typeof text === "string") {
    const pieces = cutConstant(text, separator, most, name === "rsplit");
    return m.listOf(name === "splitlines" && pieces.at(-1) === "" ? pieces.slice(0, -1) : pieces);
  }
  if (most === 1 && text instanceof Unknown) {
    const [head, , tail] = around(m, text, separator ?? " ");
    return m.list([
      { value: head, when: ALWAYS },
      { value: tail, when: m.logic.atom() },
    ]);
  }
  // The same pieces each time, so that a test of them holds for a later split too.
  const made = m.singleton(text, () => new Map<string | undefined, Item[]>());
  const items =
    made.get(separator) ?? splitText(m, text, separator ?? "\\s+", (part) => part.split(separator ?? /\s+/));
  made.set(separator, items);
  return m.list(separator === undefined ? items.filter((item) => item.value !== "") : [...items]);
};

const around = (m: Machine, text: Unknown | Template, separator: string): Value[] => [
  derive(m, text, `first ${separator}`, { kind: "first" }, "string"),
  m.choose(testText(m, "contains", text, separator), separator, ""),
  derive(m, text, `after ${separator}`, { kind: "part" }, "string"),
];

const partition: TextMethod = (m, text, { args: [separator] }, name) => {
  if (typeof text !== "string") return m.listOf(around(m, text, String(isConstant(separator) ? separator : " ")));
  if (typeof separator !== "string") return some("list");
  const [head, tail] = cutConstant(text, separator, 1, name === "rpartition");
  if (tail !== undefined) return m.listOf([head, separator, tail]);
  return m.listOf(name === "rpartition" ? ["", "", text] : [text, "", ""]);
};

export function replace(m: Machine, text: Value, old: Value, replacement: Value, all: boolean): Value {
  if (old instanceof Union) return m.each(old, (single) => replace(m, text, single, replacement, all));
  // Filling in a placeholder whose name is not known puts the value somewhere after the start.
  if (typeof old !== "string")
    return marksOf(m, replacement).length === 0 && !isConstant(text)
      ? text
      : concat(m, [text, some("string"), replacement]);
  const inConstant = (part: string) => {
    const pieces = cutConstant(part, old, all ? -1 : 1, false);
    m.tick(pieces.length >> 2);
    return concat(
      m,
      pieces.flatMap((piece, index) => (index === 0 ? [piece] : [replacement, piece])),
    );
  };
  const fixed = typeof replacement === "string" ? replacement.replaceAll("$", "$$$$") : null;
  const step: Step = { kind: "replace", pattern: old, flags: null, all, replacement: fixed };
  const replaced = mapText(m, text, `replace ${old} ${all} ${identity(replacement)}`, step, inConstant);
  return text instanceof Unknown && marksOf(m, replacement).length > 0 ? concat(m, [replaced, replacement]) : replaced;
}

const find: TextMethod = (m, text, { args: [piece, ...bounds] }, name) => {
  if (typeof text === "string" && typeof piece === "string" && bounds.length === 0)
    return name.startsWith("r") ? text.lastIndexOf(piece) : text.indexOf(piece);
  const found = testText(m, "contains", text, toText(m, piece));
  if (found === NEVER) return -1;
  const atStart = () => (name.startsWith("r") ? m.logic.atom() : testText(m, "starts-with", text, toText(m, piece)));
  return Object.assign(new Unknown([], "number"), { position: { found, atStart } });
};

/** `str.maketrans`, as a dict from each character to what it becomes. */
export function translation(m: Machine, [from, to, dropped]: Value[]): Value {
  if (typeof from !== "string" || typeof to !== "string") return from;
  const mapping = makeDict(m, { args: [] });
  for (const [index, character] of [...from].entries()) putValue(m, mapping, character, [...to][index]);
  for (const character of typeof dropped === "string" ? dropped : "") putValue(m, mapping, character, "");
  return mapping;
}

export const STRING_METHODS = table<TextMethod>({
  "lower|casefold": changesCase((text) => text.toLowerCase()),
  upper: changesCase((text) => text.toUpperCase()),
  title: changesCase(titled),
  capitalize: changesCase((text) => text.charAt(0).toUpperCase() + text.slice(1).toLowerCase()),
  "encode|decode|expandtabs|swapcase|ljust|rjust|center|zfill|__str__": (_, text) => text,
  "strip|lstrip|rstrip": strip,
  "removeprefix|removesuffix": removeAffix,
  startswith: tests("starts-with"),
  endswith: tests("ends-with"),
  "isdigit|isdecimal|isnumeric": fits("^\\d+$"),
  isalnum: fits("^[A-Za-z0-9]+$"),
  isalpha: fits("^[A-Za-z]+$"),
  isidentifier: fits("^[A-Za-z_]\\w*$"),
  isspace: fits("^\\s+$"),
  isascii: fits("^[\\x00-\\x7f]*$"),
  isprintable: fits("^[^\\x00-\\x1f\\x7f]*$"),
  islower: fits("^[^A-Z]+$"),
  "isupper|istitle": fits("^[^a-z]+$"),
  "split|rsplit|splitlines": split,
  "partition|rpartition": partition,
  "find|rfind|index|rindex": find,
  count: (m, text, { args: [piece] }) => {
    if (typeof text === "string" && typeof piece === "string") return text.split(piece).length - 1;
    const found = testText(m, "contains", text, toText(m, piece));
    const count = some("number");
    count.lengthOf = m.list([{ value: piece, when: found, many: true }]);
    return count;
  },
  replace: (m, text, { args: [old, replacement, count] }) =>
    replace(m, text, plain(m, old), toText(m, replacement), count === undefined || count === -1),
  translate: (m, text, { args: [mapping] }) =>
    (isDict(mapping) ? entriesOf(m, mapping).slice(0, LIMITS.constants) : []).reduce(
      (result: Value, { key, value }) =>
        replace(m, result, typeof key === "number" ? String.fromCharCode(key) : key, value ?? "", true),
      text,
    ),
  join: (m, separator, { args: [parts] }) => joinItems(m, itemsOf(m, parts), separator),
  format: (m, text, call) => format(m, text, call),
  format_map: (m, text, { args: [mapping] }) => format(m, text, { args: [], named: spreadKeywords(m, mapping) }),
  hex: (m, text) => mix(m, [text], { kind: "inert" }, "string"),
});
