// Sends one unknown request through an application's middleware and routes.
import type { HandlerStyle } from "../../libraries/define.ts";
import { invoke } from "../core/calls.ts";
import { equal, truthy } from "../core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import { catching } from "../core/execute.ts";
import { anyOfValues, get } from "../core/heap.ts";
import type { Machine } from "../core/machine.ts";
import { markOf } from "../core/marks.ts";
import { anyOf } from "../core/merge.ts";
import { awaited } from "../core/promises.ts";
import { closureOf, externalOf, filled, hostOf, isFunction, Unknown, type Value } from "../core/values.ts";
import { nameOf } from "../library/externals.ts";
import type { Socket } from "./registry.ts";
import { headersOf, passedGuard, queryOf, type Request } from "./request.ts";
import type { Run } from "./run.ts";
import { App, appsOf, type Layer, Middleware } from "./web-roles.ts";

const NESTED_APPS = 10;
const ERROR_HANDLER_PARAMETERS = 4;

const exchanges = new WeakMap<Run, Exchange>();

/** Reviewed code calls an application or a handler itself, with the request that it was given. */
export function forwardRequest(m: Machine, handler: Value): void {
  exchanges.get(m.run)?.forward(handler);
}

export function sendRequest(m: Machine, socket: Socket): void {
  const exchange = new Exchange(m, socket.app);
  exchanges.set(m.run, exchange);
  if (socket.builtIn) exchange.throughFramework(socket.builtIn);
  else {
    if (isFunction(socket.websocket?.verify)) exchange.verifyClient(socket.websocket.verify);
    if (socket.websocket?.peer) exchange.upgrade(socket.websocket.peer);
    m.each(socket.app, (app) => void exchange.through(app, socket.style ?? "node", "", 0));
  }
}

class Exchange {
  readonly #m: Machine;
  readonly #request: Request;
  readonly #arguments = new Map<HandlerStyle, Value[]>();
  #passed: Cond = NEVER;
  #replied: Cond = NEVER;
  /** Where the handler that is running was reached. */
  #position = { style: "node" as HandlerStyle, prefix: "", depth: 0 };
  #ignoresPaths = false;

