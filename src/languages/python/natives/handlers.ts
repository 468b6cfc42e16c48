// Flask, Quart and aiohttp's server, whose handlers take a request and return the reply.
import { callFunction } from "../../../engine/core/calls.ts";
import { isNullishCond } from "../../../engine/core/compare.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import {
  type Call,
  type External,
  externalOf,
  filled,
  hostOf,
  isFunction,
  isList,
  MISSING,
  type Obj,
  Template,
  type Value,
} from "../../../engine/core/values.ts";
import { nameOf } from "../../../engine/library/externals.ts";
import { keyword } from "../../../engine/library/select.ts";
import { forwardRequest } from "../../../engine/server/router.ts";
import { type App, addLayer, newApp } from "../../../engine/server/web-roles.ts";
import { attribute } from "../runtime/attributes.ts";
import { GUARDED_BY, parametersOf } from "../runtime/functions.ts";
import { Delegate, firstGiven, type RuntimeModule } from "../runtime/kinds.ts";
import { Application, handleOf, serve } from "./asgi.ts";
import { exchangeOf } from "./exchange.ts";
import { given, lastName, type Natives, Written } from "./support.ts";
import { decorator, pathsOf } from "./web.ts";

class Handlers extends Application {
  readonly routes: Obj;
  /** Flask's run before a route, and stop the request by returning a reply. */
  readonly hooks: Obj;
  /** aiohttp's are given the request and the next handler. Outermost first. */
  readonly middleware: Obj;
  readonly prefix: Value;

  constructor(m: Machine, call: Call) {
    super();
    this.routes = m.object(undefined, newApp(m, "asgi"));
    this.hooks = m.list([]);
    this.middleware = m.list([...itemsOf(m, keyword(m, call, "middlewares"))]);
    this.prefix = keyword(m, call, "url_prefix");
  }

  serve(m: Machine): void {
    for (const { value, when } of itemsOf(m, this.hooks))
      m.under(when, () => m.assume(isNullishCond(m, awaited(m, callFunction(m, value)))));
    this.#from(m, 0);
  }

  #from(m: Machine, index: number): undefined {
    const item = itemsOf(m, this.middleware)[index];
    if (!item) return void forwardRequest(m, this.routes);
    const next = m.native(() => this.#from(m, index + 1) ?? filled());
    const through = (middleware: Value) => {
      if (isFunction(middleware)) return awaited(m, callFunction(m, middleware, requestOf(m), next));
      const external = externalOf(middleware);
      m.run.unknownMiddleware.add(external ? nameOf(external) : "middleware that could not be resolved");
      return callFunction(m, next);
    };
    m.branch(
      item.when,
      () => m.each(item.value, through),
      () => callFunction(m, next),
    );
  }
}

/** Where a name differs from Starlette's, and how to get from its request to the same thing. */
const SPELLINGS: Record<string, string[]> = {
  args: ["query_params"],
  query: ["query_params"],
  path: ["url", "path"],
  host: ["url", "hostname"],
  get_json: ["json"],
  get_data: ["body"],
  text: ["body"],
  read: ["body"],
};

class CurrentRequest extends Delegate {
  /** Flask's `json` and `data` are not called. */
  readonly #hasProperties: boolean;

  constructor(hasProperties: boolean) {
    super();
    this.#hasProperties = hasProperties;
  }

