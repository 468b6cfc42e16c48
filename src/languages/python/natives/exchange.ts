// One HTTP request, as ASGI and Starlette show it.
import { asCond, asValue, isNullishCond } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { anyOfValues, field, get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { filled, Host, type Native, type Obj, type Unknown, type Value } from "../../../engine/core/values.ts";
import type { Language } from "../../../engine/language.ts";
import { isCredentialName, peerOf, type Request } from "../../../engine/server/request.ts";
import type { Run } from "../../../engine/server/run.ts";
import { itself, nothing, some, table, withMembers } from "../../table.ts";
import { firstGiven } from "../runtime/kinds.ts";

export interface Exchange {
  request: Obj;
  headers: Obj;
  query: Obj;
  cookies: Obj;
  /** `scope`, `receive` and `send`. */
  asgi: Value[];
  body: Value;
}

const exchanges = new WeakMap<Run, Exchange>();

/** The request that is being served, if any. */
export const exchangeOf = (m: Machine): Exchange | undefined => exchanges.get(m.run);

const LISTED_HEADERS = ["host", "origin", "authorization", "cookie"];

/** The headers as a list of pairs. One more pair stands for any other name that could carry a credential. */
function pairsOf(m: Machine, headers: Unknown): Obj {
  const other = filled([], "string");
  other.compare = (name) => asCond(!LISTED_HEADERS.includes(name) && isCredentialName(name));
  const pair = (name: Value, value: Value) => ({ value: m.listOf([name, value]), when: not(isNullishCond(m, value)) });
  return m.list([
    ...LISTED_HEADERS.map((name) => pair(name, field(m, headers, name))),
    pair(other, field(m, headers, "x-api-key")),
  ]);
}

class Fields extends Host {
  readonly #given: Unknown;

  constructor(given: Unknown) {
    super();
    this.#given = given;
  }

  override method(name: string): Native | undefined {
    const read = (m: Machine, key: Value) => get(m, this.#given, key);
    switch (name) {
      case "get":
        return (m, { args: [key, fallback], named }) =>
          firstGiven(m, read(m, key), fallback ?? named?.get("default") ?? null);
      case "getlist":
        return (m, { args }) => m.list([{ value: read(m, args[0]), when: not(isNullishCond(m, read(m, args[0]))) }]);
      case "__getitem__":
        return (m, { args }) => read(m, args[0]);
      case "__contains__":
        return (m, { args }) => asValue(m, not(isNullishCond(m, read(m, args[0]))));
      case "items":
      case "__iter__":
        return (m) => pairsOf(m, this.#given);
      default:
        return /^(mutablecopy|copy)$/.test(name) ? itself : undefined;
    }
  }
}

export const requestArguments: Language["requestArguments"] = (m, _style, given: Request) => {
  const { rawBody } = given;
  // No other verb calls a tool, so middleware that lets OPTIONS through opens nothing.
  const method = anyOfValues(m, ["POST", "GET"]);
  // What is mounted at the root takes any path, but those that middleware exempts have routes of their own.
  const takesAny = m.options(given.path).some(({ value }) => value === "/");
  const path = m.each(given.path, (known) => (takesAny && typeof known !== "string" ? "/mcp" : known));
  const body = given.body ?? filled();
  const headers = m.object(undefined, new Fields(given.headers));
  const query = m.object(undefined, new Fields(given.query));
  const cookies = m.object(undefined, new Fields(field(m, given.headers, "cookie") as Unknown));
  const state = m.object();
  const client = m.listOf([peerOf(m), some("number")]);
  client.slots.set("host", peerOf(m)).set("port", some("number"));
  const scope = m.object({
    type: "http",
    path,
    raw_path: path,
    root_path: "",
    method,
    scheme: "http",
    headers: pairsOf(m, given.headers),
    query_string: filled([], "string"),
    client,
    state,
  });
  const receive = m.native(() => m.object({ type: "http.request", body: rawBody, more_body: false }));
  const send = m.native(nothing);
  const url = Object.assign(m.object({ path, hostname: field(m, given.headers, "host") }), { rest: filled() });
  const request = m.object({
    scope,
    receive,
    _receive: receive,
    _send: send,
    headers,
    cookies,
    method,
    url,
    client,
    state,
  });
  request.slots.set("query_params", query);
  request.slots.set("%login", null);
  request.rest = filled();
  withMembers(m, request, table({ json: () => body, body: () => rawBody, "form|is_disconnected": () => some() }));
  const asgi = [scope, receive, send];
  exchanges.set(m.run, { request, headers, query, cookies, asgi, body });
  return asgi;
};
