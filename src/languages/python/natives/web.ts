// Building a Starlette or FastAPI application, and running it under uvicorn.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import {
  type Call,
  closureOf,
  type External,
  hostOf,
  type Item,
  isFunction,
  isNullish,
  MISSING,
  type Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { externalAt } from "../../../engine/library/externals.ts";
import { keyword } from "../../../engine/library/select.ts";
import { forwardRequest } from "../../../engine/server/router.ts";
import { type App, addLayer, newApp } from "../../../engine/server/web-roles.ts";
import { loaderOf } from "../loader.ts";
import { attribute, callMethod } from "../runtime/attributes.ts";
import { classOf, firstGiven } from "../runtime/kinds.ts";
import { Application, callEndpoint, handleOf, resolveDependency, serve } from "./asgi.ts";
import { given, lastName, type Natives, Written } from "./support.ts";

const SETTING_PATH = "/(a path from the settings)";

class Starlette extends Application {
  readonly routes: Obj;
  /** Outermost first. */
  readonly middleware: Item[];
  readonly dependencies: Value;
  readonly prefix: Value;

  constructor(m: Machine, call: Call) {
    super();
    this.routes = m.object(undefined, newApp(m, "asgi"));
    this.middleware = [...itemsOf(m, keyword(m, call, "middleware"))];
    this.dependencies = keyword(m, call, "dependencies");
    this.prefix = keyword(m, call, "prefix");
  }

  override get(_m: Machine, self: Obj, key: string): Value | typeof MISSING {
    return key === "router" ? self : MISSING;
  }

  serve(m: Machine): void {
    serve(
      m,
      wrapped(
        m,
        m.native(() => void forwardRequest(m, this.routes)),
        this.middleware,
      ),
    );
  }
}

/** Middleware is made when the first request comes, as Starlette does it. */
function wrapped(m: Machine, app: Value, middleware: Item[]): Value {
  return middleware.reduceRight((inner: Value, { value, when }) => {
    const wrap = () =>
      m.each(value, (single) => {
        const { args: [type, ...args] = [], named } = hostOf(single, Written)?.call ?? {};
        if (type !== undefined) return invoke(m, type, { self: undefined, args: [inner, ...args], named });
        m.run.unknownMiddleware.add("middleware that could not be resolved");
        return inner;
      });
    return m.branch(when, wrap, () => inner);
  }, app);
}

export const pathsOf = (m: Machine, prefix: Value, path: Value): string[] =>
  m
    .options(path)
    .map(
      ({ value }) => (typeof prefix === "string" ? prefix : "") + (typeof value === "string" ? value : SETTING_PATH),
    );

interface Route {
  path: Value;
  target: Value;
  /** It takes every path below its own. */
  mounts: boolean;
  /** Where its `dependencies` and `middleware` are. */
  call: Call;
  when?: Cond;
}

function addRoute(m: Machine, app: Starlette | undefined, { path, target, mounts, call, when = ALWAYS }: Route): void {
  if (!app) return;
  const answer = m.native(() => {
    // FastAPI applies no dependency to what is mounted.
    const lists = mounts && !call.named?.has("%included") ? [] : [app.dependencies, keyword(m, call, "dependencies")];
    for (const { value, when } of lists.flatMap((list) => itemsOf(m, list)))
      m.under(when, () => resolveDependency(m, value));
    return m.each(target, (single) =>
      !mounts && closureOf(single) && !classOf(single)
        ? (m.run.noteReply(m, callEndpoint(m, single)) ?? undefined)
        : void serve(m, single),
    );
  });
  const handler = m.native(() => void serve(m, wrapped(m, answer, itemsOf(m, keyword(m, call, "middleware")))));
  const paths = pathsOf(m, app.prefix, path).map((text) => text.replace(/\/\{\w+:path\}$/, "/*"));
  const exact = !mounts && !paths.some((text) => text.endsWith("*"));
  addLayer(m, app.routes.host as App, { handler, paths, exact, when: m.logic.and(m.reached(), when) });
}

function addEntries(m: Machine, app: Starlette | undefined, items: Item[]): void {
  for (const item of items) {
    for (const { value, when } of m.options(item.value)) {
      const here = m.logic.and(item.when, when);
      const entry = hostOf(value, Written);
      if (entry) addRoute(m, app, { ...routeOf(m, entry), when: here });
      else if (hostOf(value, Application))
        addLayer(m, app?.routes.host as App, { handler: (hostOf(value, Starlette) as Starlette).routes, when: here });
    }
  }
}

