import type { ArgumentKind } from "../../model/policy.ts";
import { isFields } from "../../util/json.ts";
import { folded } from "../wire/json-text.ts";

/** Every text that a server could find at a place such as `files[].path`, `paths[]` or `files{}`. */
export function textsAt(value: unknown, place: string): string[] {
  if (place === "") return typeof value === "string" ? [value] : Array.isArray(value) ? each(value, "") : [];
  // Python's SDK reads a list or an object out of a string.
  if (typeof value === "string" && /^\s*[[{]/.test(value)) return textsAt(parsedOr(value), place);
  if (place.startsWith("[]")) return each(Array.isArray(value) ? value : [value], after(place, 2));
  if (Array.isArray(value)) return each(value, place);
  if (!isFields(value)) return [];
  if (place === "{}") return Object.keys(value);
  if (place.startsWith("{}")) return each(Object.values(value), after(place, 2));
  return Object.entries(value).flatMap(([key, item]) => {
    const [name, rest] = [folded(key), folded(place)];
    return rest.startsWith(name) && /^($|[.[{])/.test(rest.slice(name.length))
      ? textsAt(item, after(rest, name.length))
      : [];
  });
}

const each = (items: unknown[], place: string) => items.flatMap((item) => textsAt(item, place));
const after = (place: string, length: number) => place.slice(length).replace(/^\./, "");

function parsedOr(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return [];
  }
}

/** A scheme of one letter is a drive. URL parsers skip white space and control characters. */
const IS_URL = /^(?!file:)([a-z][a-z\d+.-]+:[\\/]|(https?|wss?|ftp):)/i;
const INLINE_DATA = /^data:\w+\/[\w+-]+;base64,[a-z\d+/=]*$/i;

/** Each way in which a server may take the text. */
export function readingsOf(text: string, kind: ArgumentKind): Exclude<ArgumentKind, `url-or-${string}`>[] {
  if (kind !== "url-or-read" && kind !== "url-or-write") return [kind];
  if (INLINE_DATA.test(text)) return [];
  const asPath = kind === "url-or-read" ? "read" : "write";
  if (!IS_URL.test(text.replace(/[\s\p{Cc}]/gu, ""))) return [asPath];
  // A server that tries a file first would find one at `https://host/../../file`.
  return /[\\/]\.\.([\\/]|$)/.test(text) ? ["url", asPath] : ["url"];
}
