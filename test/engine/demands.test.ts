import { expect, test } from "vitest";
import { mapFolder, packageOf, reviewFolder, reviewSource, withFiles } from "./support.ts";

const server = (startUp: string) => `
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import { program } from "commander";
  ${startUp}
  const server = new McpServer({ name: "demands", version: "1.0.0" });
  server.tool("greet", "Greets", () => ({ content: [] }));
  await server.connect(new StdioServerTransport());`;

test("the settings that a refusal tests are required, though its message names none", () => {
  const { environment } = reviewSource(
    server(`const { APP_ID: appId, APP_SECRET: appSecret, APP_COLOUR } = process.env;
      if (!appId || !appSecret) throw new Error("Cannot start");`),
  ).server;
  expect(environment.filter(({ required }) => required).map(({ name }) => name)).toEqual(["APP_ID", "APP_SECRET"]);
});

test("a flag that is not given does not override a default that it is spread over", () => {
  const { transports } = reviewSource(
    server(`const options = { mode: "stdio", ...program.option("--mode <mode>").parse().opts() };
      if (options.mode !== "stdio") process.exit(1);`),
  ).server;
  expect(transports).toMatchObject([{ kind: "stdio", conditional: false, settings: [] }]);
});

test("lines that end in a carriage return alone are counted", () => {
  const [tool] = reviewSource(server("").replaceAll("\n", "\r")).server.tools;
  expect(tool?.location.line).toBe(7);
});

test.each([[["/srv/notes"]], [["/srv/notes", "/srv/more", "~/third"]]])(
  "a check against the folders %j holds",
  (args) => {
    const source = server(`import fs from "node:fs";
    import { z } from "zod";
    const roots = process.argv.slice(2).map((folder) => fs.realpathSync(folder));`).replace(
      'server.tool("greet", "Greets", () =>',
      `server.tool("read", "Reads a note", { file: z.string() }, ({ file }) => {
      const real = fs.realpathSync(file);
      if (roots.some((root) => real.startsWith(root + "/"))) fs.readFileSync(real);
    }); server.tool("greet", "Greets", () =>`,
    );
    const review = withFiles(packageOf(source), (root) => reviewFolder(root, { args }));
    expect(review.server.tools[0]).toMatchObject({ input: "checked", does: ["reads files"] });
  },
);

test("a tool that refuses because the user asked for a read-only mode has been followed", () => {
  const source = server("").replace(
    "() => ({ content: [] })",
    '() => { if (process.argv.includes("--read-only")) throw new Error("Not in read-only mode"); }',
  );
  const review = withFiles(packageOf(source), (root) => reviewFolder(root, { args: ["--read-only"] }));
  expect(review.verdict).toBe("safe-local");
});

test("a tool that writes to a connection of the server's WebSocket is seen to", () => {
  const source = server(`import { WebSocket, WebSocketServer } from "ws";
    let peer;
    new WebSocketServer({ host: "127.0.0.1", port: 9000 }).on("connection", (socket) => { peer = socket; });`).replace(
    "() => ({ content: [] })",
    '() => { if (peer?.readyState === WebSocket.OPEN) peer.send("hello"); }',
  );
  expect(reviewSource(source).server.tools[0]?.capabilities).toContain("network");
});

test("a server that demands its data file still listens by default", () => {
  const source = `package main
import ("log"; "os"; "github.com/mark3labs/mcp-go/server")
func main() {
  if _, err := os.Stat("notes.db"); os.IsNotExist(err) { log.Fatal("the database does not exist") }
  server.NewSSEServer(server.NewMCPServer("s", "1")).Start(":80")
}`;
  expect(reviewSource(source, "main.go").server.transports).toMatchObject([{ kind: "sse", conditional: false }]);
});

test("the subcommand that serves is named, for a live run to give", () => {
  const source = server('if (process.argv[2] !== "serve") process.exit(1);');
  const subcommandWith = (args: string[]) =>
    withFiles(packageOf(source), (root) => mapFolder(root, { args })[0]?.subcommand);
  expect([subcommandWith([]), subcommandWith(["serve"])]).toEqual(["serve", undefined]);
});

