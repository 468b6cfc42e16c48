// The real command, with its real workers.
import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import type { Report } from "../../src/model/review.ts";
import { SHELL, serverWith } from "../config/servers.ts";
import { folderWith, startRegistry } from "../sources/support.ts";
import { faultsAgainst } from "./schemas.ts";
import { childrenOf, cli, FLEET, isRunning, readIn, startCli, timeless } from "./support.ts";

vi.setConfig({ testTimeout: 180_000 });

const FROM = ["--from", "servers.txt"];
const JSON_FORMAT = ["--format", "json"];
const targetsOf = (json: string) => (JSON.parse(json) as Report).reviews.map(({ subject }) => subject.target);
const cacheFiles = (cwd: string, folder: string) => fs.readdirSync(path.join(cwd, "cache", folder));

/** A registry that never answers about `npm:stuck`, and tells when it is asked. */
async function stuckRegistry(onAsked: () => void = () => {}) {
  const registry = await startRegistry({ asDefault: false });
  registry.intercept = (name: string) => name === "stuck" && (onAsked() ?? true);
  return { registry, env: { npm_config_registry: registry.url } };
}

test("three shards merged equal one run, which equals the ordinary report of the same targets", async () => {
  const cwd = folderWith(FLEET);
  const flags = ["--offline", "--no-cache", ...JSON_FORMAT];
  const whole = await cli([...FROM, ...flags, "--workers", "1"], cwd);
  expect(whole.code).toBe(2);
  expect(targetsOf(whole.stdout)).toEqual(["clean", "flawed", "snake/server.py", "empty", "second"]);

  const ordinary = await cli(["clean", "flawed", "missing", "snake/server.py", "empty", "second", ...flags], cwd);
  expect(timeless(whole.stdout)).toBe(timeless(ordinary.stdout));

  for (const index of [1, 2, 3]) {
    await cli([...FROM, ...flags, "--shard", `${index}/3`, "--output", `${index}.json`], cwd);
    const shard = JSON.parse(readIn(cwd, `${index}.json`));
    expect(faultsAgainst("shard", shard)).toEqual([]);
    expect(shard.shard.targets.length).toBeGreaterThan(0);
  }
  const merged = await cli(["merge", "3.json", "1.json", "2.json", ...JSON_FORMAT], cwd);
  expect({ ...merged, stdout: timeless(merged.stdout) }).toEqual({ ...whole, stdout: timeless(whole.stdout) });
  expect(cacheFiles(cwd, "fleets")).toEqual([]);
  expect(fs.existsSync(path.join(cwd, "cache/results"))).toBe(false);
});

test("a warm worker gives the review that a new process gives", async () => {
  const fixtures = path.resolve(import.meta.dirname, "../fixtures");
  const targets = ["js", "python", "go"].flatMap((language) =>
    fs
      .readdirSync(path.join(fixtures, language))
      .slice(0, 2)
      .map((name) => path.join(fixtures, language, name)),
  );
  const cwd = folderWith();
  const flags = ["--offline", "--no-cache", ...JSON_FORMAT];
  const reviewsOf = async (args: string[]) =>
    (JSON.parse((await cli([...args, ...flags], cwd)).stdout) as Report).reviews.map((it) => ({
      ...it,
      durationMs: 0,
    }));
  const cold = [];
  for (const target of targets) cold.push(...(await reviewsOf([target])));
  expect(cold.flatMap(({ server }) => server.tools).length).toBeGreaterThan(targets.length);
  expect(await reviewsOf([...targets, "--workers", "1"])).toEqual(cold);
});

test("a package that crashes the parser, and one that kills its worker, cost the others nothing", async () => {
  const deep = `${"[".repeat(200_000)}${"]".repeat(200_000)}`;
  const cwd = folderWith({
    ...FLEET,
    ...serverWith({}, { folder: "crashing/", before: `const nested = ${deep};` }),
    "servers.txt": "clean\ncrashing\nnpm:stuck\nflawed\n",
  });
  const killed: number[] = [];
  const { env } = await stuckRegistry(() => {
    for (const worker of childrenOf(run.child.pid)) {
      killed.push(worker, ...childrenOf(worker));
      process.kill(worker, "SIGKILL");
    }
  });
  const run = startCli([...FROM, ...JSON_FORMAT, "--workers", "1"], cwd, env);
  const { code, stdout } = await run.ended;
  const report: Report = JSON.parse(stdout);
  expect(report.reviews.map(({ verdict }) => verdict)).toEqual(["safe-local", "inconclusive", "do-not-run"]);
  expect(JSON.stringify(report.reviews[1]?.notChecked)).toContain("the parser could not get through it");
  expect(report.errors).toEqual([{ target: "npm:stuck", message: expect.stringContaining("died (SIGKILL)") }]);
  expect(code).toBe(2);
  await expect.poll(() => killed.filter(isRunning), { timeout: 30_000 }).toEqual([]);
});

