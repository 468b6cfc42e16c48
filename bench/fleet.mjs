// Reviews many local copies of a corpus with the cache off, on one worker and then on two.
//   node bench/fleet.mjs FOLDER [--targets 2000] [--alone N] [--workers 1,2] [--match REGEX] [--cold]
// --alone gives one worker only the first N, whose rate stands for the rest if N is a multiple of the packages.
// FOLDER holds unpacked packages, as for corpus.mjs. --cold also reviews each by itself, and compares the reviews.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { unpackedPackages } from "./packages.mjs";

const LEAST_SPEED_UP = 1.6;
const MOST_MEGABYTES = 2048;
const SAMPLE_MS = 100;
const TICKS_A_SECOND = 100;
const CLI = path.join(import.meta.dirname, "../dist/cli.cjs");
const FLAGS = ["--offline", "--no-cache", "--no-config", "--format", "json"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    targets: { type: "string", default: "2000" },
    alone: { type: "string" },
    workers: { type: "string", default: "1,2" },
    match: { type: "string", default: "" },
    cold: { type: "boolean" },
  },
});
const packages = unpackedPackages(path.resolve(positionals[0] ?? "")).filter(({ name }) => name.match(values.match));
if (process.platform !== "linux" || positionals.length !== 1 || packages.length === 0) {
  console.error("Give a folder of unpacked packages. Memory and CPU time are read from /proc, so this needs Linux.");
  process.exit(2);
}

const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-fleet-"));
const env = { ...process.env, MCPASSAY_CACHE: path.join(cwd, "cache") };
try {
  const targets = makeCopies(Number(values.targets));
  console.log(`${targets.length} copies of ${packages.length} packages, ${os.availableParallelism()} cores`);
  const runs = [];
  for (const workers of values.workers.split(",")) {
    const listed = workers === "1" && values.alone ? targets.slice(0, Number(values.alone)) : targets;
    fs.writeFileSync(path.join(cwd, "servers.txt"), listed.join("\n"));
    runs.push(await timeFleet(workers, listed.length));
  }
  console.table(runs);

  const [one, two] = ["1", "2"].map((count) => runs.find(({ workers }) => workers === count));
  const speedUp = one && two && two.targets / two.seconds / (one.targets / one.seconds);
  if (speedUp) console.log(`Two workers have ${speedUp.toFixed(2)} times the rate of one.`);
  const missed = [
    speedUp < LEAST_SPEED_UP && `two workers have less than ${LEAST_SPEED_UP} times the rate of one`,
    two?.["peak MB"] > MOST_MEGABYTES && `two workers take over ${MOST_MEGABYTES} MB`,
    ...(values.cold ? differences(targets) : []),
  ].filter(Boolean);
  for (const miss of missed) console.error(`Missed: ${miss}.`);
  process.exitCode = missed.length > 0 ? 1 : 0;
} finally {
  fs.rmSync(cwd, { recursive: true, force: true });
}

/** Each package is copied once, and its other copies are hard links to those files. */
function makeCopies(count) {
  return Array.from({ length: count }, (_, index) => {
    // Spread over the whole corpus, where there are fewer copies than packages.
    const place = count < packages.length ? Math.floor((index * packages.length) / count) : index % packages.length;
    const { name, folder } = packages[place];
    const copy = `${index}-${name}`;
    const args = index < packages.length ? ["-a", folder()] : ["-al", `${place}-${name}`];
    const { status, stderr } = spawnSync("cp", [...args, copy], { cwd });
    if (status !== 0) throw new Error(String(stderr));
    return copy;
  });
}

async function timeFleet(workers, count) {
  const start = performance.now();
  const args = [CLI, "--from", "servers.txt", "--workers", workers, "--output", "fleet.json", ...FLAGS];
  const child = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "ignore", "inherit"] });
  const ticks = new Map();
  let peak = 0;
  const sampler = setInterval(() => {
    const processes = treeOf(child.pid);
    peak = Math.max(peak, sum(processes.map(({ kilobytes }) => kilobytes)));
    for (const process of processes) ticks.set(process.pid, Math.max(process.ticks, ticks.get(process.pid) ?? 0));
  }, SAMPLE_MS);
  const [status] = await once(child, "close").finally(() => clearInterval(sampler));
  if (![0, 1, 3].includes(status)) throw new Error(`The fleet ended with exit code ${status}.`);
  const seconds = (performance.now() - start) / 1000;
  const cpu = sum([...ticks.values()]) / TICKS_A_SECOND;
  const rounded = (number) => Number(number.toFixed(2));
  return {
    workers,
    targets: count,
    seconds: rounded(seconds),
    "targets a second": rounded(count / seconds),
    "CPU seconds a target": rounded(cpu / count),
    "cores used": rounded(cpu / seconds),
    "peak MB": Math.round(peak / 1024),
    processes: ticks.size,
  };
}

/** A process and its descendants. Each one's memory is its own peak so far, so a spike between two samples counts. */
function treeOf(pid) {
  try {
    const read = (file) => fs.readFileSync(`/proc/${pid}/${file}`, "utf8");
    const [user, system] = read("stat").split(") ")[1].split(" ").slice(11, 13).map(Number);
    const kilobytes = Number(/VmHWM:\s*(\d+)/.exec(read("status"))?.[1] ?? 0);
    const children = read(`task/${pid}/children`).match(/\d+/g) ?? [];
    return [{ pid, kilobytes, ticks: user + system }, ...children.flatMap(treeOf)];
  } catch {
    return []; // It has just ended.
  }
}

/** Where a warm worker's review is not that of a new process. */
function differences(targets) {
  const reviewsIn = (text) => JSON.parse(text).reviews.map((review) => ({ ...review, durationMs: 0 }));
  const warm = reviewsIn(fs.readFileSync(path.join(cwd, "fleet.json"), "utf8"));
  return targets.flatMap((target) => {
    const { stdout } = spawnSync(process.execPath, [CLI, target, ...FLAGS], { cwd, env, maxBuffer: 2 ** 30 });
    const own = warm.filter(({ subject }) => subject.target === target);
    return isDeepStrictEqual(reviewsIn(stdout), own) ? [] : `${target} gets another review from a warm worker`;
  });
}

function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}
