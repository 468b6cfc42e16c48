// Running a server: its transports, where they bind, and what each release of each SDK checks by itself.

import { invoke } from "../../../engine/core/calls.ts";
import { asValue, equal, isNullishCond } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { awaited } from "../../../engine/core/promises.ts";
import {
  type Call,
  closureOf,
  filled,
  Host,
  hostOf,
  type Native,
  type Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { keyword } from "../../../engine/library/select.ts";
import { passedGuard } from "../../../engine/server/request.ts";
import type { Guard } from "../../../libraries/define.ts";
import type { Transport } from "../../../model/server-map.ts";
import { nothing, table, withMembers } from "../../table.ts";
import { attribute, callMethod } from "../runtime/attributes.ts";
import { argument, firstGiven, plain } from "../runtime/kinds.ts";
import { isAmong, truth } from "../runtime/truth.ts";
import { noteHttpRequest, startLifespan } from "./context.ts";
import { message } from "./messages.ts";
import { throughMiddleware } from "./middleware.ts";
import { changed } from "./publish.ts";
import { type Flavour, isAtLeast, type ServerState, stateOf } from "./state.ts";

type Method = (m: Machine, server: ServerState, call: Call) => Value;
type Network = "sse" | "streamable-http";
type Guards = Partial<Record<Guard, Cond>>;

const PATHS = { sse: "/sse", "streamable-http": "/mcp" };
const LOOPBACK = ["127.0.0.1", "localhost", "::1"].map((value) => ({ value, when: ALWAYS }));

const isLoopback = (m: Machine, host: Value) => isAmong(m, LOOPBACK, host);
const launched = (m: Machine, name: string) => m.settings.launch.env[name];

/** What `fastmcp.settings` holds. A variable counts where the launch line sets it. */
export const sharedSettings = (m: Machine): Obj =>
  m.singleton(sharedSettings, () =>
    m.object({
      host: launched(m, "FASTMCP_HOST") ?? "127.0.0.1",
      port: launched(m, "FASTMCP_PORT") ?? 8000,
      transport: launched(m, "FASTMCP_TRANSPORT") ?? "stdio",
      streamable_http_path: PATHS["streamable-http"],
      sse_path: PATHS.sse,
    }),
  );

/** From 1.23.0 the official SDK checks Host and Origin by itself, if the address that it is told of is loopback. */
function securityFor(m: Machine, given: Value, host: Value): Value {
  const automatic = isAtLeast(m, "mcp", "1.23.0") ? isLoopback(m, host) : NEVER;
  return firstGiven(m, given, m.choose(automatic, message(m, "TransportSecuritySettings", {}), null));
}

export function startingSettings(m: Machine, flavour: Flavour, call: Call): Obj {
  const given = (name: string) => keyword(m, call, name);
  if (flavour !== "mcp 1") return m.object({ host: given("host") ?? null, port: given("port") ?? null });
  const host = firstGiven(m, given("host"), isAtLeast(m, "mcp", "1.9.1") ? "127.0.0.1" : "0.0.0.0");
  const security = securityFor(m, given("transport_security"), host);
  return m.object({ host, port: firstGiven(m, given("port"), 8000), transport_security: security, log_level: "INFO" });
}

function guardsOfSecurity(m: Machine, security: Value): Guards {
  const isOff = equal(m, attribute(m, security, "enable_dns_rebinding_protection"), false);
  const on = m.logic.and(not(isNullishCond(m, security)), not(isOff));
  return { host: on, origin: on };
}

function setting(m: Machine, { object, flavour }: ServerState, call: Call, name: "host" | "port"): Value {
  const fallback = flavour === "fastmcp" ? get(m, sharedSettings(m), name) : name === "host" ? "127.0.0.1" : 8000;
  return firstGiven(m, keyword(m, call, name), attribute(m, get(m, object, "settings"), name), fallback);
}

/** Off by default, except in 3.4.3, and from 4.2.9 where it `listens` by itself on loopback. `"auto"` checks where the socket is on loopback or a list is given. */
function fastmcpProtection(m: Machine, server: ServerState, call: Call, listens: boolean): Cond {
  if (!isAtLeast(m, "fastmcp", "3.4.3")) return NEVER;
  const isAutomatic =
    listens && isAtLeast(m, "fastmcp", "4.2.9") ? isLoopback(m, setting(m, server, call, "host")) : NEVER;
  const byDefault = !isAtLeast(m, "fastmcp", "3.4.4") || asValue(m, isAutomatic);
  const shared = sharedSettings(m);
  const given = (name: string) =>
    firstGiven(m, call.named?.get(name), shared.slots.has(`http_${name}`) ? get(m, shared, `http_${name}`) : null);
  const fromLaunch = launched(m, "FASTMCP_HTTP_HOST_ORIGIN_PROTECTION")?.replace(/^(false|0)$/i, "");
  const mode = firstGiven(m, given("host_origin_protection"), fromLaunch, byDefault);
  const applies = m.logic.or(isLoopback(m, setting(m, server, call, "host")), truth(m, given("allowed_hosts")));
  return m.logic.and(truth(m, mode), m.logic.or(not(equal(m, mode, "auto")), applies));
}

function guardsOf(m: Machine, server: ServerState, call: Call): Guards {
  const { object, flavour } = server;
  const credential = truth(m, firstGiven(m, keyword(m, call, "token_verifier"), get(m, object, "auth")));
  if (flavour === "fastmcp") {
    const on = fastmcpProtection(m, server, call, false);
    return { host: on, origin: on, credential };
  }
  const security =
    flavour === "mcp 1"
      ? attribute(m, get(m, object, "settings"), "transport_security")
      : securityFor(m, keyword(m, call, "transport_security"), setting(m, server, call, "host"));
  return { ...guardsOfSecurity(m, security), credential };
}

function open(m: Machine, server: ServerState): void {
  server.isServed = true;
  startLifespan(m, server);
  changed(m);
}

/** An ASGI application that lets a request through the SDK's own checks to the tools. */
function endpoint(m: Machine, server: ServerState | undefined, kind: Transport["kind"], guards: Guards): Obj {
  const site = m.site();
  return m.native(() => {
    if (m.run.phase !== "request") return undefined;
    noteHttpRequest(m);
    for (const [guard, on] of Object.entries(guards)) m.assume(m.logic.or(not(on), passedGuard(m, guard as Guard)));
    const params = { name: filled([], "string"), arguments: filled([], "object") };
    return throughMiddleware(m, server ? [server] : [], "call_tool", params, () => {
      if (m.pc !== NEVER) m.run.reaches.push({ kind, site, when: m.pc });
      return filled();
    });
  });
}

function fromLibrary(m: Machine, module: string, name: string, args: Value[], named: Record<string, Value>): Value {
  const callee = attribute(m, m.language.importModule(m, module, "library"), name);
  return invoke(m, callee, { self: undefined, args, named: new Map(Object.entries(named)) });
}

function application(m: Machine, server: ServerState, kind: Network, call: Call): Value {
  open(m, server);
  const given = keyword(m, call, "path") ?? keyword(m, call, kind === "sse" ? "sse_path" : "streamable_http_path");
  const path = m.options(given).find(({ value }) => typeof value === "string")?.value ?? PATHS[kind];
  const route = fromLibrary(
    m,
    "starlette.routing",
    "Route",
    [path, endpoint(m, server, kind, guardsOf(m, server, call))],
    {},
  );
  const middleware = keyword(m, call, "middleware");
  const app = fromLibrary(m, "starlette.applications", "Starlette", [], { routes: m.listOf([route]), middleware });
  server.application = { app, site: m.site() };
  return app;
}

const APPLICATIONS = { sse: "sse_app", "streamable-http": "streamable_http_app" };

function listen(m: Machine, server: ServerState, kind: Network, call: Call): undefined {
  const { object, flavour } = server;
  const factory = flavour === "fastmcp" ? "http_app" : APPLICATIONS[kind];
  const isPlain = !closureOf(attribute(m, object, factory)) && itemsOf(m, keyword(m, call, "middleware")).length === 0;
  const [host, port] = [setting(m, server, call, "host"), setting(m, server, call, "port")];
  const named = new Map(call.named);
  if (flavour === "fastmcp")
    named.set("transport", kind).set("host_origin_protection", asValue(m, fastmcpProtection(m, server, call, true)));
  if (isPlain) open(m, server);
  const app = isPlain
    ? endpoint(m, server, kind, guardsOf(m, server, { ...call, named }))
    : callMethod(m, object, factory, [], named);
  if (m.pc !== NEVER) m.registry.sockets.push({ app, style: "asgi", host, port, site: m.site(), when: m.reached() });
}

export function serveStdio(m: Machine, server: ServerState): undefined {
  open(m, server);
  if (m.pc !== NEVER) m.registry.served.push({ kind: "stdio", site: m.site(), when: m.reached() });
}

/** Runs `action` for each way over the network that `transport` can name, and `otherwise` for the rest. */
function byTransport(m: Machine, transport: Value, action: (kind: Network) => Value, otherwise: () => Value): Value {
  const names = (...texts: string[]) =>
    anyOf(
      m,
      texts.map((text) => ({ when: equal(m, plain(m, transport), text) })),
    );
  return m.branch(
    names("http", "streamable-http"),
    () => action("streamable-http"),
    () => m.branch(names("sse"), () => action("sse"), otherwise),
  );
}

const run: Method = (m, server, call) => {
  const { object, flavour } = server;
  const transport = firstGiven(
    m,
    call.args[0] ?? keyword(m, call, "transport"),
    flavour === "fastmcp" ? get(m, sharedSettings(m), "transport") : null,
  );
  const start = (method: string, named = call.named) => awaited(m, callMethod(m, object, method, [], named));
  const overNetwork = (kind: Network) =>
    flavour === "fastmcp"
      ? start("run_http_async", new Map([...(call.named ?? []), ["transport", kind]]))
      : start(kind === "sse" ? "run_sse_async" : "run_streamable_http_async");
  return byTransport(m, transport, overNetwork, () => start("run_stdio_async", new Map()));
};

const overHttp =
  (action: typeof application): Method =>
  (m, server, call) => {
    const serve = (kind: Network) => action(m, server, kind, call);
    return byTransport(m, keyword(m, call, "transport"), serve, () => serve("streamable-http"));
  };

/** The streams that a transport gives to a low-level server. */
class Streams extends Host {
  /** Undefined for stdio. */
  readonly reach: Obj | undefined;

  constructor(reach?: Obj) {
    super();
    this.reach = reach;
  }
}

const streams = (m: Machine, reach?: Obj) => m.listOf([0, 1].map(() => m.object(undefined, new Streams(reach))));

export const SERVING: Record<string, Method> = {
  "run|run_async": run,
  run_stdio_async: serveStdio,
  run_sse_async: (m, server, call) => listen(m, server, "sse", call),
  run_streamable_http_async: (m, server, call) => listen(m, server, "streamable-http", call),
  run_http_async: overHttp(listen),
  sse_app: (m, server, call) => application(m, server, "sse", call),
  streamable_http_app: (m, server, call) => application(m, server, "streamable-http", call),
  http_app: overHttp(application),
  "%session-manager": (m, server, call) => manager(m, server, guardsOf(m, server, call)),
  "%connect": (m, server, call) =>
    m.each(argument(call, 0, "read_stream"), (stream) => {
      const reach = hostOf(stream, Streams)?.reach;
      if (!reach) return m.run.phase === "request" ? void open(m, server) : serveStdio(m, server);
      open(m, server);
      return invoke(m, reach, { self: undefined, args: [] });
    }),
};

function manager(m: Machine, server: ServerState | undefined, guards: Guards): Obj {
  if (server) open(m, server);
  const handle = endpoint(m, server, "streamable-http", guards);
  return withMembers(
    m,
    m.object({ handle_request: handle }),
    table({ "run|terminate": nothing, connect: () => streams(m, m.native(nothing)) }),
  );
}

/** Transports that are built by hand check nothing unless they are given settings. */
const givenGuards = (m: Machine, call: Call) => guardsOfSecurity(m, keyword(m, call, "security_settings"));

export const TRANSPORTS: Record<string, Native> = {
  stdio_server: (m) => streams(m),
  websocket_server: (m) => streams(m, endpoint(m, undefined, "websocket", {})),
  StreamableHTTPSessionManager: (m, call) =>
    manager(m, stateOf(m, m.options(argument(call, 0, "app")).at(-1)?.value), givenGuards(m, call)),
  StreamableHTTPServerTransport: (m, call) => manager(m, undefined, givenGuards(m, call)),
  StreamableHTTPASGIApp: (m, { args }) => get(m, args[0], "handle_request"),
  // A message can be posted only to a session, so the request that opens one is the way in.
  SseServerTransport: (m, call) => {
    const reach = endpoint(m, undefined, "sse", givenGuards(m, call));
    return withMembers(m, m.object(), table({ connect_sse: () => streams(m, reach), handle_post_message: nothing }));
  },
};
