import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Report } from "../../src/model/review.ts";
import { closedSchemaFaults } from "../report/schema.ts";
import { githubToken } from "../scan/invented.ts";

const root = path.resolve(import.meta.dirname, "../..");
const consumer = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-consumer-"));
const installed = path.join(consumer, "node_modules/mcpassay");
const readJson = (folder: string, file: string) => JSON.parse(fs.readFileSync(path.join(folder, file), "utf8"));
const run = (program: string, ...args: string[]) =>
  spawnSync(program, args, { cwd: consumer, encoding: "utf8", env: { ...process.env, XDG_CONFIG_HOME: consumer } });
const mcpassay = (...args: string[]) => run(path.join(consumer, "node_modules/.bin/mcpassay"), ...args);

function npm(...args: string[]): void {
  // `npm test` exports its own settings, which would point this npm back at the checkout.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("npm_")));
  const flags = ["--offline", "--ignore-scripts", "--no-audit", "--cache", path.join(consumer, "cache")];
  execFileSync("npm", [...args, ...flags], { cwd: consumer, env, stdio: "pipe" });
}

/** With these already in place, npm needs no registry. */
function copyRuntimeDependencies(): void {
  for (const [folder, entry] of Object.entries<{ dev?: boolean }>(readJson(root, "package-lock.json").packages)) {
    if (folder === "" || entry.dev || !fs.existsSync(path.join(root, folder))) continue;
    fs.cpSync(path.join(root, folder), path.join(consumer, folder), { recursive: true });
  }
}

beforeAll(() => {
  fs.writeFileSync(path.join(consumer, "package.json"), '{ "type": "module", "private": true }');
  fs.cpSync(path.join(root, "examples/notes-server"), path.join(consumer, "notes-server"), { recursive: true });
  copyRuntimeDependencies();
  npm("pack", root);
  npm("install", `./mcpassay-${readJson(root, "package.json").version}.tgz`);
});
afterAll(() => fs.rmSync(consumer, { recursive: true }));

test("the package holds the build, the licences and no install script", () => {
  expect(fs.readdirSync(installed)).toEqual(expect.arrayContaining(["LICENSE", "dist", "schema"]));
  expect(fs.existsSync(path.join(installed, "src"))).toBe(false);
  expect(fs.readFileSync(path.join(installed, "dist/THIRD-PARTY-LICENSES.txt"), "utf8")).toMatch(/^commander .*MIT/m);
  const tree = Object.entries<{ hasInstallScript?: boolean }>(readJson(consumer, "package-lock.json").packages);
  expect(tree.filter(([, entry]) => entry.hasInstallScript)).toEqual([]);
});

test("--version is the package's version", () => {
  expect(mcpassay("--version").stdout).toBe(`${readJson(installed, "package.json").version}\n`);
});

test("the command's report fits the schema", () => {
  const { stdout, stderr } = mcpassay("notes-server", "--offline", "--format", "json");
  expect(stderr).toBe("");
  expect(closedSchemaFaults(JSON.parse(stdout))).toEqual([]);
});

test("the command finds the two input flaws of the example, and no third", () => {
  const { status, stdout } = mcpassay("notes-server", "--offline", "--format", "json");
  const [review] = (JSON.parse(stdout) as Report).reviews;
  const serious = review?.findings.filter(({ severity }) => severity !== "low" && severity !== "info");
  expect(serious?.filter(({ rule }) => rule.startsWith("input/")).map(({ rule, tools }) => [rule, ...tools])).toEqual([
    ["input/command-injection", "search_notes"],
    ["input/path-traversal", "read_note"],
  ]);
  expect([status, review?.verdict, review?.server.tools.length]).toEqual([1, "do-not-run", 5]);
});

test("what is loaded on demand is there: each format, the baseline, the rule set and explain", () => {
  fs.cpSync(path.join(consumer, "notes-server"), path.join(consumer, "leaky"), { recursive: true });
  fs.writeFileSync(path.join(consumer, "leaky/.env"), `A=${githubToken()}`);
  expect(mcpassay("leaky", "--offline", "--write-baseline", "baseline.json").status).toBe(0);
  for (const format of ["markdown", "html", "sarif"]) {
    const { status, stdout } = mcpassay("leaky", "--offline", "--baseline", "baseline.json", "--format", format);
    expect([status, stdout.includes("a GitHub token")]).toEqual([0, true]);
  }
  expect(mcpassay("explain", "ssrf").stdout).toMatch(/^input\/ssrf/);
});

test("a strict TypeScript program compiles against the library, and runs", () => {
  fs.writeFileSync(
    path.join(consumer, "use.ts"),
    `import { exitCode, type Report, RULES, renderHtml, renderMarkdown, renderSarif, review } from "mcpassay";
    const report: Report = await review("notes-server", { offline: true, needs: "read" });
    const texts: string[] = [renderHtml(report), renderMarkdown(report), renderSarif(report), RULES[0]?.guide.why ?? ""];
    if (texts.includes("") || exitCode(report) !== 1) throw new Error("no report");
    // @ts-expect-error The types are real: this is no verdict.
    report.reviews.some(({ verdict }) => verdict === "fine");
    console.log(report.reviews.map(({ subject }) => subject.name).join());`,
  );
  const flags = "--strict --exactOptionalPropertyTypes --module nodenext --target es2022".split(" ");
  expect(run(path.join(root, "node_modules/.bin/tsc"), ...flags, "use.ts")).toMatchObject({ status: 0, stdout: "" });
  expect(run(process.execPath, "use.js")).toMatchObject({ status: 0, stdout: "notes-server\n" });
});
