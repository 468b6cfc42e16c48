// The middleware of `fastmcp`, which stands between a message and its handler.
import { callFunction } from "../../../engine/core/calls.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import { closureOf, type Obj, type Value } from "../../../engine/core/values.ts";
import { attribute } from "../runtime/attributes.ts";
import { builtinClass } from "../runtime/classes.ts";
import { classOf } from "../runtime/kinds.ts";
import { currentContext } from "./context.ts";
import { message } from "./messages.ts";
import type { ServerState } from "./state.ts";

const METHODS = { call_tool: "tools/call", list_tools: "tools/list" };

/** Each hook that a subclass leaves alone passes the message on. */
export const middlewareClass = (m: Machine): Obj =>
  builtinClass(m, "fastmcp Middleware", () => ({
    methods: {
      "on_message|on_request|on_call_tool|on_list_tools|on_initialize|on_read_resource|on_get_prompt": (
        _,
        __,
        { args },
      ) => callFunction(m, args[1], args[0]),
    },
  }));

export function hooksOf(m: Machine, servers: ServerState[], event: keyof typeof METHODS) {
  const layers = servers
    .toReversed()
    .flatMap(({ object, flavour }) => (flavour === "fastmcp" ? itemsOf(m, get(m, object, "middleware")) : []));
  return layers.flatMap(({ value, when }) =>
    (classOf(value) ? ["__call__", "on_message", "on_request", `on_${event}`] : [])
      .map((name) => ({ hook: attribute(m, value, name), when }))
      .filter(({ hook }) => closureOf(hook)),
  );
}

export function throughMiddleware(
  m: Machine,
  servers: ServerState[],
  event: keyof typeof METHODS,
  params: Record<string, Value>,
  finish: (given: Value) => Value,
): Value {
  const hooks = hooksOf(m, servers, event);
  if (hooks.length === 0) return finish(params.arguments);
  const from = (index: number, context: Value): Value => {
    const layer = hooks[index];
    if (!layer) return finish(get(m, get(m, context, "message"), "arguments") ?? params.arguments);
    const next = m.native((_, { args, named }) => from(index + 1, args[0] ?? named?.get("context")));
    return m.branch(
      layer.when,
      () => awaited(m, callFunction(m, layer.hook, context, next)),
      () => from(index + 1, context),
    );
  };
  const fields = { message: message(m, "Params", params), method: METHODS[event], type: "request", source: "client" };
  return from(0, message(m, "MiddlewareContext", { ...fields, fastmcp_context: currentContext(m) }));
}
