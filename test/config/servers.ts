import type { Context } from "../../src/cli/context.ts";
import { type Report, review } from "../../src/index.ts";
import { command } from "../cli/harness.ts";

export const SHELL = 'exec("grep " + input)';

/** The files of a server named `notes`, with a harmless tool and one for each statement. */
export function serverWith(tools: Record<string, string>, { version = "1.0.0", folder = "", before = "" } = {}) {
  const registered = Object.entries({ ping: "", ...tools }).map(
    ([name, body]) =>
      `server.registerTool("${name}", { description: "Search the notes.", inputSchema: { input: z.string() } }, async ({ input }) => {\n  ${body};\n  return { content: [] };\n});`,
  );
  const code = [
    'import { exec } from "node:child_process";',
    'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";',
    'import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";',
    'import { z } from "zod";',
    before,
    'const server = new McpServer({ name: "notes", version: "1.0.0" });',
    ...registered,
    "await server.connect(new StdioServerTransport());",
  ];
  return {
    [`${folder}package.json`]: JSON.stringify({ name: "notes", version, type: "module", bin: "server.js" }),
    [`${folder}server.js`]: code.join("\n"),
  };
}

/** Runs the real command in `cwd`, for a report in JSON. */
export async function reviewIn(cwd: string, argv: string[], env: Context["env"] = {}) {
  const { code, stdout, stderr } = await command([...argv, "--offline", "--format", "json"], { cwd, env, review });
  const report: Report | undefined = stdout ? JSON.parse(stdout) : undefined;
  return { code, stderr, report, review: report?.reviews[0] };
}
