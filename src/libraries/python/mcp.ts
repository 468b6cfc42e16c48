// The MCP SDKs as clients of other servers. Their servers are in `languages/python/sdk/`.
import { defineLibrary, type Member, named, param } from "../define.ts";

const CALLS = "call_tool|read_resource|get_prompt|send_request";

const shared: Record<string, Member> = {
  [`Session#.${CALLS}`]: { effect: "service" },
  "**": { mixes: true, callbacks: "never" },
};

export default [
  defineLibrary(["mcp"], {
    ...shared,
    ClientSession: { returns: "Session#" },
    StdioServerParameters: {
      effect: "process",
      program: named("command"),
      args: named("args"),
      directory: named("cwd"),
    },
    "sse_client|streamablehttp_client|streamable_http_client|websocket_client": {
      effect: "http",
      text: param(0, "url"),
    },
  }),
  defineLibrary(["fastmcp"], {
    ...shared,
    Client: { returns: "Session#" },
    StdioTransport: {
      effect: "process",
      program: param(0, "command"),
      args: param(1, "args"),
      directory: named("cwd"),
    },
    "SSETransport|StreamableHttpTransport": { effect: "http", text: param(0, "url") },
  }),
];
