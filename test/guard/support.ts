import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";
import { logFolders, readLog } from "../../src/audit/read.ts";
import type { Offer } from "../../src/lock/definitions.ts";
import { readKey } from "../../src/lock/key.ts";
import type { LockedServer } from "../../src/model/lock.ts";
import { approve, KEY_ENV, lockedServer } from "../lock/approve.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.cjs", import.meta.url));
export const fixture = (name: string) => fileURLToPath(new URL(`./servers/${name}`, import.meta.url));

// biome-ignore lint/suspicious/noExplicitAny: tests reach into whatever a message holds.
export type Loose = any;

const cleanUps: (() => unknown)[] = [];
export const afterwards = (cleanUp: () => unknown) => cleanUps.push(cleanUp);
afterAll(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

/** Shared, so that the guard's code is compiled once for a test file. */
const CACHE = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-guard-cache-"));
afterwards(() => fs.rmSync(CACHE, { recursive: true, force: true, maxRetries: 5 }));

/** A folder with a home of its own. */
export class Place {
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-guard-")));
  readonly env: Record<string, string> = {
    PATH: process.env.PATH ?? "",
    HOME: this.make("home"),
    MCPASSAY_STATE: this.at("state"),
    MCPASSAY_CACHE: CACHE,
    ...KEY_ENV,
  };

  constructor() {
    afterwards(() => fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 }));
  }

  at(...parts: string[]): string {
    return path.join(this.folder, ...parts);
  }

  make(name: string): string {
    fs.mkdirSync(this.at(name), { recursive: true });
    return this.at(name);
  }

  approve(offer: Offer, policy: object = {}, fields: Partial<LockedServer> = {}): this {
    const code = { kind: "command", id: "", package: null, version: null, hash: null, entry: null } as const;
    approve(this.folder, lockedServer(offer, { code: { ...code, id: "a test's server" }, ...fields }), policy);
    return this;
  }

  /** The command of a scripted server with that offer. */
  scripted(offer: object): string[] {
    fs.writeFileSync(this.at("offer.json"), JSON.stringify(offer));
    return ["--", process.execPath, fixture("scripted.mjs"), this.at("offer.json")];
  }

  /** As an SDK's stdio transport takes it. */
  launch(words: string[], env: Record<string, string> = {}) {
    const args = [CLI, "guard", "--name", "server", ...words];
    return { command: process.execPath, args, cwd: this.folder, env: { ...this.env, ...env } };
  }

  guard(words: string[], env: Record<string, string> = {}): Peer {
    const { command, args, ...options } = this.launch(words, env);
    return new Peer(spawn(command, args, options));
  }

  log() {
    const entries = [...logFolders(this.at("state", "logs"))].flatMap((it) => [...readLog(it, readKey(KEY_ENV))]);
    return {
      records: entries.flatMap((it): Loose[] => (it.kind === "record" ? [it.record] : [])),
      faults: entries.filter(({ kind }) => kind === "fault"),
    };
  }
}

/** A client with no SDK, which sees each line as it was written. */
export class Peer {
  readonly child: ChildProcessWithoutNullStreams;
  readonly lines: string[] = [];
  readonly exited: Promise<number | null>;
  stderr = "";
  private readonly waiting = new Map<unknown, (reply: Loose) => void>();
  private count = 0;

  constructor(child: ChildProcessWithoutNullStreams) {
    this.child = child;
    this.exited = once(child, "close").then(([code]) => code);
    child.stdin.on("error", () => {});
    child.stderr.on("data", (piece) => {
      this.stderr += piece;
    });
    readline.createInterface({ input: child.stdout }).on("line", (line) => {
      const message = JSON.parse(line);
      const waiter = message.method === undefined && this.waiting.get(message.id);
      if (waiter && this.waiting.delete(message.id)) waiter(message);
      else this.lines.push(line);
    });
    afterwards(() => child.kill() && child.stdout.resume() && this.exited);
  }

  write(line: string): void {
    this.child.stdin.write(`${line}\n`);
  }

  request(method: string, params?: object): Promise<Loose> {
    const id = `r${++this.count}`;
    this.write(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    const reply = new Promise((resolve) => this.waiting.set(id, resolve));
    return Promise.race([reply, this.exited.then((code) => ({ exited: code, stderr: this.stderr }))]);
  }

  call(name: string, values: object = {}, more: object = {}): Promise<Loose> {
    return this.request("tools/call", { name, arguments: values, ...more });
  }

  /** The rule that refused the call, or "passed". */
  async rule(name: string, values: object = {}, more: object = {}): Promise<string> {
    const reply = await this.call(name, values, more);
    return reply.result ? "passed" : (reply.error?.data?.rule ?? JSON.stringify(reply));
  }

  async names(kind = "tools"): Promise<string[]> {
    return (await this.request(`${kind}/list`)).result[kind].map(({ name }: Loose) => name);
  }

  /** What a scripted server has got since the last time, but for the guard's own listings. */
  async received(): Promise<string[]> {
    return (await this.request("test/received")).result.lines.filter((it: string) => !it.includes('"id":"mcpassay-'));
  }

  /** Has a scripted server write these lines, and returns what of them arrives. */
  async hear(...lines: string[]): Promise<string[]> {
    this.lines.length = 0;
    await this.request("test/say", { lines });
    return this.lines.splice(0);
  }

  close(): Promise<number | null> {
    this.child.stdin.end();
    return this.exited;
  }
}

export const tool = (name: string, more: object = {}) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: "object" },
  ...more,
});

export const STATELESS = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container, nobody may collect a process that has ended.
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
