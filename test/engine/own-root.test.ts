import { expect, test } from "vitest";
import { reviewSource, seriousFindings } from "./support.ts";

const SOURCE = `import os
from pathlib import Path
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("index")
state = {}
@mcp.tool()
def set_project(path: str):
    """Sets the path of the project to index."""
    state["root"] = os.path.abspath(path)
@mcp.tool()
def build_index():
    """Indexes the project."""
    for name in os.listdir(state["root"]):
        file = Path(state["root"]) / name
        if not file.relative_to(state["root"]).parts[0].startswith("."): file.read_text()
mcp.run()
`;

test("a test against the folder that the caller picked is not taken for a broken limit", () => {
  const findings = seriousFindings(reviewSource(SOURCE, "server.py"));
  expect(findings.map(({ rule, advertised }) => [rule, advertised])).toEqual([["input/path-traversal", true]]);
});
