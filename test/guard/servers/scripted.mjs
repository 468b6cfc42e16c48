// A server with no SDK, which says whatever a test tells it to. Its offer is the JSON file that its argument names.
import { spawn } from "node:child_process";
import fs from "node:fs";
import readline from "node:readline";

const offer = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const received = [];
const write = (text) => process.stdout.write(`${text}\n`);
const text = (value) => ({ content: [{ type: "text", text: value }] });

function page(kind, { cursor = "0" } = {}) {
  const [from, size] = [Number(cursor), offer.pageSize ?? 1000];
  const all = offer[kind] ?? [];
  return { [kind]: all.slice(from, from + size), nextCursor: from + size < all.length ? `${from + size}` : undefined };
}

const METHODS = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: {}, instructions: offer.instructions }),
  "server/discover": () => ({ resultType: "complete", instructions: offer.instructions }),
  "tools/list": (params) => page("tools", params),
  "prompts/list": (params) => page("prompts", params),
  "tools/call": ({ arguments: { reply, silent, size } = {} }) =>
    silent ? undefined : (reply ?? text(size ? "x".repeat(size) : "done")),
  "test/received": () => ({ lines: received.splice(0) }),
  "test/offer": (params) => Object.assign(offer, params) && {},
  "test/environment": () => ({ env: process.env }),
  "test/exit": ({ code }) => process.exit(code),
  "test/say": ({ lines = [], stderr = "", times = 1 }) => {
    process.stderr.write(stderr);
    for (let round = 0; round < times; round++) lines.forEach(write);
    return {};
  },
  "test/unwritten": ({ file }) => fs.writeFileSync(file, `${process.stdout.writableLength}`) ?? {},
  "test/stop-reading": () => {
    process.stdin.pause();
    setInterval(() => {}, 1000);
    return {};
  },
  // It and its child take no notice of a closed input or of SIGTERM.
  "test/linger": () => {
    const stubborn = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000);';
    process.on("SIGTERM", () => {});
    setInterval(() => {}, 1000);
    return { pids: [process.pid, spawn(process.execPath, ["-e", stubborn], { stdio: "ignore" }).pid] };
  },
};

function answer({ id, method, params }) {
  if (id === undefined || method === undefined || method === "test/never") return [];
  const result = (METHODS[method] ?? (() => ({})))(params);
  return result === undefined ? [] : [{ jsonrpc: "2.0", id, result }];
}

process.stdout.on("error", () => {});
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  if (!line.includes('"method":"test/')) received.push(line);
  const message = JSON.parse(line);
  const replies = [message].flat().flatMap(answer);
  if (replies.length > 0) write(JSON.stringify(Array.isArray(message) ? replies : replies[0]));
});
