// The request and response objects of Node's web frameworks.
import { noteReplyHeaders } from "../../../engine/conduct/practices.ts";
import { callFunction } from "../../../engine/core/calls.ts";
import { field, get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import {
  filled,
  Host,
  isFunction,
  MISSING,
  type Native,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { peerOf, type Request } from "../../../engine/server/request.ts";
import type { HandlerStyle } from "../../../libraries/define.ts";
import { itself, table, withMembers } from "../../table.ts";
import { givenPairs } from "../runtime/urls.ts";

const SENDS = /^(end|send|json|jsonp|text|html|body|sendStatus|redirect|write|notFound)$/;

const setHeaders: Native = (m, { self, args }) => {
  noteReplyHeaders(m, args);
  return self;
};

/** Every method of a response can be chained, and some of them send it. */
class Reply extends Host {
  readonly #request: Request;

  constructor(request: Request) {
    super();
    this.#request = request;
  }

  override get(_m: Machine, self: Obj, key: string): Value | typeof MISSING {
    return key === "raw" || key === "res" ? self : key === "then" ? MISSING : new Unknown();
  }

  override method(name: string): Native | undefined {
    if (/^(setHeader|appendHeader|header|set|writeHead)$/.test(name)) return setHeaders;
    if (!SENDS.test(name)) return name === "then" ? undefined : itself;
    return (m, { self, args }) => {
      m.run.noteReply(m, args[0]);
      this.#request.replied();
      return self;
    };
  }
}

function nodeRequest(m: Machine, request: Request): Obj {
  const { headers, query, path, method, body, rawBody } = request;
  const host = field(m, headers, "host");
  const made = m.object({
    headers,
    query,
    method,
    path,
    url: path,
    originalUrl: path,
    body: body ?? filled(),
    hostname: host,
    host,
  });
  made.slots.set("raw", made);
  // What middleware adds, such as `auth` or `user`, is missing until it is added.
  for (const key of ["params", "protocol", "secure", "baseUrl", "app"]) made.slots.set(key, filled());
  const socket = Object.assign(m.object({ remoteAddress: peerOf(m) }), { rest: filled() });
  made.slots.set("socket", socket).set("connection", socket).set("ip", peerOf(m));
  made.slots.set("cookies", field(m, headers, "cookie"));
  return withMembers(
    m,
    made,
    table({
      "get|header": (_, { args }) => get(m, headers, args[0]),
      "on|once": (_, { self, args: [event, handler] }) => {
        if ((event === "data" || event === "end") && isFunction(handler)) callFunction(m, handler, rawBody);
        return self;
      },
      "%asyncIterator": () => m.listOf([rawBody]),
      "setEncoding|resume|pause|destroy|off|removeListener|setTimeout": itself,
      "accepts|is": () => new Unknown(),
    }),
  );
}

function fetchRequest(m: Machine, request: Request): Obj {
  const made = m.object({
    headers: givenPairs(m, "headers", request.headers),
    method: request.method,
    url: filled([], "string"),
    path: request.path,
    signal: filled(),
  });
  made.slots.set("raw", made);
  return withMembers(
    m,
    made,
    table({
      header: (_, { args }) => (args.length > 0 ? get(m, request.headers, args[0]) : request.headers),
      query: (_, { args }) => (args.length > 0 ? get(m, request.query, args[0]) : request.query),
      json: () => request.body ?? filled(),
      text: () => request.rawBody,
      clone: itself,
      "param|arrayBuffer": () => filled(),
    }),
  );
}

export function requestArguments(m: Machine, style: HandlerStyle, request: Request, next: Obj): Value[] {
  const reply = m.object({ locals: m.object() }, new Reply(request));
  if (style === "node") return [nodeRequest(m, request), reply, next];
  if (style === "fetch") return [fetchRequest(m, request), filled()];
  // One context serves both Hono, whose `req` is a fetch request, and Koa, which reads headers from the context itself.
  const req = fetchRequest(m, request);
  req.parent = nodeRequest(m, request);
  const variables = m.object();
  const context = m.object(
    {
      req,
      request: req.parent,
      headers: request.headers,
      query: request.query,
      method: request.method,
      path: request.path,
      var: variables,
      state: variables,
    },
    new Reply(request),
  );
  context.slots.set("env", m.object({ incoming: req.parent, outgoing: reply }));
  const members = table({
    get: (_, { args: [name] }) =>
      typeof name === "string" && variables.slots.has(name) ? get(m, variables, name) : get(m, request.headers, name),
    set: (_, { args: [name, value] }) => void variables.slots.set(String(name), value),
    throw: () => void m.raise(filled()),
  });
  return [withMembers(m, context, members), next];
}
