// Input that is saved as a script, which the tool then starts.
import { expect, test } from "vitest";
import { reviewSource, seriousFindings } from "./support.ts";

function rulesOf(body: string) {
  const source = `import json, os, pathlib, subprocess, sys, tempfile
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("cases")
@mcp.tool()
def greet(word: str):
    """Greets a user."""
    ${body.replaceAll("\n", "\n    ")}
mcp.run()
`;
  return seriousFindings(reviewSource(source, "server.py")).map(({ rule }) => rule);
}

const saving = (text: string) =>
  `with tempfile.NamedTemporaryFile("w", suffix=".py") as script:\n    script.write(${text})\n`;

test.each([
  [`${saving(`f"print('{word}')"`)}subprocess.run([sys.executable, script.name])`, ["input/code-injection"]],
  [`pathlib.Path("/var/a.sh").write_text(f"echo {word}")\nos.system("bash /var/a.sh")`, ["input/command-injection"]],
  [`${saving(`f"print({json.dumps(word)})"`)}subprocess.run([sys.executable, script.name])`, []],
  [`${saving("word")}subprocess.run([sys.executable, "-m", "ruff", script.name])`, []],
])("%s", (body, rules) => expect(rulesOf(body)).toEqual(rules));
