// What the calls of a web framework mean: applications, routes, middleware and sockets.
import type { Site } from "../../ir/source-file.ts";
import type { Guard, HandlerStyle, Member, WebRole } from "../../libraries/define.ts";
import { truthy, whether } from "../core/compare.ts";
import { ALWAYS, type Cond, NEVER } from "../core/conditions.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import {
  type Call,
  type External,
  Host,
  hostOf,
  isFunction,
  isList,
  isNullish,
  type Obj,
  Unknown,
  type Value,
} from "../core/values.ts";
import { callLater, offerCallbacks } from "../library/callbacks.ts";
import { instanceOf } from "../library/externals.ts";
import { type Select, selecting } from "../library/select.ts";

export interface Layer {
  handler: Value;
  /** Absent where it applies to every path. */
  paths: string[] | undefined;
  exact: boolean;
  method: string | undefined;
  hook: boolean;
  when: Cond;
  site: Site;
}

export class App extends Host {
  readonly style: HandlerStyle;
  readonly layers: Layer[] = [];

  constructor(style: HandlerStyle) {
    super();
    this.style = style;
  }
}

export class Middleware extends Host {
  readonly guards: Guard[];

  constructor(guards: Guard[]) {
    super();
    this.guards = guards;
  }
}

const LOOPBACK = new Set(["127.0.0.1", "localhost", "::1"]);
const REQUEST_EVENT = /^(request|upgrade|connection|onRequest|preParsing|preValidation|preHandler)$/;

export function playWebRole(m: Machine, role: WebRole, member: Member, call: Call, external: External): Value {
  const select = selecting(m, call, external);
  const result = instanceOf(m, external, member.returns ?? `${external.path}#`, { call, by: external });
  switch (role.role) {
    case "app":
      makeApp(m, role, select, result);
      return result;
    case "middleware":
      result.host = new Middleware(role.guards);
      return result;
    case "route":
      if (role.event && !REQUEST_EVENT.test(String(select(role.event)))) offerCallbacks(m, call, []);
      else addRoute(m, role, select, call);
      return call.self;
    case "listen":
      return listen(m, role, select, call, result);
  }
}

/** Every application made so far, since one that a function wraps cannot be seen from its socket. */
export const appsOf = (m: Machine): App[] => m.singleton(appsOf, () => []);

export function newApp(m: Machine, style: HandlerStyle): App {
  const app = new App(style);
  appsOf(m).push(app);
  return app;
}

export function addLayer(m: Machine, app: App | undefined, layer: Pick<Layer, "handler"> & Partial<Layer>): void {
  app?.layers.push({
    paths: undefined,
    exact: false,
    method: undefined,
    hook: false,
    when: m.reached(),
    site: m.site(),
    ...layer,
  });
}

function makeApp(m: Machine, role: WebRole & { role: "app" }, select: Select, handle: Obj): void {
  const app = newApp(m, role.style);
  handle.host = app;
  if (role.guards) {
    const local = whether(m, select(role.unguardedIf), (host) =>
      isNullish(host) || LOOPBACK.has(host as string) ? ALWAYS : NEVER,
    );
    const when = m.logic.or(local, truthy(m, select(role.guardedIf)));
    addLayer(m, app, { handler: m.object(undefined, new Middleware(role.guards)), when });
  }
  const handler = select(role.handler);
  if (!isNullish(handler)) addLayer(m, app, { handler });
}

function addRoute(m: Machine, role: WebRole & { role: "route" }, select: Select, call: Call): void {
  const app = hostOf(call.self, App);
  const path = select(role.path);
  // What an undescribed library made, or all that the call is given, is middleware and no path.
  const isMiddleware = (value: Value) =>
    !role.exact && value instanceof Unknown && value.type !== "string" && (!!value.external || call.args.length === 1);
  const given = (isList(path) ? itemsOf(m, path) : m.options(path))
    .map((option) => option.value)
    .filter((value) => !isMiddleware(value));
  // A path that is not known is kept as one path of its own, so that middleware and route on the same one still meet.
  const named = given.flatMap((value) =>
    isNullish(value) || isFunction(value) ? [] : [typeof value === "string" ? value : "/(a path from the settings)"],
  );
  const paths =
    named.length === 0 || named.some((text) => /^\/?(\*|\{\*\w*\}|\(\.\*\))$/.test(text)) ? undefined : named;
  const add = (value: Value, when: Cond): void => {
    for (const option of m.options(value)) {
      const here = m.logic.and(when, option.when);
      if (isList(option.value))
        for (const item of itemsOf(m, option.value)) add(item.value, m.logic.and(here, item.when));
      else if (typeof option.value === "object" && option.value !== null && !given.includes(option.value)) {
        addLayer(m, app, {
          handler: option.value,
          paths,
          exact: role.exact === true,
          method: role.method,
          hook: role.hook === true,
          when: here,
        });
      }
    }
  };
  add(select(role.handlers), m.reached());
}

function listen(m: Machine, role: WebRole & { role: "listen" }, select: Select, call: Call, result: Obj): Value {
  const given = select(role.app);
  const port = select(role.port);
  let app = given ?? call.self;
  if (role.websocket) {
    result.host = new App("node");
    app = result;
  }
  const websocket = role.websocket && {
    verify: select(role.verify),
    peer: result.external && instanceOf(m, result.external, "Socket#", result.external.made),
  };
  // A WebSocket server without a port of its own shares the socket of an HTTP server.
  const shared = role.websocket && isNullish(port);
  m.registry.sockets.push({
    app,
    style: role.style,
    websocket,
    host: shared ? SHARED_SOCKET : select(role.host),
    port,
    site: m.site(),
    when: m.reached(),
  });
  for (const callback of call.args)
    if (isFunction(callback) && callback !== given) callLater(m, callback, { self: call.self, args: [] });
  if (!role.websocket && hostOf(app, App)) result.host = hostOf(app, App);
  return result;
}

export const SHARED_SOCKET = "%shared";
