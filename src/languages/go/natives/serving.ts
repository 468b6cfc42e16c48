// HTTP servers: sockets, routers and middleware. Go's middleware is plain functions, so a request is simply run through them.

import { callFunction, invokeMethod } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { type Cond, not } from "../../../engine/core/conditions.ts";
import { anyOfValues, field, get, set } from "../../../engine/core/heap.ts";
import { forEachItem } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { fromParts, render } from "../../../engine/core/text.ts";
import {
  externalOf,
  type Item,
  isFunction,
  isNullish,
  Obj,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { runApart } from "../../../engine/library/callbacks.ts";
import { nameOf } from "../../../engine/library/externals.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { passedGuard, peerOf, type Request } from "../../../engine/server/request.ts";
import type { Guard } from "../../../libraries/define.ts";
import { some } from "../../table.ts";
import { stop } from "../runtime/concurrency.ts";
import { byMember, foreign, isForeign, itemsFrom } from "../runtime/foreign.ts";
import { hasMethod } from "../runtime/methods.ts";
import { copyOf } from "../runtime/structs.ts";
import { background } from "./contexts.ts";
import { headers, requestMembers } from "./requests.ts";
import { reader } from "./streams.ts";
import { textOf } from "./strings.ts";

const USUAL_PATHS = ["/mcp", "/sse", "/message"];
const MCP_PATH = /mcp|sse|message|settings/i;
const PATHS_TRIED = 24;
const NESTING = 12;

interface Route {
  path: string;
  /** It also takes every path below its own. */
  subtree: boolean;
  /** The handler sees only the rest of the path. */
  strips: boolean;
  handlers: Item[];
  group: Router;
  when: Cond;
}

interface Router {
  prefix: string;
  parent: Router | undefined;
  middleware: Item[];
  /** Shared by all the groups of one router. */
  routes: Route[];
}

export const routers = new WeakMap<Obj, Router>();
const allRoutes = (m: Machine): Route[] => m.singleton(allRoutes, () => []);
export const defaultMux = (m: Machine): Obj => m.singleton(defaultMux, () => foreign(m, "net/http", "ServeMux"));

export function routerOf(value: Value): Router {
  const router = (value instanceof Obj && routers.get(value)) || {
    prefix: "",
    parent: undefined,
    middleware: [],
    routes: [],
  };
  if (value instanceof Obj) routers.set(value, router);
  return router;
}

export function addRoute(
  m: Machine,
  owner: Value,
  pattern: Value,
  handlers: Item[],
  form: { subtree?: boolean; strips?: boolean } = {},
): undefined {
  m.each(owner, (single) =>
    m.each(pattern, (given) => {
      const group = routerOf(single);
      // A path that is not known is kept as one path of its own.
      const written =
        group.prefix +
        (typeof given === "string" ? given.replace(/^[A-Z]+ +/, "").replace("{$}", "") : "/(a path from the settings)");
      const path = written.replace(/\/?(?:\*\w*|\{\w+\.\.\.\})?$/, "");
      const route = {
        path,
        subtree: form.subtree ?? path !== written,
        strips: form.strips ?? false,
        handlers,
        group,
        when: m.reached(),
      };
      group.routes.push(route);
      allRoutes(m).push(route);
      return undefined;
    }),
  );
}

/** Hands a request to whatever can take one. */
export function serve(m: Machine, handler: Value, response: Value, request: Value, depth = 0): undefined {
  m.each(handler, (single) => {
    const external = externalOf(single);
    if (single instanceof Unknown && depth < NESTING) {
      if (!external?.library?.members["%passesRequests"])
        m.run.unknownMiddleware.add(external ? nameOf(external) : "a function that could not be resolved");
      // What a library has wrapped is taken to be called in the end.
      const inner = external?.made?.call.args.filter((value) => isHandler(m, value)) ?? [];
      for (const wrapped of inner.slice(-1)) serve(m, wrapped, response, request, depth + 1);
    } else if (!isNullish(single))
      runApart(
        m,
        m.native(() => invokeMethod(m, single, "ServeHTTP", { self: single, args: [response, request] })),
        { self: undefined, args: [] },
      );
    return undefined;
  });
}

const isHandler = (m: Machine, value: Value) =>
  m
    .options(value)
    .some(
      ({ value: one }) =>
        isFunction(one) ||
        hasMethod(one, "ServeHTTP") ||
        (one instanceof Obj && (routers.has(one) || one.slots.has("%transport"))) ||
        (one instanceof Unknown && one.external?.made?.call.args.some(isFunction)),
    );

export const handlerOf = (m: Machine, action: (response: Value, request: Value) => void): Obj =>
  m.native((_, { args }) => void action(args[0], args[1]));

function withPath(m: Machine, request: Value, path: Value): Value {
  const copy = copyOf(m, request, false);
  set(m, copy, "URL", foreign(m, "net/url", "URL", { Path: path, "%query": get(m, get(m, request, "URL"), "%query") }));
  return copy;
}

/** The routes that a request may take, each with the condition that it does. Those with one handler are one. */
function routesFor(m: Machine, routes: Route[], paths: Value): Route[] {
  const taken: Route[] = [];
  for (const { value: path, when } of m.options(paths)) {
    const fits = (route: Route) => path === route.path || (route.subtree && `${path}/`.startsWith(`${route.path}/`));
    const fitting = routes.filter((route) => fits(route) && m.possible(route.when));
    const longest = Math.max(...fitting.map((route) => route.path.length));
    for (const route of fitting.filter((one) => one.path.length === longest)) {
      const isAlike = ({ group, handlers, strips }: Route) =>
        group === route.group &&
        !strips &&
        !route.strips &&
        handlers.length === route.handlers.length &&
        handlers.every(({ value }, at) => value === route.handlers[at]?.value);
      const [same, here] = [taken.find(isAlike), m.logic.and(when, route.when)];
      if (same) same.when = m.logic.or(same.when, here);
      else taken.push({ ...route, when: here });
    }
  }
  return taken.sort((left, right) => Number(MCP_PATH.test(right.path)) - Number(MCP_PATH.test(left.path)));
}

export function dispatch(m: Machine, owner: Value, response: Value, request: Value): undefined {
  const style = isForeign(owner, "Engine") ? throughChain : isForeign(owner, "Echo") ? throughContext : throughWrappers;
  const paths = get(m, get(m, request, "URL"), "Path");
  for (const route of routesFor(m, routerOf(owner).routes, paths)) {
    // The routes beside the MCP transport add nothing once it has been reached, and may be a whole API.
    if (m.run.reaches.length > 0 && m.steps > LIMITS.patientSteps && !MCP_PATH.test(route.path)) return;
    const middleware: Item[] = [];
    for (let group: Router | undefined = route.group; group; group = group.parent)
      middleware.unshift(...group.middleware);
    m.under(route.when, () => {
      const rest = () => m.each(paths, (path) => String(path).slice(route.path.length));
      style(m, middleware, route.handlers, response, route.strips ? withPath(m, request, rest()) : request);
    });
  }
}

/** Wraps a handler in middleware of the form `func(next) handler`, the first outermost. */
export function wrapped(m: Machine, middleware: Item[], handler: Value): Value {
  return middleware.reduceRight((next: Value, { value, when }) => {
    const wrap = (one: Value) => {
      if (isFunction(one)) return callFunction(m, one, next);
      const external = externalOf(one);
      if (m.run.phase === "request" && !external?.library?.members["%passesRequests"])
        m.run.unknownMiddleware.add(external ? nameOf(external) : "a function that could not be resolved");
      return next;
    };
    return m.branch(
      when,
      () => m.each(value, wrap),
      () => next,
    );
  }, handler);
}

function throughWrappers(m: Machine, middleware: Item[], handlers: Item[], response: Value, request: Value): void {
  serve(m, wrapped(m, middleware, handlers.at(-1)?.value), response, request);
}

function exchange(m: Machine, module: string, response: Value, request: Value): Obj {
  // What is a field of gin's context is a method of echo's.
  const Request = module.includes("echo") ? m.native((_, { self }) => get(m, self, "%request")) : request;
  return foreign(m, module, "Context", { Request, Writer: response, "%request": request });
}

function throughContext(
  m: Machine,
  middleware: Item[],
  [handler, ...own]: Item[],
  response: Value,
  request: Value,
): void {
  runApart(m, wrapped(m, [...middleware, ...own], handler?.value), {
    self: undefined,
    args: [exchange(m, "github.com/labstack/echo/v4", response, request)],
  });
}

/** Gin's handlers run one after the other until one aborts. */
function throughChain(m: Machine, middleware: Item[], handlers: Item[], response: Value, request: Value): void {
  const context = exchange(m, "github.com/gin-gonic/gin", response, request);
  forEachItem(m, [...middleware, ...handlers], ({ value }) =>
    m.under(not(truthy(m, get(m, context, "%aborted"))), () =>
      m.each(value, (one) =>
        isFunction(one)
          ? runApart(m, one, { self: undefined, args: [context] })
          : void wrapped(m, [{ value: one, when: m.pc }], undefined),
      ),
    ),
  );
}

function splitAddress(m: Machine, address: Value): [host: Value, port: Value] {
  const parts: readonly Value[] = address instanceof Template ? address.parts : [address];
  const at = parts.findLastIndex((part) => typeof part === "string" && part.includes(":"));
  const part = parts[at];
  if (typeof part !== "string") return [address, undefined];
  const colon = part.lastIndexOf(":");
  const host = fromParts(m, [...parts.slice(0, at), part.slice(0, colon)]);
  return [
    typeof host === "string" ? host.replace(/^\[|\]$/g, "") : host,
    fromParts(m, [part.slice(colon + 1), ...parts.slice(at + 1)]),
  ];
}

/** Opens a socket, and serves on it for good. */
export function listen(m: Machine, address: Value, handler: Value): undefined {
  const text = textOf(m, address);
  const [host, port] = [0, 1].map((at) => m.each(text, (one) => splitAddress(m, one)[at]));
  const site = m.site();
  const app = handlerOf(m, (response, request) => {
    Object.assign(m, site);
    serve(
      m,
      m.each(handler, (one) => one ?? defaultMux(m)),
      response,
      request,
    );
  });
  const callers = [site, m.frame.calledAt, m.frame.caller?.calledAt, m.frame.caller?.caller?.calledAt];
  const way = callers.map((one) => `${one?.source.file}:${one?.at}`).join();
  const known = m.singleton(listen, () => new Set<string>());
  // Where several commands or settings lead to one listener, the first shows all that a setting can add.
  const isRepeated = m.settings.mode === "unknown" && known.has(`${way} ${render(m, text)}`);
  known.add(`${way} ${render(m, text)}`);
  if (!isRepeated) m.registry.sockets.push({ app, style: "fetch", host, port, site, when: m.reached() });
  return stop(m);
}

export function requestArguments(m: Machine, request: Request): Value[] {
  const routes = allRoutes(m);
  const below = routes
    .filter(({ subtree }) => subtree)
    .flatMap(({ path }) =>
      [...USUAL_PATHS.slice(0, 1), ...routes.map((inner) => inner.path)].map((rest) => path + rest),
    );
  const own = routes.map(({ path }) => path);
  const paths = [
    ...new Set([...own.filter((path) => MCP_PATH.test(path)), ...USUAL_PATHS, ...own.filter(Boolean), ...below]),
  ];
  const url = foreign(m, "net/url", "URL", {
    Path: anyOfValues(m, paths.slice(0, PATHS_TRIED)),
    "%query": request.query,
  });
  const fields = {
    Method: "POST",
    URL: url,
    Header: headers(m, request.headers),
    Host: field(m, request.headers, "host"),
  };
  const rest = {
    Body: reader(m, request.rawBody),
    RemoteAddr: peerOf(m),
    ContentLength: some("number"),
    "%context": background(m),
  };
  return [
    foreign(m, "net/http", "ResponseWriter", { "%header": headers(m) }),
    foreign(m, "net/http", "Request", { ...fields, ...rest }),
  ];
}

/** Middleware of the form `func(next) handler` that refuses a request unless this part of it is right. */
export const guarding = (m: Machine, guard: Guard): Obj =>
  m.native((_, { args: [next] }) =>
    handlerOf(m, (response, request) => m.under(passedGuard(m, guard), () => serve(m, next, response, request))),
  );

const addressOf = (m: Machine, listener: Value) => get(m, listener, "%address") ?? some("string");

export const HTTP = byMember(() => ({
  ...requestMembers(),
  NewServeMux: (m) => foreign(m, "net/http", "ServeMux"),
  "Handle|HandleFunc": (m, [pattern], call) => addRoute(m, defaultMux(m), pattern, itemsFrom(call, 1)),
  "ServeMux#.Handle|HandleFunc": (m, [pattern], call) => addRoute(m, call.self, pattern, itemsFrom(call, 1)),
  "ServeMux#.ServeHTTP": (m, [response, request], { self }) => dispatch(m, self, response, request),
  "HandlerFunc|TimeoutHandler|MaxBytesHandler|AllowQuerySemicolons|Handler": (_, [handler]) => handler,
  StripPrefix: (m, [prefix, handler]) =>
    handlerOf(m, (response, request) => {
      const path = m.each(get(m, get(m, request, "URL"), "Path"), (one) =>
        String(one).slice(typeof prefix === "string" ? prefix.length : 0),
      );
      serve(m, handler, response, withPath(m, request, path));
    }),
  "ListenAndServe|ListenAndServeTLS": (m, args) => listen(m, args[0], args.at(-1)),
  "Serve|ServeTLS": (m, [listener, handler]) => listen(m, addressOf(m, listener), handler),
  "Server#.ListenAndServe|ListenAndServeTLS": (m, _, { self }) =>
    listen(m, get(m, self, "Addr"), get(m, self, "Handler")),
  "Server#.Serve|ServeTLS": (m, [listener], { self }) => listen(m, addressOf(m, listener), get(m, self, "Handler")),
  NewCrossOriginProtection: (m) => foreign(m, "net/http", "CrossOriginProtection"),
  // It compares Origin with Host, and under DNS rebinding the two agree, so it guards nothing that is judged here.
  "CrossOriginProtection#.Handler": (_, [handler]) => handler,
  "ResponseWriter#.Header": (m, _, { self }) => get(m, self, "%header"),
}));