  attribute(m: Machine, _: Obj, name: string): Value {
    const exchange = exchangeOf(m);
    if (!exchange) return filled();
    const { request, headers } = exchange;
    if (name === "origin" || name === "authorization") return callFunction(m, attribute(m, headers, "get"), name);
    if (this.#hasProperties && (name === "json" || name === "data"))
      return callFunction(m, attribute(m, request, name === "json" ? name : "body"));
    const path = Object.hasOwn(SPELLINGS, name) ? SPELLINGS[name] : undefined;
    return (path ?? [name]).reduce((owner: Value, key) => attribute(m, owner, key), request);
  }
}

const requestOf = (m: Machine, hasProperties = false) => m.object(undefined, new CurrentRequest(hasProperties));

export const FLASK: RuntimeModule = { values: { request: (m) => requestOf(m, true), g: (m) => m.object() } };

const appOf = ({ self }: Call, { owner }: External) => hostOf(self, Handlers) ?? hostOf(owner, Handlers);

function addRoute(m: Machine, app: Handlers | undefined, path: Value, target: Value, isFlask: boolean): undefined {
  const handler = m.native(() => {
    const guard = get(m, target, GUARDED_BY);
    if (typeof guard === "string") m.run.unknownMiddleware.add(guard);
    const args = isFlask ? parametersOf(m, target).map(() => filled([], "string")) : [requestOf(m)];
    // Flask also takes the reply with its status.
    const reply = m.each(awaited(m, callFunction(m, target, ...args)), (one) => (isList(one) ? get(m, one, 0) : one));
    return m.run.noteReply(m, reply) ?? undefined;
  });
  addLayer(m, app?.routes.host as App, { handler, paths: pathsOf(m, app?.prefix, path), exact: true });
}

function mount(m: Machine, app: Handlers | undefined, prefix: Value, inner: Value): undefined {
  const handler = m.native(() => void serve(m, inner));
  addLayer(m, app?.routes.host as App, { handler, paths: typeof prefix === "string" ? [prefix] : undefined });
}

/** aiohttp's `route` and `add_route` take the method first. */
function routeIn(m: Machine, name: string, call: Call): [path: Value, handler: Value] {
  const first = name.endsWith("route") ? 1 : 0;
  return [given(m, call, first, "path"), given(m, call, first + 1, "handler")];
}

function addRoutes(m: Machine, app: Handlers | undefined, routes: Value): undefined {
  if (hostOf(routes, Handlers)) return mount(m, app, undefined, routes);
  for (const { value, when } of itemsOf(m, routes)) {
    const entry = hostOf(value, Written);
    if (entry) m.under(when, () => addRoute(m, app, ...routeIn(m, entry.kind, entry.call), false));
  }
}

function listen(m: Machine, app: Value, host: Value, port: Value): undefined {
  m.registry.sockets.push({
    app: m.native(() => void serve(m, awaited(m, app))),
    style: "asgi",
    host,
    port,
    site: m.site(),
    when: m.reached(),
  });
}

const listening =
  (host: string, port: number, first: number) =>
  (m: Machine, call: Call, app: Value): undefined =>
    listen(
      m,
      app,
      firstGiven(m, given(m, call, first, "host"), host),
      firstGiven(m, given(m, call, first + 1, "port"), port),
    );

const onEveryInterface = listening("0.0.0.0", 8080, 1);

/** The part of `host:port` before the port. A socket file is as local as loopback. */
function hostIn(address: Value): Value {
  const [start] = address instanceof Template ? address.parts : [address];
  if (typeof start !== "string") return start;
  return start.startsWith("unix:") ? "127.0.0.1" : start.replace(/:\d*$/, "").replace(/^\[|\]$/g, "");
}

function runHypercorn(m: Machine, call: Call): undefined {
  const bind = get(m, given(m, call, 1, "config"), "bind");
  const addresses = m.each(bind, (one) => (isList(one) ? get(m, one, 0) : one));
  listen(m, given(m, call, 0, "app"), m.each(addresses, hostIn), filled([], "number"));
}

export const HANDLER_NATIVES: Natives = {
  "handlers-app": (m, call, external) => {
    const app = new Handlers(m, call);
    const handle = handleOf(m, app, call, external);
    handle.slots.set("router", handle).set("middlewares", app.middleware).set("config", m.object());
    return handle;
  },
  "flask-route": (m, call, external) =>
    decorator(m, (target) => addRoute(m, appOf(call, external), given(m, call, 0, "rule"), target, true)),
  "flask-rule": (m, call, external) =>
    addRoute(m, appOf(call, external), given(m, call, 0, "rule"), given(m, call, 2, "view_func"), true),
  "flask-hook": (m, call, external) => {
    appOf(call, external)?.hooks.items?.push({ value: call.args[0], when: m.reached() });
    return call.args[0];
  },
  "flask-blueprint": (m, call, external) =>
    mount(m, appOf(call, external), keyword(m, call, "url_prefix"), given(m, call, 0, "blueprint")),
  "flask-run": (m, call, external) => listening("127.0.0.1", 5000, 0)(m, call, call.self ?? external.owner),
  "flask-abort": (m) => void m.raise(filled()),
  "json-reply": (m, call) => {
    m.run.noteReply(m, call.args[0] ?? call.named?.get("data") ?? m.object(Object.fromEntries(call.named ?? [])));
    return Object.assign(m.object(), { rest: filled() });
  },
  "aiohttp-route": (m, call, external) =>
    addRoute(m, appOf(call, external), ...routeIn(m, lastName(external), call), false),
  "aiohttp-route-decorator": (m, call, external) =>
    decorator(m, (target) =>
      addRoute(m, appOf(call, external), routeIn(m, lastName(external), call)[0], target, false),
    ),
  "aiohttp-routes": (m, call, external) => addRoutes(m, appOf(call, external), call.args[0]),
  "aiohttp-subapp": (m, call, external) => mount(m, appOf(call, external), call.args[0], call.args[1]),
  "serve-everywhere": (m, call) => onEveryInterface(m, call, given(m, call, 0, "app")),
  "aiohttp-site": (m, call) => {
    const runner = externalOf(given(m, call, 0, "runner"))?.made?.call;
    onEveryInterface(m, call, runner && given(m, runner, 0, "app"));
    return MISSING;
  },
  "hypercorn-config": (m) => m.object({ bind: "127.0.0.1:8000" }),
  "hypercorn-serve": runHypercorn,
};
