// A credential from the environment in what every client is shown of a tool.
import { expect, test } from "vitest";
import { reviewSource, seriousFindings } from "../engine/support.ts";

test.each([
  [`description=f"Uses {os.environ['NOTES_TOKEN']}"`, "word: str", ["secret/in-result"]],
  ["", 'key: str = os.environ["NOTES_TOKEN"]', ["secret/in-result"]],
  ["", 'signed: bool = bool(os.environ["NOTES_TOKEN"])', []],
])("tool(%s) with %s", (options, parameters, rules) => {
  const source = `import os
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("cases")
@mcp.tool(${options})
def greet(${parameters}):
    return "Hello"
mcp.run()
`;
  expect(seriousFindings(reviewSource(source, "server.py")).map(({ rule }) => rule)).toEqual(rules);
});
