// `regexp`. Patterns are put into JavaScript's syntax, which is the one that the rules read.

import { callFunction } from "../../../engine/core/calls.ts";
import { asValue, truthy } from "../../../engine/core/compare.ts";
import type { Cond } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { marksOf } from "../../../engine/core/marks.ts";
import { captures, matches, regexFor } from "../../../engine/core/patterns.ts";
import { concat, derive, mapText, mix } from "../../../engine/core/text.ts";
import { isFunction, isOpen, MISSING, type Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { some } from "../../table.ts";
import { succeeds } from "../runtime/errors.ts";
import { byMember, foreign, memberName } from "../runtime/foreign.ts";
import { textOf } from "./strings.ts";

const POSIX: Record<string, string> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  blank: "\\t ",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};
/** Classes of Unicode, cut down to what decides whether a text can hold syntax. */
const UNICODE: Record<string, string> = { L: "A-Za-z\\u00c0-\\uffff", N: "0-9", Lu: "A-Z", Ll: "a-z", Nd: "0-9" };

export function toJavaScript(pattern: string): { source: string; flags: string } {
  const flags = new Set<string>();
  let inClass = false;
  const source = pattern.replace(
    /\\Q(.*?)(?:\\E|$)|\\p(\w|\{\w+\})|\\.|\[:(\w+):\]|\(\?P<|\(\?([imsU]+)([):])|[[\]]/gs,
    (token, quoted, unicode, named, modes, end) => {
      if (quoted !== undefined) return quoted.replace(/[^\w\s]/g, "\\$&");
      if (named) return POSIX[named] ?? token;
      if (unicode) {
        const range = UNICODE[unicode.replace(/[{}]/g, "")] ?? "\\u00c0-\\uffff";
        return inClass ? range : `[${range}]`;
      }
      if (token === "[" || token === "]") inClass = token === "[";
      if (inClass) return token;
      for (const mode of modes ?? "") if (mode !== "U") flags.add(mode);
      if (modes) return end === ":" ? "(?:" : "";
      return { "\\A": "^", "\\z": "$", "(?P<": "(?<" }[token as string] ?? token;
    },
  );
  return { source, flags: [...flags].join("") };
}

function withPattern(
  m: Machine,
  pattern: Value,
  subject: Value,
  action: (source: string, flags: string) => Value,
): Value {
  return m.each(pattern, (single) => {
    if (typeof single !== "string")
      return mix(m, [subject], { kind: "unknown-call", name: "a computed regular expression" });
    const translated = m.singleton(toJavaScript, () => new Map<string, ReturnType<typeof toJavaScript>>());
    const known = translated.get(single) ?? toJavaScript(single);
    translated.set(single, known);
    return action(known.source, known.flags);
  });
}

export const matchesPattern = (m: Machine, pattern: Value, subject: Value): Cond =>
  truthy(
    m,
    withPattern(m, pattern, subject, (source, flags) => asValue(m, matches(m, textOf(m, subject), source, flags))),
  );

function find(m: Machine, text: Value, source: string, flags: string, name: string): Value {
  const [all, groups] = [name.includes("All"), name.includes("Submatch")];
  const none = all || groups || name.endsWith("Index") ? null : "";
  if (isOpen(text)) {
    const pieces = groups && !all ? captures(m, text, source, flags) : undefined;
    const found = name.endsWith("Index")
      ? some("list")
      : pieces
        ? m.listOf(pieces.map(({ value }) => value))
        : derive(m, text, `${name} ${source}`, { kind: "part" }, none === null ? "list" : "string");
    return m.narrow(m.choose(matches(m, text, source, flags), found, none));
  }
  const regex = name.endsWith("Index") ? null : regexFor(m, source, `${flags}g`, String(text));
  if (!regex) return some();
  const found = [...String(text).matchAll(regex)].map((match) =>
    groups ? m.listOf([...match].map((group) => group ?? "")) : match[0],
  );
  return found.length === 0 ? none : all ? m.listOf(found) : found[0];
}

function replaceAll(m: Machine, text: Value, source: string, flags: string, given: Value, isLiteral: boolean): Value {
  const added = isFunction(given)
    ? callFunction(m, given, mix(m, [text], { kind: "part" }, "string"))
    : textOf(m, given);
  const written = typeof added === "string" && !isFunction(given) ? added : null;
  const replacement =
    written &&
    (isLiteral ? written.replaceAll("$", "$$$$") : written.replace(/\$\{(\d+)\}/g, "$$$1").replaceAll("$0", "$$&"));
  const step = { kind: "replace", pattern: source, flags: `${flags}g`, all: true, replacement } as const;
  // A text that may be any of many messages is being cleaned for a log, pattern after pattern. Its shape can go.
  const isMessage = m.options(text).length > LIMITS.openTexts && m.options(text).some(({ value }) => isOpen(value));
  const replaced = mapText(
    m,
    isMessage ? mix(m, [text], undefined, "string") : text,
    JSON.stringify(step),
    step,
    (part) => {
      const regex = regexFor(m, source, `${flags}g`, part);
      if (regex && replacement !== null && part.length * replacement.length < 1e7)
        return part.replace(regex, replacement);
      return regex && !regex.test(part) ? part : some("string");
    },
  );
  const own = new Set(marksOf(m, text).map(({ chain }) => chain.source));
  return marksOf(m, added).some(({ chain }) => !own.has(chain.source)) ? concat(m, [replaced, added]) : replaced;
}

const compiled = (m: Machine, pattern: Value) => foreign(m, "regexp", "Regexp", { "%pattern": pattern });

export const REGEXP = byMember(
  {
    "MustCompile|MustCompilePOSIX": (m, [pattern]) => compiled(m, pattern),
    "Compile|CompilePOSIX": (m, [pattern]) =>
      typeof pattern === "string" ? succeeds(m, compiled(m, pattern)) : compiled(m, pattern),
    "Match|MatchString": (m, [pattern, text]) => succeeds(m, asValue(m, matchesPattern(m, pattern, text))),
    QuoteMeta: (m, [text]) =>
      typeof text === "string" ? text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&") : textOf(m, text),
    "Regexp#.Match|MatchString": (m, [text], { self }) => asValue(m, matchesPattern(m, get(m, self, "%pattern"), text)),
    "Regexp#.String": (m, _, { self }) => get(m, self, "%pattern"),
  },
  (m, [subject, other], { self }, external) => {
    const name = memberName(external);
    if (!/^(?:Find|ReplaceAll)/.test(name)) return MISSING;
    return withPattern(m, get(m, self, "%pattern"), subject, (source, flags) =>
      name.startsWith("Find")
        ? m.each(textOf(m, subject), (text) => find(m, text, source, flags, name))
        : replaceAll(m, textOf(m, subject), source, flags, other, name.includes("Literal")),
    );
  },
);
