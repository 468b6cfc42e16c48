// The packages `mcp` and `fastmcp`. Their names move between submodules from release to release, so every submodule
// has them all.
import { posix } from "node:path";
import { CALLERS_ACCESS } from "../../../engine/conduct/contents.ts";
import { callFunction } from "../../../engine/core/calls.ts";
import { get, ownKeys } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { concat, render, toText } from "../../../engine/core/text.ts";
import { type Call, closureOf, externalOf, filled, isNullish, Obj, type Value } from "../../../engine/core/values.ts";
import { importLibrary } from "../../../engine/library/externals.ts";
import { isSpelledOut } from "../../../libraries/lookup.ts";
import { PACKAGE_ROOT } from "../../package-files.ts";
import { firstArgument, table, withMembers } from "../../table.ts";
import { loaderOf } from "../loader.ts";
import { programOf } from "../program.ts";
import { attribute, namesOf } from "../runtime/attributes.ts";
import { builtin } from "../runtime/builtins.ts";
import { builtinClass } from "../runtime/classes.ts";
import { errorClass } from "../runtime/errors.ts";
import { argument, formOf, type RuntimeModule } from "../runtime/kinds.ts";
import { componentClass } from "./components.ts";
import { contextClass, currentContext, httpHeaders, httpRequest, requestContext } from "./context.ts";
import { addComponent, marking, proxy, serverClass } from "./high-level.ts";
import { lowLevelClass } from "./low-level.ts";
import { keepFields, messageClass } from "./messages.ts";
import { middlewareClass } from "./middleware.ts";
import { sharedSettings, TRANSPORTS } from "./serving.ts";
import { type Kind, noteHidden, type ServerState, stateOf } from "./state.ts";

const SUBMODULES =
  "server|types|shared|client|fastmcp|mcpserver|lowlevel|stdio|sse|websocket|streamable_http|streamable_http_manager|transport_security|models|session|context|exceptions|tools|prompts|resources|base|utilities|auth|provider|providers|middleware|dependencies|http|contrib|mcp_mixin|function_tool|tool_manager|tool_transform|helper_types|proxy|openapi|transports|template|templates|filesystem|local_provider";
const COMPONENTS = "Tool|FunctionTool|Prompt|FunctionPrompt|Resource|FunctionResource|ResourceTemplate";

const SHOWS_FILE = /^(Image|Audio|File|FileResource)$/;

/** These read the file at their `path` when they are sent. */
function readsFile(m: Machine, self: Obj, call: Call): undefined {
  m.each(argument(call, 0, "path"), (path) => (isNullish(path) ? path : callFunction(m, builtin(m, "open"), path)));
  return keepFields(m, self, call);
}

function other(sdk: string) {
  return (m: Machine, name: string): Value => {
    if (!/^[A-Z]\w*[a-z]/.test(name) || isSpelledOut(externalOf(importLibrary(m, sdk))?.library, name))
      return undefined;
    if (SHOWS_FILE.test(name)) return messageClass(m, name, { methods: { __init__: readsFile } });
    return /(Error|Exception)$/.test(name) ? errorClass(m, name) : messageClass(m, name);
  };
}

/** A name that is both a submodule and a function or an object, such as `fastmcp.tools.tool`. */
function alsoModule(m: Machine, object: Obj, sdk: string): Obj {
  object.rest = m.language.importModule(m, sdk, "library");
  return object;
}

export const MCP: RuntimeModule = {
  functions: { ...TRANSPORTS, ServerResult: (_, call) => argument(call, 0, "root") },
  values: {
    [`${SUBMODULES}|settings`]: (m) => m.language.importModule(m, "mcp", "library"),
    FastMCP: (m) => serverClass(m, "mcp 1"),
    MCPServer: (m) => serverClass(m, "mcp 2"),
    Server: lowLevelClass,
    Context: contextClass,
    [COMPONENTS]: (m) => componentClass(m, "mcp"),
    request_ctx: (m) => withMembers(m, m.object(), table({ get: () => requestContext(m) })),
  },
  other: other("mcp"),
};

