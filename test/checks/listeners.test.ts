// What is said of a listener, from the server's source on.
import { expect, test } from "vitest";
import { reviewSource, seriousFindings } from "../engine/support.ts";
import { program, reviewFiles, reviewTool } from "../languages/go/support.ts";

const START = `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import express from "express";
import { rmSync } from "node:fs";
import { isHosted } from "unlisted";
const server = new McpServer({ name: "s", version: "1" });
server.tool("clean", async () => { rmSync("/var/a"); return { content: [] }; });
const app = express();
const sessions = {};
`;

function authentication(code: string) {
  return seriousFindings(reviewSource(START + code))
    .filter(({ rule }) => rule === "transport/no-authentication")
    .map(({ severity }) => severity);
}

const SERVES = `app.post("/mcp", async (req, res) => {
  const transport = new StreamableHTTPServerTransport({});
  await server.connect(transport);
  await transport.handleRequest(req, res);
});`;
const STDIO = "await server.connect(new StdioServerTransport());";

test("a listener that something unknown picks in place of stdio is not the default", () => {
  expect(authentication(`${SERVES} if (isHosted()) app.listen(80); else ${STDIO}`)).toEqual(["high"]);
  expect(authentication(`${SERVES} app.listen(80); ${STDIO}`)).toEqual(["critical"]);
});

test("a session that only a verified caller can open needs no second check", () => {
  const guarded = (check: string) => `app.post("/mcp", async (req, res) => {
    const id = req.headers["mcp-session-id"];
    let transport = id && sessions[id];
    if (!transport) {
      ${check}
      transport = new StreamableHTTPServerTransport({ onsessioninitialized: (made) => { sessions[made] = transport; } });
      await server.connect(transport);
    }
    await transport.handleRequest(req, res);
  });
  app.listen(80);`;
  expect(authentication(guarded("if (req.headers.authorization !== process.env.HOME) return res.end();"))).toEqual([]);
  expect(authentication(guarded(""))).toEqual(["critical"]);
});

test.for([
  ["only passes it on", "", "medium"],
  ["may check it in each tool", `if token != os.Getenv("KEY") { return nil, errors.New("no") }`, "low"],
])("a Go server that takes the caller's token and %s", ([, check, confidence]) => {
  const code = `func main() {
    s := server.NewMCPServer("s", "1")
    s.AddTool(mcp.NewTool("t"), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
      token, _ := ctx.Value("token").(string)
      ${check}
      return mcp.NewToolResultText(token), nil
    })
    server.NewStreamableHTTPServer(s, server.WithHTTPContextFunc(func(ctx context.Context, r *http.Request) context.Context {
      return context.WithValue(ctx, "token", r.Header.Get("Authorization"))
    })).Start(":80")
  }`;
  const { findings } = reviewFiles({ "main.go": program(code) });
  expect(findings.find(({ rule }) => rule === "transport/no-authentication")?.confidence).toBe(confidence);
});

test("a server that listens with TLS or without has one finding", () => {
  const code = `func main() {
    web := &http.Server{Addr: ":80", Handler: server.NewStreamableHTTPServer(server.NewMCPServer("s", "1"))}
    if os.Getenv("HTTP") == "" { server.ServeStdio(nil) }
    if os.Getenv("CERT") != "" { web.ListenAndServeTLS(os.Getenv("CERT"), "key") }
    web.ListenAndServe()
  }`;
  const { findings } = reviewFiles({ "main.go": program(code) });
  expect(findings.filter(({ rule }) => rule === "transport/no-authentication").map(({ message }) => message)).toEqual([
    expect.stringMatching(/^With HTTP set/),
  ]);
});

test("a WebSocket's InsecureSkipVerify is not about certificates", () => {
  const rules = (options: string) =>
    seriousFindings(
      reviewTool(`_ = ${options}{InsecureSkipVerify: true}`, "", ["crypto/tls", "github.com/coder/websocket"]),
    ).map(({ rule }) => rule);
  expect(rules("tls.Config")).toEqual(["transport/unverified-certificates"]);
  expect(rules("websocket.AcceptOptions")).toEqual([]);
});

test.for([
  ["a vendor's client", "client = new Resend(token);", "medium"],
  ["the request's own storage", "storage.enterWith({ token });", "medium"],
  ["a client, but another header", 'client = new Resend(req.headers["x-region"]);', "critical"],
  ["nothing", "", "critical"],
])("a token that is demanded and put in %s, beside a key of the server's own", ([, use, severity]) => {
  const code = `import { AsyncLocalStorage } from "node:async_hooks";
    import { Resend } from "resend";
    const storage = new AsyncLocalStorage();
    let client;
    server.tool("list", () => fetch("https://notes.example.test", { headers: { key: process.env.NOTES_API_KEY } }));
    process.env.NOTES_API_KEY || process.exit(console.error("Set the NOTES_API_KEY variable"));
    app.use((req, res, next) => {
      const token = req.headers.authorization?.slice(7);
      if (!token) return res.status(401).end();
      ${use}
      next();
    });
    ${SERVES} app.listen(80);`;
  expect(authentication(code)).toEqual([severity]);
});

test("a token that is only kept protects no tool that calls no service", () => {
  const code = `import { AsyncLocalStorage } from "node:async_hooks";
    const storage = new AsyncLocalStorage();
    app.use((req, res, next) => {
      const token = req.headers.authorization?.slice(7);
      return token ? storage.run({ token }, next) : res.status(401).end();
    });
    ${SERVES} app.listen(80);`;
  expect(authentication(code)).toEqual(["critical"]);
});
