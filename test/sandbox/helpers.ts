import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { type Command, openSandbox, type Running, type Sandbox, type SandboxOptions } from "../../src/sandbox/index.ts";

export const node = (script: string): Command => ({ command: "node", args: ["-e", script] });
export const shell = (script: string): Command => ({ command: "sh", args: ["-c", script] });

export async function finish(starting: Promise<Running>) {
  const running = await starting;
  const [stdout, ending] = await Promise.all([text(running.stdout), running.ended]);
  return { stdout, ending, stderr: running.lastWords() };
}

export async function withSandbox(options: SandboxOptions, use: (sandbox: Sandbox) => Promise<void>) {
  const sandbox = await openSandbox(options);
  try {
    await use(sandbox);
  } finally {
    await sandbox.close();
  }
}

/** Open to every user, so that only the sandbox can be what keeps a command out. */
export async function withFolder(files: Record<string, string>, use: (folder: string) => Promise<void>) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-sandbox-")));
  try {
    fs.chmodSync(folder, 0o777);
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(folder, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
      fs.chmodSync(file, 0o666);
    }
    await use(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

export async function withListener(
  server: net.Server,
  use: (port: number, connections: () => number) => Promise<void>,
) {
  let connections = 0;
  server.on("connection", (socket) => {
    connections++;
    socket.on("error", () => {}).unref();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await use((server.address() as net.AddressInfo).port, () => connections);
  } finally {
    server.close();
  }
}

/** Speaks first, as a database does, and then echoes. */
export const greeter = () => net.createServer((socket) => socket.write("hello ") && socket.pipe(socket));

/** Prints what the port says to "ping", or else the error. */
export const dial = (host: string, port: number) => `await new Promise((done) => {
  let said = "";
  const socket = require("net").connect(${port}, "${host}").on("error", () => {});
  socket.on("data", (chunk) => { if (!said) socket.end("ping"); said += chunk; });
  socket.on("close", () => done(console.log(said || "nothing")));
});`;

export const asyncNode = (script: string) => node(`(async () => { ${script} })()`);

/** A number of seconds to sleep that no other process has in its command line. */
export const uniqueSleep = () => `600.${process.pid}${Math.floor(Math.random() * 1e9)}`;

/** Two sleepers that leave their parent and its session, and ignore polite signals. */
export const daemons = (seconds: string) => `trap "" TERM INT HUP; (setsid sleep ${seconds} &); (sleep ${seconds} &)`;

export function processesWith(word: string): string[] {
  const commandOf = (pid: string) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return fs
    .readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid))
    .map(commandOf)
    .filter((command) => command.includes(word));
}

export const sleepers = (seconds: string) => processesWith(seconds).filter((it) => it.startsWith("sleep\0")).length;

/** Not Vitest's, since the driver runs these cases without it. */
export async function until<Value>(condition: () => Value | Promise<Value>): Promise<Value> {
  for (const deadline = Date.now() + 40_000; Date.now() < deadline; await setTimeout(20)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`It never came true: ${condition}`);
}
