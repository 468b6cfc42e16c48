// `FastMCP` and `MCPServer`. What is added to one stays with it until `publish.ts` reads it.

import { invoke } from "../../../engine/core/calls.ts";
import { get, set } from "../../../engine/core/heap.ts";
import { forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import {
  type Call,
  externalOf,
  hostOf,
  isFunction,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { firstArgument, table, withMembers } from "../../table.ts";
import { programOf } from "../program.ts";
import { attribute, callMethod } from "../runtime/attributes.ts";
import { type BuiltinClass, builtinClass } from "../runtime/classes.ts";
import { putValue, removeKey, valueAt } from "../runtime/dicts.ts";
import { argument, Bound, classOf, Descriptor, firstGiven, isText } from "../runtime/kinds.ts";
import { extend, one } from "../runtime/lists.ts";
import { componentFrom, listed, type Options, optionsIn, runComponent } from "./components.ts";
import { currentContext } from "./context.ts";
import { lowLevelOf } from "./low-level.ts";
import { changed, toolsOf } from "./publish.ts";
import { SERVING, startingSettings } from "./serving.ts";
import { addServer, type Flavour, type Kind, noteHidden, ownTools, type ServerState, stateOf } from "./state.ts";

type Method = (m: Machine, server: ServerState, call: Call) => Value;

const sdkOf = ({ flavour }: ServerState) => (flavour === "fastmcp" ? flavour : "mcp");

export function addComponent(
  m: Machine,
  server: ServerState,
  kind: Kind,
  given: Value,
  options: Options = new Map(),
): Value {
  return m.each(given, (value) => {
    const isReady = value instanceof Obj && classOf(value) && !value.callable;
    const marked = hostOf(value, Bound)
      ? attribute(m, value, "%options")
      : get(m, value instanceof Obj ? value : undefined, "%options");
    const all = new Map([...(marked instanceof Obj ? (marked.slots as Options) : []), ...options]);
    const component = isReady
      ? value
      : componentFrom(m, hostOf(value, Descriptor)?.wrapped ?? value, all, sdkOf(server));
    server.added.push({ kind, component, site: m.site(), when: m.reached(), byShape: m.registry.recovering });
    if (kind === "tool") putValue(m, ownTools(m, server.object), attribute(m, component, "name"), component);
    changed(m);
    return component;
  });
}

/** `fastmcp` 2 gives the tool in place of the function, so the function answers for both. */
function decorated(m: Machine, server: ServerState, kind: Kind, fn: Value, options: Options): Value {
  const component = addComponent(m, server, kind, fn, options);
  if (server.flavour === "fastmcp" && fn instanceof Obj && !fn.host && !fn.slots.has("fn")) {
    for (const key of ["fn", "name", "description", "enable", "disable"])
      fn.slots.set(key, attribute(m, component, key));
    fn.hidden = new Set(fn.slots.keys());
  }
  return fn;
}

const decorator =
  (kind: Kind, positions: string[]): Method =>
  (m, server, call) => {
    const first = argument(call, 0, "name_or_fn");
    const isBare = m.options(first).some(({ value }) => isFunction(value));
    if (isBare) return decorated(m, server, kind, first, call.named ?? new Map());
    const { source, at } = m;
    return m.native((_, { args }) => {
      Object.assign(m, { source, at });
      return decorated(m, server, kind, args[0], optionsIn(call, positions));
    });
  };

const adds =
  (kind: Kind, positions: string[]): Method =>
  (m, server, call) =>
    addComponent(
      m,
      server,
      kind,
      argument(call, 0, "fn") ?? call.named?.get(kind),
      optionsIn(call, ["fn", ...positions]),
    );

const mount: Method = (m, server, call) => {
  // Early releases of `fastmcp` take the prefix first.
  const [first, second] = [argument(call, 0, "server"), argument(call, 1, "prefix") ?? call.named?.get("namespace")];
  const [inner, prefix] = isText(first) ? [second ?? call.named?.get("server"), first] : [first, second];
  return m.each(inner, (single) => {
    const mounted = stateOf(m, single);
    const from = externalOf(single)?.module;
    if (from) programOf(m).wanted.add(from);
    if (!mounted)
      return void noteHidden(m, "they come from another server or a provider, and are known only when it runs");
    server.mounts.push({ server: mounted, prefix, names: call.named?.get("tool_names"), when: m.reached() });
    return void changed(m);
  });
};

const switches =
  (on: boolean): Method =>
  (m, server, { named = new Map() }) => {
    if (m.run.phase !== "handler") server.switches.push({ on, named, when: m.reached() });
    changed(m);
    return server.object;
  };

const TEXTS = ["name", "title", "description", "annotations"];
const toolNamed = (m: Machine, server: ServerState, name: Value) => valueAt(m, toolsOf(m, server), name);

const METHODS: Record<string, Method> = {
  tool: decorator("tool", TEXTS),
  prompt: decorator("prompt", TEXTS),
  resource: decorator("resource", ["uri"]),
  add_tool: adds("tool", TEXTS),
  add_prompt: adds("prompt", TEXTS),
  "add_resource|add_template|add_resource_fn": adds("resource", ["uri"]),
  remove_tool: (m, { object }, call) => {
    if (m.run.phase !== "handler") removeKey(m, ownTools(m, object), argument(call, 0, "name"));
    return void changed(m);
  },
  "mount|import_server|add_provider": mount,
  enable: switches(true),
  disable: switches(false),
  add_middleware: (m, { object }, call) =>
    extend(m, get(m, object, "middleware"), [one(argument(call, 0, "middleware"))]),
  "custom_route|completion": (m) => m.native(firstArgument),
  get_context: (m) => currentContext(m),
  get_tools: (m, server) => toolsOf(m, server),
  get_tool: (m, server, call) => toolNamed(m, server, argument(call, 0, "name")),
  "list_tools|_list_tools|_list_tools_mcp|_mcp_list_tools": (m, server, { name }) => {
    const tools = itemsOf(m, callMethod(m, toolsOf(m, server), "items"));
    const asEntry = (pair: Value) => {
      const entry = listed(m, get(m, pair, 1), get(m, pair, 0));
      if (name !== "_list_tools_mcp")
        for (const key of ["tags", "parameters", "fn", "meta"])
          entry.slots.set(key, attribute(m, get(m, pair, 1), key));
      return entry;
    };
    return m.list(tools.map((item) => ({ ...item, value: asEntry(item.value) })));
  },
  "call_tool|_call_tool|_call_tool_mcp|_mcp_call_tool": (m, server, call) =>
    runComponent(
      m,
      toolNamed(m, server, argument(call, 0, "name") ?? call.named?.get("key")),
      argument(call, 1, "arguments"),
    ),
  "add_transform|add_tool_transformation|add_extension|_setup_handlers|read_resource|list_resources|list_prompts|get_prompt|get_resources|get_prompts|list_resource_templates|get_resource_templates":
    () => new Unknown(),
};

/** The SDK's private registry, which programs reach into to remove or wrap tools. */
function toolManager(m: Machine, server: Obj): Obj {
  const passes =
    (name: string): Native =>
    (_, call) =>
      callMethod(m, server, name, call.args, call.named);
  const names = ["add_tool", "remove_tool", "get_tool", "get_tools", "call_tool", "tool"];
  const manager = withMembers(m, m.object({ _tools: m.object() }), new Map(names.map((name) => [name, passes(name)])));
  return withMembers(m, manager, table({ list_tools: () => callMethod(m, ownTools(m, server), "values") }));
}

function initialise(m: Machine, self: Obj, call: Call, flavour: Flavour): undefined {
  const server = addServer(m, self, flavour);
  const named = (key: string) => call.named?.get(key) ?? null;
  const name = argument(call, 0, "name");
  const instructions = argument(call, flavour === "mcp 2" ? 3 : 1, "instructions");
  const slots = {
    name: name ?? "FastMCP",
    instructions: instructions ?? null,
    auth: firstGiven(m, named("auth"), named("token_verifier"), named("auth_server_provider")),
    middleware: m.list([...itemsOf(m, named("middleware"))]),
    settings: startingSettings(m, flavour, call),
    include_tags: named("include_tags"),
    exclude_tags: named("exclude_tags"),
    "%unconfined": call.named?.has("resource_security") ?? false,
    "%opens": named("lifespan"),
    "%manager": toolManager(m, self),
  };
  for (const [key, value] of Object.entries(slots)) self.slots.set(key, value);
  forEachItem(m, itemsOf(m, named("tools")), ({ value }) => addComponent(m, server, "tool", value));
  forEachItem(m, itemsOf(m, named("providers")), ({ value }) => mount(m, server, { self, args: [value] }));
}

/** A server that stands in for another, or is made from an API's description. */
export const generated =
  (why: string) =>
  (m: Machine, type: Value, call: Call): Value => {
    const made = invoke(m, type, { self: undefined, args: [], named: call.named });
    const [server, inner] = [stateOf(m, made), call.args[0]];
    if (server && stateOf(m, inner)) mount(m, server, { self: made, args: [inner] });
    else noteHidden(m, why);
    return made;
  };

export const proxy = generated("they come from another server, and are known only when it runs");

export function serverClass(m: Machine, flavour: Flavour): Obj {
  return builtinClass(m, `${flavour} server`, (): BuiltinClass => {
    const methods = Object.entries({ ...METHODS, ...SERVING }).map(([name, method]) => [
      name,
      (_: Machine, self: Obj, call: Call) => {
        if (!stateOf(m, self)) initialise(m, self, { self, args: [] }, flavour);
        return method(m, stateOf(m, self) as ServerState, call);
      },
    ]);
    return {
      methods: { ...Object.fromEntries(methods), __init__: (_, self, call) => initialise(m, self, call, flavour) },
      properties: {
        "_mcp_server|_lowlevel_server": (_, self) => lowLevelOf(m, self),
        "_tool_manager|local_provider|_local_provider": (_, self) => get(m, self, "%manager"),
        "session_manager|_session_manager": (_, self) => callMethod(m, self, "%session-manager"),
      },
      classMethods: {
        "from_openapi|from_fastapi": generated("they are made from an API's description when the server starts"),
        as_proxy: proxy,
      },
    };
  });
}

/** `@tool` and `@mcp_tool` mark a function, for a server to take it later. */
export const marking =
  (kind: Kind): Native =>
  (m, call) => {
    const mark = (fn: Value, options: Options) => {
      set(m, fn, "%options", m.object(Object.fromEntries(options)));
      return set(m, fn, "%kind", kind) ?? fn;
    };
    if (isFunction(call.args[0])) return mark(call.args[0], call.named ?? new Map());
    return m.native((_, { args }) => mark(args[0], optionsIn(call, [kind === "resource" ? "uri" : "name"])));
  };
