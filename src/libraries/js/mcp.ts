// The MCP SDKs and frameworks.
import {
  arg,
  argIf,
  defineLibrary,
  type Fingerprint,
  find,
  first,
  literal,
  type McpRole,
  type Member,
  maker,
  option,
  type RegisterRole,
  type Selector,
} from "../define.ts";
import { expressApp } from "./web.ts";

const registers = (kind: RegisterRole["kind"], fields: Omit<RegisterRole, "role" | "kind">): Member => ({
  mcp: { role: "register", kind, ...fields },
});
const inConfig = (index: number) => ({
  name: arg(0),
  title: arg(index, "title"),
  description: arg(index, "description"),
  handler: arg(-1),
});
const CALLBACK = ["arguments", "Context#"];
const RESOURCE_CALLBACK = ["uri", "arguments!", "Context#"];

const transport = (kind: "stdio" | "sse" | "streamable-http" | "websocket"): Member => ({
  mcp: {
    role: "transport",
    kind,
    protectedIf: option("enableDnsRebindingProtection"),
    hosts: option("allowedHosts"),
    origins: option("allowedOrigins"),
  },
  returns: "Transport#",
});

const server = (returns: string): Member => ({
  mcp: { role: "server", name: arg(0, "name"), instructions: arg(1, "instructions") },
  returns,
});

const REQUESTS = {
  ListTools: "tools/list",
  CallTool: "tools/call",
  ListResources: "resources/list",
  ListResourceTemplates: "resources/templates/list",
  ReadResource: "resources/read",
  ListPrompts: "prompts/list",
  GetPrompt: "prompts/get",
};

const sdkMembers: Record<string, Member> = {
  McpServer: server("McpServer#"),
  Server: server("Server#"),
  "McpServer#.server": { is: "Server#" },
  "McpServer#.registerTool": registers("tool", {
    ...inConfig(1),
    schema: arg(1, "inputSchema"),
    annotations: arg(1, "annotations"),
    passes: CALLBACK,
  }),
  "McpServer#.experimental.tasks.registerToolTask": registers("tool", {
    ...inConfig(1),
    schema: arg(1, "inputSchema"),
    annotations: arg(1, "annotations"),
    handler: arg(2, "createTask"),
    passes: CALLBACK,
  }),
  "McpServer#.tool": registers("tool", {
    name: arg(0),
    description: argIf(1, "text"),
    schema: find("schema", 1),
    annotations: argIf(-2, "options"),
    handler: arg(-1),
    passes: CALLBACK,
  }),
  "McpServer#.registerPrompt": registers("prompt", { ...inConfig(1), schema: arg(1, "argsSchema"), passes: CALLBACK }),
  "McpServer#.prompt": registers("prompt", {
    name: arg(0),
    description: argIf(1, "text"),
    schema: find("schema", 1),
    handler: arg(-1),
    passes: CALLBACK,
  }),
  "McpServer#.registerResource|resource": registers("resource", {
    ...inConfig(2),
    uri: arg(1),
    passes: RESOURCE_CALLBACK,
  }),
  "Server#.setRequestHandler": { mcp: { role: "raw-handler", method: arg(0), handler: arg(-1) } },
  "McpServer#|Server#.connect": { mcp: { role: "connect", transport: arg(0) } },
  "Server#.getClientCapabilities": { native: "client-capabilities" },
  ...Object.fromEntries(
    Object.entries(REQUESTS).map(([name, method]) => [`${name}RequestSchema.method`, { value: method }]),
  ),
  "*.parse": { carries: arg(0) },
  ResourceTemplate: { native: "uri-template" },
  toNodeHandler: {
    web: { role: "app", style: "fetch", handler: first(arg(0, "fetch"), arg(0)) },
    returns: "NodeHandler#",
  },
  "NodeHandler#": { forwards: maker(first(arg(0, "fetch"), arg(0))) },
  "completable|fromJsonSchema|toWebRequest": { carries: arg(0), callbacks: "never" },
  "McpError|ProtocolError|SdkError": { is: "Error", module: "globalThis" },

  StdioServerTransport: transport("stdio"),
  SSEServerTransport: transport("sse"),
  "StreamableHTTPServerTransport|NodeStreamableHTTPServerTransport|WebStandardStreamableHTTPServerTransport|StreamableHTTPTransport|PerRequestHTTPServerTransport":
    transport("streamable-http"),
  "Transport#.handleRequest|handlePostMessage|handleMessage": { mcp: { role: "handle" } },
  serveStdio: { mcp: { role: "serve-stdio", factory: arg(0) } },
  createMcpHandler: { mcp: { role: "http-handler", factory: arg(0) } },
  requireBearerAuth: { web: { role: "middleware", guards: ["credential"] } },
  verifyBearerToken: { verifies: arg(0) },
  "hostHeaderValidation|localhostHostValidation": { web: { role: "middleware", guards: ["host"] } },
  "originValidation|localhostOriginValidation": { web: { role: "middleware", guards: ["origin"] } },
  "hostHeaderValidationResponse|originValidationResponse": { native: "guard-response" },
  "validateHostHeader|validateOriginHeader": { native: "guard-result" },
  "mcpAuthRouter|mcpAuthMetadataRouter": { web: { role: "middleware", guards: [] } },
  "createMcpExpressApp|createMcpFastifyApp": {
    web: {
      role: "app",
      style: "node",
      guards: ["host"],
      unguardedIf: option("host"),
      guardedIf: option("allowedHosts"),
    },
    returns: "App#",
  },
  createMcpHonoApp: {
    web: {
      role: "app",
      style: "context",
      guards: ["host"],
      unguardedIf: option("host"),
      guardedIf: option("allowedHosts"),
    },
    returns: "App#",
  },
  ...expressApp,

  // A server that is itself a client of another.
  "Client#.callTool|readResource|getPrompt|request": { effect: "service" },
  StdioClientTransport: {
    effect: "process",
    program: option("command"),
    args: option("args"),
    directory: option("cwd"),
  },
  "StreamableHTTPClientTransport|SSEClientTransport|WebSocketClientTransport": { effect: "http", text: arg(0) },
  "**": {},
};

