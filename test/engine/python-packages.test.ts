// Finding the servers in a Python project, and how each is reached.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decode } from "../../src/languages/python/lower/strings.ts";
import { translatePattern } from "../../src/languages/python/runtime/regex-syntax.ts";
import type { ServerMap } from "../../src/model/server-map.ts";
import { mapFolder, reported, reviewFolder, reviewOf, withFiles } from "./support.ts";

const defining = (tool: string) => `from mcp.server.fastmcp import FastMCP
mcp = FastMCP("${tool}s")
@mcp.tool()
def ${tool}(word: str):
    """Répète."""
`;
const STARTS = "def main():\n    mcp.run()\n";
const INSIDE = `def main():\n${defining("greet").replace(/^(?=.)/gm, "    ")}    mcp.run()\n`;

const serversIn = (files: Record<string, string | Buffer>): ServerMap[] => withFiles(files, (root) => mapFolder(root));
const toolsOf = (servers: ServerMap[]) => servers.map(({ tools }) => tools.map(({ name }) => name));

describe("a console script is started", () => {
  test.each([
    ["x-1.0.dist-info/entry_points.txt", "[gui_scripts]\na = b:c\n\n[console_scripts]\ngreet = pkg.start:main [cli]\n"],
    ["pyproject.toml", '[project]\nname = "x"\n[project.scripts] # commands\n"greet" = "pkg.start:main"\n[tool.a]\n'],
    ["pyproject.toml", '[project]\nname = "x"\nscripts = { other = "a:b", greet = "pkg.start:main" }\n'],
    ["pyproject.toml", '[project]\nname = "x"\nscripts.greet = "pkg.start:main"\n'],
    ["pyproject.toml", "\uFEFF[tool.poetry.scripts]\r\ngreet = { reference = 'pkg.start:main', type = 'console' }\r\n"],
    ["setup.cfg", "[options.entry_points]\nconsole_scripts =\n    greet = pkg.start:main\n"],
    ["setup.py", 'setup(entry_points={"console_scripts": ["other=a:b", "greet=pkg.start:main"]})\n'],
    ["setup.py", 'setup(entry_points="""\n    [console_scripts]\n    greet=pkg.start:main\n""")\n'],
  ])("from %s: %j", (manifest, text) => {
    const [server] = serversIn({ [manifest]: text, "src/pkg/__init__.py": "", "src/pkg/start.py": INSIDE });
    expect(server?.tools).toMatchObject([{ name: "greet", conditional: false, confidence: "high" }]);
    expect(server?.transports).toMatchObject([{ kind: "stdio" }]);
  });
});

describe("with no manifest", () => {
  test("`__main__.py` starts its package", () => {
    const files = { "pkg/__init__.py": "", "pkg/__main__.py": "from .app import main\nmain()\n" };
    const servers = serversIn({ ...files, "pkg/app.py": defining("greet") + STARTS });
    expect(servers.map(({ entry }) => entry)).toEqual(["pkg/__main__.py"]);
  });

  test("a file that only defines a server is served over stdio", () => {
    expect(serversIn({ "tools.py": defining("greet") })).toMatchObject([{ transports: [{ kind: "stdio" }] }]);
  });

  test.each([
    ["left to uvicorn's command", "app = mcp.streamable_http_app()"],
    ["given to a web server that is not described", "import granite\ngranite.serve(mcp.sse_app())"],
  ])("an application that is %s listens at an address that is not known", (_, code) => {
    const [server] = serversIn({ "tools.py": defining("greet") + code });
    expect(server?.transports).toMatchObject([{ listener: { host: null, reaches: "tools" } }]);
  });

  test("each server of a repository is mapped, apart from examples", () => {
    const files = { "a/server.py": defining("greet"), "b/server.py": defining("part"), "examples/c.py": defining("c") };
    expect(toolsOf(serversIn(files))).toEqual([["greet"], ["part"]]);
  });

  test("a folder that is named like the SDK does not hide it", () => {
    expect(toolsOf(serversIn({ "mcp/server.py": defining("greet") }))).toEqual([["greet"]]);
  });
});

