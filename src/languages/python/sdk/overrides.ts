// A subclass or a middleware may stand between the protocol and the tools, to filter the list or to check a call.

import { callFunction } from "../../../engine/core/calls.ts";
import { ALWAYS, type Cond, NEVER } from "../../../engine/core/conditions.ts";
import { catching } from "../../../engine/core/execute.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import { closureOf, isList, type Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { attribute, callMethod } from "../runtime/attributes.ts";
import { asSideWork } from "../runtime/bounds.ts";
import { isDict } from "../runtime/kinds.ts";
import { withoutSchemas } from "./components.ts";
import { handledBy } from "./context.ts";
import { setHandler } from "./low-level.ts";
import { hooksOf, throughMiddleware } from "./middleware.ts";
import type { ServerState } from "./state.ts";

const LISTS = ["_mcp_list_tools", "_list_tools_mcp", "list_tools", "get_tools"];
const CALLS = ["_mcp_call_tool", "_call_tool_mcp", "call_tool"];

const overriding = (m: Machine, { object }: ServerState, names: string[]): Value =>
  names.map((name) => attribute(m, object, name)).find(closureOf);

export const callOverride = (m: Machine, server: ServerState): Value => overriding(m, server, CALLS);

/** When each name is in the list of tools. Undefined where nothing filters the list, or the filter cannot be followed. */
export function listedNames(m: Machine, server: ServerState): Map<string, Cond> | undefined {
  const override = overriding(m, server, LISTS);
  if (!override && hooksOf(m, [server], "list_tools").length === 0) return undefined;
  const list = () =>
    m.each(awaited(m, override ? callFunction(m, override) : callMethod(m, server.object, "list_tools")), (tools) =>
      isDict(tools) ? callMethod(m, tools, "values") : tools,
    );
  const names = new Map<string, Cond>();
  let isUnderstood = false;
  catching(m, false, () => {
    Object.assign(m, server.site);
    handledBy(m, [server]);
    const filter = () => withoutSchemas(m, () => throughMiddleware(m, [server], "list_tools", {}, list));
    const tools = asSideWork(m, "the filter on the tools of the server", filter, () => undefined, LIMITS.handlerSteps);
    isUnderstood = m.pc !== NEVER && m.options(tools).every(({ value }) => isList(value));
    for (const item of itemsOf(m, tools)) {
      for (const { value: name, when } of m.options(attribute(m, item.value, "name"))) {
        if (typeof name !== "string") isUnderstood = false;
        else names.set(name, m.logic.or(names.get(name) ?? NEVER, m.logic.and(item.when, when)));
      }
    }
  });
  m.pc = ALWAYS;
  return isUnderstood ? names : undefined;
}

/** Tools that an override lists without their having been added are answered by the override for calls. */
export function answerByOverrides(m: Machine, server: ServerState): void {
  const [list, call] = [overriding(m, server, LISTS), callOverride(m, server)];
  if (!list || !call) return;
  Object.assign(m, server.site);
  const given = (request: Value) => ["name", "arguments"].map((key) => get(m, get(m, request, "params"), key));
  setHandler(m, server.object, "list_tools", () => callFunction(m, list));
  setHandler(m, server.object, "call_tool", (request) => callFunction(m, call, ...given(request)));
}
