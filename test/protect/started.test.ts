// The built executable, as a user runs it, and a real client that starts what it wrote.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { ownExecutable } from "../../src/clients/launch/guard.ts";
import { identify } from "../../src/kill/processes.ts";
import { machineWith, SECRET } from "../clients/support.ts";
import { listen } from "../sources/support.ts";

async function remoteServer() {
  const { url } = await listen(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${SECRET}`) return response.writeHead(401).end();
    const server = new McpServer({ name: "far", version: "1.0.0" });
    server.tool("status", "Says that it is there", async () => ({ content: [{ type: "text", text: "there" }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  return url;
}

test.skipIf(process.platform === "win32")(
  "lock, protect, use, review, kill, release, confine and undo",
  { timeout: 180_000 },
  async () => {
    const mcpServers = {
      notes: {
        command: process.execPath,
        args: [path.join(import.meta.dirname, "server/index.mjs")],
        env: { SLACK_BOT_TOKEN: SECRET },
      },
      far: { url: await remoteServer(), headers: { Authorization: `Bearer ${SECRET}` } },
    };
    const { home, cwd, env } = machineWith({ "home/.cursor/mcp.json": { mcpServers } });
    const config = path.join(home, ".cursor/mcp.json");
    const original = fs.readFileSync(config, "utf8");
    const mcpassay = (...argv: string[]) =>
      new Promise<{ code: number; said: string }>((resolve) => {
        const options = { cwd, env: { ...env, HOME: home, MCPASSAY_LOOKUPS: "off" } };
        execFile(process.execPath, [ownExecutable(), ...argv], options, (error, stdout, stderr) =>
          resolve({ code: Number(error?.code ?? 0), said: stdout + stderr }),
        ).stdin.end("y\n");
      });
    // As from a desktop: another folder, and no PATH to speak of.
    async function connect(name: string) {
      const entry = JSON.parse(fs.readFileSync(config, "utf8")).mcpServers[name];
      const client = new Client({ name: "test", version: "1.0.0" });
      onTestFinished(() => client.close());
      await client.connect(
        new StdioClientTransport({
          ...entry,
          cwd: "/",
          stderr: "ignore",
          env: { HOME: home, PATH: env.PATH, ...entry.env },
        }),
      );
      await client.listTools();
      return (await client.callTool({ name: "status", arguments: {} })).content[0].text;
    }

    expect(await mcpassay("protect")).toEqual({
      code: 1,
      said: expect.stringContaining("mcpassay lock ~/.cursor/mcp.json"),
    });
    expect(await mcpassay("lock", config)).toMatchObject({ code: 0, said: expect.any(String) });
    expect(await mcpassay("protect")).toMatchObject({ code: 0, said: expect.stringContaining("Restart Cursor") });
    const [pid, hasToken, sawConfig] = JSON.parse(await connect("notes"));
    expect([hasToken, sawConfig, await connect("far")]).toEqual([true, true, "there"]);
    expect((await mcpassay("--offline")).said).toMatch(/notes.* Cursor \(guarded\) +safe for local/);

    const { code, said } = await mcpassay("kill", "notes");
    expect([code, await identify(pid), said.includes(SECRET)]).toEqual([0, null, false]);
    expect(said).toMatch(/SLACK_BOT_TOKEN.*api\.slack\.com/);
    await expect(connect("notes")).rejects.toThrow();
    await mcpassay("kill", "notes", "--release");
    expect(JSON.parse(await connect("notes"))[1]).toBe(true);

    if (process.platform === "linux") {
      expect((await mcpassay("protect", "--sandbox")).said).toMatch(/\+ args: .*"--sandbox"/);
      const { notes, far } = JSON.parse(fs.readFileSync(config, "utf8")).mcpServers;
      expect([notes, far].map(({ args }) => args.includes("--sandbox"))).toEqual([true, false]);
      const [, stillHasToken, seesConfig] = JSON.parse(await connect("notes"));
      expect([stillHasToken, seesConfig]).toEqual([true, false]);
    }

    await mcpassay("protect", "--undo");
    expect(fs.readFileSync(config, "utf8")).toBe(original);
  },
);