describe("a file is read as it was saved", () => {
  const source = defining("greet");
  test.each([
    ["with a byte order mark and CRLF", `\uFEFF${source.replaceAll("\n", "\r\n")}`],
    ["with tabs and no last line break", source.replaceAll("    ", "\t").trimEnd()],
    ["with lone carriage returns", source.replaceAll("\n", "\r")],
    ["after characters beyond the basic plane", `# 🙂🙂\n${source}`],
    ["with its encoding declared", `#!/usr/bin/env python\n# -*- coding: utf-8 -*-\n${source}`],
  ])("%s", (_, text) => {
    expect(serversIn({ "server.py": text })).toMatchObject([{ tools: [{ description: "Répète." }], blindSpots: [] }]);
  });
});

describe("what may hide tools is named, and the rest is still reviewed", () => {
  const flawed = `import os\n${defining("greet")}    os.system("echo " + word)\n`;
  test.each([
    ["a file that does not parse", "import broken", "broken.py"],
    ["a file whose encoding can hide code", "import coded", "coded.py"],
    ["a module that is missing", "from .gone import tools", ".gone"],
    [
      "a library that is handed the server",
      "import extras\nextras.register_tools(mcp)",
      "What extras.register_tools adds to the server",
    ],
    [
      "a server that is mounted from a library",
      "import extras\nmcp.mount(extras.server)",
      "The tools added at server.py:9",
    ],
  ])("%s", (_, code, what) => {
    const [server] = serversIn({
      "server.py": `${flawed}${code}\nmcp.run()\n`,
      "broken.py": "def f(:\n  (\n",
      "coded.py": "# coding: utf-7\n",
    });
    expect(server?.blindSpots.map((spot) => spot.what)).toEqual([what]);
    expect(reported(reviewOf(server as ServerMap))).toEqual(["server.py:7 input/command-injection"]);
  });
});

describe("a listener is as its SDK's release makes it", () => {
  const IMPORTS = {
    "mcp 1": "from mcp.server.fastmcp import FastMCP as Server",
    "mcp 2": "from mcp.server.mcpserver import MCPServer as Server",
    fastmcp: "from fastmcp import FastMCP as Server",
  };
  const HTTP = 'transport="streamable-http"';
  const OFF = "transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False)";
  test.each([
    ["mcp 1", "mcp==1.9.0", "", HTTP, "0.0.0.0", []],
    ["mcp 1", "mcp==1.22.0", "", HTTP, "127.0.0.1", []],
    ["mcp 1", "mcp>=1.2,<2", "", HTTP, "127.0.0.1", ["host", "origin"]],
    ["mcp 1", "mcp<2", 'host="0.0.0.0"', '"sse"', "0.0.0.0", []],
    ["mcp 1", "mcp<2", `${OFF}, token_verifier=object()`, HTTP, "127.0.0.1", ["credential"]],
    ["mcp 2", "mcp", "", HTTP, "127.0.0.1", ["host", "origin"]],
    ["mcp 2", "mcp", "", `${HTTP}, host="::"`, "::", []],
    ["fastmcp", "fastmcp<3", "auth=object()", HTTP, "127.0.0.1", ["credential"]],
    ["fastmcp", "fastmcp==3.4.3", "", HTTP, "127.0.0.1", ["host", "origin"]],
    ["fastmcp", "fastmcp==4.2.8", "", HTTP, "127.0.0.1", []],
    ["fastmcp", "fastmcp==4.2.8", "", `${HTTP}, host_origin_protection="auto"`, "127.0.0.1", ["host", "origin"]],
    ["fastmcp", "fastmcp", "", HTTP, "127.0.0.1", ["host", "origin"]],
    ["fastmcp", "fastmcp", "", `${HTTP}, host="0.0.0.0"`, "0.0.0.0", []],
    ["fastmcp", "fastmcp<3", "middleware=[Keyed()]", HTTP, "127.0.0.1", ["credential"]],
  ] as const)("%s, %s: Server(%s).run(%s)", (sdk, requirement, made, run, host, guards) => {
    const source = `${IMPORTS[sdk]}
import os
from fastmcp import settings
from mcp.server.transport_security import TransportSecuritySettings
from fastmcp.server.dependencies import get_http_headers
from fastmcp.server.middleware import Middleware
class Keyed(Middleware):
    async def on_request(self, context, call_next):
        if get_http_headers().get("x-api-key") != os.environ.get("HOME"): raise PermissionError()
        return await call_next(context)
mcp = Server(${made})
mcp.tool(name="greet")(lambda: "hello")
mcp.run(${run})`;
    const listener = serversIn({ "server.py": source, "requirements.txt": requirement })[0]?.transports[0]?.listener;
    const checked = Object.entries(listener?.guards ?? {}).filter(([, { cases }]) =>
      cases.every((facts) => facts.length),
    );
    expect([listener?.host, listener?.reaches, checked.map(([name]) => name)]).toEqual([host, "tools", guards]);
  });
});

