// The fixtures are our own code, so they can be started. They are only asked for their list: no tool is called.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, test } from "vitest";
import { LAUNCHERS } from "./launch.ts";
import { fixtures, listing, reviewFolder } from "./support.ts";

type Tools = Parameters<typeof listing>[0];

async function listLive({ language, root }: (typeof fixtures)[number]): Promise<Tools> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-live-"));
  const client = new Client({ name: "test", version: "1.0.0" });
  let printed = "";
  try {
    const command = await LAUNCHERS[language](root, scratch);
    const transport = new StdioClientTransport({ ...command, cwd: root, stderr: "pipe" });
    transport.stderr?.on("data", (chunk) => (printed += chunk));
    await client.connect(transport);
    return (await client.listTools()).tools;
  } catch (cause) {
    throw new Error(`The fixture gave no list: ${cause}\n${printed}`, { cause });
  } finally {
    await client.close();
    fs.rmSync(scratch, { recursive: true });
  }
}

function withRequired(tools: Tools) {
  const requiredOf = (name: string) =>
    (tools.find((tool) => tool.name === name)?.inputSchema as { required?: string[] } | null)?.required ?? [];
  // SDKs differ on whether no description is an empty one.
  return listing(tools).map((it) => ({
    ...it,
    description: it.description || null,
    required: requiredOf(it.name).toSorted(),
  }));
}

describe("the tools that are read are the tools that the running server lists", () => {
  test.concurrent.each(fixtures.filter(({ expected }) => expected.live))("$language $name", async (fixture) => {
    const read = reviewFolder(fixture.root).server.tools.filter(({ listed, conditional }) => listed && !conditional);
    expect(withRequired(read)).toEqual(withRequired(await listLive(fixture)));
  });
});
