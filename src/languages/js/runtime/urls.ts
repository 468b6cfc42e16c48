// URL, URLSearchParams, Headers and FormData.
import { asValue, isNullishCond, truthy } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { field, get, propertiesOf, store } from "../../../engine/core/heap.ts";
import { forEachItem, itemsOf, lengthOf, liveItems, lookUpEntry, putEntry } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, isJudgedMark, marksOf } from "../../../engine/core/marks.ts";
import { applyStep, concat, joinItems, mapText, mix, render, toText } from "../../../engine/core/text.ts";
import {
  Host,
  hostOf,
  isConstant,
  isNullish,
  isOpen,
  MISSING,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { againstBase, partOfUrl, splitAtPath } from "../../../engine/library/urls.ts";
import { queryOf } from "../../../engine/server/request.ts";
import { some, table } from "../../table.ts";
import { Collection } from "./collections.ts";

export const urlEncode = (m: Machine, value: Value): Value =>
  mapText(m, toText(m, value), "url-encode", { kind: "url-encode" }, (text) => encodeURIComponent(text.toWellFormed()));

const PARTS = table<"host" | "scheme" | "origin" | "path" | "other">({
  "host|hostname": "host",
  protocol: "scheme",
  origin: "origin",
  "pathname|path": "path",
  "port|search|hash|username|password|query|auth": "other",
});

export class Url extends Host {
  override text(m: Machine, self: Obj): Value {
    const href = get(m, self, "%href");
    const query = toText(m, get(m, self, "%query") ?? "");
    return query === "" ? href : concat(m, [href, "?", query]);
  }

  override get(m: Machine, self: Obj, key: string): Value | typeof MISSING {
    if (key === "href") return this.text(m, self);
    if (key === "searchParams") return get(m, self, "%query");
    const part = PARTS.get(key);
    if (!part) return MISSING;
    return m.each(get(m, self, "%href"), (href) => {
      if (isOpen(href))
        return key === "path"
          ? concat(m, [partOfUrl(m, href, part, key), "?", toText(m, get(m, self, "%query"))])
          : partOfUrl(m, href, part, key);
      const url = URL.parse(String(href));
      return url ? Reflect.get(url, key === "path" ? "pathname" : key) : some("string");
    });
  }

  override set(m: Machine, self: Obj, key: string, value: Value): boolean {
    const changed = m.each(get(m, self, "%href"), (href) => {
      const [origin, rest] = splitAtPath(m, href);
      if (key === "pathname") return concat(m, [origin, render(m, value).startsWith("/") ? "" : "/", value]);
      if (key === "search") return value === "" ? href : concat(m, [href, "?", value]);
      // Masking a password before logging is common, and what is left is no longer the secret itself.
      if (key === "password" && !marksOf(m, href).some(isJudgedMark)) return mix(m, [href], undefined, "string");
      if (key === "host" || key === "hostname") return concat(m, ["https://", value, rest]);
      return key === "href" ? toText(m, value) : href;
    });
    store(m, self, "%href", changed);
    return PARTS.has(key) || key === "href";
  }

  override method(name: string): Native | undefined {
    return name === "toString" || name === "toJSON" ? (m, { self }) => toText(m, self) : undefined;
  }
}

export const urlConstructor: Native = (m, { args: [given, base] }) => {
  const [reference, root] = [toText(m, given), isNullish(base) ? undefined : toText(m, base)];
  const href = m.each(reference, (text) => {
    if (isConstant(text) && isConstant(root))
      return (
        URL.parse(String(text), root === undefined ? undefined : String(root))?.href ?? void m.raise(new Unknown())
      );
    const whole = againstBase(m, text, root, false);
    if (!(whole instanceof Unknown)) return whole;
    return applyStep(m, whole, root === undefined ? { kind: "url-parse" } : { kind: "url-parse", hasBase: true });
  });
  if (marksOf(m, href).some(isInput)) m.mayThrow();
  const query = makePairs(m, new Pairs("query"));
  const sources = marksOf(m, href).map((mark) => mark.chain.source.kind);
  if (sources.includes("request") || (m.run.phase === "request" && !isConstant(href)))
    query.slots.set("%given", queryOf(m));
  else if (!isConstant(href)) query.slots.set("%given", mix(m, [href], { kind: "url-part", part: "other" }));
  return m.object({ "%href": href, "%query": query }, new Url());
};

/** Names with values: a query string, headers or a form. */
export class Pairs extends Collection {
  readonly kind: "query" | "headers" | "form";

  constructor(kind: Pairs["kind"]) {
    super(false);
    this.kind = kind;
    if (kind === "query") {
      this.text = (m, self) =>
        joinItems(
          m,
          liveItems(m, self).map((entry) => ({
            ...entry,
            value: concat(m, [urlEncode(m, entry.key), "=", urlEncode(m, entry.value)]),
          })),
          "&",
        );
    }
  }

  override get(m: Machine, self: Obj, key: string): Value | typeof MISSING {
    return key === "size" ? lengthOf(m, self) : MISSING;
  }

  override method(name: string): Native | undefined {
    return PAIR_METHODS.get(name) ?? super.method(name);
  }
}

function makePairs(m: Machine, host: Pairs): Obj {
  const pairs = m.object(undefined, host);
  pairs.entries = [];
  return pairs;
}

export function pairsConstructor(kind: Pairs["kind"]): Native {
  return (m, { args: [given] }) => {
    const pairs = makePairs(m, new Pairs(kind));
    m.each(given, (single) => {
      if (isNullish(single)) return;
      if (single instanceof Unknown) pairs.slots.set("%given", single);
      if (single instanceof Obj && (single.items || hostOf(single, Pairs))) {
        forEachItem(m, itemsOf(m, single), ({ value }) => putEntry(m, pairs, get(m, value, 0), get(m, value, 1)));
      } else if (single instanceof Obj || (single instanceof Unknown && single.type !== "string")) {
        forEachItem(m, propertiesOf(m, single), ({ key, value }) => putEntry(m, pairs, key, value));
      } else putEntry(m, pairs, some("string"), single);
    });
    return pairs;
  };
}

/** The headers or the query of a request from outside. */
export function givenPairs(m: Machine, kind: Pairs["kind"], given: Unknown): Obj {
  const pairs = makePairs(m, new Pairs(kind));
  pairs.slots.set("%given", given);
  return pairs;
}

function read(m: Machine, pairs: Value, name: Value): Value {
  const given = get(m, pairs, "%given");
  if (given instanceof Unknown && given.exactly && typeof name === "string") return field(m, given, name);
  return pairs instanceof Obj
    ? lookUpEntry(m, pairs, name, given === undefined ? null : get(m, given, name))
    : undefined;
}

const PAIR_METHODS = table({
  "append|set": (m, { self, args }) => (self instanceof Obj ? void putEntry(m, self, args[0], args[1]) : undefined),
  get: (m, { self, args }) => read(m, self, args[0]),
  getAll: (m, { self, args }) => {
    const value = read(m, self, args[0]);
    return m.list([{ value, when: truthy(m, value), many: true }]);
  },
  has: (m, { self, args }) => asValue(m, not(isNullishCond(m, read(m, self, args[0])))),
  "toString|toJSON": (m, { self }) => toText(m, self),
  sort: () => undefined,
  "getHeaders|getBoundary|getLengthSync": () => some(),
  getBuffer: (m, { self }) => mix(m, [self]),
});
