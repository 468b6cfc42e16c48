// Requests that the server sends. One is recorded when it is sent, and shown where its URL was given.
import { callFunction } from "../../../engine/core/calls.ts";
import { isNullishCond } from "../../../engine/core/compare.ts";
import { field, get, set } from "../../../engine/core/heap.ts";
import { forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, marksOf } from "../../../engine/core/marks.ts";
import { concat, mix } from "../../../engine/core/text.ts";
import {
  closureOf,
  type External,
  externalOf,
  filled,
  isFunction,
  isNullish,
  MISSING,
  Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { againstBase } from "../../../engine/library/urls.ts";
import { headersOf } from "../../../engine/server/request.ts";
import type { Site } from "../../../ir/source-file.ts";
import { arg, type EffectFields } from "../../../libraries/define.ts";
import { some } from "../../table.ts";
import { isText, setIndex } from "../runtime/collections.ts";
import { decodeInto } from "../runtime/decoding.ts";
import { resultsOf, succeeds, tuple } from "../runtime/errors.ts";
import { byMember, foreign, isForeign, type MemberNative, memberName } from "../runtime/foreign.ts";
import { range } from "../runtime/ranges.ts";
import { copyOf } from "../runtime/structs.ts";
import { background, isContext } from "./contexts.ts";
import { answer, record } from "./effects.ts";
import { contentOf, methodsOf, reader } from "./streams.ts";
import { replace, textOf } from "./strings.ts";
import { PAIR_MEMBERS, pairs, parseUrl, urlEncode, urlText } from "./urls.ts";

const origins = new WeakMap<Obj, Site>();

export const headers = (m: Machine, given?: Value): Obj => pairs(m, "net/http", "Header", given);

function newRequest(m: Machine, method: Value, url: Value, body: Value, context?: Value): Obj {
  const fields = {
    Method: method || "GET",
    URL: parseUrl(m, url),
    Header: headers(m),
    Body: body,
    "%context": context,
  };
  const request = foreign(m, "net/http", "Request", fields);
  origins.set(get(m, request, "Header") as Obj, m.site());
  return request;
}

/** A dialler's hook sees the address of every connection, so it covers redirects too. The request goes on where it accepts. */
function passesDialler(m: Machine, client: Value, url: Value): boolean {
  if (!marksOf(m, url).some(isInput)) return false;
  const dial = get(m, get(m, client, "Transport"), "DialContext");
  const dialler = externalOf(dial)?.owner;
  const control = ["Control", "ControlContext"].map((key) => get(m, dialler, key)).find(isFunction);
  const host = mix(m, [url], { kind: "url-part", part: "host" }, "string");
  if (control) {
    const args = ["tcp", mix(m, [host], { kind: "dns" }, "string"), some()];
    m.assume(
      isNullishCond(
        m,
        callFunction(
          m,
          control,
          ...(closureOf(control)?.def.lower().params.length === 4 ? [background(m), ...args] : args),
        ),
      ),
    );
  } else if (isFunction(dial))
    m.assume(
      isNullishCond(m, get(m, resultsOf(m, callFunction(m, dial, background(m), "tcp", host), 2, "handled"), 1)),
    );
  return control !== undefined || isFunction(dial);
}

interface Sent {
  url: Value;
  method: Value;
  body: Value;
  header?: Value;
  client?: Value;
  context?: Value;
}

function send(m: Machine, { url, method, body, header, client, context }: Sent, external: External): Obj {
  const staysPut = passesDialler(m, client, url) || isFunction(get(m, client, "CheckRedirect"));
  const fields: EffectFields = {
    effect: "http",
    text: arg(0),
    method: arg(1),
    data: arg(2),
    traits: staysPut ? { "no-redirects": true } : {},
  };
  const options = m.object({ headers: header, timeout: get(m, client, "Timeout") || get(m, context, "timeout") });
  const data = isNullish(body) ? undefined : contentOf(m, body);
  record(m, fields, external, [url, method, data, options], header instanceof Obj ? origins.get(header) : undefined);
  const [Body, Header] = [reader(m, answer(m, "string")), headers(m, answer(m))];
  const Request = foreign(m, "net/http", "Request", { URL: parseUrl(m, answer(m, "string")) });
  return foreign(m, "net/http", "Response", {
    StatusCode: some("number"),
    Status: some("string"),
    ContentLength: some("number"),
    Body,
    Header,
    Request,
  });
}

/** A vendor's client makes a request from a method and a path, which it resolves against its own address. */
function urlOfUnknown(m: Machine, request: Value): Value {
  const made = externalOf(request)?.made;
  const isOfClient = made?.by.path.endsWith(".NewRequest");
  const path = isOfClient ? made?.call.args.filter((value) => !isContext(m, value))[1] : undefined;
  return isText(path)
    ? againstBase(m, path, filled([], "string"), true)
    : mix(m, [request], { kind: "unknown-call", name: "the making of the request" });
}

const sendRequest: MemberNative = (m, [request], { self }, external) =>
  m.each(request, (single) => {
    const [URL, method, body, header, context] = ["URL", "Method", "Body", "Header", "%context"].map((key) =>
      get(m, single, key),
    );
    return send(
      m,
      {
        url: isForeign(single, "Request") ? urlText(m, URL) : urlOfUnknown(m, single),
        method,
        body,
        header,
        context,
        client: self,
      },
      external,
    );
  });

const sendAtOnce: MemberNative = (m, [url, ...others], { self }, external) => {
  const method = memberName(external).replace("Form", "").toUpperCase();
  return send(
    m,
    { url: textOf(m, url), method, body: others.at(-1), client: external.path.includes("#") ? self : undefined },
    external,
  );
};

const header = (m: Machine, request: Value, name: string): Value => {
  const given = get(m, get(m, request, "Header"), "%given");
  return given === headersOf(m) ? field(m, headersOf(m), name) : "";
};

/** Requests go to a proxy's address, whatever their own URL is. */
export const namesProxy: MemberNative = (m, [url], _, external) => {
  const address = urlText(m, url);
  if (marksOf(m, address).some(isInput)) record(m, { effect: "http", text: arg(0) }, external, [address]);
  return MISSING;
};

export const requestMembers = (): Record<string, MemberNative> => ({
  NewRequest: (m, [method, url, body]) => succeeds(m, newRequest(m, method, url, body)),
  NewRequestWithContext: (m, [context, method, url, body]) => succeeds(m, newRequest(m, method, url, body, context)),
  "Get|Head|Post|PostForm": sendAtOnce,
  "Client#.Get|Head|Post|PostForm": sendAtOnce,
  "Client#|Transport#.Do|RoundTrip": sendRequest,
  "Client#.StandardClient": (_m, _, { self }) => self,
  NewClient: (m) => foreign(m, "net/http", "Client"),
  "Transport#.Clone": (m) => foreign(m, "net/http", "Transport"),
  "Request#.Context": (m, _, { self }) => get(m, self, "%context") ?? background(m),
  "Request#.WithContext|Clone": (m, [context], { self }) => {
    const copy = copyOf(m, self, false);
    set(m, copy, "%context", context);
    return copy;
  },
  "Request#.SetBasicAuth": (m, [user, password], { self }) =>
    setIndex(m, get(m, self, "Header"), "Authorization", m.listOf([concat(m, [user, ":", password])])),
  "Request#.BasicAuth": (m, _, { self }) => {
    const given = header(m, self, "authorization");
    return tuple(
      m,
      mix(m, [given], { kind: "first" }, "string"),
      mix(m, [given], { kind: "part" }, "string"),
      some("boolean"),
    );
  },
  "Request#.Cookie": (m, _, { self }) => foreign(m, "net/http", "Cookie", { Value: header(m, self, "cookie") }),
  "Request#.FormValue|PathValue": (m, [name], { self }) =>
    get(m, get(m, get(m, self, "URL"), "%query"), name) ?? some("string"),
  FromRequest: (m, [request]) => succeeds(m, request),
  ProxyURL: namesProxy,
  Dir: (m, [path]) => foreign(m, "os", "Root", { "%root": path }),
  MaxBytesReader: (_, [, source]) => source,
  ...methodsOf("Header#", PAIR_MEMBERS),
});

export const REQUESTS = byMember(requestMembers);

const VERBS = /^(?:Get|Head|Post|Put|Patch|Delete|Options|Execute)$/;

/** Clients such as resty, whose requests are built up by chains of `Set…` calls. */
export const CHAINED_REQUESTS = byMember(
  {
    "New|NewWithClient|C|NewClient": (m, _, __, { module }) => foreign(m, module, "Client", { "%headers": headers(m) }),
    "Client#.R|NewRequest": (m, _, { self }, { module }) =>
      foreign(m, module, "Request", {
        "%client": self,
        "%headers": headers(m),
        "%values": m.list([]),
        "%path": headers(m),
      }),
  },
  (m, args, { self }, external) => {
    const name = memberName(external);
    if (!(self instanceof Obj) || !self.slots.has("%headers")) return MISSING;
    if (VERBS.test(name))
      return sendChained(m, self, name === "Execute" ? args : [name.toUpperCase(), ...args], external);
    const [first, second] = args;
    const entries =
      args.length > 1
        ? [{ key: first, value: second }]
        : range(m, first instanceof Obj && first.entries ? first : null);
    if (/^Set(?:BaseURL|HostURL)$/.test(name)) set(m, self, "%base", first);
    else if (name === "SetTimeout") set(m, self, "Timeout", first);
    else if (/^Set(?:Success)?Result$/.test(name)) set(m, self, "%result", first);
    else if (/^SetPathParam/.test(name))
      for (const { key, value } of entries) setIndex(m, get(m, self, "%path"), key, value);
    else if (/Header|Auth|Token/.test(name))
      setIndex(m, get(m, self, "%headers"), args.length > 1 ? first : "Authorization", m.listOf(args));
    else set(m, self, "%values", m.listOf([get(m, self, "%values"), ...args]));
    return self;
  },
);

function sendChained(m: Machine, request: Obj, [method, path]: Value[], external: External): Value {
  const client = get(m, request, "%client");
  let url = textOf(m, path);
  forEachItem(m, itemsOf(m, get(m, request, "%path")), ({ key, value }) => {
    url = m.each(url, (text) => replace(m, text as string, concat(m, ["{", key, "}"]), urlEncode(m, value), true));
  });
  const header = m.listOf([get(m, client, "%headers"), get(m, request, "%headers")]);
  const body = mix(m, [get(m, request, "%values")], { kind: "json" }, "string");
  send(m, { url: againstBase(m, url, get(m, client, "%base"), true), method, body, header, client }, external);
  decodeInto(m, get(m, request, "%result"), answer(m));
  return Object.assign(answer(m), { external: { ...external, path: "Response#", members: undefined } });
}
