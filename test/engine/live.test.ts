// The fixtures are our own code, so they can be started. They are only asked for their list: no tool is called.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, test } from "vitest";
import { fixtures, listing, reviewFolder } from "./support.ts";

describe("the tools that are read are the tools that the running server lists", () => {
  test.concurrent.each(fixtures.filter(({ expected }) => expected.live))("$name", async ({ root }) => {
    const client = new Client({ name: "test", version: "1.0.0" });
    try {
      await client.connect(
        new StdioClientTransport({ command: process.execPath, args: ["server.js"], cwd: root, stderr: "ignore" }),
      );
      const { tools } = await client.listTools();
      const read = reviewFolder(root).server.tools.filter(({ listed, conditional }) => listed && !conditional);
      expect(listing(read)).toEqual(listing(tools));
    } finally {
      await client.close();
    }
  });
});
