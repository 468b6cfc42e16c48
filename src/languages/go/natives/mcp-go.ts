// `github.com/mark3labs/mcp-go`. Its options are functions here too, so the server's own can stand among them.

import { callFunction } from "../../../engine/core/calls.ts";
import { isNullishCond, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER, not } from "../../../engine/core/conditions.ts";
import { get, set } from "../../../engine/core/heap.ts";
import { append, forEachItem } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks } from "../../../engine/core/marks.ts";
import {
  type Call,
  filled,
  isFunction,
  isList,
  MISSING,
  type Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { headersOf, isAbout } from "../../../engine/server/request.ts";
import type { Transport } from "../../../model/server-map.ts";
import { asserted, hasType, TYPE_ARGUMENT } from "../runtime/assertions.ts";
import { index, makeMap, setIndex } from "../runtime/collections.ts";
import { decode } from "../runtime/decoding.ts";
import { encode } from "../runtime/encoding.ts";
import { outsideFailure, succeeds, tuple } from "../runtime/errors.ts";
import { byMember, foreign, handle, itemsFrom, type MemberNative, memberName } from "../runtime/foreign.ts";
import { type GoLanguage, typeAt } from "../runtime/packages.ts";
import { pointerTo } from "../runtime/pointers.ts";
import { ANY, STRING } from "../types.ts";
import { cast, typeNamedIn } from "./containers.ts";
import { background, valuesIn } from "./contexts.ts";
import { sprintf } from "./format.ts";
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
import { headers } from "./requests.ts";
import { schemaFor } from "./schemas.ts";
import { listen } from "./serving.ts";
import { unmarshal } from "./streams.ts";

const MODULE = "github.com/mark3labs/mcp-go";
const TYPES = `${MODULE}/mcp`;

const struct = (m: Machine, name: string, fields?: Record<string, Value>) =>
  Object.assign(foreign(m, TYPES, name, fields), { madeAt: m.site() });

/** A call that gives an option, which later changes its target. */
const option =
  (apply: (m: Machine, target: Value, args: Value[], call: Call, name: string) => void): MemberNative =>
  (m, args, call, external) =>
    m.native((_, { args: [target] }) => void apply(m, target, args, call, memberName(external)));

function withOptions<Target extends Value>(m: Machine, target: Target, call: Call, start: number): Target {
  forEachItem(m, itemsFrom(call, start), ({ value }) =>
    m.each(value, (one) => (isFunction(one) ? callFunction(m, one, target) : undefined)),
  );
  return target;
}

const sets = (key: string) => option((m, target, [value]) => set(m, target, key, value));
const lowerFirst = (name: string) => name.replace(/^./, (letter) => letter.toLowerCase());
const KEYWORDS: Record<string, string> = { Min: "minimum", Max: "maximum", ArgumentDescription: "description" };

function newTool(m: Machine, name: Value): Obj {
  const InputSchema = struct(m, "ToolInputSchema", { Type: "object", Properties: makeMap(m), Required: m.list([]) });
  const hints = { ReadOnlyHint: false, DestructiveHint: true, IdempotentHint: false, OpenWorldHint: true };
  const Annotations = struct(
    m,
    "ToolAnnotation",
    Object.fromEntries(Object.entries(hints).map(([key, value]) => [key, pointerTo(m, value)])),
  );
  return struct(m, "Tool", { Name: name, InputSchema, Annotations });
}

function typed(m: Machine, name: string): Obj {
  const schema = makeMap(m);
  const type = /^With([A-Z][a-z]+)/.exec(name)?.[1]?.toLowerCase();
  if (type !== "any") setIndex(m, schema, "type", type);
  return schema;
}

const addsProperty = option((m, tool, [name], call, kind) => {
  const [schema, whole] = [withOptions(m, typed(m, kind), call, 1), get(m, tool, "InputSchema")];
  const required = get(m, whole, "Required");
  m.under(
    truthy(m, get(m, schema, "%required")),
    () => isList(required) && append(m, required, [{ value: name, when: ALWAYS }]),
  );
  setIndex(m, get(m, whole, "Properties"), name, schema);
});

export const argumentsOf = (m: Machine, request: Value): Value => get(m, get(m, request, "Params"), "Arguments");

/** `GetString`, `RequireInt`, `ParseBoolean` and their like. */
function getArgument(m: Machine, request: Value, [key, fallback]: Value[], name: string): Value {
  const [given, type] = [index(m, argumentsOf(m, request), key), typeNamedIn(name)];
  const value = type.kind === "string" ? asserted(m, given, type) : cast(m, given, type);
  const fits = type.kind === "string" ? hasType(m, given, STRING) : not(isNullishCond(m, given));
  if (name.startsWith("Require"))
    return given instanceof Unknown ? value : tuple(m, value, m.choose(fits, null, outsideFailure(m)));
  // The caller may as well send the default, so only one that the caller could not send need be kept apart.
  const addsNothing = given instanceof Unknown && (fallback === "" || type.kind !== "string" || fallback === undefined);
  return addsNothing ? value : m.narrow(m.choose(fits, value, fallback));
}

const result = (m: Machine, content: Value[], IsError = false) =>
  struct(m, "CallToolResult", { Content: m.listOf(content), IsError });

export const MCP_GO_TYPES = byMember(
  {
    NewTool: (m, [name], call) => withOptions(m, newTool(m, name), call, 1),
    NewToolWithRawSchema: (m, [Name, Description, RawInputSchema]) =>
      struct(m, "Tool", { Name, Description, RawInputSchema }),
    NewPrompt: (m, [Name], call) => withOptions(m, struct(m, "Prompt", { Name }), call, 1),
    NewResource: (m, [URI, Name], call) => withOptions(m, struct(m, "Resource", { URI, Name }), call, 2),
    NewResourceTemplate: (m, [URITemplate, Name], call) =>
      withOptions(m, struct(m, "ResourceTemplate", { URITemplate, Name }), call, 2),
    "WithDescription|WithPromptDescription|WithResourceDescription|WithTemplateDescription": sets("Description"),
    "WithToolTitle|WithPromptTitle|WithResourceTitle|WithTemplateTitle": sets("Title"),
    WithRawInputSchema: sets("RawInputSchema"),
    "WithInputSchema|WithCachedInputSchema|WithCachedInputSchemaKey": option((m, tool, _, { named }) =>
      set(m, tool, "RawInputSchema", schemaFor(m, typeAt(m, named?.get(TYPE_ARGUMENT)))),
    ),
    WithToolAnnotation: sets("Annotations"),
    "WithTitleAnnotation|WithReadOnlyHintAnnotation|WithDestructiveHintAnnotation|WithIdempotentHintAnnotation|WithOpenWorldHintAnnotation":
      option((m, tool, [value], _, name) =>
        set(
          m,
          get(m, tool, "Annotations"),
          name.slice("With".length, -"Annotation".length),
          name.includes("Hint") ? pointerTo(m, value) : value,
        ),
      ),
    "WithString|WithNumber|WithInteger|WithBoolean|WithObject|WithArray|WithAny": addsProperty,
    Required: option((m, schema) => set(m, schema, "%required", true)),
    "Description|Title|Pattern|MaxLength|MinLength|Max|Min|MultipleOf|Properties|AdditionalProperties|Items|MinItems|MaxItems|UniqueItems":
      option((m, schema, [value], _, name) => setIndex(m, schema, KEYWORDS[name] ?? lowerFirst(name), value)),
    "DefaultString|DefaultNumber|DefaultBool|DefaultArray": option((m, schema, [value]) =>
      setIndex(m, schema, "default", value),
    ),
    Enum: option((m, schema, _, call) => setIndex(m, schema, "enum", m.list(itemsFrom(call, 0)))),
    "WithStringItems|WithNumberItems|WithIntegerItems|WithBooleanItems|WithStringEnumItems": option(
      (m, schema, [values], call, name) => {
        const items = withOptions(m, typed(m, name), call, 0);
        if (name.includes("Enum")) setIndex(m, items, "enum", values);
        setIndex(m, schema, "items", items);
      },
    ),
    "NewTypedToolHandler|NewStructuredToolHandler": (m, [handler]) =>
      m.native((_, { args: [context, request] }) =>
        callBySignature(m, handler, context, request, encode(m, argumentsOf(m, request))),
      ),
    "CallToolRequest#.GetArguments|GetRawArguments": (m, _, { self }) => argumentsOf(m, self),
    "CallToolRequest#.BindArguments": (m, [target], { self }) => unmarshal(m, argumentsOf(m, self), target),
    ExtractString: (m, [map, key]) => asserted(m, index(m, map, key), STRING),
    ExtractMap: (m, [map, key]) => index(m, map, key),
    "ToBoolPtr|ToInt64Ptr": (m, [value]) => pointerTo(m, value),
    NewToolResultJSON: (m, args) => succeeds(m, result(m, args)),
    "NewToolResultError|NewToolResultErrorFromErr": (m, args) => result(m, args, true),
    NewToolResultErrorf: (m, _, call) => result(m, [sprintf(m, call, 0)], true),
    "Tool#.GetName": (m, _, { self }) => get(m, self, "Name"),
  },
  (m, args, { self }, external) => {
    const name = memberName(external);
    if (/^CallToolRequest#\.(?:Get|Require)/.test(external.path)) return getArgument(m, self, args, name);
    if (/^Parse(?:Argument|Boolean|U?Int\d*|Float\d+|String|StringMap)$/.test(name))
      return getArgument(m, args[0], args.slice(1), name);
    if (name.startsWith("NewToolResult")) return result(m, args);
    if (/^New\w+(?:Content|Result|Message|Link|Resource)$/.test(name))
      return struct(m, name.slice("New".length), { Text: args[0], Content: m.listOf(args) });
    return /^(?:With|Argument|Required)/.test(name) ? m.native(() => undefined) : MISSING;
  },
);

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
    m.run.unknownMiddleware.add("a context function that hands the caller's token to the tools");
}

const carriesCredential = (m: Machine, context: Value) =>
  deepMarks(m, ...valuesIn(m, context)).some(({ chain }) => isAbout("credential", chain.source));

export const MCP_GO_SERVER = byMember(
  {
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
  },
  (m, _, __, { path }) => (path.startsWith("With") ? m.native(() => undefined) : MISSING),
);