test.each([
  ["by position", "for (let i = 0; i < args.length; i++) { const arg = args[i];"],
  ["by item", "for (const [i, arg] of args.entries()) {"],
  ["with a counter of its own", "let i = -1; while (++i < args.length) { const arg = args[i];"],
])("a mode that needs two flags is seen, where the command line is read %s", (_, loop) => {
  const { findings } = reviewSource(
    server(`import { execSync } from "node:child_process";
      import { z } from "zod";
      const args = process.argv.slice(2);
      const remote = {};
      ${loop}
        if (arg === "--host") remote.host = args[i + 1] ?? "a";
        else if (arg === "--user") remote.user = args[i + 1] ?? "b";
      }`).replace(
      'server.tool("greet", "Greets", () =>',
      `server.tool("find", "Finds a note", { word: z.string() }, ({ word }) => {
        if (remote.host && remote.user) execSync("find-remotely " + word);
      }); server.tool("greet", "Greets", () =>`,
    ),
  );
  expect(findings[0]?.message).toMatch(/^With --host and --user set, `word` of find reaches a shell/);
});

const WITH_SUBCOMMANDS = `import typer
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("notes", host="0.0.0.0")
app = typer.Typer()
@mcp.tool()
def greet(): return "Hello"
@app.command()
def stdio(): mcp.run()
@app.command()
def streamable_http(): mcp.run(transport="streamable-http")
@app.command()
def backup(): print("Done")
app()
`;

test("a subcommand that serves over the network is seen beside the one for stdio", () => {
  const { server, verdict } = reviewSource(WITH_SUBCOMMANDS, "server.py");
  expect(server.transports).toMatchObject([
    { kind: "stdio", conditional: false },
    { kind: "streamable-http", conditional: true, settings: ["streamable-http"] },
  ]);
  expect(verdict).toBe("fix-before-network");
});

test("a task for upkeep does not use up the steps of start-up", () => {
  const source = `import asyncio
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("notes")
async def monitor_pool():
    for a in range(400):
        for b in range(400):
            for c in range(400): print(a)
async def main():
    asyncio.create_task(monitor_pool())
    mcp.add_tool(lambda: "Hello", name="greet")
    await mcp.run_stdio_async()
asyncio.run(main())
`;
  const { verdict, notChecked } = reviewSource(source, "server.py");
  expect(verdict).toBe("safe-local");
  expect(notChecked.map(({ what }) => what)).toContain("The end of a task at server.py:9");
});

test("a flag still counts where the loop that reads it refuses all other words", () => {
  const { findings } = reviewSource(
    server(`import { execSync } from "node:child_process";
      import { z } from "zod";
      let remote = false;
      for (const arg of process.argv.slice(2)) {
        if (arg === "--remote") remote = true;
        else if (arg === "--help") process.exit(0);
        else process.exit(1);
      }`).replace(
      'server.tool("greet", "Greets", () =>',
      `server.tool("find", "Finds a note", { word: z.string() }, ({ word }) => {
        if (remote) execSync("find-remotely " + word);
      }); server.tool("greet", "Greets", () =>`,
    ),
  );
  expect(findings[0]?.message).toMatch(/^With --remote set, `word` of find reaches a shell/);
});

test("a script that opens a port for a server made elsewhere is seen beside the declared command", () => {
  const files = {
    "pyproject.toml": '[project]\nname = "notes"\nversion = "1"\n[project.scripts]\nnotes = "notes.tools:main"\n',
    "notes/__init__.py": "",
    "notes/tools.py": `from mcp.server.fastmcp import FastMCP
app = FastMCP("notes", host="0.0.0.0")
@app.tool()
def greet(): return "Hello"
def main(): app.run()
`,
    "notes/web.py": 'from notes.tools import app\nif __name__ == "__main__":\n    app.run(transport="sse")\n',
  };
  const transports = withFiles(files, mapFolder).flatMap((map) => map.transports);
  expect(transports.map(({ kind }) => kind)).toEqual(["stdio", "sse"]);
});
