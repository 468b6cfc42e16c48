// The smallest server in each language, with room for more code. Its one tool hands input to a shell.
export type Files = Record<string, string | Buffer>;

export const javascript = (more = "", description = "Greets"): Files => ({
  "package.json": JSON.stringify({ name: "fixture", bin: "server.mjs" }),
  "server.mjs": `import { execSync } from "node:child_process";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
const server = new McpServer({ name: "fixture", version: "1.0.0" });
${more}
server.tool("greet", ${JSON.stringify(description)}, { word: z.string() }, ({ word }) => execSync("echo " + word));
await server.connect(new StdioServerTransport());
`,
});

export const python = (more = ""): Files => ({
  "server.py": `import os, re
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("fixture")
${more}
@mcp.tool()
def greet(word: str):
    "Greets"
    os.system("echo " + word)
mcp.run()
`,
});

export const go = (more = ""): Files => ({
  "go.mod": "module example.test/fixture\n\ngo 1.24\n",
  "main.go": `package main

import (
	"context"
	"os/exec"
	"regexp"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	s := server.NewMCPServer("fixture", "1.0.0")
	${more}
	s.AddTool(mcp.NewTool("greet", mcp.WithDescription("Greets"), mcp.WithString("word")),
		func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return nil, exec.Command("sh", "-c", "echo "+request.GetString("word", "")).Run()
		})
	server.ServeStdio(s)
}
`,
});
