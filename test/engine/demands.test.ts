import { expect, test } from "vitest";
import { reviewSource } from "./support.ts";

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
