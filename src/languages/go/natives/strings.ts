// `strings` and `bytes`: the real functions on constants, and what they do to holes otherwise.
import { callFunction } from "../../../engine/core/calls.ts";
import { asValue, equal, type TextTest, testText, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER } from "../../../engine/core/conditions.ts";
import { buildText } from "../../../engine/core/evaluate.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { marksOf } from "../../../engine/core/marks.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { applyStep, derive, fromParts, joinItems, mapText, mix, splitText } from "../../../engine/core/text.ts";
import { externalOf, identity, isOpen, Template, Unknown, type Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import type { Step } from "../../../model/evidence.ts";
import { some } from "../../table.ts";
import { asText } from "../runtime/assertions.ts";
import { classOf, removalOfAllBut, tryCharacters, UNREAD_LOOP } from "../runtime/characters.ts";
import { sliceOf } from "../runtime/collections.ts";
import { tuple } from "../runtime/errors.ts";
import { byMember, foreign, itemsFrom, type MemberNative, memberName } from "../runtime/foreign.ts";
import { STRING } from "../types.ts";
import { BUFFER_MEMBERS, write } from "./streams.ts";

type Text = string | Unknown | Template;

export const textOf = (m: Machine, value: Value): Value => m.each(value, (single) => asText(m, single));
const escaped = (text: string) => text.replace(/[^\w\s]/g, "\\$&");

/** Runs for each text that the first argument can be, and for each of a few that the second can. */
export const onText =
  (action: (m: Machine, text: Text, args: Value[], name: string) => Value): MemberNative =>
  (m, [subject, ...args], _, external) =>
    m.each(textOf(m, subject), (single) => {
      const text = isOpen(single) ? single : String(single);
      const run = (first: Value) => action(m, text, [first, ...args.slice(1)], memberName(external));
      return typeof text === "string" && m.options(args[0]).length <= 4 ? m.each(args[0], run) : run(args[0]);
    });

const test =
  (kind: TextTest): MemberNative =>
  (m, [text, piece]) =>
    asValue(m, testText(m, kind, textOf(m, text), textOf(m, piece)));

function position(found: Cond, atStart: () => Cond): Value {
  return found === NEVER ? -1 : Object.assign(new Unknown([], "number"), { position: { found, atStart } });
}

function containsAny(m: Machine, text: Text, characters: Value): Cond {
  if (typeof characters !== "string")
    return truthy(m, mix(m, [text], { kind: "unknown-call", name: "strings.ContainsAny" }));
  return matches(m, text, `[${escaped(characters)}]`, "");
}

function containsWhere(m: Machine, text: Text, predicate: Value): Cond {
  const outcomes = tryCharacters(m, predicate, (code) => callFunction(m, predicate, code));
  if (!outcomes) return truthy(m, mix(m, [text], UNREAD_LOOP));
  return matches(m, text, `[^${classOf(outcomes.filter(({ outcome }) => !outcome))}]`, "");
}

const replacing = (pattern: string, flags: string | null, all: boolean, replacement: string | null): Step => ({
  kind: "replace",
  pattern,
  flags,
  all,
  replacement,
});

/** Takes what `pattern` matches off one end or both. A hole in the middle of a text is not touched. */
function trim(m: Machine, text: Text, pattern: string, ends: "start" | "end" | "both", step: boolean): Value {
  const cut = (part: Value, atStart: boolean): Value => {
    const source = atStart ? `^(?:${pattern})` : `(?:${pattern})$`;
    const ofConstant = (constant: string) =>
      constant.length > LIMITS.listLength ? constant : constant.replace(new RegExp(source), "");
    // A setting with no such end stays the very same value, so that it is still known for what it is.
    const isPlain = !marksOf(m, part).some(
      ({ chain }) => chain.source.kind === "input" || chain.source.kind === "request",
    );
    if (isPlain && part instanceof Unknown) return part;
    return mapText(
      m,
      part,
      step ? `trim ${source}` : "TrimSpace",
      step ? replacing(source, "", false, "") : undefined,
      ofConstant,
    );
  };
  const parts: Value[] = text instanceof Template ? [...text.parts] : [text];
  if (ends !== "end") parts[0] = cut(parts[0], true);
  if (ends !== "start" && (step || !(text instanceof Unknown))) parts[parts.length - 1] = cut(parts.at(-1), false);
  const trimmed = parts.length === 1 ? parts[0] : fromParts(m, parts);
  if (trimmed instanceof Template && text instanceof Template) trimmed.builds ??= text.builds;
  return trimmed;
}

function withoutAffix(m: Machine, text: Text, affix: Value, atStart: boolean): Value {
  if (typeof affix === "string")
    return affix === "" ? text : trim(m, text, escaped(affix), atStart ? "start" : "end", true);
  return isOpen(text)
    ? derive(m, text, `without ${identity(affix)}`, { kind: atStart ? "part" : "first" }, "string")
    : some("string");
}

export function replace(m: Machine, text: Text, old: Value, given: Value, all: boolean): Value {
  const replacement = textOf(m, given);
  if (typeof old !== "string")
    return marksOf(m, replacement).length === 0 && isOpen(text)
      ? text
      : buildText(m, [text, some("string"), replacement]);
  const inConstant = (part: string): Value => {
    const [first = "", ...others] = old === "" ? [part] : part.split(old);
    const pieces = all || others.length === 0 ? others : [others.join(old)];
    m.tick(pieces.length);
    return buildText(m, [first, ...pieces.flatMap((piece) => [replacement, piece])]);
  };
  const step = replacing(old, null, all, typeof replacement === "string" ? replacement.replaceAll("$", "$$$$") : null);
  const replaced = mapText(m, text, `replace ${old} ${all} ${identity(replacement)}`, step, inConstant);
  return text instanceof Unknown && marksOf(m, replacement).length > 0
    ? buildText(m, [replaced, replacement])
    : replaced;
}

function split(m: Machine, text: Text, separator: Value, most: Value): Value {
  if (typeof separator !== "string") return mix(m, [text], { kind: "part" }, "list");
  const cut = (part: string) => part.split(separator);
  const limit = typeof most === "number" && most > 0 ? most : Number.POSITIVE_INFINITY;
  if (typeof text !== "string")
    return sliceOf({ kind: "slice", element: STRING }, m.list(splitText(m, text, separator, cut)));
  const pieces = cut(text);
  return m.listOf(
    pieces.length > limit ? [...pieces.slice(0, limit - 1), pieces.slice(limit - 1).join(separator)] : pieces,
  );
}

export function fields(m: Machine, text: Text): Value {
  const cut = (part: string) => part.split(/\s+/);
  if (typeof text === "string") return m.listOf(cut(text).filter(Boolean));
  const items = splitText(m, text, "\\s+", cut).filter(({ value }) => value !== "");
  return m.list(
    text instanceof Unknown ? items.map((item) => ({ ...item, when: m.logic.and(item.when, truthy(m, text)) })) : items,
  );
}

export const lowerCase = (m: Machine, text: Value): Value =>
  mapText(m, textOf(m, text), "ToLower", undefined, (part) => part.toLowerCase());

export function replaceEach(m: Machine, text: Text, replacer: Value): Value {
  const words = itemsOf(m, get(m, replacer, "%pairs")).map(({ value }) => value);
  const pairs = words.flatMap((old, at) => (at % 2 === 0 ? [{ old, replacement: words[at + 1] }] : []));
  // All are replaced in one pass, so a backslash that one of them adds must not be escaped by another.
  pairs.sort((left, right) => Number(right.old === "\\") - Number(left.old === "\\"));
  return pairs.reduce(
    (result: Value, { old, replacement }) => m.each(result, (one) => replace(m, one as Text, old, replacement, true)),
    text,
  );
}

export const STRINGS = byMember(() => ({
  ...BUFFER_MEMBERS,
  HasPrefix: test("starts-with"),
  HasSuffix: test("ends-with"),
  "Contains|ContainsRune": test("contains"),
  ContainsAny: onText((m, text, [characters]) => asValue(m, containsAny(m, text, characters))),
  ContainsFunc: onText((m, text, [predicate]) => asValue(m, containsWhere(m, text, predicate))),
  "Index|IndexByte|IndexRune|LastIndex|LastIndexByte": onText((m, text, [given], name) => {
    const piece = textOf(m, given);
    if (typeof text === "string" && typeof piece === "string")
      return name.startsWith("Last") ? text.lastIndexOf(piece) : text.indexOf(piece);
    return position(testText(m, "contains", text, piece), () =>
      name.startsWith("Last") ? m.logic.atom() : testText(m, "starts-with", text, piece),
    );
  }),
  "IndexAny|LastIndexAny": onText((m, text, [characters]) =>
    position(containsAny(m, text, characters), () => m.logic.atom()),
  ),
  "IndexFunc|LastIndexFunc": onText((m, text, [predicate]) =>
    position(containsWhere(m, text, predicate), () => m.logic.atom()),
  ),
  Count: onText((m, text, [piece]) => {
    if (typeof text === "string" && typeof piece === "string") return text.split(piece).length - 1;
    const found = m.list([{ value: piece, when: testText(m, "contains", text, textOf(m, piece)), many: true }]);
    return Object.assign(some("number"), { lengthOf: found });
  }),
  Equal: (m, [left, right]) => asValue(m, equal(m, textOf(m, left), textOf(m, right))),
  EqualFold: (m, [left, right]) => asValue(m, equal(m, lowerCase(m, left), lowerCase(m, right))),
  Compare: (m, [left, right]) =>
    m.choose(equal(m, textOf(m, left), textOf(m, right)), 0, m.choose(m.logic.atom(), 1, -1)),
  ToLower: (m, [text]) => lowerCase(m, text),
  "ToUpper|ToTitle": (m, [text]) => mapText(m, textOf(m, text), "ToUpper", undefined, (part) => part.toUpperCase()),
  Title: (m, [text]) =>
    mapText(m, textOf(m, text), "Title", undefined, (part) => part.replace(/\b\w/g, (letter) => letter.toUpperCase())),
  "Clone|ToValidUTF8|TrimFunc|TrimLeftFunc|TrimRightFunc|Runes": (m, [text]) => textOf(m, text),
  TrimSpace: onText((m, text) => (typeof text === "string" ? text.trim() : trim(m, text, "\\s{1,200}", "both", false))),
  "Trim|TrimLeft|TrimRight": onText((m, text, [set], name) => {
    const ends = name === "Trim" ? "both" : name === "TrimLeft" ? "start" : "end";
    return typeof set === "string" && set !== "" ? trim(m, text, `[${escaped(set)}]+`, ends, true) : text;
  }),
  "TrimPrefix|TrimSuffix": onText((m, text, [affix], name) => withoutAffix(m, text, affix, name === "TrimPrefix")),
  "CutPrefix|CutSuffix": onText((m, text, [affix], name) => {
    const found = testText(m, name === "CutPrefix" ? "starts-with" : "ends-with", text, textOf(m, affix));
    return tuple(m, withoutAffix(m, text, affix, name === "CutPrefix"), asValue(m, found));
  }),
  Cut: onText((m, text, [separator]) => {
    const pieces = split(m, text, separator, 2);
    const after =
      typeof text === "string"
        ? get(m, pieces, 1)
        : derive(m, text, `after ${identity(separator)}`, { kind: "part" }, "string");
    return tuple(m, get(m, pieces, 0), after ?? "", asValue(m, testText(m, "contains", text, textOf(m, separator))));
  }),
  "Split|SplitN|SplitAfter|SplitAfterN": onText((m, text, [separator, most]) => split(m, text, separator, most)),
  "Fields|FieldsFunc": onText(fields),
  "SplitSeq|FieldsSeq|Lines": onText((m, text, [separator = "\n"], name) => {
    const pieces = name === "FieldsSeq" ? fields(m, text) : split(m, text, separator, -1);
    return m.list(itemsOf(m, pieces).map((item) => ({ ...item, key: item.value })));
  }),
  Join: (m, [list, separator]) => buildText(m, [joinItems(m, itemsOf(m, list), textOf(m, separator))]),
  Repeat: (m, [text, count]) =>
    typeof text === "string" && typeof count === "number" && count >= 0 && count * text.length < LIMITS.listLength
      ? text.repeat(count)
      : textOf(m, text),
  "Replace|ReplaceAll": onText((m, text, [old, replacement, count]) =>
    replace(m, text, old, replacement, typeof count !== "number" || count < 0),
  ),
  NewReplacer: (m, _, call) => foreign(m, "strings", "Replacer", { "%pairs": m.list(itemsFrom(call, 0)) }),
  "Replacer#.Replace": (m, [text], { self }) => m.each(textOf(m, text), (one) => replaceEach(m, one as Text, self)),
  "Replacer#.WriteString": (m, [writer, text], { self }) =>
    write(
      m,
      writer,
      m.each(textOf(m, text), (one) => replaceEach(m, one as Text, self)),
    ),
  Map: (m, [mapping, given]) => {
    const text = textOf(m, given);
    if (typeof text === "string" && text.length < LIMITS.templateParts)
      return buildText(
        m,
        [...text].map((one) =>
          m.each(callFunction(m, mapping, one.codePointAt(0)), (code) => (code === -1 ? "" : asText(m, code))),
        ),
      );
    const outcomes = externalOf(mapping)
      ? undefined
      : tryCharacters(m, mapping, (code) => callFunction(m, mapping, code));
    return applyStep(
      m,
      text,
      outcomes ? removalOfAllBut(outcomes.filter(({ code, outcome }) => outcome === code)) : UNREAD_LOOP,
    );
  },
}));

const CLASSES: Record<string, RegExp> = {
  IsLetter: /\p{L}/u,
  IsDigit: /\p{Nd}/u,
  IsNumber: /\p{N}/u,
  IsSpace: /\s/,
  IsUpper: /\p{Lu}/u,
  IsLower: /\p{Ll}/u,
  IsPunct: /\p{P}/u,
  IsSymbol: /\p{S}/u,
  IsControl: /\p{Cc}/u,
  IsPrint: /\P{C}/u,
  IsGraphic: /\P{C}/u,
};

export const UNICODE = byMember({}, (m, [character], _, external) =>
  m.each(character, (code) => {
    const [name, text] = [memberName(external), asText(m, code)];
    if (typeof text !== "string") return name.startsWith("To") ? code : asValue(m, m.logic.atom());
    if (name.startsWith("To")) return (name === "ToLower" ? text.toLowerCase() : text.toUpperCase()).codePointAt(0);
    return asValue(m, Object.hasOwn(CLASSES, name) ? (CLASSES[name]?.test(text) ? ALWAYS : NEVER) : m.logic.atom());
  }),
);
