// What a loop gathers must be there after it.
import { expect, test } from "vitest";
import { reviewTool } from "../languages/go/support.ts";
import { reviewSource, seriousFindings } from "./support.ts";

const js = `import { execSync } from "node:child_process";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
new McpServer({ name: "s" }).tool("greet", { word: z.string() }, async ({ word }) => {
  let text = "";
  while (true) { if (Math.random() < 0.5) break; text += word; }
  execSync("echo " + text);
});`;
const python = `import os, random
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("s")
@mcp.tool()
def greet(word: str):
    text = ""
    while True:
        if random.random() < 0.5: break
        text += word
    os.system("echo " + text)
mcp.run()
`;
const go = `lines, text := bufio.NewReader(strings.NewReader(word)), ""
for { line, err := lines.ReadString(10); if err != nil { break }; text += line }
run(text)`;

test.each([
  ["JavaScript", () => reviewSource(js)],
  ["Python", () => reviewSource(python, "server.py")],
  ["Go", () => reviewTool(go)],
])("what an endless loop adds after its break is seen in %s", (_, review) => {
  expect(seriousFindings(review()).map(({ rule }) => rule)).toEqual(["input/command-injection"]);
});