test("a target that stalls is stopped, and the next is still tried", async () => {
  const { env, registry } = await stuckRegistry();
  registry.intercept = () => true;
  const args = ["npm:stuck", "npm:stuck-too", "--workers", "1", "--target-timeout", "1", ...JSON_FORMAT];
  const { errors }: Report = JSON.parse((await cli(args, folderWith(), env)).stdout);
  const message = expect.stringContaining("stopped after 1 s");
  expect(errors).toEqual(["npm:stuck", "npm:stuck-too"].map((target) => ({ target, message })));
});

test("the others go past a stalled target; a stop leaves no process, and the run resumes", async () => {
  const cwd = folderWith({ ...FLEET, "servers.txt": "npm:stuck\nclean\nflawed\n" });
  const { env, registry } = await stuckRegistry();
  const args = [...FROM, ...JSON_FORMAT, "--workers", "2"];
  const run = startCli(args, cwd, env);
  const journal = () => path.join(cwd, "cache/fleets", cacheFiles(cwd, "fleets")[0] ?? "");
  const lines = () => fs.readFileSync(journal(), "utf8").split("\n").slice(0, -1);
  await expect.poll(() => lines().length, { timeout: 120_000 }).toBe(2);
  const processes = childrenOf(run.child.pid).flatMap((worker) => [worker, ...childrenOf(worker)]);
  expect(processes.length).toBeGreaterThan(1);
  run.child.kill("SIGINT");
  expect(await run.ended).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/after 2 of 3 targets.*--resume/),
  });
  await expect.poll(() => processes.filter(isRunning), { timeout: 30_000 }).toEqual([]);
  expect(lines().flatMap((line) => faultsAgainst("journal", JSON.parse(line)))).toEqual([]);

  // What was finished is not read again, and a line that a power cut tore is passed over.
  fs.rmSync(path.join(cwd, "flawed"), { recursive: true });
  fs.appendFileSync(journal(), '{"target":"npm:stuck","formatVer');
  registry.intercept = null;
  registry.publish("stuck", "1.0.0");
  const otherOptions = await cli(["--needs", "read", "--resume", ...args], cwd, env);
  expect(otherOptions.stderr).toContain("starting anew");
  const resumed = await cli(["--resume", ...args], cwd, env);
  expect(resumed.stderr).toContain("resuming after 2 of 3 targets");
  expect(targetsOf(resumed.stdout)).toEqual(["npm:stuck", "clean", "flawed"]);
  expect(resumed.code).toBe(1);
  expect(cacheFiles(cwd, "fleets")).toEqual([expect.stringContaining(".last.")]);
});

test("a second run analyses only new content, and says what changed", async () => {
  const cwd = folderWith({ ...FLEET, "servers.txt": "clean\nsecond\n" });
  const first = await cli([...FROM, "--offline"], cwd);
  expect(first).toMatchObject({ code: 0, stdout: expect.not.stringContaining("Since") });
  const inodes = () => cacheFiles(cwd, "results").map((name) => fs.statSync(path.join(cwd, "cache/results", name)).ino);
  const before = inodes();
  expect(before).toHaveLength(2);

  fs.writeFileSync(path.join(cwd, "clean/server.js"), serverWith({ search: SHELL })["server.js"] ?? "");
  const second = await cli([...FROM, "--offline", "--output", "fleet.csv"], cwd);
  expect(second.code).toBe(1);
  expect(second.stdout).toMatch(/Since .* UTC: 1 worse\n$/);
  expect(readIn(cwd, "fleet.csv")).toMatch(/^1,clean,.*do-not-run.*worse.*other content under the same version/m);
  expect(inodes()).toHaveLength(3);
  expect(inodes()).toEqual(expect.arrayContaining(before));
});

test("a worker reads the user's own files once, and not for each target", async () => {
  const cwd = folderWith({ ...FLEET, "config.json": { formatVersion: 1 }, "servers.txt": "npm:gone\nclean\n" });
  const registry = await startRegistry({ asDefault: false });
  registry.intercept = () => void fs.rmSync(path.join(cwd, "config.json"), { force: true });
  const args = [...FROM, ...JSON_FORMAT, "--config", "config.json", "--workers", "1"];
  const { stdout } = await cli(args, cwd, { npm_config_registry: registry.url });
  expect(fs.existsSync(path.join(cwd, "config.json"))).toBe(false);
  expect(targetsOf(stdout)).toEqual(["clean"]);
});

test("a mistake in the config stops the run, and is said once", async () => {
  const cwd = folderWith({ ...FLEET, "config.json": "{}" });
  expect(await cli([...FROM, "--config", "config.json", "--workers", "2"], cwd)).toEqual({
    code: 2,
    stdout: "",
    stderr: 'mcpassay: config.json:1: the file needs "formatVersion": 1\n',
  });
});
