import { expect, test } from "vitest";
import { reported, reviewSource } from "../engine/support.ts";

const findingsFor = (description: string) =>
  reported(
    reviewSource(`import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
      import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
      import pg from "pg";
      import { z } from "zod";
      const server = new McpServer({ name: "tables", version: "1.0.0" });
      server.tool("query", "${description}", { sql: z.string() }, ({ sql }) => new pg.Pool().query(sql));
      await server.connect(new StdioServerTransport());`),
  );

test("a condition in another sentence does not take back a read-only claim", () => {
  const flaw = "server.mjs:6 input/sql-injection";
  expect(findingsFor("Runs a read-only SQL query. Look at the tables first if necessary.")).toContain(flaw);
  expect(findingsFor("Runs a SQL query, which is read-only if the user is.")).toEqual([`${flaw} advertised`]);
});
