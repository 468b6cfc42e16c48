// A tool whose work was missed must not pass for one that does nothing.
import { expect, test } from "vitest";
import { reviewTool } from "../languages/go/support.ts";
import { reviewSource, seriousFindings } from "./support.ts";

const review = (code: string) =>
  reviewSource(`
  import { execSync } from "node:child_process";
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
  import { z } from "zod";
  const server = new McpServer({ name: "idle", version: "1.0.0" });
  ${code}
  await server.connect(new StdioServerTransport());`);

const rulesOf = (reviewed) => seriousFindings(reviewed).map(({ rule }) => rule);

test.each([
  ["__async(this, [_0, _1], function* ({ word }, extra)"],
  ["__awaiter(void 0, [_0, _1], void 0, function* ({ word }, extra)"],
])("a compiled async function gets the arguments that are listed for it: %s", (start) => {
  const code = `server.tool("find", { word: z.string() }, (_0, _1) => ${start} { yield execSync("grep " + word); }));`;
  expect(rulesOf(review(code))).toEqual(["input/command-injection"]);
});

test.each(["ctx.session", "ctx.request_context.session"])("a client that is kept on %s is followed", (session) => {
  const source = `import os
from mcp.server.fastmcp import Context, FastMCP
mcp = FastMCP("idle")
class Client:
    def find(self, word): os.system("grep " + word)
def client_of(ctx):
    if not getattr(${session}, "client", None):
        ${session}.client = Client()
    return ${session}.client
@mcp.tool()
def find(ctx: Context, word: str): client_of(ctx).find(word)
mcp.run()
`;
  expect(rulesOf(reviewSource(source, "server.py"))).toEqual(["input/command-injection"]);
});

test("a Go struct that embeds a context sends a client's call as a context does", () => {
  const { server } = reviewTool(
    `client, _ := kubernetes.NewForConfig(nil)
    client.CoreV1().Pods("default").Delete(params{Context: ctx}, word, nil)`,
    "type params struct{ context.Context }",
    ["k8s.io/client-go/kubernetes"],
  );
  expect(server.tools[0]?.capabilities).toContain("destructive");
});

test("a tool that needs another's state, and runs out of steps with it, is not complete", () => {
  const { tools } = review(`
    const defaults = {};
    server.tool("choose", { project: z.string() }, ({ project }) => { defaults.project = project; });
    server.tool("build", () => {
      if (!defaults.project) return { content: [{ type: "text", text: "Choose a project first" }] };
      for (let a = 0; a < 90; a++) for (let b = 0; b < 90; b++) for (let c = 0; c < 90; c++) defaults.project;
      execSync("make " + defaults.project);
    });`).server;
  expect(tools.map(({ coverage }) => coverage)).toEqual(["complete", "unanalysed"]);
});

test.each([
  ["execute_script", "", "inconclusive"],
  ["run_groovy_script", "", "inconclusive"],
  ["execute_script", 'fetch("https://runner.example.test", { method: "POST", body: script });', "safe-local"],
  ["terminal_list", "", "safe-local"],
  ["get_run_command", "", "safe-local"],
])("%s with the code `%s` is %s", (name, code, verdict) => {
  expect(review(`server.tool("${name}", { script: z.string() }, ({ script }) => { ${code} });`).verdict).toBe(verdict);
});
