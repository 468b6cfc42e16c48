// What a server that seems to offer nothing, or to do nothing, may be said to be.
import { expect, test } from "vitest";
import { loadSearch } from "../../src/languages/js/search.ts";
import { readPackage } from "../../src/sources/package-folder.ts";
import { packageOf, reviewSource, withFiles } from "./support.ts";

const server = (code: string) => `
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import { addAll } from "@acme/mcp-tools";
  const server = new McpServer({ name: "few", version: "1.0.0" });
  server.resource("about", "about://server", () => ({ contents: [] }));
  ${code}
  await server.connect(new StdioServerTransport());`;

test("a server with only a resource passes", () => {
  expect(reviewSource(server("")).verdict).toBe("safe-local");
});

test("it does not where a library that was not followed may add its tools", () => {
  const { verdict, reasons } = reviewSource(server("addAll(server);"));
  expect(verdict).toBe("inconclusive");
  expect(reasons.join()).toContain("@acme/mcp-tools");
});

test.each([
  ['throw new Error("Use search instead");', "complete"],
  ['throw new Error("Subclasses must implement this");', "unanalysed"],
  ['if (!globalThis.client) throw new Error("Not connected"); globalThis.client.run();', "unanalysed"],
])("a tool whose code is %s is %s", (code, coverage) => {
  const { tools } = reviewSource(server(`server.tool("old", "Finds notes", () => { ${code} });`)).server;
  expect(tools.map((tool) => tool.coverage)).toEqual([coverage]);
});

test("a recovered tool that works through a client which it was never given is not complete", () => {
  const registrar = `export function register(server, client) {
    server.tool("tidy", "Tidies the project", () => client.runner.tidy());
    server.tool("ping", "Answers", () => ({ content: [] }));
  }`;
  const { tools } = reviewSource(server(registrar)).server;
  expect(tools.map(({ name, coverage }) => `${name} ${coverage}`)).toEqual(["tidy partial", "ping complete"]);
});

test("Node's own modules are never named as the dependency that may hold the tools", async () => {
  const source = 'import fs from "fs"; import { run } from "acme-runner"; fs.notDescribed(); run();';
  const search = await loadSearch();
  const { wantedDependencies } = withFiles(packageOf(source), (root) => {
    const read = readPackage({ root, label: root, published: false, ceiling: root }, null);
    return search({ package: read.package, launch: { env: {}, args: [] }, unparseable: [] }, {});
  });
  expect(wantedDependencies).toEqual(["acme-runner"]);
});