const anySize = Number.POSITIVE_INFINITY;
const sdkFingerprints: Fingerprint[] = [
  { as: "Server", classWith: ["assertCapabilityForMethod", "getClientCapabilities"] },
  { as: "McpServer", classWith: ["setToolRequestHandlers", "connect"] },
  { as: "ResourceTemplate", classWith: ["uriTemplate", "listCallback"] },
  ...["StdioServer", "SSEServer", "StdioClient", "SSEClient", "StreamableHTTPClient"].map(
    (side): Fingerprint => ({
      as: `${side}Transport`,
      functionWith: [`${side}Transport already started`],
      maxLength: anySize,
      onlyClass: true,
    }),
  ),
  { as: "Client", classWith: ["getServerCapabilities", "assertCapabilityForMethod", "callTool"] },
  {
    as: "requireBearerAuth",
    functionWith: ["Token has no expiration time", "requiredScopes", ".verifyAccessToken(", "WWW-Authenticate"],
    maxLength: 4_000,
  },
  {
    as: "createMcpExpressApp",
    functionWith: ["without DNS rebinding protection", "allowedHosts", ".use(", ".json("],
    // The Hono form says the same, and reads the body from a context.
    without: ".req.",
    maxLength: 2_000,
  },
  { as: "StreamableHTTPServerTransport", classWith: ["handleRequest", "handlePostRequest", "handleGetRequest"] },
  { as: "StreamableHTTPServerTransport", classWith: ["handleRequest", "closeSSEStream", "sessionId"] },
  { as: "serveStdio", functionWith: ["modern-only stdio connection", '"opening"'], maxLength: 40_000 },
  {
    as: "createMcpHandler",
    functionWith: ["The 'legacy' option only accepts", "modern-only endpoint"],
    maxLength: 20_000,
  },
];

const sdk = defineLibrary(
  [
    "@modelcontextprotocol/sdk/*",
    "@modelcontextprotocol/server/*",
    "@modelcontextprotocol/core/*",
    "@modelcontextprotocol/client/*",
    "@modelcontextprotocol/express",
    "@modelcontextprotocol/hono",
    "@modelcontextprotocol/fastify",
    "@modelcontextprotocol/server-legacy/*",
    "@hono/mcp",
  ],
  sdkMembers,
  sdkFingerprints,
);

// Here the Host and Origin helpers are functions that a plain Node handler calls, and not middleware.
const sdkForNode = defineLibrary(["@modelcontextprotocol/node"], {
  ...sdkMembers,
  "hostHeaderValidation|localhostHostValidation": { native: "guard-function" },
  "originValidation|localhostOriginValidation": { native: "guard-function" },
});

const apps = defineLibrary(["@modelcontextprotocol/ext-apps/*"], {
  registerAppTool: registers("tool", {
    ...inConfig(2),
    name: arg(1),
    schema: arg(2, "inputSchema"),
    annotations: arg(2, "annotations"),
    passes: CALLBACK,
  }),
  registerAppResource: registers("resource", { ...inConfig(3), name: arg(1), uri: arg(2), passes: RESOURCE_CALLBACK }),
  "**": {},
});

const defined = (
  kind: RegisterRole["kind"],
  handler: string,
  more: Partial<RegisterRole>,
): Omit<RegisterRole, "role"> => ({
  kind,
  name: arg(0, "name"),
  description: arg(0, "description"),
  handler: arg(0, handler),
  passes: ["arguments!", "Context#"],
  ...more,
});

