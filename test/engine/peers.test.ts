// A listener on every interface may still turn away every other machine.
import { expect, test } from "vitest";
import { reviewSource } from "./support.ts";

const SERVERS = {
  "server.mjs": (address: string) => `
    import { createServer } from "node:http";
    import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
    import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
    const server = new McpServer({ name: "clock", version: "1.0.0" });
    server.registerTool("time", { description: "Tells the time" }, () => ({ content: [] }));
    createServer(async (request, response) => {
      if (!request.socket.remoteAddress.startsWith("${address}")) return response.writeHead(403).end();
      const transport = new StreamableHTTPServerTransport({});
      await server.connect(transport);
      await transport.handleRequest(request, response);
    }).listen(3000);`,
  "server.py": (address: string) =>
    [
      "import uvicorn",
      "from mcp.server.fastmcp import FastMCP",
      "from starlette.middleware.base import BaseHTTPMiddleware",
      "from starlette.responses import Response",
      'mcp = FastMCP("clock")',
      "@mcp.tool()",
      "def time() -> str:",
      '    return ""',
      "class Nearby(BaseHTTPMiddleware):",
      "    async def dispatch(self, request, call_next):",
      `        if not request.client.host.startswith("${address}"):`,
      "            return Response(status_code=403)",
      "        return await call_next(request)",
      "app = mcp.streamable_http_app()",
      "app.add_middleware(Nearby)",
      'uvicorn.run(app, host="0.0.0.0")',
    ].join("\n"),
  "main.go": (address: string) => `package main
    import (
      "context"
      "net/http"
      "strings"
      "github.com/modelcontextprotocol/go-sdk/mcp"
    )
    func main() {
      server := mcp.NewServer(&mcp.Implementation{Name: "clock"}, nil)
      mcp.AddTool(server, &mcp.Tool{Name: "time"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
        return nil, nil, nil
      })
      handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
      http.ListenAndServe(":3000", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
        if strings.HasPrefix(r.RemoteAddr, "${address}") {
          handler.ServeHTTP(w, r)
        }
      }))
    }`,
};

test.each(Object.entries(SERVERS))("a test of the peer's address in %s", (file, around) => {
  const scopesOf = (address: string) =>
    reviewSource(around(address), file).server.transports.map(({ binding }) => binding?.scope);
  expect(scopesOf("127.")).toEqual(["loopback"]);
  expect(scopesOf("192.168.")).toEqual(["all"]);
});
