import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";

const TIME_LIMIT_MS = 120_000;
const SAMPLE_MS = 5;
/** The exit codes of a finished review. */
const FINISHED = [0, 1, 3];

// Variables such as NODE_EXTRA_CA_CERTS slow every start of Node, which would flatter the ratio.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("NODE_")));
const options = { env, stdio: ["ignore", "ignore", "pipe"], timeout: TIME_LIMIT_MS };

/** The wall time of one run of Node, in milliseconds. */
export function measure(args) {
  const start = performance.now();
  const { status, signal, stderr } = spawnSync(process.execPath, args, options);
  const elapsed = performance.now() - start;
  assertFinished(status, signal, stderr);
  return elapsed;
}

/** The most memory that a run of Node and its descendants held together, in bytes. */
export async function peakMemory(args) {
  const child = spawn(process.execPath, args, options);
  const errors = [];
  child.stderr.on("data", (chunk) => errors.push(chunk));
  const kilobytesOf = process.platform === "linux" ? highWaterMarks : residentSizes;
  let peak = 0;
  const sampler = setInterval(() => {
    peak = Math.max(peak, kilobytesOf(child.pid));
  }, SAMPLE_MS);
  const [status, signal] = await once(child, "close").finally(() => clearInterval(sampler));
  assertFinished(status, signal, Buffer.concat(errors));
  return peak * 1024;
}

function assertFinished(status, signal, stderr) {
  // Node's own crashes exit with 1 too, but a finished review leaves stderr empty.
  if (!FINISHED.includes(status) || stderr.length > 0) throw new Error(`exit ${status ?? signal}: ${stderr}`.trim());
}

/** Linux keeps each process's own peak, so a spike between two samples still counts. */
function highWaterMarks(pid) {
  const read = (file) => {
    try {
      return fs.readFileSync(`/proc/${pid}/${file}`, "utf8");
    } catch {
      return ""; // It has just ended.
    }
  };
  const own = Number(/VmHWM:\s*(\d+)/.exec(read("status"))?.[1] ?? 0);
  const children = read(`task/${pid}/children`).match(/\d+/g) ?? [];
  return children.reduce((sum, child) => sum + highWaterMarks(child), own);
}

function residentSizes(root) {
  const lines = execFileSync("ps", ["-Ao", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const rows = lines.map((line) => line.trim().split(/\s+/).map(Number));
  const total = ([pid, , size]) => rows.filter((row) => row[1] === pid).reduce((sum, row) => sum + total(row), size);
  return total(rows.find(([pid]) => pid === root) ?? [root, 0, 0]);
}
