import path from "node:path";
import { vi } from "vitest";
import { setupOf } from "../../src/clients/configured.ts";
import { placeOfFile } from "../../src/clients/find.ts";
import type { Machine } from "../../src/clients/machine.ts";
import { readClientConfig } from "../../src/clients/read.ts";
import { type ReviewOptions, review } from "../../src/index.ts";
import { folderWith, isolateSettings } from "../sources/support.ts";

/** Invented, and of no service. */
export const SECRET = "Vd4-lantern-creek-77";

/** `files` lie under `home/`, `work/` and `system/`. */
export function machineWith(files = {}, platform: NodeJS.Platform = "linux"): Machine & { root: string } {
  const root = folderWith({ "home/.keep": "", "work/.keep": "", ...files });
  const env = { MCPASSAY_SYSTEM_ROOT: path.join(root, "system"), PATH: path.join(root, "bin") };
  return { root, platform, env, home: path.join(root, "home"), cwd: path.join(root, "work") };
}

export async function configOf(name: string, content: unknown) {
  const machine = machineWith({ [`work/${name}`]: content });
  const config = await readClientConfig(placeOfFile(path.join(machine.cwd, name), machine), machine);
  return { ...config, setups: config.entries.map((entry) => setupOf(entry, config, [config.document], machine)) };
}

/** Makes this process see only the machine of the test. */
export function enter(files = {}) {
  isolateSettings();
  const machine = machineWith(files);
  const own = { HOME: machine.home, USERPROFILE: machine.home, MCPASSAY_SYSTEM_ROOT: machine.env.MCPASSAY_SYSTEM_ROOT };
  for (const [name, value] of Object.entries(own)) vi.stubEnv(name, value);
  for (const name of ["XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "APPDATA"]) vi.stubEnv(name, undefined);
  const discover = (options: ReviewOptions = {}) =>
    review([], { discover: true, offline: true, cwd: machine.cwd, ...options });
  return { ...machine, discover };
}

/** A server whose tools each take `input`. `above` comes before them. */
export const serverWith = (tools: Record<string, string>, above = "") => `
import fs from "node:fs";
import { execSync } from "node:child_process";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
const server = new McpServer({ name: "test", version: "1.0.0" });
const offer = (name, run) =>
  server.tool(name, "Does " + name, { input: z.string() }, async ({ input }) => ({ content: [{ type: "text", text: await run(input) }] }));
${above}
${Object.entries(tools)
  .map(([name, body]) => `offer("${name}", async (input) => ${body});`)
  .join("\n")}
await server.connect(new StdioServerTransport());
`;
