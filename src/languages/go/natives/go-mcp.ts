// `github.com/ThinkInAIXYZ/go-mcp`.
import { callFunction } from "../../../engine/core/calls.ts";
import { ALWAYS, NEVER } from "../../../engine/core/conditions.ts";
import { anyOfValues, get, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { hostOf, isFunction, type Value } from "../../../engine/core/values.ts";
import type { Transport } from "../../../model/server-map.ts";
import { typeOfValue } from "../runtime/assertions.ts";
import { succeeds, tuple } from "../runtime/errors.ts";
import { byMember, foreign, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import { pointeeOf } from "../runtime/pointers.ts";
import { Struct } from "../runtime/structs.ts";
import { ANY, fieldsOf, pointee, tagValue } from "../types.ts";
import { background } from "./contexts.ts";
import {
  type Entry,
  newServer,
  reach,
  register,
  serveStdio,
  stateOf,
  throughMiddleware,
  unregister,
} from "./handlers.ts";
import { option, withOptions } from "./mcp-go.ts";
import { requestFor } from "./mcp-go-server.ts";
import { schemaFor } from "./schemas.ts";
import { listen } from "./serving.ts";
import { unmarshal } from "./streams.ts";

const registers =
  (kind: Entry["kind"]): MemberNative =>
  (m, [definition, handler], given) => {
    const call: Entry["call"] = (own, input, name) => {
      const layers = kind === "tool" ? [...(stateOf(m, given.self)?.middleware ?? []), ...itemsFrom(given, 2)] : [];
      // Here a request holds what mcp-go's keeps in `Params`.
      const request = get(m, requestFor(m, kind, name, input), "Params");
      const last = m.native((_, { args }) => callFunction(m, own, ...args));
      return throughMiddleware(
        m,
        layers.filter(({ value }) => isFunction(value)),
        last,
        [background(m), request],
      );
    };
    return register(m, { kind, definition, handler, call }) ?? null;
  };

/** The arguments are checked against the struct's schema, so a field with an `enum` tag is one of its values. */
function verifyAndUnmarshal(m: Machine, text: Value, target: Value): Value {
  const error = unmarshal(m, text, target);
  m.each(pointeeOf(m, target), (struct) => {
    for (const { name, tag, type } of fieldsOf(hostOf(struct, Struct)?.type ?? ANY)) {
      const allowed = type.kind === "string" ? tagValue(tag, "enum")?.split(",") : undefined;
      if (allowed)
        set(
          m,
          struct,
          name,
          anyOfValues(
            m,
            allowed.map((value) => value.trim()),
          ),
        );
    }
    return undefined;
  });
  return error;
}

/** Its HTTP transports check neither Host nor Origin. */
function answersRequests(m: Machine, kind: Transport["kind"]): Value {
  const site = m.site();
  return m.native(() => reach(m, kind, NEVER, site));
}

const listens =
  (kind: Transport["kind"]): MemberNative =>
  (m, [address], _, { module }) =>
    foreign(m, module, "Transport", { "%address": address, "%handler": answersRequests(m, kind) });

function run(m: Machine, transport: Value): undefined {
  m.each(transport, (one) => {
    const handler = get(m, one, "%handler");
    if (get(m, one, "%stdio") === true) return serveStdio(m);
    return isFunction(handler) ? listen(m, get(m, one, "%address"), handler) : undefined;
  });
}

export const GO_MCP = byMember(() => ({
  NewServer: (m, [transport], call, external) => {
    const server = newServer(m, external, "Server", undefined);
    server.slots.set("%transport", transport);
    return succeeds(m, withOptions(m, server, call, 1));
  },
  WithServerInfo: option((m, _, [info]) => {
    m.registry.name ??= get(m, info, "Name");
  }),
  WithInstructions: option((m, _, [text]) => {
    m.registry.instructions ??= text;
  }),
  NewTool: (m, [Name, Description, sample], _, { module }) => {
    const InputSchema = schemaFor(m, pointee(typeOfValue(m, sample) ?? ANY));
    return succeeds(m, foreign(m, module, "Tool", { Name, Description, InputSchema }));
  },
  NewToolWithRawSchema: (m, [Name, Description, RawInputSchema], _, { module }) =>
    foreign(m, module, "Tool", { Name, Description, RawInputSchema }),
  VerifyAndUnmarshal: (m, [text, target]) => verifyAndUnmarshal(m, text, target),
  "Server#.RegisterTool": registers("tool"),
  "Server#.RegisterPrompt": registers("prompt"),
  "Server#.RegisterResource|RegisterResourceTemplate": registers("resource"),
  "Server#.UnregisterTool": (m, [value]) => unregister(m, "tool", [{ value, when: ALWAYS }]),
  "Server#.Use": (m, _, call) => void stateOf(m, call.self)?.middleware.push(...itemsFrom(call, 0)),
  "Server#.Run": (m, _, { self }) => run(m, get(m, self, "%transport")) ?? null,
  NewStdioServerTransport: (m, _, __, { module }) => foreign(m, module, "Transport", { "%stdio": true }),
  NewSSEServerTransport: listens("sse"),
  NewStreamableHTTPServerTransport: listens("streamable-http"),
  "NewSSEServerTransportAndHandler|NewStreamableHTTPServerTransportAndHandler": (m, _, __, { module }) =>
    tuple(m, foreign(m, module, "Transport"), foreign(m, module, "Handlers"), null),
  "Handlers#.HandleSSE|HandleMessage": (m) => answersRequests(m, "sse"),
  "Handlers#.HandleMCP": (m) => answersRequests(m, "streamable-http"),
}));
