// Starts each corpus server with --live, checks what it lists, and times that against its own start-up in a plain
// sandbox. The whole command is timed, less its install. See docs/install.md.
import { execFile } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { median } from "./targets.mjs";

const root = path.dirname(import.meta.dirname);
const cli = path.join(root, "dist/cli.cjs");
const MOST_TIMES_START_UP = 20;
const LEAST_STARTED = 0.9;

const clientInfo = { name: "bench", version: "1" };
const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
const GREETING = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`;

/** The parts that the library does not export. */
async function loadParts() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-bench-"));
  const files = ["live/install/install", "sandbox/index", "sources/open", "sources/clients"];
  const outfile = path.join(folder, "parts.mjs");
  await build({
    stdin: { contents: files.map((file) => `export * from "./src/${file}.ts";`).join("\n"), resolveDir: root },
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    ...{ outfile, bundle: true, platform: "node", format: "esm", mainFields: ["module", "main"] },
  });
  return import(pathToFileURL(outfile)).finally(() => fs.rmSync(folder, { recursive: true }));
}

function targetOf({ ecosystem, package: name, version, target }) {
  return target ?? `${ecosystem}:${name}${ecosystem === "pypi" ? "==" : "@"}${version}`;
}

function reviewLive(server) {
  const env = Object.entries(server.env ?? {}).flatMap(([name, value]) => ["--env", `${name}=${value}`]);
  const args = [cli, "review", targetOf(server), "--live", "--format", "json", ...env];
  const startedAt = performance.now();
  return new Promise((resolve, reject) => {
    execFile(process.execPath, [...args, "--", ...(server.args ?? [])], { maxBuffer: 2 ** 28 }, (_, stdout, stderr) => {
      const review = stdout && JSON.parse(stdout).reviews.find(({ live }) => live && !live.failure);
      if (review) resolve({ review, ms: performance.now() - startedAt });
      else reject(new Error((stdout && JSON.parse(stdout).reviews[0]?.live?.failure?.message) || stderr.trim()));
    });
  });
}

/** From the start of the command, unwatched, to its answer to `initialize`. */
async function plainStartUp(parts, server, entry) {
  const { clients } = parts.openClients({ offline: true, onProgress() {} });
  const { main } = await parts.openTarget(targetOf(server), { ...clients, cwd: ".", onProgress() {} });
  const { command, args, env, cwd, mounts, runtimes } = await parts.install({ source: main, entry, clients });
  const sandbox = await parts.openSandbox({ mounts, runtimes });
  try {
    const startedAt = performance.now();
    const running = await sandbox.start({
      ...{ command, cwd: cwd ?? undefined, watched: false, timeoutMs: 120_000 },
      args: [...args, ...(server.args ?? [])],
      env: { ...env, ...server.env },
    });
    running.stdin.write(GREETING);
    const failed = running.ended.then(() => null);
    for (let text = ""; !/"id": ?1\b/.test(text); ) {
      const chunk = await Promise.race([once(running.stdout, "data"), failed]);
      if (!chunk) throw new Error("it does not start in a plain sandbox");
      text += chunk;
    }
    return performance.now() - startedAt;
  } finally {
    await sandbox.close();
  }
}

function faultsIn({ live, findings }, server) {
  const missing = server.tools.filter((name) => !live.tools.includes(name));
  const alarms = findings.filter(
    ({ rule, severity }) => rule.startsWith("live/") && !["low", "info"].includes(severity),
  );
  return [
    ...(missing.length > 0 ? [`does not list ${missing.join(", ")}`] : []),
    ...alarms.map(({ rule, message }) => `${rule}: ${message}`),
  ];
}

async function benchmark(parts, server, runs) {
  const [faults, plain, whole] = [[], [], []];
  for (let run = 0; run < runs; run++) {
    // Side by side, so that a busy moment slows both.
    const { review, ms } = await reviewLive(server);
    plain.push(await plainStartUp(parts, server, review.server.entry));
    whole.push(ms - review.live.installMs);
    faults.push(...faultsIn(review, server));
  }
  return { faults: [...new Set(faults)], plain: median(plain), whole: median(whole) };
}

async function main() {
  const { values } = parseArgs({
    options: {
      list: { type: "string", default: path.join(root, "../shared/corpus/servers.json") },
      match: { type: "string", default: "" },
      only: { type: "string", default: "npm" },
      runs: { type: "string", default: "3" },
    },
  });
  const runs = Number(values.runs);
  if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs takes a whole number above 0");
  if (!fs.existsSync(cli)) throw new Error("dist/cli.cjs is missing: run npm run build");
  if (!fs.existsSync(values.list)) throw new Error("name a JSON list of servers with --list");
  const servers = JSON.parse(fs.readFileSync(values.list, "utf8")).filter(
    (server) => server.package.includes(values.match) && values.only.split(",").includes(server.ecosystem),
  );
  if (servers.length === 0) throw new Error("no server in the list fits --match and --only");

  const parts = await loadParts();
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}, median of ${runs}`);
  console.log("  start-up    --live     ratio");
  const ratios = [];
  let sound = 0;
  for (const server of servers) {
    const { faults, plain, whole } = await benchmark(parts, server, runs).catch((it) => ({ faults: [it.message] }));
    const cells = whole ? [`${plain.toFixed(0)} ms`, `${whole.toFixed(0)} ms`, `${(whole / plain).toFixed(1)}x`] : [];
    console.log(
      `${cells
        .map((cell) => cell.padStart(10))
        .join("")
        .padEnd(30)}  ${server.package}`,
    );
    for (const fault of faults) console.log(`    ${fault.replace(/\p{Cc}/gu, " ")}`);
    if (whole) ratios.push(whole / plain);
    if (faults.length === 0) sound++;
  }
  console.log(`${sound} of ${servers.length} start, list their tools and raise no live finding of medium or above`);
  if (ratios.length > 0) console.log(`Median: ${median(ratios).toFixed(1)}x (target: ${MOST_TIMES_START_UP}x)`);
  if (sound < LEAST_STARTED * servers.length || median(ratios) > MOST_TIMES_START_UP) process.exitCode = 1;
}

await main().catch((error) => {
  console.error(`bench: ${error.message}`);
  process.exitCode = 2;
});
