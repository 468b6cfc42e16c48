// Times mcpassay beside Semgrep and other scanners, each in the same offline sandbox. See docs/accuracy.md.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { environmentOf } from "../scripts/test-tool-places.mjs";
import { listedPackages } from "./packages.mjs";
import { median } from "./targets.mjs";

const root = path.dirname(import.meta.dirname);
const TIME_LIMIT_MS = 120_000;
const SEMGREP_LEAD = 10;
const BUILD_FOLDERS = ["dist", "build", "lib"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { match: { type: "string", default: "" }, runs: { type: "string", default: "1" }, only: { type: "string" } },
});
if (positionals.length !== 2) {
  console.error(
    "Usage: node bench/peers.mjs SERVERS.json FOLDER_WITH_THE_PEERS [--match TEXT] [--runs N] [--only PEER]",
  );
  process.exit(2);
}
const [list, peers] = positionals.map((given) => path.resolve(given));
const semgrep = environmentOf("semgrep");
const python = execFileSync(semgrep.python, ["-c", "import sys; print(sys.base_prefix)"], { encoding: "utf8" }).trim();
const modules = fs.realpathSync(path.join(root, "node_modules"));
const peer = (name) => [process.execPath, fs.realpathSync(path.join(peers, "node_modules/.bin", name))];

/** `code` is the build folder where there is one, since some scanners pass it over otherwise. */
const TOOLS = {
  "bare node": () => [process.execPath, "-e", "0"],
  mcpassay: ({ folder }) => [process.execPath, path.join(root, "dist/cli.cjs"), folder, "--offline", "--format=json"],
  semgrep: ({ code }) => [
    semgrep.program("semgrep"),
    ...["scan", "--metrics=off", "--disable-version-check", "--no-git-ignore", "--x-ignore-semgrepignore-files"],
    ...["--max-target-bytes=0", "--json", "--config", path.join(root, "bench/semgrep-rules.yaml"), code],
  ],
  // It reads the source that a server's definition names, and then starts nothing.
  "mcp-vet"({ code }) {
    const config = path.join(home, "vet.json");
    fs.writeFileSync(config, JSON.stringify({ name: "server", version: "1.0.0", tools: [], sourcePath: code }));
    return [...peer("mcp-vet"), "audit", config, "--no-cve", "--json"];
  },
  "agent-security": ({ code }) => [...peer("agent-security-scanner-mcp"), "scan-mcp", code],
  ferret: ({ code }) => [...peer("ferret"), "scan", code, "--thorough", "--format", "json"],
};

for (const tool of Object.keys(TOOLS).slice(2)) if (values.only && tool !== values.only) delete TOOLS[tool];

/** The home lasts from run to run, so each tool may keep what it would keep for a user. */
function sandboxed(words, folder, home) {
  const node = path.dirname(path.dirname(process.execPath));
  const readable = ["/usr", "/lib", "/lib64", "/bin", "/etc/ssl", node, python, semgrep.folder, peers, folder];
  const own = ["dist", "bench", "package.json"].map((name) => path.join(root, name));
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--clearenv", "--proc", "/proc", "--dev", "/dev"],
    ...["--tmpfs", "/tmp", ...[...readable, ...own].flatMap((place) => ["--ro-bind-try", place, place])],
    ...["--ro-bind", modules, path.join(root, "node_modules"), "--bind", home, home, "--chdir", home],
    ...["--setenv", "HOME", home, "--setenv", "PATH", `${semgrep.folder}/bin:${node}/bin:/usr/bin`, ...words],
  ];
}

/** A run that is stopped counts as the limit. One that prints no result is null. */
function time(args, expectsOutput) {
  const start = performance.now();
  const { stdout, error } = spawnSync("bwrap", args, { timeout: TIME_LIMIT_MS, maxBuffer: 2 ** 30, input: "" });
  if (error && error.code !== "ETIMEDOUT") throw error;
  return error || !expectsOutput || /^\s*[{[]/m.test(stdout) ? performance.now() - start : null;
}

const printRow = (name, cells) => console.log(`${cells.map((cell) => cell.padStart(16)).join("")}  ${name}`);
const shown = (ms) => (ms === null ? "no result" : `${ms.toFixed(0)} ms`);

const cache = process.env.CORPUS_CACHE ?? path.join(os.homedir(), ".cache/mcpassay-corpus");
const packages = listedPackages(list, cache).filter(({ name }) => name.includes(values.match));
const home = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-peers-"));
const times = Object.fromEntries(Object.keys(TOOLS).map((tool) => [tool, []]));
console.log(`Node ${process.version}, ${os.availableParallelism()} cores, ${packages.length} servers`);
printRow("", Object.keys(TOOLS));
try {
  const kinds = new Set();
  for (const { name, folder: unpack } of packages) {
    const folder = unpack();
    // What a tool sets up once for a language is not timed. The cache has a folder for each ecosystem.
    const isFirstOfKind = !kinds.has(path.dirname(folder));
    kinds.add(path.dirname(folder));
    const code = BUILD_FOLDERS.map((it) => path.join(folder, it)).find((it) => fs.existsSync(it)) ?? folder;
    const row = Object.entries(TOOLS).map(([tool, wordsFor]) => {
      const run = () => time(sandboxed(wordsFor({ folder, code }), folder, home), tool !== "bare node");
      if (isFirstOfKind) run();
      const runs = Array.from({ length: Number(values.runs) }, run);
      const ms = runs.includes(null) ? null : median(runs);
      if (ms !== null) times[tool].push(ms);
      return shown(ms);
    });
    printRow(name, row);
  }
} finally {
  fs.rmSync(home, { recursive: true, force: true });
}

const medians = Object.entries(times).map(([tool, all]) => ({ tool, ms: all.length > 0 ? median(all) : null }));
printRow(
  "median",
  medians.map(({ ms }) => shown(ms)),
);
const [, ours, ...others] = medians;
for (const { tool, ms } of others) {
  const wanted = tool === "semgrep" ? SEMGREP_LEAD : 1;
  const lead = ms === null || ours.ms === null ? 0 : ms / ours.ms;
  console.log(
    `${lead >= wanted ? "met   " : "FAILED"}  ${lead.toFixed(2)} times as fast as ${tool}; the target is ${wanted}`,
  );
  if (lead < wanted) process.exitCode = 1;
}
