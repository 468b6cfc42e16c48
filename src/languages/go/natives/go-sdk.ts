// `github.com/modelcontextprotocol/go-sdk`.

import { callFunction } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { NEVER, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { filled, isNullish, type Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import type { Transport } from "../../../model/server-map.ts";
import { decode } from "../runtime/decoding.ts";
import { isTuple, succeeds, tuple } from "../runtime/errors.ts";
import { byMember, foreign, handle, isForeign, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import type { GoLanguage } from "../runtime/packages.ts";
import { ANY, STRING } from "../types.ts";
import { background } from "./contexts.ts";
import {
  callBySignature,
  callersHeaders,
  connectClient,
  contextFor,
  type Entry,
  newServer,
  onConnection,
  reach,
  register,
  serveStdio,
  stateOf,
  throughMiddleware,
  unregister,
} from "./handlers.ts";
import { guarding } from "./serving.ts";
import { parsedData } from "./streams.ts";

const MODULE = "github.com/modelcontextprotocol/go-sdk";
const TYPES = `${MODULE}/mcp`;
const METHODS = {
  tool: ["tools/call", "CallTool"],
  prompt: ["prompts/get", "GetPrompt"],
  resource: ["resources/read", "ReadResource"],
};

function requestFor(
  m: Machine,
  kind: Entry["kind"],
  name: Value,
  input: Value,
  Header: Value = callersHeaders(m),
): Obj {
  const type = METHODS[kind][1];
  const URI = input === undefined ? filled([], "string") : decode(m, get(m, input, "uri"), STRING);
  const fields =
    kind === "resource" ? { URI } : { Name: name, Arguments: kind === "tool" ? input : decode(m, input, ANY) };
  const Extra = foreign(m, TYPES, "RequestExtra", { Header, TokenInfo: new Unknown() });
  return foreign(m, TYPES, `${type}Request`, {
    Params: foreign(m, TYPES, `${type}Params`, fields),
    Extra,
    Session: handle(m, TYPES, "ServerSession"),
  });
}

export function add(
  m: Machine,
  server: Value,
  kind: Entry["kind"],
  definition: Value,
  handler: Value,
  typed = false,
): undefined {
  const state = stateOf(m, server);
  const call: Entry["call"] = (own, input, name) => {
    let results: Value;
    let isCalled = false;
    const last = m.native((_, { args: [context, , request] }) => {
      isCalled = true;
      const given = kind === "tool" ? parsedData(m, get(m, get(m, request, "Params"), "Arguments") ?? input) : input;
      results = callBySignature(m, own, context, request, given);
      return m.each(results, (one) =>
        isTuple(one) && get(m, one, 2) !== undefined ? tuple(m, get(m, one, 0) ?? get(m, one, 1), get(m, one, 2)) : one,
      );
    });
    const args = [contextFor(m, state), METHODS[kind][0], requestFor(m, kind, name, input)];
    const { pc } = m;
    const answer = throughMiddleware(m, state?.middleware ?? [], last, args);
    if (isCalled) return answer;
    // Middleware that lets nothing through has been misread, and must not hide the tool.
    m.enter(pc);
    return callFunction(m, last, ...args);
  };
  return register(m, { kind, definition, handler, enforced: typed, infersSchema: typed, call });
}

const adds =
  (kind: Entry["kind"]): MemberNative =>
  (m, [definition, handler], { self }) =>
    add(m, self, kind, definition, handler);

const httpHandler =
  (kind: Transport["kind"], protectedSince: string): MemberNative =>
  (m, [getServer, options]) => {
    const isNew = (m.language as GoLanguage).hasRelease(MODULE, protectedSince);
    const protects = isNew ? not(truthy(m, get(m, options, "DisableLocalhostProtection"))) : NEVER;
    const site = m.site();
    connectClient(m);
    return m.native((_, { args: [, request] }) => {
      const last = m.native(() => {
        reach(m, kind, protects, site);
        return succeeds(m, foreign(m, TYPES, "CallToolResult"));
      });
      // A request for which it gives no server is refused.
      return m.each(callFunction(m, getServer, request), (server) => {
        if (isNullish(server)) return undefined;
        const call = requestFor(m, "tool", filled([], "string"), new Unknown(), get(m, request, "Header"));
        return throughMiddleware(m, stateOf(m, server)?.middleware ?? [], last, [
          get(m, request, "%context"),
          "tools/call",
          call,
        ]);
      });
    });
  };

function connect(m: Machine, server: Value, context: Value, transport: Value, waits: boolean): Value {
  stateOf(m, server)?.contexts.push({ make: () => context, when: m.reached(), isLocal: true });
  connectClient(m);
  m.each(transport, (one) => {
    if (m.run.phase === "request")
      return reach(m, isForeign(one, "SSEServerTransport") ? "sse" : "streamable-http", NEVER);
    if (isForeign(one, "InMemoryTransport")) return undefined;
    return waits ? serveStdio(m) : void m.registry.served.push({ kind: "stdio", site: m.site(), when: m.reached() });
  });
  return waits ? null : succeeds(m, handle(m, TYPES, "ServerSession"));
}

export const GO_SDK = byMember({
  NewServer: (m, args, _, external) => {
    const greeted = get(m, args.at(-1), "InitializedHandler");
    onConnection(m, greeted, [background(m), handle(m, TYPES, "InitializedRequest")]);
    m.registry.instructions ??= get(m, args.at(-1), "Instructions") || undefined;
    return newServer(m, external, "Server", typeof args[0] === "string" ? args[0] : get(m, args[0], "Name"));
  },
  AddTool: (m, [server, tool, handler]) => add(m, server, "tool", tool, handler, true),
  "Server#.AddTool": adds("tool"),
  "Server#.AddPrompt": adds("prompt"),
  "Server#.AddResource|AddResourceTemplate": adds("resource"),
  "Server#.RemoveTools": (m, _, call) => unregister(m, "tool", itemsFrom(call, 0)),
  "Server#.RemovePrompts": (m, _, call) => unregister(m, "prompt", itemsFrom(call, 0)),
  "Server#.RemoveResources|RemoveResourceTemplates": (m, _, call) => unregister(m, "resource", itemsFrom(call, 0)),
  "Server#.AddReceivingMiddleware": (m, _, call) =>
    void stateOf(m, call.self)?.middleware.unshift(
      ...itemsFrom(call, 0).map(({ value, when }) => ({ value, when: m.logic.and(when, m.reached()) })),
    ),
  "Server#.Run|Connect": (m, [context, transport], { self }, { path }) =>
    connect(m, self, context, transport, path.endsWith("Run")),
  NewInMemoryTransports: (m) =>
    tuple(m, foreign(m, TYPES, "InMemoryTransport"), foreign(m, TYPES, "InMemoryTransport")),
  NewStreamableHTTPHandler: httpHandler("streamable-http", "1.4.0"),
  NewSSEHandler: httpHandler("sse", "1.6.0"),
  RequireBearerToken: (m) => guarding(m, "credential"),
  "ToolHandler|ToolHandlerFor|ResourceHandler|PromptHandler|MethodHandler|Middleware": (_, [handler]) => handler,
  "CallToolRequest#|GetPromptRequest#|ReadResourceRequest#.GetParams|GetExtra|GetSession": (m, _, { self }, { path }) =>
    get(m, self, path.slice(path.indexOf(".Get") + ".Get".length)),
});
