// What the guard costs: an echo tool of the official SDK, called one call at a time, with and without it, log on.
// Usage: node bench/guard.mjs [--calls 100000]. Build first. It exits with 1 if a goal is missed.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const MOST_RATIO = 5;
const MOST_GROWTH_MB = 10;
const ROUNDS = 20;

const { values } = parseArgs({ options: { calls: { type: "string", default: "100000" } } });
const perRound = Math.ceil(Number(values.calls) / ROUNDS);
const cli = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-bench-"));
const env = {
  PATH: process.env.PATH,
  HOME: folder,
  MCPASSAY_STATE: path.join(folder, "state"),
  ECHO_TOKEN: "made-up-4711",
};
const mcpassay = (...words) =>
  execFileSync(process.execPath, [cli, ...words], { cwd: folder, env, encoding: "utf8", stdio: "pipe" });

fs.symlinkSync(
  fileURLToPath(new URL("../node_modules", import.meta.url)),
  path.join(folder, "node_modules"),
  "junction",
);
fs.writeFileSync(
  path.join(folder, "echo.mjs"),
  `import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
const server = new McpServer({ name: "echo", version: "1" });
server.registerTool("echo", { description: "Repeats a text.", inputSchema: { text: z.string() } }, ({ text }) => ({
  content: [{ type: "text", text }],
}));
await server.connect(new StdioServerTransport());`,
);

async function connect(args) {
  const started = performance.now();
  const child = spawn(process.execPath, args, { cwd: folder, env, stdio: ["pipe", "pipe", "inherit"] });
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  async function request(method, params) {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    const { value = "null" } = await lines.next();
    if (!JSON.parse(value)?.result) throw new Error(`${method} failed: ${value}`);
  }
  await request("initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "b", version: "1" },
  });
  const close = () => child.stdin.end() && once(child, "exit");
  return { request, close, pid: child.pid, startMs: performance.now() - started, times: [] };
}

async function time(peer) {
  for (let call = 0; call < perRound; call++) {
    const started = performance.now();
    await peer.request("tools/call", { name: "echo", arguments: { text: `Hello, call number ${call}` } });
    peer.times.push(performance.now() - started);
  }
}

const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * share)];
const megabytesOf = (pid) =>
  (process.platform === "linux"
    ? Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1])
    : Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)]))) / 1024;

try {
  mcpassay("lock", "echo.mjs", "--name", "echo");
  const limits = { callsPerMinute: 10 ** 7, callsPerSession: 10 ** 7 };
  const servers = { echo: { tools: { echo: { allow: true } }, variables: ["ECHO_TOKEN"], limits } };
  fs.writeFileSync(path.join(folder, "mcpassay.policy.jsonc"), JSON.stringify({ formatVersion: 1, servers }));
  const commands = [["echo.mjs"], [cli, "guard", "--", process.execPath, "echo.mjs"]];
  const starts = [[], []];
  for (let round = 0; round < 10; round++) {
    const peer = await connect(commands[round % 2]);
    starts[round % 2].push(peer.startMs);
    await peer.close();
  }

  const [direct, guarded] = [await connect(commands[0]), await connect(commands[1])];
  const memory = [];
  // In turns, so that both meet the same load.
  for (let round = 0; round < ROUNDS; round++) {
    await time(direct);
    await time(guarded);
    memory.push(megabytesOf(guarded.pid));
  }
  await Promise.all([direct.close(), guarded.close()]);

  for (const [at, { times }] of [direct, guarded].entries()) {
    const [median, slow] = [0.5, 0.99].map((share) => quantile(times, share).toFixed(3));
    const start = quantile(starts[at], 0.5).toFixed(0);
    console.log(`${at ? "guarded" : "direct "}  median ${median} ms  99th percentile ${slow} ms  start ${start} ms`);
  }
  const ratio = quantile(guarded.times, 0.5) / quantile(direct.times, 0.5);
  // V8 widens its young generation during the first calls.
  const growth = Math.max(...memory.slice(-ROUNDS / 4)) - Math.max(...memory.slice(0, ROUNDS / 2));
  console.log(`ratio of the medians: ${ratio.toFixed(2)} (goal: at most ${MOST_RATIO})`);
  console.log(`the guard's memory in MB, every ${perRound} calls: ${memory.map(Math.round).join(" ")}`);
  console.log(`growth in the second half: ${growth.toFixed(1)} MB (goal: at most ${MOST_GROWTH_MB})`);
  console.log(mcpassay("log", "--verify").trim());
  if (ratio > MOST_RATIO || growth > MOST_GROWTH_MB) process.exitCode = 1;
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
