// The `server` package of `github.com/mark3labs/mcp-go`: registering, middleware and transports.
import { callFunction } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { NEVER, not } from "../../../engine/core/conditions.ts";
import { get, set } from "../../../engine/core/heap.ts";
import { forEachItem } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks } from "../../../engine/core/marks.ts";
import { type Call, filled, isFunction, MISSING, type Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { headersOf, isAbout } from "../../../engine/server/request.ts";
import type { Transport } from "../../../model/server-map.ts";
import { index, makeMap } from "../runtime/collections.ts";
import { decode } from "../runtime/decoding.ts";
import { encode } from "../runtime/encoding.ts";
import { succeeds } from "../runtime/errors.ts";
import { byMember, foreign, handle, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import { type GoLanguage, programOf } from "../runtime/packages.ts";
import { ANY, STRING } from "../types.ts";
import { background, valuesIn } from "./contexts.ts";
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
import { argumentsOf, MODULE, option, result, sets, TYPES, withOptions } from "./mcp-go.ts";
import { headers } from "./requests.ts";
import { listen } from "./serving.ts";

export function requestFor(
  m: Machine,
  kind: Entry["kind"],
  name: Value,
  input: Value,
  header: Value = callersHeaders(m),
): Obj {
  const Arguments = decode(m, input, ANY);
  const URI = input === undefined ? filled([], "string") : decode(m, get(m, input, "uri"), STRING);
  const Params = foreign(
    m,
    TYPES,
    "CallToolParams",
    kind === "resource" ? { URI, Arguments } : { Name: name, Arguments, RawArguments: input },
  );
  return foreign(m, TYPES, "CallToolRequest", { Params, Header: header, Method: "tools/call" });
}

export function add(m: Machine, server: Value, kind: Entry["kind"], definition: Value, handler: Value): undefined {
  const state = stateOf(m, server);
  const call: Entry["call"] = (own, input, name) => {
    const last = m.native((_, { args: [context, request] }) =>
      callBySignature(m, own, context, request, encode(m, argumentsOf(m, request))),
    );
    return throughMiddleware(m, kind === "tool" ? (state?.middleware ?? []) : [], last, [
      contextFor(m, state),
      requestFor(m, kind, name, input),
    ]);
  };
  if (kind === "tool" && m.run.phase === "startup") state?.tools.push({ definition, handler, when: m.reached() });
  return register(m, {
    kind,
    definition,
    handler,
    enforced: kind === "tool" && state?.validates,
    byShape: !state,
    call,
  });
}

const adds =
  (kind: Entry["kind"]): MemberNative =>
  (m, args, { self }) =>
    add(m, self, kind, args.at(-2), args.at(-1)) ?? null;
const addsAll =
  (kind: Entry["kind"], key: string): MemberNative =>
  (m, _, call, { path }) => {
    forEachItem(m, itemsFrom(call, path.includes("Session") ? 1 : 0), ({ value }) =>
      m.each(value, (one) => add(m, call.self, kind, get(m, one, key), get(m, one, "Handler"))),
    );
    return null;
  };

function listTools(m: Machine, server: Value): Obj {
  const entries = (stateOf(m, server)?.tools ?? []).map(({ definition, handler, when }) => ({
    key: get(m, definition, "Name"),
    value: foreign(m, `${MODULE}/server`, "ServerTool", { Tool: definition, Handler: handler }),
    when,
  }));
  m.tick(entries.length);
  return Object.assign(makeMap(m), { entries });
}

function transport(m: Machine, kind: Transport["kind"], type: string, server: Value, call: Call): Obj {
  const made = withOptions(m, foreign(m, `${MODULE}/server`, type, { "%transport": kind, "%server": server }), call, 1);
  const make = () => {
    const request = foreign(m, "net/http", "Request", { Header: headers(m, headersOf(m)), "%context": background(m) });
    return contextOf(m, made, request);
  };
  stateOf(m, server)?.contexts.push({ make, when: m.reached(), isLocal: kind === "stdio" });
  connectClient(m);
  return made;
}

const contextOf = (m: Machine, made: Value, request: Value): Value =>
  m.each(get(m, made, "%context"), (change) => {
    const context = get(m, request, "%context");
    return isFunction(change) ? callFunction(m, change, context, request) : context;
  });

/** A request goes on through the server's own middleware, which is where many check the token that it carried. */
function serveRequest(m: Machine, made: Value, request: Value): undefined {
  const [kind, site] = [get(m, made, "%transport") as Transport["kind"], m.site()];
  const protects = (m.language as GoLanguage).hasRelease(MODULE, "0.56.0")
    ? not(truthy(m, get(m, made, "%unprotected")))
    : NEVER;
  const last = m.native(() => {
    reach(m, kind, protects, site);
    return succeeds(m, result(m, []));
  });
  const [context, middleware] = [contextOf(m, made, request), stateOf(m, get(m, made, "%server"))?.middleware ?? []];
  const { length } = m.run.reaches;
  throughMiddleware(m, middleware, last, [
    context,
    requestFor(m, "tool", filled([], "string"), new Unknown(), get(m, request, "Header")),
  ]);
  // A token that is only handed on may be checked by each tool, or by the service behind them.
  if (
    middleware.length === 0 &&
    context !== get(m, request, "%context") &&
    m.run.reaches.length > length &&
    carriesCredential(m, context)
  )
    m.run.unknownMiddleware.add(
      programOf(m).mentions(CHECKS_TOKEN)
        ? "a context function that hands the caller's token to the tools"
        : "a context function that passes the caller's headers on",
    );
}

/** Code that compares a token with something, looks it up, or has it verified. */
const CHECKS_TOKEN =
  /ConstantTimeCompare|hmac\.Equal|jwt\.Parse|\b(?:[vV]alidate|[vV]erify|[cC]heck|[rR]equire)\w*(?:Token|Key|Auth)\w*\(|\b[aA]uthenticate\(|(?:[tT]oken|[aA]piKey|[sS]ecret)\)? [!=]= (?!""|nil\b)|\[(?:token|apiKey)\]/;

const carriesCredential = (m: Machine, context: Value) =>
  deepMarks(m, ...valuesIn(m, context)).some(({ chain }) => isAbout("credential", chain.source));

export const MCP_GO_SERVER = byMember(
  () => ({
    NewMCPServer: (m, [name], call, external) => withOptions(m, newServer(m, external, "MCPServer", name), call, 2),
    WithInstructions: option((m, _, [text]) => {
      m.registry.instructions ??= text;
    }),
    WithInputSchemaValidation: option((m, server) => Object.assign(stateOf(m, server) ?? {}, { validates: true })),
    WithToolHandlerMiddleware: option((m, server, [value]) =>
      stateOf(m, server)?.middleware.push({ value, when: m.reached() }),
    ),
    "MCPServer#.Use": (m, _, call) =>
      void stateOf(m, call.self)?.middleware.push(
        ...itemsFrom(call, 0).map(({ value, when }) => ({ value, when: m.logic.and(when, m.reached()) })),
      ),
    "MCPServer#.AddTool|AddTaskTool|AddSessionTool": adds("tool"),
    "MCPServer#.AddPrompt": adds("prompt"),
    "MCPServer#.AddResource|AddResourceTemplate|AddSessionResource|AddSessionResourceTemplate": adds("resource"),
    "MCPServer#.AddTools|SetTools|AddTaskTools|AddSessionTools": addsAll("tool", "Tool"),
    "MCPServer#.AddPrompts|SetPrompts": addsAll("prompt", "Prompt"),
    "MCPServer#.AddResources|SetResources": addsAll("resource", "Resource"),
    "MCPServer#.AddResourceTemplates|SetResourceTemplates": addsAll("resource", "Template"),
    "MCPServer#.ListTools": (m, _, { self }) => listTools(m, self),
    "MCPServer#.GetTool": (m, [name], { self }) => index(m, listTools(m, self), name) ?? null,
    "MCPServer#.DeleteTools": (m, _, call) => unregister(m, "tool", itemsFrom(call, 0)),
    "MCPServer#.DeletePrompts": (m, _, call) => unregister(m, "prompt", itemsFrom(call, 0)),
    ServerFromContext: (m) => handle(m, `${MODULE}/server`, "MCPServer"),
    // Tools may be added once a client has connected.
    "Hooks#.AddOnRegisterSession|AddAfterInitialize|AddBeforeListTools": (m, [hook]) =>
      onConnection(m, hook, [background(m), handle(m, `${MODULE}/server`, "Session"), filled(), filled()]),
    "MCPServer#.WithContext": (_, [context]) => context,
    "ToolHandlerFunc|ResourceHandlerFunc|ResourceTemplateHandlerFunc|PromptHandlerFunc|ToolHandlerMiddleware": (
      _,
      [handler],
    ) => handler,
    "WithStdioContextFunc|WithSSEContextFunc|WithHTTPContextFunc": sets("%context"),
    "WithDisableLocalhostProtection|WithSSEDisableLocalhostProtection": sets("%unprotected"),
    "WithHTTPServer|WithStreamableHTTPServer": sets("%http"),
    ServeStdio: (m, [server], call) => transport(m, "stdio", "StdioServer", server, call) && serveStdio(m),
    NewStdioServer: (m, [server], call) => transport(m, "stdio", "StdioServer", server, call),
    NewSSEServer: (m, [server], call) => transport(m, "sse", "SSEServer", server, call),
    NewStreamableHTTPServer: (m, [server], call) =>
      transport(m, "streamable-http", "StreamableHTTPServer", server, call),
    "StdioServer#.SetContextFunc": (m, [change], { self }) => void set(m, self, "%context", change),
    "StdioServer#.Listen": serveStdio,
    "SSEServer#|StreamableHTTPServer#.Start": (m, [address], { self }) =>
      listen(
        m,
        address,
        m.each(get(m, get(m, self, "%http"), "Handler"), (handler) => handler ?? self),
      ),
    "SSEServer#|StreamableHTTPServer#.ServeHTTP": (m, [, request], { self }) => serveRequest(m, self, request),
    "SSEServer#.SSEHandler|MessageHandler": (_m, _, { self }) => self,
  }),
  (m, _, __, { path }) => (path.startsWith("With") ? m.native(() => undefined) : MISSING),
);
