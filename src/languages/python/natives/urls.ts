// `urllib.parse`, `ipaddress` and name resolution.
import { sourceOfAnswer } from "../../../engine/conduct/outputs.ts";
import { callFunction } from "../../../engine/core/calls.ts";
import { asValue, testOpen, undecided } from "../../../engine/core/compare.ts";
import { type Cond, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { markOf, marksOf } from "../../../engine/core/marks.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { awaited } from "../../../engine/core/promises.ts";
import { applyStep, concat, derive, mapText, mix, render, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  closureOf,
  type External,
  hostOf,
  isNullish,
  isOpen,
  MISSING,
  type Native,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { keyword, selecting } from "../../../engine/library/select.ts";
import { againstBase, partOfUrl } from "../../../engine/library/urls.ts";
import { queryOf } from "../../../engine/server/request.ts";
import { maker, named } from "../../../libraries/define.ts";
import { nothing, some, table } from "../../table.ts";
import {
  fromOutside,
  given,
  isCallers,
  lastName,
  memberOf,
  type Natives,
  raiseUnless,
  record,
  Textual,
} from "./support.ts";

const PIECES =
  /^(?:(?<scheme>[a-z][\w+.-]*):)?(?:\/\/(?<netloc>(?:[^/?#@]*@)?(?<hostname>\[[^\]]*\]|[^/?#:]*)(?::(?<port>\d*))?))?(?<path>[^?#]*)(?:\?(?<query>[^#]*))?(?:#(?<fragment>.*))?$/is;
const MAY_BE_NONE = /^(port|username|password)$/;
const TUPLE = ["scheme", "netloc", "path", "params", "query", "fragment"];
const PARTS = table<Parameters<typeof partOfUrl>[2]>({
  "hostname|host|netloc": "host",
  scheme: "scheme",
  path: "path",
  "port|query|fragment|params|username|password": "other",
});

function pieceOfConstant(url: string, key: string): Value {
  const piece = PIECES.exec(url)?.groups?.[key === "host" ? "hostname" : key];
  if (key === "port") return piece ? Number(piece) : null;
  return TUPLE.includes(key) ? (piece ?? "") : piece?.replace(/^\[|\]$/g, "").toLowerCase() || null;
}

function compose(m: Machine, [scheme, host, path, ...others]: Value[]): Value {
  const query = others.at(-2) ?? "";
  return concat(m, [scheme, "://", host, path ?? "", query === "" ? "" : "?", query]);
}

class ParsedUrl extends Textual {
  override get(m: Machine, _self: Obj | undefined, key: string): Value | typeof MISSING {
    const part = PARTS.get(key);
    if (!part) return MISSING;
    return m.each(this.value, (url) => {
      if (!isOpen(url)) return pieceOfConstant(String(url), key);
      const piece = partOfUrl(m, url, part, key);
      if (!MAY_BE_NONE.test(key)) return piece;
      const given = key === "port" ? derive(m, url, "port number", { kind: "inert" }, "number") : piece;
      return m.narrow(m.choose(undecided(m, url, `has ${key}`), given, null));
    });
  }

  pieces(m: Machine, changes?: Call["named"]): Value[] {
    return TUPLE.map((key) => (changes?.has(key) ? changes.get(key) : (this.get(m, undefined, key) as Value)));
  }

  override method(name: string): Native | undefined {
    if (name === "geturl" || name === "__str__") return (m) => this.text(m);
    if (name === "__iter__") return (m) => m.listOf(this.pieces(m));
    if (name === "__getitem__") return (m, { args }) => get(m, m.listOf(this.pieces(m)), args[0]);
    if (name === "join") return (m, { args }) => parsed(m, againstBase(m, args[0], this.value, false));
    if (!/^(_replace|copy_with|with_query|copy_merge_params)$/.test(name)) return undefined;
    return (m, { self, named }) =>
      named?.has("netloc") || named?.has("path") ? parsed(m, compose(m, this.pieces(m, named))) : self;
  }
}

const parsed = (m: Machine, url: Value): Obj => m.object(undefined, new ParsedUrl(toText(m, url)));

class PreparedRequest extends Textual {
  override method(name: string): Native | undefined {
    return name === "prepare" ? (_, { self }) => self : name.startsWith("add_") ? nothing : undefined;
  }
}

function prepare(m: Machine, call: Call, url: Value, method: Value, data: Value): Obj {
  const carried = m.listOf([data, ...["headers", "params", "json", "content"].map((name) => keyword(m, call, name))]);
  return m.object({ url, method, data: carried, headers: m.object() }, new PreparedRequest(toText(m, url)));
}

const LOOPBACK = "127\\.|::1$";
const LINK_LOCAL = "169\\.254\\.|fe80:";
const PRIVATE = `${LOOPBACK}|${LINK_LOCAL}|0\\.|10\\.|192\\.168\\.|172\\.(1[6-9]|2\\d|3[01])\\.|f[cd][\\da-f]{2}:`;
const RANGES = table({
  "is_private|is_global": PRIVATE,
  is_loopback: LOOPBACK,
  is_link_local: LINK_LOCAL,
});

class Address extends Textual {
  override get(m: Machine, _self: Obj, key: string): Value | typeof MISSING {
    const range = RANGES.get(key);
    // The address that one of IPv6 wraps gets the same tests, so only one of the two need be followed.
    if (!range) return key === "ipv4_mapped" ? null : /^(compressed|exploded)$/.test(key) ? this.text(m) : some();
    const inRange = matches(m, this.text(m), `^(?:${range})`, "i");
    return asValue(m, key === "is_global" ? not(inRange) : inRange);
  }
}

class Network extends Textual {
  override get(): Value {
    return some();
  }

  override method(name: string): Native | undefined {
    if (name !== "__contains__") return undefined;
    return (m, { args }) => asValue(m, this.#holds(m, toText(m, args[0])));
  }

  /** A constant range is told by its first number, which is all that the rules ask of it. */
  #holds(m: Machine, address: Value): Cond {
    const [, start = "", bits = "32"] = /^([\d.]+)(?:\/(\d+))?$/.exec(render(m, this.value)) ?? [];
    const whole = start.split(".").slice(0, Math.max(1, Number(bits) >> 3));
    return start
      ? matches(m, address, `^${whole.join("\\.")}\\b`, "")
      : testOpen(m, address, { kind: "member" }, () => m.logic.atom());
  }
}

const isAnswer = (m: Machine, text: Value) => marksOf(m, text).some(({ chain }) => chain.source.kind === "response");
const isResolved = (m: Machine, text: Value) =>
  marksOf(m, text).some(({ chain }) => chain.steps.some(({ kind }) => kind === "dns"));

const REFUSES_URL = /^(?=.*\.url\b).*(valid|check|guard|raise|assert|safe|allow|block)/is;

/** httpx calls its request hooks for each redirect too, so one that checks the address checks them all. */
function hookedRequest(m: Machine, call: Call, external: External): Value | typeof MISSING {
  const [member, select] = [memberOf(external), selecting(m, call, external)];
  const guards = itemsOf(m, select(maker(named("event_hooks", "request")))).filter(({ value }) => {
    const def = closureOf(value)?.def;
    return def && REFUSES_URL.test(def.source.text.slice(def.at, def.end));
  });
  const url = select(member.text);
  if (guards.length === 0 || select(member.base) || !isCallers(m, url)) return MISSING;
  for (const { value } of guards)
    awaited(m, callFunction(m, value, m.object({ url: parsed(m, url), headers: m.object() })));
  record(m, call, external, { ...member, traits: { "no-redirects": true } });
  return new Unknown([markOf(sourceOfAnswer(m))]);
}

export const URL_NATIVES: Natives = {
  "hooked-request": hookedRequest,
  "url-parse": (m, call) => parsed(m, given(m, call, 0, "url") ?? ""),
  "url-compose": (m, { args: [parts] }) =>
    m.each(parts, (single) =>
      hostOf(single, ParsedUrl)
        ? toText(m, single)
        : compose(
            m,
            itemsOf(m, single).map(({ value }) => value),
          ),
    ),
  "url-join": (m, call) => {
    const [base, url] = [toText(m, given(m, call, 0, "base")), toText(m, given(m, call, 1, "url"))];
    const whole = typeof base === "string" && typeof url === "string" ? URL.parse(url, base)?.href : undefined;
    // A link in an answer may lead anywhere, whatever it is joined to.
    return isAnswer(m, url) && !isCallers(m, url) ? url : (whole ?? againstBase(m, url, base, false));
  },
  // By default slashes and dots are left as they are.
  "url-quote": (m, call) => {
    const safe = given(m, call, 1, "safe") ?? "/";
    const text = toText(m, given(m, call, 0, "string"));
    if (!render(m, safe).includes("/"))
      return mapText(m, text, "url-encode", { kind: "url-encode" }, (part) => encodeURIComponent(part.toWellFormed()));
    const kept = render(m, safe)
      .replace(/[^!-/:-@]/g, "")
      .replace(/./g, "\\$&");
    return applyStep(m, text, {
      kind: "replace",
      pattern: `[^\\w.~\\-${kept}]`,
      flags: "",
      all: true,
      replacement: "%20",
    });
  },
  "url-query": (m, { args: [text] }) => (m.run.phase === "request" && !isCallers(m, text) ? queryOf(m) : MISSING),
  "url-request": (m, call) => {
    const data = given(m, call, 1, "data");
    return prepare(
      m,
      call,
      given(m, call, 0, "url"),
      given(m, call, 5, "method") ?? (isNullish(data) ? "GET" : "POST"),
      data,
    );
  },
  "prepared-request": (m, call) =>
    prepare(m, call, given(m, call, 1, "url"), given(m, call, 0, "method"), keyword(m, call, "data")),
  /** A text from outside is a feed already, not the address of one. */
  "fetch-or-parse": (m, { args: [source] }) => (isAnswer(m, source) ? mix(m, [fromOutside(m)]) : MISSING),
  "resolve-name": (m, call, external) => {
    const address = mix(m, [given(m, call, 0, "host")], { kind: "dns" }, "string");
    address.known = "filled";
    m.mayThrow();
    const name = lastName(external);
    if (name === "gethostbyname") return address;
    if (name === "gethostbyname_ex") return m.listOf([some("string"), m.listOf([]), m.listOf([address])]);
    const number = some("number");
    return m.listOf([
      name === "getaddrinfo" ? m.listOf([number, number, number, "", m.listOf([address, number])]) : address,
    ]);
  },
  "ip-address": (m, { args }) => {
    const text = toText(m, args[0]);
    if (!isResolved(m, text))
      raiseUnless(m, matches(m, text, "^(\\d+\\.){3}\\d+$|^[\\da-f]*:[\\da-f:.]+$", "i"), "ValueError");
    return m.object(undefined, new Address(text));
  },
  "ip-network": (m, { args }) => {
    const text = toText(m, args[0]);
    if (isCallers(m, text)) raiseUnless(m, matches(m, text, "^[\\da-f:.]+(/\\d+)?$", "i"), "ValueError");
    return m.object(undefined, new Network(text));
  },
};
