// URLs as texts with holes: which part a hole sits in decides what it can change.
import { HOLE, type Step } from "../../model/evidence.ts";
import type { Machine } from "../core/machine.ts";
import { advance, isJudgedMark, marksOf } from "../core/marks.ts";
import { concat, derive, fromParts, render, toText } from "../core/text.ts";
import { isConstant, isNullish, type Part, Template, Unknown, type Value } from "../core/values.ts";

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
const AUTHORITY = /^(?:[^/?#]*\/\/)?[^/?#]*/;

/** Splits a URL after its host and port. */
export function splitAtPath(m: Machine, url: Value): [origin: Value, rest: Value] {
  const parts = url instanceof Template ? url.parts : [url as Part];
  const shown = parts.map((part) => (typeof part === "string" ? part : HOLE));
  let left = (AUTHORITY.exec(shown.join(""))?.[0] ?? "").length;
  const [origin, rest]: [Part[], Part[]] = [[], []];
  for (const part of parts) {
    if (typeof part === "string") {
      origin.push(part.slice(0, Math.max(0, left)));
      rest.push(part.slice(Math.max(0, left)));
    } else (left > 0 ? origin : rest).push(part);
    left -= typeof part === "string" ? part.length : 1;
  }
  return [fromParts(m, origin), fromParts(m, rest)];
}

/** Resolves `reference` against `base`. A reference that the caller starts can name any host. */
export function againstBase(m: Machine, reference: Value, base: Value, keepsBasePath: boolean): Value {
  if (isNullish(base) || base === "") return reference;
  return m.each(toText(m, reference ?? ""), (text) => {
    const start = text instanceof Template ? text.parts[0] : text;
    const shown = render(m, start);
    const callerStarts =
      shown.startsWith(HOLE) &&
      marksOf(m, start).some(
        ({ chain }) =>
          chain.source.kind === "input" &&
          !chain.steps.some((step) => step.kind === "url-encode" || step.kind === "inert"),
      );
    if (HAS_SCHEME.test(shown) || callerStarts) return text;
    return m.each(toText(m, base), (root) => {
      const prefix = keepsBasePath || !shown.startsWith("/") ? root : splitAtPath(m, root)[0];
      const hasSlash = shown.startsWith("/") || render(m, prefix).endsWith("/") || text === "";
      return concat(m, [prefix, hasSlash ? "" : "/", text]);
    });
  });
}

type UrlPart = (Step & { kind: "url-part" })["part"];

/** A part of a URL that is not wholly constant. It carries the marks only of the holes that can change it. */
export function partOfUrl(m: Machine, url: Unknown | Template, part: UrlPart, key: string): Value {
  const [origin, rest] = splitAtPath(m, url);
  if (part === "origin" && url instanceof Template) return origin;
  const holder = part === "path" || part === "other" ? url : origin;
  if (part === "path" && rest !== "" && !marksOf(m, origin).some(isJudgedMark)) return rest;
  if (isConstant(holder)) return new Unknown([], "string");
  if (holder instanceof Template || holder instanceof Unknown)
    return derive(m, holder instanceof Template ? url : holder, key, { kind: "url-part", part }, "string");
  return new Unknown(advance(m, marksOf(m, holder), { kind: "url-part", part }), "string");
}
