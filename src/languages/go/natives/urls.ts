// `net/url`, and the addresses of `net` and `net/netip`.

import { noteReplyHeaders } from "../../../engine/conduct/practices.ts";
import { asCond, asValue, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, not } from "../../../engine/core/conditions.ts";
import { buildText } from "../../../engine/core/evaluate.ts";
import { field, get } from "../../../engine/core/heap.ts";
import { deleteEntry, liveItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, marksOf } from "../../../engine/core/marks.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { applyStep, concat, derive, joinItems, mapText, mix, render } from "../../../engine/core/text.ts";
import { isConstant, isNullish, isOpen, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { againstBase, partOfUrl, splitAtPath } from "../../../engine/library/urls.ts";
import { some } from "../../table.ts";
import { index, makeMap, setIndex } from "../runtime/collections.ts";
import { succeeds, tuple } from "../runtime/errors.ts";
import { byMember, foreign, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import { failsUnless } from "./format.ts";
import { textOf } from "./strings.ts";

const PARTS = { Scheme: "scheme", Host: "host", Path: "path", RawQuery: "other", Fragment: "other" } as const;
const GENERIC = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:[^/?#@]*@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?/is;

export const urlEncode = (m: Machine, value: Value): Value =>
  mapText(m, textOf(m, value), "url-encode", { kind: "url-encode" }, (text) => encodeURIComponent(text.toWellFormed()));

export function parseUrl(m: Machine, given: Value): Value {
  return m.each(textOf(m, given), (text) => {
    const href = text instanceof Unknown && text.marks.some(isInput) ? applyStep(m, text, { kind: "url-parse" }) : text;
    const [origin] = splitAtPath(m, href);
    const known =
      GENERIC.exec(
        typeof href === "string" ? href : typeof origin === "string" && origin.includes("//") ? origin : "",
      ) ?? [];
    const url = foreign(m, "net/url", "URL", { "%href": href, User: null });
    for (const [at, [key, part]] of Object.entries(PARTS).entries()) {
      const isKnown = !isOpen(href) || (at < 2 && known[2]);
      const value = isKnown ? (known[at + 1] ?? "") : partOfUrl(m, href as Unknown, part, key);
      url.slots.set(key, value).set(`%${key}`, value);
    }
    return url;
  });
}

export function urlText(m: Machine, url: Value): Value {
  return m.each(url, (single) => {
    if (!(single instanceof Obj)) return single ?? "";
    const part = (key: string) => get(m, single, key) ?? "";
    const isAsParsed = (key: string) =>
      single.slots.has("%href") && single.slots.get(key) === single.slots.get(`%${key}`);
    const query = part("RawQuery") === "" || isAsParsed("RawQuery") ? "" : concat(m, ["?", part("RawQuery")]);
    if (isAsParsed("Host") && isAsParsed("Path")) return concat(m, [part("%href"), query]);
    const start = isAsParsed("Host")
      ? splitAtPath(m, part("%href"))[0]
      : part("Host") && concat(m, [part("Scheme") || "https", "://", part("Host")]);
    const slash = start === "" || part("Path") === "" || render(m, part("Path")).startsWith("/") ? "" : "/";
    return buildText(m, [start, slash, part("Path"), query]);
  });
}

/** A query or headers, of which `given` holds those that came from outside. */
export function pairs(m: Machine, module: string, name: string, given?: Value): Obj {
  const made = makeMap(m, { kind: "foreign", module, name });
  if (given !== undefined) made.slots.set("%given", given);
  if (given instanceof Unknown && given.exactly) made.rest = given;
  return made;
}

function firstValue(m: Machine, holder: Value, name: Value): Value {
  const given = get(m, holder, "%given");
  if (given instanceof Unknown && given.exactly && typeof name === "string") return field(m, given, name);
  return m.each(index(m, holder, name), (values) => {
    if (isNullish(values)) return given === undefined ? "" : mix(m, [given], { kind: "part" }, "string");
    return get(m, values, 0) ?? "";
  });
}

export const PAIR_MEMBERS: Record<string, MemberNative> = {
  Get: (m, [name], { self }) => firstValue(m, self, name),
  Values: (m, [name], { self }) => {
    const value = firstValue(m, self, name);
    return m.list([{ value, when: truthy(m, value) }]);
  },
  Has: (m, [name], { self }) => asValue(m, truthy(m, firstValue(m, self, name))),
  "Set|Add": (m, [name, value], { self }) => {
    if (m.run.phase === "request") noteReplyHeaders(m, [name, value]);
    m.each(self, (single) => {
      if (single instanceof Obj) single.entries ??= [];
      return setIndex(m, single, name, m.listOf([value]));
    });
    return undefined;
  },
  Del: (m, [name], { self }) => void (self instanceof Obj && deleteEntry(m, self, name)),
  Clone: (_m, _, { self }) => self,
  Encode: (m, _, { self }) =>
    m.each(self, (single) => {
      const entries = single instanceof Obj ? liveItems(m, single) : [];
      const encoded = entries.map((entry) => ({
        ...entry,
        value: concat(m, [urlEncode(m, entry.key), "=", urlEncode(m, get(m, entry.value, 0))]),
      }));
      return joinItems(m, encoded, "&");
    }),
};

const under = (m: Machine, base: Value, segments: Value[]) =>
  buildText(m, [base, ...segments.flatMap((segment) => [render(m, segment).startsWith("/") ? "" : "/", segment])]);
const withoutPort = (m: Machine, host: Value) =>
  m.each(host, (one) => (typeof one === "string" ? one.replace(/:\d*$/, "").replace(/^\[|\]$/g, "") : one));

export const URLS = byMember({
  "Parse|ParseRequestURI": (m, [text]) =>
    typeof text === "string" ? succeeds(m, parseUrl(m, text)) : parseUrl(m, text),
  "QueryEscape|PathEscape": (m, [text]) => urlEncode(m, text),
  JoinPath: (m, [base], call) =>
    succeeds(
      m,
      under(
        m,
        base,
        itemsFrom(call, 1).map(({ value }) => value),
      ),
    ),
  ParseQuery: (m, [text]) => pairs(m, "net/url", "Values", text),
  "URL#.String|Redacted": (m, _, { self }) => urlText(m, self),
  "URL#.Hostname": (m, _, { self }) => withoutPort(m, get(m, self, "Host") ?? ""),
  "URL#.Port": (m, _, { self }) =>
    m.each(get(m, self, "Host"), (host) =>
      typeof host === "string" ? (/:(\d+)$/.exec(host)?.[1] ?? "") : mix(m, [host], { kind: "inert" }, "string"),
    ),
  "URL#.EscapedPath|RequestURI": (m, _, { self }) => get(m, self, "Path") ?? "",
  "URL#.IsAbs": (m, _, { self }) => asValue(m, truthy(m, get(m, self, "Scheme"))),
  "URL#.Query": (m, _, { self }) =>
    pairs(m, "net/url", "Values", get(m, self, "%query") ?? (get(m, self, "RawQuery") || undefined)),
  "URL#.JoinPath": (m, _, call) =>
    parseUrl(
      m,
      under(
        m,
        urlText(m, call.self),
        itemsFrom(call, 0).map(({ value }) => value),
      ),
    ),
  "URL#.ResolveReference|Parse": (m, [reference], { self }) =>
    parseUrl(m, againstBase(m, urlText(m, reference), urlText(m, self), false)),
  ...Object.fromEntries(Object.entries(PAIR_MEMBERS).map(([names, native]) => [`Values#.${names}`, native])),
});

const LOOPBACK = "127\\.|::1$";
const LINK_LOCAL = "169\\.254\\.|fe80:";
const MULTICAST = "2(2[4-9]|3\\d)\\.|ff";
const RANGES: Record<string, string> = {
  IsLoopback: LOOPBACK,
  IsPrivate: "10\\.|192\\.168\\.|172\\.(1[6-9]|2\\d|3[01])\\.|f[cd][\\da-f]{2}:",
  IsLinkLocalUnicast: LINK_LOCAL,
  IsUnspecified: "0\\.0\\.0\\.0$|::$",
  IsGlobalUnicast: `${LOOPBACK}|${LINK_LOCAL}|${MULTICAST}`,
};
const LITERAL_ADDRESS = "^(?:[\\d.]+|[\\da-fA-F.]*:[\\da-fA-F:.]*)$";

const address = (m: Machine, text: Value) => foreign(m, "net", "IP", { "%text": text });
const isLiteral = (m: Machine, text: Value): Cond => matches(m, text, LITERAL_ADDRESS, "");

function resolved(m: Machine, host: Value, name: string): Value {
  const text = m.each(textOf(m, host), (one) =>
    isOpen(one) ? derive(m, one, "dns", { kind: "dns" }, "string") : some("string"),
  );
  const ip = address(m, text);
  ip.slots.set("IP", ip);
  return name === "ResolveIPAddr"
    ? ip
    : m.list([{ value: name === "LookupHost" ? text : ip, when: ALWAYS, many: true }]);
}

/** A constant range is told by its first numbers, which is all that the rules ask of it. */
function inNetwork(m: Machine, network: Value, ip: Value): Cond {
  const [, start, bits = "32"] = /^([\d.]+)(?:\/(\d+))?$/.exec(render(m, get(m, network, "%text"))) ?? [];
  const whole = start?.split(".").slice(0, Math.max(1, Number(bits) >> 3));
  return matches(m, textOf(m, ip), whole ? `^${whole.join("\\.")}\\b` : `^(?:${LOOPBACK}|${LINK_LOCAL})`, "");
}

export const NETWORK = byMember({
  JoinHostPort: (m, [host, port]) =>
    concat(m, [typeof host === "string" && host.includes(":") ? `[${host}]` : host, ":", port]),
  SplitHostPort: (m, [given]) =>
    m.each(textOf(m, given), (text) => {
      if (isConstant(text))
        return tuple(
          m,
          withoutPort(m, text),
          /:(\d*)$/.exec(String(text))?.[1] ?? "",
          failsUnless(m, asCond(String(text).includes(":"))),
        );
      return tuple(
        m,
        text,
        mix(m, [text], { kind: "inert" }, "string"),
        m.run.phase === "startup" ? null : failsUnless(m, m.logic.atom()),
      );
    }),
  ParseIP: (m, [text]) => {
    const isResolved = marksOf(m, text).some(({ chain }) => chain.steps.at(-1)?.kind === "dns");
    return m.narrow(m.choose(isResolved ? ALWAYS : isLiteral(m, textOf(m, text)), address(m, text), null));
  },
  ParseAddr: (m, [text]) => tuple(m, address(m, text), failsUnless(m, isLiteral(m, textOf(m, text)))),
  "MustParseAddr|MustParsePrefix": (m, [text]) => address(m, text),
  ParsePrefix: (m, [text]) => succeeds(m, address(m, text)),
  ParseCIDR: (m, [text]) => tuple(m, address(m, text), address(m, text), null),
  AddrFromSlice: (m, [ip]) => tuple(m, ip, true),
  "LookupIP|LookupHost|ResolveIPAddr": (m, args, _, { path }) => resolved(m, args.at(-1), path),
  "Resolver#.LookupIP|LookupIPAddr|LookupNetIP|LookupHost": (m, args, _, { path }) =>
    resolved(m, args.at(-1), path.replace(/.*\./, "")),
  "IP#.IsLoopback|IsPrivate|IsLinkLocalUnicast|IsUnspecified|IsGlobalUnicast|IsMulticast|IsLinkLocalMulticast|IsInterfaceLocalMulticast":
    (m, _, { self }, { path }) => {
      const inRange = matches(m, textOf(m, self), `^(?:${RANGES[path.slice("IP#.".length)] ?? MULTICAST})`, "i");
      return asValue(m, path.endsWith("IsGlobalUnicast") ? not(inRange) : inRange);
    },
  "IP#.Contains|Equal": (m, [other], { self }, { path }) =>
    asValue(m, path.endsWith("Equal") ? inNetwork(m, other, self) : inNetwork(m, self, other)),
  "IP#.To4|To16|Unmap|Addr|Masked": (_m, _, { self }) => self,
  "IP#.String": (m, _, { self }) => get(m, self, "%text"),
  "Listen|ListenTCP": (m, [, where]) => succeeds(m, foreign(m, "net", "Listener", { "%address": where })),
});
