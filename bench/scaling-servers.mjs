// Servers of any size. Each file has its own helpers and five tools: a path, a command, a request, a store and a lookup.
export const TOOLS_A_FILE = 5;

const lines = (numbers, line) => numbers.map(line).join("\n");
const files = (numbers, file) => Object.fromEntries(numbers.map(file));

const javascriptPart = (n) => `import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
const ROOT = path.resolve(process.env.NOTES_DIR ?? "notes${n}");
const kept = new Map();
const reply = (text) => ({ content: [{ type: "text", text: String(text) }] });
function inside(name) {
  const file = path.resolve(ROOT, name);
  if (!file.startsWith(ROOT + path.sep)) throw new Error("That is outside shelf ${n}");
  return file;
}
export function register(server) {
  const add = (name, text, run) => server.tool(name, text, { word: z.string() }, async ({ word }) => reply(await run(word)));
  add("read_${n}", "Reads a note from shelf ${n}.", (word) => readFileSync(inside(word), "utf8"));
  add("find_${n}", "Finds a word on shelf ${n}.", (word) => execFileSync("grep", ["-r", "--", word, ROOT]));
  add("get_${n}", "Gets an item of list ${n}.", (word) => fetch("https://notes.test/${n}?q=" + encodeURIComponent(word)));
  add("keep_${n}", "Keeps a word in box ${n}.", (word) => kept.set("last", word.trim()).size);
  add("recall_${n}", "Gives a word from box ${n}.", (word) => kept.get(word) ?? "none");
}
`;

const pythonPart = (n) => `import os, subprocess
from pathlib import Path
import httpx
from app import mcp
ROOT = Path(os.environ.get("NOTES_DIR", "notes${n}")).resolve()
kept = {}
def inside(name):
    file = (ROOT / name).resolve()
    if not file.is_relative_to(ROOT):
        raise ValueError("That is outside shelf ${n}")
    return file
${lines(
  [
    ["read", "Reads a note from shelf", "inside(word).read_text()"],
    ["find", "Finds a word on shelf", 'subprocess.check_output(["grep", "-r", "--", word, str(ROOT)])'],
    ["get", "Gets an item of list", `httpx.get("https://notes.test/${n}", params={"q": word}).text`],
    ["keep", "Keeps a word in box", 'kept.setdefault("last", word.strip())'],
    ["recall", "Gives a word from box", 'kept.get(word, "none")'],
  ],
  ([name, text, result]) => `@mcp.tool()\ndef ${name}_${n}(word: str):\n    "${text} ${n}."\n    return ${result}`,
)}
`;

const goPart = (n) => `package part${n}

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

var root = filepath.Join(os.Getenv("NOTES_DIR"), "notes${n}")
var kept = map[string]string{}

func read(name string) (any, error) {
	if !filepath.IsLocal(name) {
		return nil, errors.New("that is outside shelf ${n}")
	}
	return os.ReadFile(filepath.Join(root, name))
}

func Register(s *server.MCPServer) {
	add := func(name, text string, run func(string) (any, error)) {
		s.AddTool(mcp.NewTool(name, mcp.WithDescription(text), mcp.WithString("word")),
			func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				result, err := run(request.GetString("word", ""))
				if err != nil {
					return nil, err
				}
				return mcp.NewToolResultJSON(result)
			})
	}
	add("read_${n}", "Reads a note from shelf ${n}.", read)
	add("find_${n}", "Finds a word on shelf ${n}.", func(word string) (any, error) { return exec.Command("grep", "-r", "--", word, root).Output() })
	add("get_${n}", "Gets an item of list ${n}.", func(word string) (any, error) { return http.Get("https://notes.test/${n}?q=" + url.QueryEscape(word)) })
	add("keep_${n}", "Keeps a word in box ${n}.", func(word string) (any, error) { kept["last"] = word; return len(kept), nil })
	add("recall_${n}", "Gives a word from box ${n}.", func(word string) (any, error) { return kept[word], nil })
}
`;

export const GENERATORS = {
  js: (numbers) => ({
    ...files(numbers, (n) => [`part${n}.mjs`, javascriptPart(n)]),
    "package.json": JSON.stringify({ name: "notes", bin: "server.mjs" }),
    "server.mjs": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "notes", version: "1.0.0" });
${lines(numbers, (n) => `import * as part${n} from "./part${n}.mjs";\npart${n}.register(server);`)}
await server.connect(new StdioServerTransport());
`,
  }),
  python: (numbers) => ({
    ...files(numbers, (n) => [`part${n}.py`, pythonPart(n)]),
    "pyproject.toml": '[project]\nname = "notes"\nscripts = { notes = "server:main" }\n',
    "app.py": 'from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("notes")\n',
    "server.py": `from app import mcp\n${lines(numbers, (n) => `import part${n}`)}\ndef main():\n    mcp.run()\n`,
  }),
  go: (numbers) => ({
    ...files(numbers, (n) => [`part${n}/tools.go`, goPart(n)]),
    "go.mod": "module example.test/notes\n\ngo 1.24\n",
    "main.go": `package main

import "github.com/mark3labs/mcp-go/server"
${lines(numbers, (n) => `import "example.test/notes/part${n}"`)}

func main() {
	s := server.NewMCPServer("notes", "1.0.0")
${lines(numbers, (n) => `\tpart${n}.Register(s)`)}
	server.ServeStdio(s)
}
`,
  }),
};
