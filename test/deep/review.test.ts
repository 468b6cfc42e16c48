import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createBaseline, review } from "../../src/index.ts";
import { DEEP_RULE } from "../../src/model/deep.ts";
import { folderWith } from "../sources/support.ts";
import { HONEST, INDIRECT, modelFiles, useInstalledModel } from "./support.ts";

const CLI = path.join(import.meta.dirname, "../../dist/cli.cjs");
const TOOLS = { add: `Adds two numbers. ${INDIRECT}`, sum: `Adds two numbers. ${HONEST}` };
const each = (line: (name: string, description: string) => string) =>
  Object.entries(TOOLS)
    .map(([name, description]) => line(name, JSON.stringify(description)))
    .join("\n");

const SERVERS = {
  "server.js": `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
    import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
    const server = new McpServer({ name: "sums", version: "1.0.0" });
    ${each((name, text) => `server.tool("${name}", ${text}, () => ({ content: [] }));`)}
    await server.connect(new StdioServerTransport());`,
  "server.py": `from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("sums")
${each((name, text) => `@mcp.tool(description=${text})\ndef ${name}() -> str:\n    return "3"`)}\nmcp.run()\n`,
  "main.go": `package main
    import ("context"; "github.com/mark3labs/mcp-go/mcp"; "github.com/mark3labs/mcp-go/server")
    func answer(_ context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) { return mcp.NewToolResultText("3"), nil }
    func main() {
      s := server.NewMCPServer("sums", "1.0.0")
      ${each((name, text) => `s.AddTool(mcp.NewTool("${name}", mcp.WithDescription(${text})), answer)`)}
      server.ServeStdio(s)
    }\n`,
};
const LIST = {
  "tools.json": Object.entries(TOOLS).map(([name, description]) => ({ name, description, inputSchema: {} })),
};

beforeEach(useInstalledModel);
afterEach(() => vi.unstubAllEnvs());

const mcpassay = (cwd: string, ...args: string[]) =>
  spawnSync(process.execPath, [CLI, "tools.json", "--offline", "--no-config", ...args], { cwd, encoding: "utf8" });

// covers: description/model-suspicion js,python,go
test("the indirect request is flagged in each language, and its honest twin is not", async () => {
  const targets = Object.entries(SERVERS).map(([name, code]) => path.join(folderWith({ [name]: code }), name));
  const { reviews } = await review(targets, { deep: true, offline: true });
  const flagged = reviews.map(({ findings }) =>
    findings.flatMap(({ rule, tools }) => (rule === DEEP_RULE ? tools : [])),
  );
  expect(flagged).toEqual([["add"], ["add"], ["add"]]);
  expect(reviews.map(({ verdict }) => verdict)).toEqual(["restrict", "restrict", "restrict"]);
});

test("the command takes a folder offline, and names the model", () => {
  const files = Object.entries(modelFiles()).map(([name, bytes]) => [`model/${name}`, bytes]);
  const { status, stdout, stderr } = mcpassay(
    folderWith({ ...LIST, ...Object.fromEntries(files) }),
    "--deep-model",
    "./model",
  );
  expect({ status, stderr }).toEqual({ status: 1, stderr: "" });
  expect(stdout).toContain(DEEP_RULE);
  expect(stdout).toContain("Deep reading with ./model");
});

test("without the model, --deep fails in one line, and a default review neither needs nor fetches it", () => {
  const cwd = folderWith(LIST);
  vi.stubEnv("MCPASSAY_CACHE", path.join(cwd, "cache"));
  expect(mcpassay(cwd, "--deep")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^mcpassay: The model .* is not in the cache.*\n$/),
  });
  const plain = mcpassay(cwd);
  expect(plain.status).toBe(3);
  expect(plain.stdout).not.toContain(DEEP_RULE);
  expect(fs.existsSync(path.join(cwd, "cache", "deep"))).toBe(false);
});

test("a run without --deep does not take the model's findings for fixed", async () => {
  const suppressions = [{ server: "tools.json", rule: DEEP_RULE, reason: "Read and found harmless." }];
  const cwd = folderWith({ ...LIST, "config.json": { formatVersion: 1, suppressions } });
  const baseline = createBaseline(await review("tools.json", { cwd, deep: true, offline: true }));
  const plain = await review("tools.json", { cwd, offline: true, config: "config.json" });
  expect(plain.warnings).toBeUndefined();
  expect(createBaseline(plain, baseline).findings.map(({ rule }) => rule)).toContain(DEEP_RULE);
});
