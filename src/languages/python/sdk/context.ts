// The context that a handler is given, and the lifespan whose result it holds.

import { CALLERS_HEADERS } from "../../../engine/conduct/contents.ts";
import { callFunction } from "../../../engine/core/calls.ts";
import { get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { closureOf, Deferred, filled, isFunction, type Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { importLibrary, instanceOf } from "../../../engine/library/externals.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { headersOf } from "../../../engine/server/request.ts";
import { callMethod } from "../runtime/attributes.ts";
import { asSideWork } from "../runtime/bounds.ts";
import { blankInstance, builtinClass } from "../runtime/classes.ts";
import { enter, untilYield } from "../runtime/contexts.ts";
import { putValue } from "../runtime/dicts.ts";
import { raise } from "../runtime/errors.ts";
import { type ServerState, serversOf } from "./state.ts";

const LIFESPAN = "%lifespan";

export function startLifespan(m: Machine, { object, mounts }: ServerState, depth = 0): void {
  const lifespan = get(m, object, "%opens");
  if (!object.slots.has(LIFESPAN)) {
    const opened = m.each(lifespan, (open) => {
      if (!isFunction(open)) return m.object();
      const call = { self: undefined, args: [object] };
      const start = () =>
        closureOf(open)?.def.generator ? untilYield(m, open, call) : enter(m, callFunction(m, open, object));
      return asSideWork(m, "the lifespan of the server that is run", start, () => new Unknown(), LIMITS.handlerSteps);
    });
    store(m, object, LIFESPAN, opened ?? null);
  }
  for (const { server, when } of depth < 8 ? mounts : []) m.under(when, () => startLifespan(m, server, depth + 1));
}

/** The servers through which the running handler was reached, the one that has it first. */
const running = (m: Machine) => m.singleton(running, (): { servers?: ServerState[] } => ({}));

export function handledBy(m: Machine, servers: ServerState[]): void {
  running(m).servers = servers;
}

function runningServers(m: Machine): ServerState[] {
  return running(m).servers ?? [...serversOf(m).values()].filter((server) => server.isServed);
}

function lifespanResult(m: Machine): Value {
  const owner = runningServers(m).find(({ object }) =>
    m.options(get(m, object, "%opens")).some(({ value }) => isFunction(value)),
  );
  return owner ? (get(m, owner.object, LIFESPAN) ?? new Unknown()) : m.object();
}

function sdkObject(m: Machine, type: string): Obj {
  const { external } = importLibrary(m, "mcp");
  return instanceOf(m, external as NonNullable<typeof external>, type);
}

/** One object, since a server may keep its client on it. */
const sessionOf = (m: Machine) => m.singleton(sessionOf, () => sdkObject(m, "Context#.session"));

export function requestContext(m: Machine): Obj {
  const context = sdkObject(m, "RequestContext#");
  context.slots.set("lifespan_context", new Deferred(() => lifespanResult(m)));
  context.slots.set("session", sessionOf(m));
  context.slots.set("request", new Deferred(() => (isLocal(m) ? null : httpRequest(m))));
  return context;
}

export const contextClass = (m: Machine): Obj =>
  builtinClass(m, "mcp Context", () => ({
    properties: {
      request_context: () => requestContext(m),
      session: () => sessionOf(m),
      lifespan_context: () => lifespanResult(m),
      "fastmcp|mcp_server": () => runningServers(m)[0]?.object ?? filled(),
    },
    methods: {
      set_state: (_, __, { args }) => putValue(m, stateOfRequest(m), args[0], args[1]),
      get_state: (_, __, { args }) => callMethod(m, stateOfRequest(m), "get", [args[0], new Unknown()]),
      get_http_request: () => httpRequest(m),
    },
  }));

const stateOfRequest = (m: Machine) => m.singleton(stateOfRequest, () => m.object());

export const currentContext = (m: Machine): Obj =>
  Object.assign(blankInstance(m, contextClass(m)), { external: sdkObject(m, "Context#").external });

/** Over stdio a handler has no HTTP request. */
const isLocal = (m: Machine) =>
  m.run.reaches.length === 0 && !isServingRequest(m) && m.possible(anyOf(m, m.registry.served));

const requests = new WeakSet<object>();
const isServingRequest = (m: Machine) => requests.has(m.run);
export const noteHttpRequest = (m: Machine): void => void requests.add(m.run);

export const httpHeaders = (m: Machine): Value =>
  isServingRequest(m) ? headersOf(m) : Object.assign(filled([], "object"), { by: CALLERS_HEADERS });

export function httpRequest(m: Machine): Value {
  if (isLocal(m) && m.catcher?.allowance) return raise(m, "RuntimeError");
  const request = sdkObject(m, "Request#");
  request.slots.set("headers", httpHeaders(m));
  return request;
}