  constructor(m: Machine, root: Value) {
    this.#m = m;
    const rawBody = filled([markOf(m.registry.wire)], "string");
    const mounted = new Set<App>();
    const paths = m.options(root).flatMap(({ value }) => pathsOf(appOf(value), "", 0, mounted));
    for (const app of appsOf(m)) if (!mounted.has(app)) paths.push(...pathsOf(app, "", 0, new Set()));
    this.#request = {
      path: anyOfValues(m, [...paths, filled([], "string")]),
      method: filled([], "string"),
      headers: headersOf(m),
      query: queryOf(m),
      body: m.run.message,
      rawBody,
      replied: () => {
        this.#replied = m.logic.or(this.#replied, m.pc);
      },
    };
  }

  throughFramework({ kind, guards, authenticate }: NonNullable<Socket["builtIn"]>): void {
    const m = this.#m;
    for (const guard of ["credential", "host", "origin"] as const)
      m.assume(m.logic.or(not(guards[guard] ?? NEVER), passedGuard(m, guard)));
    m.each(authenticate, (check) =>
      isFunction(check) ? void m.assume(truthy(m, awaited(m, this.#call(check, "node")))) : undefined,
    );
    if (m.pc !== NEVER) m.run.reaches.push({ kind, site: m.site(), when: m.pc });
  }

  verifyClient(verify: Value): void {
    const m = this.#m;
    const [request] = this.#argumentsFor("node");
    let accepted = NEVER;
    const answer = m.native((_, { args }) => {
      accepted = m.logic.or(accepted, m.logic.and(m.pc, truthy(m, args[0])));
      return undefined;
    });
    const info = m.object({ req: request, origin: get(m, headersOf(m), "origin") });
    const result = invoke(m, verify, { self: undefined, args: [info, answer] });
    m.assume(m.logic.or(accepted, truthy(m, result)));
  }

  /** A connection's handler is given the socket, and then the request that opened it. */
  upgrade(peer: Value): void {
    this.#arguments.set("node", [peer, this.#argumentsFor("node")[0]]);
  }

  forward(handler: Value): void {
    const m = this.#m;
    const { pc, source, at } = m;
    const [passed, replied, position, ignoredPaths] = [this.#passed, this.#replied, this.#position, this.#ignoresPaths];
    if (position.depth > NESTED_APPS) return;
    // Below a mount point, the paths of an application that a function wraps are not among those of the request.
    this.#ignoresPaths ||= position.prefix !== "";
    m.each(handler, (single) => void this.through(single, position.style, position.prefix, position.depth + 1));
    [this.#passed, this.#replied, this.#position, this.#ignoresPaths] = [passed, replied, position, ignoredPaths];
    Object.assign(m, { pc, source, at });
  }

  /** Leaves the path condition at the requests that are passed on. */
  through(handler: Value, style: HandlerStyle, prefix: string, depth: number, hook = false): void {
    const m = this.#m;
    const app = appOf(handler);
    const middleware = hostOf(handler, Middleware);
    this.#position = { style, prefix, depth };
    if (app && depth < NESTED_APPS) {
      for (const layer of app.layers) {
        m.under(m.logic.and(layer.when, this.#applies(layer, prefix)), () => {
          m.source = layer.site.source;
          m.at = layer.site.at;
          this.through(
            layer.handler,
            app.style,
            layer.exact ? prefix : mountPoint(prefix, layer.paths?.[0]),
            depth + 1,
            layer.hook,
          );
        });
      }
    } else if (middleware) {
      for (const guard of middleware.guards) m.assume(passedGuard(m, guard));
    } else if (isFunction(handler)) {
      if ((closureOf(handler)?.def.lower().params.length ?? 0) < ERROR_HANDLER_PARAMETERS)
        this.#runHandler(handler, style, hook);
    } else if (handler instanceof Unknown || externalOf(handler)) {
      const external = externalOf(handler);
      const described = external?.library !== undefined && !(handler instanceof Unknown);
      if (!described)
        m.run.unknownMiddleware.add(external ? nameOf(external) : "a function that could not be resolved");
    }
  }

  #runHandler(handler: Value, style: HandlerStyle, hook: boolean): void {
    const m = this.#m;
    this.#passed = this.#replied = NEVER;
    const thrown = catching(m, false, () => awaited(m, this.#call(handler, style)));
    const finished = m.logic.and(m.pc, not(anyOf(m, thrown)));
    const callsNext = (closureOf(handler)?.def.lower().params.length ?? 0) > 2;
    m.pc = hook && !callsNext ? m.logic.and(finished, not(this.#replied)) : this.#passed;
  }

  #call(handler: Value, style: HandlerStyle): Value {
    return invoke(this.#m, handler, { self: undefined, args: this.#argumentsFor(style) });
  }

  #argumentsFor(style: HandlerStyle): Value[] {
    const m = this.#m;
    const known = this.#arguments.get(style);
    if (known) return known;
    const next = m.native((_, { args }) => {
      this.#passed = m.logic.or(this.#passed, m.logic.and(m.pc, not(truthy(m, args[0]))));
      return undefined;
    });
    const made = m.loading(() => m.language.requestArguments(m, style, this.#request, next));
    this.#arguments.set(style, made);
    return made;
  }

  #applies(layer: Layer, prefix: string): Cond {
    const m = this.#m;
    const method = layer.method ? equal(m, this.#request.method, layer.method) : ALWAYS;
    const patterns = (layer.paths ?? [""]).map((path) => mountPoint(prefix, path));
    if (patterns.includes("") && !(layer.exact && layer.paths)) return method;
    if (this.#ignoresPaths) return layer.exact ? m.logic.and(method, m.logic.atom()) : method;
    const fits = (path: string) =>
      patterns.some((pattern) =>
        layer.exact && layer.paths ? path === (pattern || "/") : `${path}/`.startsWith(`${pattern}/`),
      );
    const paths = m.options(this.#request.path).filter(({ value }) => typeof value === "string" && fits(value));
    return m.logic.and(method, anyOf(m, paths));
  }
}

/** An application is handed over whole, or as its `fetch`. */
const appOf = (handler: Value) => hostOf(handler, App) ?? hostOf(externalOf(handler)?.owner, App);

const mountPoint = (prefix: string, path = "") => (prefix + path).replace(/\/?\*?$/, "");

function pathsOf(app: App | undefined, prefix: string, depth: number, seen: Set<App>): string[] {
  if (!app || depth > NESTED_APPS) return [];
  seen.add(app);
  return app.layers.flatMap((layer) =>
    (layer.paths ?? [""]).flatMap((path) => [
      ...(layer.paths ? [mountPoint(prefix, path) || "/"] : []),
      ...pathsOf(appOf(layer.handler), mountPoint(prefix, path), depth + 1, seen),
    ]),
  );
}
