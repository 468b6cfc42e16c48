// The MCP SDKs. Their options are functions and their schemas come from types, so nearly all of it is code.
import { constants, native, passesRequests, zeroed } from "./shapes.ts";

export default [
  native("~mark3labs/mcp-go/*", "mcp-go-types", {
    ...zeroed,
    ...constants({ RoleUser: "user", RoleAssistant: "assistant", MethodToolsCall: "tools/call" }),
  }),
  native("~mark3labs/mcp-go/server", "mcp-go-server", { ...zeroed, ...passesRequests }),
  native("~mark3labs/mcp-go/client/*", "service"),
  native("~modelcontextprotocol/go-sdk/*", "go-sdk", { ...zeroed, ...passesRequests }),
  native("~metoro-io/mcp-golang/*", "mcp-golang"),
  native("~ThinkInAIXYZ/go-mcp/*", "go-mcp", zeroed),
  native("~ThinkInAIXYZ/go-mcp/client", "service"),
  native("~google/jsonschema-go/* ~modelcontextprotocol/go-sdk/jsonschema ~invopop/jsonschema", "json-schema", zeroed),
];