function registerMarked(m: Machine, self: Obj, call: Call, kinds: Kind[]): undefined {
  const server = stateOf(m, argument(call, 0, "mcp_server"));
  const prefix = argument(call, 1, "prefix") ?? call.named?.get("tool_prefix");
  for (const name of namesOf(m, self.parent as Obj)) {
    const kind = kinds.find((one) => one === attribute(m, attribute(m, self.parent, name), "%kind"));
    const component = server && kind && addComponent(m, server, kind, attribute(m, self, name));
    if (component instanceof Obj && typeof prefix === "string")
      component.slots.set("name", concat(m, [prefix, "_", attribute(m, component, "name")]));
  }
}

const mixin = (m: Machine) =>
  builtinClass(m, "MCPMixin", () => ({
    methods: {
      register_all: (_, self, call) => registerMarked(m, self, call, ["tool", "resource", "prompt"]),
      register_tools: (_, self, call) => registerMarked(m, self, call, ["tool"]),
      register_resources: (_, self, call) => registerMarked(m, self, call, ["resource"]),
      register_prompts: (_, self, call) => registerMarked(m, self, call, ["prompt"]),
    },
  }));

/** Offers each marked function in the modules under a folder. */
function fileSystemProvider(m: Machine, call: Call): Value {
  const provider = callFunction(m, serverClass(m, "fastmcp"));
  const folder = posix.resolve(PACKAGE_ROOT, render(m, toText(m, argument(call, 0, "root"))));
  const paths = [...programOf(m).files.paths()].filter((path) => path.startsWith(`${folder}/`) && path.endsWith(".py"));
  if (paths.length === 0) noteHidden(m, "they are loaded from a folder that is not in the package");
  const seen = new Set<Value>();
  for (const module of paths.map((path) => loaderOf(m).start(path, false) as Obj)) {
    for (const fn of ownKeys(m, module).map((name) => get(m, module, name))) {
      const kind = closureOf(fn) && !seen.has(fn) ? (get(m, fn, "%kind") as Kind | undefined) : undefined;
      const site = { source: m.source, at: m.at };
      Object.assign(m, kind && { source: closureOf(fn)?.def.source, at: closureOf(fn)?.def.at });
      if (kind) addComponent(m, stateOf(m, provider) as ServerState, kind, fn);
      Object.assign(m, site);
      seen.add(fn);
    }
  }
  return provider;
}

const marker = (kind: Kind) => (m: Machine) => alsoModule(m, m.native(marking(kind)), "fastmcp");
const depends = (provide: (m: Machine) => Value) => (m: Machine) => formOf(m, "Depends", [m.native(() => provide(m))]);

export const FASTMCP: RuntimeModule = {
  functions: {
    get_context: currentContext,
    get_http_headers: httpHeaders,
    get_http_request: httpRequest,
    get_access_token: () => Object.assign(filled(), { by: CALLERS_ACCESS }),
    Depends: (m, { args }) => formOf(m, "Depends", args),
    CurrentContext: depends(currentContext),
    CurrentHeaders: depends(httpHeaders),
    "CurrentFastMCP|CurrentAccessToken|CurrentRequest|CurrentDocket|Progress|TokenClaim": (m) => formOf(m, "Depends"),
    FileSystemProvider: fileSystemProvider,
    create_proxy: (m, call) => proxy(m, serverClass(m, "fastmcp"), call),
  },
  values: {
    [SUBMODULES]: (m) => m.language.importModule(m, "fastmcp", "library"),
    "FastMCP|LocalProvider": (m) => serverClass(m, "fastmcp"),
    Context: contextClass,
    [COMPONENTS]: (m) => componentClass(m, "fastmcp"),
    Middleware: middlewareClass,
    MCPMixin: mixin,
    "tool|mcp_tool": marker("tool"),
    "resource|mcp_resource": marker("resource"),
    "prompt|mcp_prompt": marker("prompt"),
    lifespan: (m) => alsoModule(m, m.native(firstArgument), "fastmcp"),
    settings: (m) => alsoModule(m, sharedSettings(m), "fastmcp"),
  },
  other: other("fastmcp"),
};
