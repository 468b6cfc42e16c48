// Checks that are too many to carry along are set aside, and must still count where the value arrives.
import { expect, test } from "vitest";
import { reported, reviewSource } from "./support.ts";

const PAIRS = 12;
const words = Array.from({ length: PAIRS }, (_, index) => index);

/** Testing all first halves before any second half makes the diagram of `isOdd` exponential. */
const server = (check: string, call: string) => `
  import { execSync } from "node:child_process";
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import { z } from "zod";
  function validate(name) {
    ${words.map((index) => `const a${index} = name.includes("a${index}");`).join(" ")}
    ${words.map((index) => `const b${index} = name.includes("b${index}");`).join(" ")}
    ${check}
    ${words.map((index) => `if (a${index} && b${index}) throw new Error("Reserved");`).join(" ")}
  }
  const server = new McpServer({ name: "checks", version: "1.0.0" });
  server.tool("greet", "Greets", { name: z.string().optional() }, ({ name }) => {
    ${call}
    if (name) execSync("echo " + name);
  });
  await server.connect(new StdioServerTransport());`;

const SAFE = 'if (!/^[a-z0-9]+$/.test(name)) throw new Error("Bad name");';

test.each(["validate(name);", "if (name) validate(name);"])("a check among very many holds after %s", (call) => {
  const review = reviewSource(server(SAFE, call));
  expect(reported(review)).toEqual([]);
  expect(review.verdict).toBe("safe-local");
});

test("very many tests that are no check hide no flaw", () => {
  expect(reviewSource(server("", "validate(name);")).verdict).not.toBe("safe-local");
});