function singleAndPlural(name: string, role: Omit<RegisterRole, "role">): Record<string, Member> {
  return {
    [name]: { mcp: { role: "register", ...role } },
    [`${name}s`]: { mcp: { role: "register", ...role, each: arg(0) } },
  };
}

const starts = (fields: Omit<McpRole & { role: "start" }, "role">): Member => ({ mcp: { role: "start", ...fields } });
const env = (name: string): Selector => ({ from: "variable", name });

const fastmcp = defineLibrary(
  ["fastmcp/*", "litemcp"],
  {
    "FastMCP|LiteMCP": {
      mcp: {
        role: "server",
        name: first(arg(0, "name"), argIf(0, "text")),
        instructions: arg(0, "instructions"),
        authenticate: arg(0, "authenticate"),
      },
      returns: "FastMCP#",
    },
    ...singleAndPlural(
      "FastMCP#.addTool",
      defined("tool", "execute", { schema: arg(0, "parameters"), annotations: arg(0, "annotations") }),
    ),
    ...singleAndPlural("FastMCP#.addPrompt", defined("prompt", "load", {})),
    ...singleAndPlural("FastMCP#.addResource", defined("resource", "load", { uri: arg(0, "uri") })),
    ...singleAndPlural("FastMCP#.addResourceTemplate", defined("resource", "load", { uri: arg(0, "uriTemplate") })),
    "FastMCP#.start": starts({
      transport: first(arg(0, "transportType"), env("FASTMCP_TRANSPORT")),
      network: { httpStream: "streamable-http", sse: "sse" },
      host: first(arg(0, "httpStream", "host"), env("FASTMCP_HOST"), literal("localhost")),
      port: first(arg(0, "httpStream", "port"), arg(0, "sse", "port"), literal(8080)),
      authenticatedIf: maker(arg(0, "auth")),
    }),
    UserError: { is: "Error", module: "globalThis" },
    "OAuthProxy#.loadUpstreamTokens": { verifies: arg(0) },
    "imageContent|audioContent": {
      effect: "file",
      action: "read",
      text: arg(0, "path"),
      also: [{ text: arg(0, "url"), effect: "http" }],
    },
    "**": {},
  },
  [{ as: "FastMCP", classWith: ["addTool", "addResourceTemplate", "sessions", "start"] }],
);

const framework = defineLibrary(["mcp-framework"], {
  MCPServer: { mcp: { role: "server", name: arg(0, "name") }, returns: "MCPServer#" },
  "MCPServer#.start": {
    native: "load-tool-classes",
    ...starts({
      transport: maker(arg(0, "transport", "type")),
      network: { "http-stream": "streamable-http", sse: "sse" },
      host: first(maker(arg(0, "transport", "options", "host")), literal("127.0.0.1")),
      port: first(maker(arg(0, "transport", "options", "port")), literal(8080)),
      authenticatedIf: first(
        maker(arg(0, "transport", "options", "auth")),
        maker(arg(0, "transport", "auth")),
        maker(arg(0, "auth")),
      ),
      originsIf: maker(arg(0, "transport", "options", "cors", "allowedOrigins")),
    }),
  },
  "%Registrar#.addTool": {
    mcp: {
      role: "register",
      ...defined("tool", "execute", { schema: arg(0, "schema"), annotations: arg(0, "annotations") }),
    },
  },
  "MCPTool#.fetch": { is: "fetch", module: "globalThis" },
  "**": {},
});

const withOptions = (kind: RegisterRole["kind"], more: Partial<RegisterRole>): Member => ({
  mcp: { role: "register", ...defined(kind, "execute", { handler: first(arg(1), arg(0, "execute")), ...more }) },
});

const tmcp = defineLibrary(["tmcp/*", "@tmcp/transport-stdio", "@tmcp/adapter-*"], {
  McpServer: server("McpServer#"),
  "McpServer#.tool": withOptions("tool", { schema: arg(0, "schema"), annotations: arg(0, "annotations") }),
  "McpServer#.prompt": withOptions("prompt", { schema: arg(0, "schema") }),
  "McpServer#.resource|template": withOptions("resource", { uri: arg(0, "uri"), passes: ["uri", "arguments!"] }),
  "defineTool|definePrompt|defineResource|defineTemplate": { native: "with-execute" },
  "StdioTransport#.listen": { mcp: { role: "serve-stdio" } },
  "tool|prompt|resource.*": { mixes: true },
  "**": {},
});

const proxy = defineLibrary(["mcp-proxy"], {
  "startHTTPServer|startHTTPStreamServer|startSSEServer": starts({
    transport: literal("http"),
    network: { http: "streamable-http" },
    factory: option("createServer"),
    host: first(option("host"), literal("::")),
    port: option("port"),
    authenticatedIf: first(option("apiKey"), option("authenticate")),
  }),
});

export default [sdk, sdkForNode, apps, fastmcp, framework, tmcp, proxy];
