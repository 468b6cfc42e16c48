import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { run } from "../../src/cli/run.ts";
import { blockFile } from "../../src/kill/blocks.ts";
import { fromPs, identify, isRunning } from "../../src/kill/processes.ts";
import { readRuns, runsFolder } from "../../src/kill/records.ts";
import { registerRun } from "../../src/kill/runs.ts";
import { stateFolder, writeRecord } from "../../src/state/folder.ts";
import { expectToFit } from "../lock/project.ts";
import { folderWith } from "../sources/support.ts";

const freshState = () => ({ MCPASSAY_STATE: folderWith({}) });
const jsonAt = (file: string) => JSON.parse(fs.readFileSync(path.resolve(import.meta.dirname, file), "utf8"));

async function kill(env, ...argv: string[]) {
  const said = [];
  const output = new PassThrough().on("data", (piece) => said.push(piece));
  const code = await run(["kill", ...argv], { stdout: output, stderr: output, env, cwd: "." });
  return { code, said: said.join("") };
}

async function tracked(pid: number) {
  const id = await identify(pid);
  onTestFinished(async () => void ((await isRunning(id)) && process.kill(pid, "SIGKILL")));
  return id;
}

/** Each process of a guarded server, by its role. */
async function guarded(name: string, env) {
  const outfile = path.join(folderWith({}), "runs.mjs");
  buildSync({ entryPoints: ["src/kill/runs.ts"], bundle: true, platform: "node", format: "esm", outfile });
  const args = [path.join(import.meta.dirname, "fixture.mjs"), "guard", pathToFileURL(outfile).href, name];
  const guard = spawn(process.execPath, args, { env: { ...env, GITHUB_TOKEN: "a-value" } });
  const processes = {};
  for await (const line of createInterface({ input: guard.stdout })) {
    const [role, pid] = JSON.parse(line);
    processes[role] = await tracked(pid);
    if (Object.keys(processes).length === (process.platform === "linux" ? 5 : 4)) break;
  }
  return { guard, processes };
}

async function running(processes) {
  const alive = await Promise.all(Object.values(processes).map(isRunning));
  return Object.keys(processes).filter((_, at) => alive[at]);
}

describe.skipIf(process.platform === "win32")("with real processes", { timeout: 60_000 }, () => {
  test("it ends every tree of that server and no other, blocks it, and says what to revoke", async () => {
    const env = freshState();
    const [first, second, other] = await Promise.all(["notes", "notes", "other"].map((name) => guarded(name, env)));
    const { code, said } = await kill(env, "notes");
    expect([code, await running(first.processes), await running(second.processes)]).toEqual([0, [], []]);
    expect(await running(other.processes)).toEqual(Object.keys(other.processes));
    expect(said).toMatch(/2 guards[\s\S]*kill notes --release[\s\S]*GITHUB_TOKEN.*github.com\/settings\/tokens/);

    const records = readRuns(env).map(({ run }) => run);
    expect([records.length, JSON.stringify(records).includes("a-value")]).toEqual([3, false]);
    for (const record of [...records, jsonAt("run-1.json")]) expectToFit("run", record);
    for (const file of [blockFile("notes", env), "block-1.json"]) expectToFit("block", jsonAt(file));

    const restart = () => registerRun({ name: "notes", credentials: [] }, env);
    await expect(restart()).rejects.toThrow("was stopped with mcpassay kill");
    expect((await kill(env, "notes")).said).toMatch(/was not running[\s\S]*GITHUB_TOKEN/);
    expect((await kill(env, "notes", "--release")).said).toContain("may start again");
    await restart();
    const kept = readRuns(env).filter(({ run }) => run.name === "notes");
    expect(kept.map(({ run }) => run.credentials.map(({ name }) => name))).toEqual([["GITHUB_TOKEN"]]);
  });

  test("it finds the server of a guard that was itself killed", async () => {
    const env = freshState();
    const { guard, processes } = await guarded("notes", env);
    guard.kill("SIGKILL");
    await once(guard, "exit");
    await kill(env, "notes");
    expect(await running(processes)).toEqual([]);
  });

  test("it ends a server that it cannot block, and says so", async () => {
    const env = freshState();
    const { processes } = await guarded("notes", env);
    fs.writeFileSync(path.dirname(blockFile("notes", env)), "");
    expect(await kill(env, "notes")).toEqual({ code: 2, said: expect.stringContaining("could not be blocked") });
    expect(await running(processes)).toEqual([]);
  });

  test("a process that has taken over a recorded pid is spared", async () => {
    const env = freshState();
    const stranger = await tracked(spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)", "notes"]).pid);
    const earlier = { ...jsonAt("run-1.json").guard, pid: stranger.pid };
    writeRecord(path.join(runsFolder(env), "a.json"), { ...jsonAt("run-1.json"), guard: earlier, server: earlier });
    expect((await kill(env, "notes-mcp")).said).toMatch(/was not running[\s\S]*NOTES_TOKEN/);
    expect(await isRunning(stranger)).toBe(true);
  });

  test.skipIf(!fs.existsSync("/bin/ps"))("ps, which macOS is asked through, gives the same process twice", async () => {
    const [own] = await fromPs(process.pid);
    expect(own).toMatchObject({ pid: process.pid, parent: process.ppid, started: expect.stringMatching(/\d\d:\d\d/) });
    expect(await fromPs()).toContainEqual(own);
  });
});

test("a name that no guard has run is no success, and the known ones are named", async () => {
  const env = freshState();
  writeRecord(path.join(runsFolder(env), "a.json"), jsonAt("run-1.json"));
  expect(await kill(env, "ntoes")).toEqual({ code: 3, said: expect.stringContaining("Guards have run: notes") });
});

test.each([
  [{ formatVersion: 2 }, /a.json cannot be read.* A newer mcpassay/],
  [{ guard: { pid: -1, started: "" } }, /a.json cannot be read/],
  [{ credentials: null }, /a.json cannot be read/],
])("a record with %j is named, and not acted on", async (fields, message) => {
  const env = freshState();
  writeRecord(path.join(runsFolder(env), "a.json"), { ...jsonAt("run-1.json"), ...fields });
  expect(await kill(env, "notes")).toEqual({ code: 2, said: expect.stringMatching(message) });
});

test("a block holds whatever its file says, and for any name", async () => {
  const env = freshState();
  const name = "../my notes";
  const restart = () => registerRun({ name, credentials: [] }, env);
  writeRecord(blockFile(name, env), jsonAt("block-1.json"));
  await expect(restart()).rejects.toThrow("mcpassay kill '../my notes' --release");
  fs.writeFileSync(blockFile(name, env), "");
  await expect(restart()).rejects.toThrow("was stopped with mcpassay kill");
});

test("a guard and a shell find the same folder, though only the shell has XDG_STATE_HOME", () => {
  expect(stateFolder({ HOME: "/h", XDG_STATE_HOME: "/x" }, "linux")).toBe(stateFolder({ HOME: "/h" }, "linux"));
});
