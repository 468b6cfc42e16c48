// The official SDK's low-level `Server`, which has one handler for each method of the protocol.
import { callFunction } from "../../../engine/core/calls.ts";
import { get, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import {
  type Call,
  filled,
  Host,
  hostOf,
  isNullish,
  type Native,
  type Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { firstArgument } from "../../table.ts";
import { type BuiltinClass, blankInstance, builtinClass } from "../runtime/classes.ts";
import { parametersOf } from "../runtime/functions.ts";
import { argument, Class, classOf, isDict } from "../runtime/kinds.ts";
import { handledBy, requestContext } from "./context.ts";
import { message } from "./messages.ts";
import { SERVING, startingSettings } from "./serving.ts";
import { addServer, isAtLeast, OUTER_SERVER, stateOf } from "./state.ts";

interface ProtocolMethod {
  method: string;
  /** The class of its request. */
  request: string;
  /** For a list: the field of the result that holds it. */
  list?: string;
  /** What generation 1 takes out of the request for the handler. */
  passes?: string[];
}

const PROTOCOL: Record<string, ProtocolMethod> = {
  list_tools: { method: "tools/list", request: "ListToolsRequest", list: "tools" },
  list_prompts: { method: "prompts/list", request: "ListPromptsRequest", list: "prompts" },
  list_resources: { method: "resources/list", request: "ListResourcesRequest", list: "resources" },
  list_resource_templates: {
    method: "resources/templates/list",
    request: "ListResourceTemplatesRequest",
    list: "resourceTemplates",
  },
  call_tool: { method: "tools/call", request: "CallToolRequest", passes: ["name", "arguments"] },
  get_prompt: { method: "prompts/get", request: "GetPromptRequest", passes: ["name", "arguments"] },
  read_resource: { method: "resources/read", request: "ReadResourceRequest", passes: ["uri"] },
};

export function setHandler(
  m: Machine,
  self: Obj,
  name: string,
  answer: (request: Value) => Value,
  enforces = false,
): undefined {
  const { method, list } = PROTOCOL[name] as ProtocolMethod;
  const handler = m.native((_, { args: [request] }) => {
    const server = stateOf(m, self);
    if (server) handledBy(m, [server]);
    const result = awaited(m, answer(request));
    return list ? m.each(result, (one) => (classOf(one) || isDict(one) ? one : m.object({ [list]: one }))) : result;
  });
  m.registry.rawHandlers.push({ method, handler, enforces, external: undefined, site: m.site(), when: m.reached() });
}

function decorator(m: Machine, self: Obj, name: string, call: Call): Value {
  const { passes } = PROTOCOL[name] as ProtocolMethod;
  const validates = call.named?.get("validate_input") !== false && isAtLeast(m, "mcp", "1.10.0");
  return m.native((_, { args: [fn] }) => {
    const given = (request: Value) =>
      passes?.map((key) => get(m, get(m, request, "params"), key)) ??
      parametersOf(m, fn)
        .slice(0, 1)
        .map(() => request);
    setHandler(m, self, name, (request) => callFunction(m, fn, ...given(request)), validates && name === "call_tool");
    return fn;
  });
}

function setModernHandler(m: Machine, self: Obj, name: string | undefined, fn: Value): undefined {
  if (name === undefined || isNullish(fn)) return;
  setHandler(m, self, name, (request) => callFunction(m, fn, requestContext(m), get(m, request, "params")));
}

const nameWhere = (test: (method: ProtocolMethod) => boolean) =>
  Object.entries(PROTOCOL).find(([, method]) => test(method))?.[0];

/** `server.request_handlers[CallToolRequest] = handler`. */
class RequestHandlers extends Host {
  readonly #server: Obj;

  constructor(server: Obj) {
    super();
    this.#server = server;
  }

  override method(name: string): Native | undefined {
    if (name !== "__setitem__")
      return /^(get|__getitem__|pop)$/.test(name) ? (m) => m.native(() => filled()) : undefined;
    return (m, { args: [type, fn] }) => {
      const known = nameWhere(({ request }) => hostOf(type, Class)?.name === `mcp ${request}`);
      return known && setHandler(m, this.#server, known, (request) => callFunction(m, fn, request));
    };
  }
}

function initialise(m: Machine, self: Obj, call: Call): undefined {
  addServer(m, self, "low-level");
  const name = argument(call, 0, "name");
  m.registry.name ??= name;
  m.registry.instructions ??= argument(call, 2, "instructions");
  store(m, self, "name", name);
  store(m, self, "%opens", call.named?.get("lifespan"));
  store(m, self, "settings", startingSettings(m, "low-level", call));
  for (const key of Object.keys(PROTOCOL)) setModernHandler(m, self, key, call.named?.get(`on_${key}`));
}

export const lowLevelClass = (m: Machine): Obj =>
  builtinClass(m, "low-level server", (): BuiltinClass => {
    const served = (name: string) => (_: Machine, self: Obj, call: Call) => {
      const server = stateOf(m, self);
      return server && SERVING[name]?.(m, server, call);
    };
    const decorators = Object.keys(PROTOCOL).map((name) => [
      name,
      (_: Machine, self: Obj, call: Call) => decorator(m, self, name, call),
    ]);
    return {
      methods: {
        ...Object.fromEntries(decorators),
        __init__: initialise,
        run: served("%connect"),
        streamable_http_app: served("streamable_http_app"),
        add_request_handler: (_, self, call) =>
          setModernHandler(
            m,
            self,
            nameWhere(({ method }) => method === argument(call, 0, "method")),
            argument(call, 2, "handler"),
          ),
        "set_logging_level|subscribe_resource|unsubscribe_resource|progress_notification|completion": () =>
          m.native(firstArgument),
        "create_initialization_options|get_capabilities|add_notification_handler": () => message(m, "Options", {}),
      },
      properties: {
        request_context: () => requestContext(m),
        "request_handlers|notification_handlers": (_, self) => m.object(undefined, new RequestHandlers(self)),
        "experimental|version|instructions": () => filled(),
      },
    };
  });

/** The low-level server inside a high-level one. Running it runs that one. */
export function lowLevelOf(m: Machine, owner: Obj): Obj {
  const inner = blankInstance(m, lowLevelClass(m));
  inner.slots.set(OUTER_SERVER, owner).set("name", get(m, owner, "name"));
  return inner;
}