function routeOf(m: Machine, { kind, call }: Written): Route {
  const mounts = /^mount$/i.test(kind);
  const named = ["endpoint", "route", "app"].map((name) => keyword(m, call, name)).find((value) => value !== undefined);
  let target = call.args[1] ?? named;
  if (isNullish(target)) {
    const router = new Starlette(m, { self: undefined, args: [] });
    addEntries(m, router, itemsOf(m, given(m, call, 2, "routes")));
    target = m.object(undefined, router);
  }
  return { path: given(m, call, 0, "path"), target, mounts, call };
}

const appOf = ({ self }: Call, { owner }: External) => hostOf(self, Starlette) ?? hostOf(owner, Starlette);

function makeApp(m: Machine, call: Call, external: External): Value {
  const app = new Starlette(m, call);
  const handle = handleOf(m, app, call, external);
  addEntries(m, app, itemsOf(m, given(m, call, lastName(external) === "Router" ? 0 : 1, "routes")));
  // Another application takes these over by listing them, so one element stands for them all.
  const routes = m.listOf([handle]);
  routes.slots
    .set(
      "append",
      m.native((_, { args }) => void addEntries(m, app, itemsOf(m, m.listOf(args)))),
    )
    .set(
      "insert",
      m.native((_, { args }) => void addEntries(m, app, itemsOf(m, m.listOf(args.slice(1))))),
    )
    .set(
      "extend",
      m.native((_, { args }) => void addEntries(m, app, itemsOf(m, args[0]))),
    );
  handle.slots.set("routes", routes).set("state", m.object());
  const lifespan = keyword(m, call, "lifespan");
  const enter = m.native(() => awaited(m, callMethod(m, callFunction(m, lifespan, handle), "__aenter__")));
  if (closureOf(lifespan) || isFunction(lifespan)) callLater(m, enter, { self: undefined, args: [] });
  return handle;
}

function addMiddleware(m: Machine, app: Starlette | undefined, call: Call): undefined {
  app?.middleware.unshift({ value: m.object(undefined, new Written("Middleware", call)), when: m.reached() });
}

/** uvicorn also takes `"module:attribute"`, and with `factory` a function that makes the application. */
function applicationIn(m: Machine, call: Call): Value {
  const named = m.each(given(m, call, 0, "app"), (app) => {
    if (typeof app !== "string") return app;
    const [module, path = "app"] = app.split(":");
    return path
      .split(".")
      .reduce(
        (owner, name) => attribute(m, owner, name),
        get(m, loaderOf(m).modules, module) ?? m.language.importModule(m, module, "dynamic"),
      );
  });
  return m.branch(
    truthy(m, keyword(m, call, "factory")),
    () => callFunction(m, named),
    () => named,
  );
}

function listen(m: Machine, call: Call): undefined {
  const app = applicationIn(m, call);
  const onFile = !isNullish(keyword(m, call, "uds"));
  m.registry.sockets.push({
    app: m.native(() => void serve(m, app)),
    style: "asgi",
    host: onFile ? "127.0.0.1" : firstGiven(m, given(m, call, 1, "host"), "127.0.0.1"),
    port: firstGiven(m, given(m, call, 2, "port"), 8000),
    site: m.site(),
    when: m.reached(),
  });
}

export const decorator = (m: Machine, take: (fn: Value) => void): Obj =>
  m.native((_, { args: [fn] }) => {
    take(fn);
    return fn;
  });

export const WEB_NATIVES: Natives = {
  "web-app": makeApp,
  "route-decorator": (m, call, external) =>
    decorator(m, (target) =>
      addRoute(m, appOf(call, external), { path: given(m, call, 0, "path"), target, mounts: false, call }),
    ),
  "add-route": (m, call, external) =>
    void addRoute(m, appOf(call, external), routeOf(m, new Written(lastName(external), call))),
  "include-router": (m, call, external) => {
    const named = new Map([...(call.named ?? []), ["%included", true]]);
    const route = { path: keyword(m, call, "prefix") ?? "", target: given(m, call, 0, "router"), mounts: true };
    return void addRoute(m, appOf(call, external), { ...route, call: { ...call, named } });
  },
  "add-middleware": (m, call, external) => addMiddleware(m, appOf(call, external), call),
  "middleware-decorator": (m, call, external) =>
    decorator(m, (fn) => {
      const type = externalAt(m, m.language.importModule(m, "starlette", "library"), "BaseHTTPMiddleware");
      addMiddleware(m, appOf(call, external), { self: undefined, args: [type, fn] });
    }),
  "event-decorator": (m, { args: [event] }) =>
    decorator(m, (fn) => event === "startup" && callLater(m, fn, { self: undefined, args: [] })),
  "run-server": listen,
  "run-configured-server": (m, _, { made }) =>
    m.each(made && given(m, made.call, 0, "config"), (config) => {
      const written = hostOf(config, Written)?.call;
      return written && listen(m, written);
    }),
};
