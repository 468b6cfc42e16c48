// Times a whole review of each corpus server against a bare start of Node. See CONTRIBUTING.md.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { measure, peakMemory } from "./measure.mjs";
import { ECOSYSTEMS, listedPackages, unpackedPackages } from "./packages.mjs";
import { median, missedTargets } from "./targets.mjs";

const root = path.dirname(import.meta.dirname);
const cli = path.join(root, "dist/cli.cjs");
const DEFAULT_LIST = path.join(root, "../shared/corpus/servers.json");

function chosenPackages({ list, match, only }, folder) {
  const cache = folder ?? process.env.CORPUS_CACHE ?? path.join(os.homedir(), ".cache/mcpassay-corpus");
  const file = list ?? (folder === undefined && fs.existsSync(DEFAULT_LIST) ? DEFAULT_LIST : null);
  const packages = file === null ? unpackedPackages(cache) : listedPackages(file, cache);
  const chosen = packages.filter(({ name, ecosystem }) => name.includes(match) && only.split(",").includes(ecosystem));
  if (chosen.length === 0) throw new Error("no packages to measure: name a folder of unpacked ones, or give --list");
  return chosen;
}

async function benchmark(folder, runs) {
  const review = [cli, "review", folder, "--offline", "--no-cache", "--format", "json"];
  // This run also warms the file cache. Sampling slows a process down, so it is not one of those timed.
  const bytes = await peakMemory(review);
  const bare = [];
  const whole = [];
  for (let run = 0; run < runs; run++) {
    // Side by side, so that a busy moment slows both.
    bare.push(measure(["-e", "0"]));
    whole.push(measure(review));
  }
  return { ms: median(whole), ratio: median(whole) / median(bare), megabytes: bytes / 2 ** 20 };
}

function printRow(name, { ms, ratio, megabytes }) {
  const cells = [`${ms.toFixed(0)} ms`, `${ratio.toFixed(1)}x`, `${megabytes.toFixed(0)} MB`];
  console.log(`${cells.map((cell) => cell.padStart(9)).join("")}  ${name}`);
}

async function main() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      list: { type: "string" },
      match: { type: "string", default: "" },
      only: { type: "string", default: ECOSYSTEMS.join(",") },
      runs: { type: "string", default: "3" },
    },
  });
  const runs = Number(values.runs);
  if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs takes a whole number above 0");
  if (values.only.split(",").some((it) => !ECOSYSTEMS.includes(it)))
    throw new Error(`--only takes some of ${ECOSYSTEMS}`);
  if (!fs.existsSync(cli)) throw new Error("dist/cli.cjs is missing: run npm run build");

  const packages = chosenPackages(values, positionals[0]);
  console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${os.cpus()[0]?.model}, median of ${runs}`);
  console.log("     time  to bare     peak");
  const results = new Map(ECOSYSTEMS.map((ecosystem) => [ecosystem, []]));
  const problems = [];
  for (const { ecosystem, name, folder } of packages) {
    try {
      const result = await benchmark(folder(), runs);
      results.get(ecosystem).push(result);
      printRow(name, result);
    } catch (error) {
      problems.push(`${name}: ${error.message.split("\n")[0]}`);
    }
  }

  console.log();
  for (const [ecosystem, own] of results) {
    if (own.length === 0) continue;
    const across = (pick) =>
      Object.fromEntries(Object.keys(own[0]).map((key) => [key, pick(own.map((result) => result[key]))]));
    printRow(`${ecosystem}: median of ${own.length}`, across(median));
    printRow(
      `${ecosystem}: worst`,
      across((numbers) => Math.max(...numbers)),
    );
    problems.push(...missedTargets(own).map((missed) => `${ecosystem}: ${missed}`));
  }
  for (const problem of problems) console.error(`FAILED  ${problem}`);
  return problems.length > 0 ? 1 : 0;
}

process.exitCode = await main().catch((error) => {
  console.error(`bench: ${error.message}`);
  return 2;
});
