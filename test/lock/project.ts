// A folder with a home of its own, in which small servers are written and the command is run.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { afterAll, expect } from "vitest";
import type { Diff } from "../../src/model/diff.ts";
import { command } from "../cli/harness.ts";

const REPOSITORY = path.join(import.meta.dirname, "../..");
const made: string[] = [];
afterAll(() => {
  for (const folder of made.splice(0)) fs.rmSync(folder, { recursive: true, force: true });
});

export function expectToFit(schema: string, value: unknown): void {
  const text = fs.readFileSync(path.join(REPOSITORY, `schema/${schema}.schema.json`), "utf8");
  const validate = new Ajv2020({ allowUnionTypes: true }).compile(JSON.parse(text));
  validate(value);
  expect(validate.errors).toBeNull();
}

/** `tools` may call `tool(name, description, shape, work)`. */
export const serverCode = (tools: string) => `
import { exec, execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "notes", version: "1.0.0" });
const tool = (name, description, inputSchema, work) =>
  server.registerTool(name, { description, inputSchema }, async (args) => ({
    content: [{ type: "text", text: String(await work(args)) }],
  }));
${tools}
await server.connect(new StdioServerTransport());
`;

export class Project {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-lock-")));
  readonly env: Record<string, string> = { HOME: this.at("home") };

  constructor() {
    made.push(this.folder);
  }

  at(name: string): string {
    return path.join(this.folder, name);
  }

  write(name: string, text: string): void {
    fs.mkdirSync(path.dirname(this.at(name)), { recursive: true });
    fs.writeFileSync(this.at(name), text);
  }

  read(name: string): string {
    return fs.readFileSync(this.at(name), "utf8");
  }

  edit(name: string, from: string | RegExp, to: string): void {
    const text = this.read(name).replace(from, to);
    expect(text).not.toBe(this.read(name));
    this.write(name, text);
  }

  server(folder: string, tools: string, manifest: object = {}): this {
    const fields = { name: "notes", version: "1.0.0", type: "module", bin: "server.js", ...manifest };
    this.write(`${folder}/package.json`, JSON.stringify(fields));
    this.write(`${folder}/server.js`, serverCode(tools));
    return this;
  }

  /** So that its servers can start. */
  withLibraries(): this {
    fs.symlinkSync(fs.realpathSync(path.join(REPOSITORY, "node_modules")), this.at("node_modules"));
    return this;
  }

  run(...argv: string[]) {
    return command(argv, { cwd: this.folder, env: this.env });
  }

  /** For `diff` and `verify`. */
  async json(...argv: string[]) {
    const { code, stdout, stderr } = await this.run(...argv, "--format", "json");
    expect(stderr).toBe("");
    const diff: Diff = JSON.parse(stdout);
    expectToFit("diff", diff);
    const changes = diff.servers.flatMap((server) => server.changes);
    const said = (area: string) => changes.filter((it) => it.area === area).map(({ message }) => message);
    return { code, diff, changes, said };
  }
}
