// What a server of ten times the size costs: node bench/scaling.mjs [tools] [language]. It needs a build and bash.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { peakMemory } from "./measure.mjs";
import { GENERATORS, TOOLS_A_FILE } from "./scaling-servers.mjs";

const FACTOR = 10;
const MOST_RATIO = 12;
const RUNS = 3;
const CLI = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));
const [tools = "50", only] = process.argv.slice(2);

/** The shell's `times` takes in the analysing process, and other work on the machine changes it little. */
function cpuSeconds(args) {
  const { stdout } = spawnSync("bash", ["-c", '"$@"; LC_ALL=C; times', "bash", process.execPath, ...args]);
  const [user, system] = [...String(stdout).matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return [user, system].reduce((sum, [, minutes, seconds]) => sum + minutes * 60 + Number(seconds), 0);
}

async function costOf(folder, generate, files) {
  const root = path.join(folder, "server");
  fs.rmSync(root, { recursive: true, force: true });
  for (const [name, text] of Object.entries(generate([...Array(files).keys()]))) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  const output = path.join(folder, "report.json");
  const args = [CLI, "review", root, "--offline", "--format", "json", "--output", output];
  const bytes = await peakMemory(args);
  const seconds = Math.min(...Array.from({ length: RUNS }, () => cpuSeconds(args)));
  // A review that gave up early would flatter the ratio.
  const found = JSON.parse(fs.readFileSync(output, "utf8")).reviews[0].server.tools;
  const complete = found.filter(({ coverage }) => coverage === "complete").length;
  return { seconds, bytes, complete, tools: files * TOOLS_A_FILE };
}

const shown = ({ seconds, bytes, complete, tools }) =>
  `${complete} of ${tools} tools complete, ${seconds.toFixed(2)} s, ${Math.round(bytes / 2 ** 20)} MB`;

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-scaling-"));
process.env.MCPASSAY_CACHE = path.join(folder, "cache");
try {
  const files = Math.ceil(Number(tools) / TOOLS_A_FILE);
  for (const [language, generate] of Object.entries(GENERATORS).filter(([name]) => !only || name === only)) {
    // The first review also compiles the engine, which is kept.
    await costOf(folder, generate, 1);
    const [small, large] = [await costOf(folder, generate, files), await costOf(folder, generate, files * FACTOR)];
    const [time, memory] = [large.seconds / small.seconds, large.bytes / small.bytes];
    console.log(`${language}: ${time.toFixed(1)} times the CPU time, ${memory.toFixed(1)} times the memory`);
    console.log(`  ${shown(small)}\n  ${shown(large)}`);
    if (Math.max(time, memory) > MOST_RATIO || large.complete < large.tools) process.exitCode = 1;
  }
} finally {
  fs.rmSync(folder, { recursive: true });
}