test.each([
  ["mcp==1.9.4", "", 1],
  ["mcp==1.10.0", "", 0],
  ["mcp==1.10.0", "validate_input=False", 1],
])("the low-level server of %s with call_tool(%s) lets a number inject %i times", (requirement, option, count) => {
  const source = `import os, asyncio
from mcp import Tool, stdio_server
from mcp.server import Server
app = Server("waiter")
@app.list_tools()
async def tools(): return [Tool(name="wait", description="Waits.", inputSchema={"properties": {"n": {"type": "number"}}})]
@app.call_tool(${option})
async def call(name, arguments): os.system(f"sleep {arguments.get('n', 1)}")
async def main():
    async with stdio_server() as streams: await app.run(*streams, None)
asyncio.run(main())`;
  expect(reported(withFiles({ "server.py": source, "requirements.txt": requirement }, reviewFolder))).toHaveLength(
    count,
  );
});

describe("for any text", () => {
  const seeded = { seed: 7, numRuns: 200 };
  const escaped = (text: string) => [...text].map((one) => `\\U${one.codePointAt(0)?.toString(16).padStart(8, "0")}`);

  test("its escaped form decodes to it", () => {
    const decodes = (text: string) => decode(escaped(text).join(""), "") === text;
    fc.assert(fc.property(fc.string({ unit: "grapheme" }), decodes), seeded);
  });

  test("a pattern that spells it out still matches it once translated", () => {
    const matchesItself = (text: string, verbose: boolean) => {
      const { source } = translatePattern(`\\A${text.replace(/\W/g, "\\$&")}\\Z`, verbose ? "x" : "");
      return new RegExp(source).test(text) && !new RegExp(source).test(`${text}\n`);
    };
    fc.assert(fc.property(fc.string(), fc.boolean(), matchesItself), seeded);
  });
});

describe("dear work at start-up hides no tool", () => {
  const DEAR = "async def dear(rounds):\n    for _ in range(rounds):\n        for _ in range(1000): len('')\n";
  const toolsAfter = (code: string) =>
    toolsOf(serversIn({ "server.py": `import asyncio, contextlib\n${DEAR}${code}` }));

  test("in a task that the lifespan starts", () => {
    const lifespan =
      "@contextlib.asynccontextmanager\nasync def opens(_):\n    asyncio.create_task(dear(1000))\n    yield\n";
    const server = defining("greet").replace('"greets"', "lifespan=opens");
    expect(toolsAfter(`${lifespan}${server}mcp.run()\nmcp.tool(name="part")(lambda: 0)`)).toEqual([["greet", "part"]]);
  });

  test("in the task that runs the server", () => {
    const serve =
      'async def serve():\n    await dear(10)\n    mcp.tool(name="part")(lambda: 0)\n    await mcp.run_stdio_async()\n';
    const main = "async def main(): await asyncio.create_task(serve())\nasyncio.run(main())";
    expect(toolsAfter(defining("greet") + serve + main)).toEqual([["greet", "part"]]);
  });
});
