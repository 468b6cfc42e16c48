// `github.com/metoro-io/mcp-golang`.
import { NEVER } from "../../../engine/core/conditions.ts";
import { get, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import type { Value } from "../../../engine/core/values.ts";
import { byMember, foreign, isForeign, itemsFrom, type MemberNative } from "../runtime/foreign.ts";
import { background } from "./contexts.ts";
import { callBySignature, type Entry, newServer, reach, register, unregister } from "./handlers.ts";
import { option, result, withOptions } from "./mcp-go.ts";
import { listen } from "./serving.ts";

/** The texts that each call takes before its handler. */
const FIELDS = {
  tool: ["Name", "Description"],
  prompt: ["Name", "Description"],
  resource: ["URI", "Name", "Description"],
};

const registers =
  (kind: Entry["kind"]): MemberNative =>
  (m, args, _, { module }) => {
    const definition = foreign(m, module, "Tool", Object.fromEntries(FIELDS[kind].map((key, at) => [key, args[at]])));
    const call: Entry["call"] = (own, input) => callBySignature(m, own, background(m), undefined, input);
    register(m, { kind, definition, handler: args.at(-1), infersSchema: true, call });
    return null;
  };

/** Its HTTP transports check neither Host nor Origin. */
function answersRequests(m: Machine): Value {
  const site = m.site();
  return m.native(() => reach(m, "streamable-http", NEVER, site));
}

function serve(m: Machine, transport: Value): null {
  m.each(transport, (one) => {
    if (isForeign(one, "HTTPTransport")) listen(m, get(m, one, "%address"), answersRequests(m));
    if (isForeign(one, "Stdio")) m.registry.served.push({ kind: "stdio", site: m.site(), when: m.reached() });
    return undefined;
  });
  return null;
}

export const MCP_GOLANG = byMember(() => ({
  NewServer: (m, [transport], call, external) => {
    const server = newServer(m, external, "Server", undefined);
    server.slots.set("%transport", transport);
    return withOptions(m, server, call, 1);
  },
  WithName: option((m, _, [name]) => {
    m.registry.name ??= name;
  }),
  WithInstructions: option((m, _, [text]) => {
    m.registry.instructions ??= text;
  }),
  "Server#.RegisterTool": registers("tool"),
  "Server#.RegisterPrompt": registers("prompt"),
  "Server#.RegisterResource": registers("resource"),
  "Server#.DeregisterTool": (m, _, call) => unregister(m, "tool", itemsFrom(call, 0)) ?? null,
  "Server#.Serve": (m, _, { self }) => serve(m, get(m, self, "%transport")),
  "NewStdioServerTransport|NewStdioServerTransportWithIO": (m, _, __, { module }) => foreign(m, module, "Stdio"),
  NewHTTPTransport: (m, _, __, { module }) => foreign(m, module, "HTTPTransport", { "%address": ":8080" }),
  "HTTPTransport#.WithAddr": (m, [address], { self }) => {
    set(m, self, "%address", address);
    return self;
  },
  NewGinTransport: (m, _, __, { module }) => foreign(m, module, "GinTransport"),
  "GinTransport#.Handler": answersRequests,
  NewTextContent: (m, [Text], _, { module }) => foreign(m, module, "Content", { Text }),
  NewToolResponse: (m, contents) => result(m, contents),
}));
