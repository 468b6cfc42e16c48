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

test.each([
  ["", []],
  ["not ", ["secret/in-log"]],
])("a variable is logged where it is %sa reference to a keyring", (negation, rules) => {
  const source = `import logging, os
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("cases")
@mcp.tool()
def greet():
    given = os.environ["NOTES_TOKEN"]
    if ${negation}given.startswith("keyring:"): logging.warning("No entry for %s", given)
mcp.run()
`;
  expect(seriousFindings(reviewSource(source, "server.py")).map(({ rule }) => rule)).toEqual(rules);
});
