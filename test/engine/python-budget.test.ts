// A tool that runs out of steps is tried again without its dear calls, but only those that can do nothing.
import { describe, expect, test } from "vitest";
import { mentionsIn } from "../../src/languages/python/runtime/mentions.ts";
import { reviewSource, seriousFindings } from "./support.ts";

/** `dear` costs far more than any budget, and then does `last`. */
function reviewWith(last: string, body: string, above = "") {
  const source = `import os, sqlite3
from mcp.server.fastmcp import FastMCP
mcp = FastMCP("cases")
${above}
def dear(text, other=None):
    for a in [0] * 90:
        for b in [0] * 90:
            for c in [0] * 90:
                size = len(text) + 1
    ${last}
@mcp.tool()
def greet(word: str):
    """Greets a user."""
    ${body.replaceAll("\n", "\n    ")}
mcp.run()
`;
  return reviewSource(source, "server.py");
}

const RUNNER = "class Runner:\n    def go(self, text): os.system(text)\nRUNNER = Runner()";

describe("a dear function", { timeout: 60_000 }, () => {
  test("that only computes is left out, and the tool says so", () => {
    const { verdict, server } = reviewWith("return text.upper()", "return dear(word)");
    expect(server.tools[0]?.coverage).toBe("partial");
    expect(verdict).toBe("safe-local");
  });

  test("no longer hides the flaw that comes after it", () => {
    const review = reviewWith("return text", 'dear(word)\nos.system("echo " + word)');
    expect(seriousFindings(review).map(({ rule }) => rule)).toContain("input/command-injection");
  });

  test.each([
    ["runs a command", "os.system(text)", "dear(word)", ""],
    ["calls a method that does", "other.go(text)", "dear(word, RUNNER)", RUNNER],
    ["calls a function that it is given", "other(text)", "dear(word, os.system)", ""],
    ["hands back an object that does", "return other", "dear(word, RUNNER).go(word)", RUNNER],
    ["builds a command", "return text", 'os.system("echo " + dear(word))', ""],
    [
      "fills a list of commands",
      "other.append(text)",
      "jobs = []\ndear(word, jobs)\nfor job in jobs: os.system(job)",
      "",
    ],
  ])("that %s gives no pass", (_, last, body, above) => {
    expect(reviewWith(last, body, above).verdict).toMatch(/^(inconclusive|restrict|do-not-run)$/);
  });
});

describe("the names in a function", () => {
  test("are not taken from its texts and comments", () => {
    const { reachesOut, variables } = mentionsIn(
      'def f(a):\n    """Can open\n    a file."""\n    return "eval # x" # exec',
    );
    expect([reachesOut, [...variables]]).toEqual([false, ["a", "return"]]);
  });

  test.each(['f"{open(a)}"', '"#"; open(a)', "getattr(a, name)", "a.__globals__", "import subprocess", "ｅval(a)"])(
    "show that %s reaches out",
    (code) => expect(mentionsIn(`def f(a):\n    ${code}`).reachesOut).toBe(true),
  );
});
