import { execFile, type StdioOptions, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CORE_CASES } from "./core-cases.ts";
import { processesWith, sleepers, uniqueSleep, until } from "./helpers.ts";

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-driver-"));
const driver = path.join(folder, "driver.cjs");
// Root's Node may be where no other user can reach it.
const program = isRoot && !process.execPath.startsWith("/usr/") ? path.join(folder, "node") : process.execPath;
const unprivileged = { ...(isRoot && { uid: NOBODY, gid: NOBODY }), cwd: folder, env: { HOME: folder } };

beforeAll(async () => {
  await build({
    entryPoints: [path.join(import.meta.dirname, "driver.ts")],
    bundle: true,
    platform: "node",
    outfile: driver,
  });
  if (program !== process.execPath) fs.copyFileSync(process.execPath, program);
  for (const file of [folder, driver]) fs.chmodSync(file, 0o755);
});
afterAll(() => fs.rmSync(folder, { recursive: true }));

describe("as the user who runs the tests", () => {
  for (const [name, run] of Object.entries(CORE_CASES)) test(name, run);
});

if (isRoot) {
  test.each(Object.keys(CORE_CASES))("as a user who is not root, %s", async (name) => {
    const { stdout } = await promisify(execFile)(program, [driver, "case", name], unprivileged);
    expect(stdout).toBe(`passed as ${NOBODY}\n`);
  });
}

test("a descriptor that mcpassay inherited does not reach a command", () => {
  const name = "a command has a clean environment, no privileges and no other process in sight";
  const fd = fs.openSync(folder, "r");
  // Node itself keeps the low ones from being inherited.
  const stdio: StdioOptions = ["ignore", "pipe", "pipe", ...Array(60).fill("ignore"), fd];
  const { stdout } = spawnSync(program, [driver, "case", name], { stdio, encoding: "utf8" });
  fs.closeSync(fd);
  expect(stdout).toContain("passed");
});

describe.each([["this user", {}], ...(isRoot ? [["a user who is not root", unprivileged] as const] : [])])(
  "as %s",
  (_, user) => {
    test.each([
      ["watch", "SIGINT"],
      ["watch", "SIGKILL"],
      ["confine", "SIGKILL"],
    ] as const)("nothing survives when a process that holds a sandbox to %s gets %s", async (job, signal) => {
      const seconds = uniqueSleep();
      const holder = spawn(program, [driver, job, seconds], { ...user, stdio: "ignore" });
      try {
        await until(() => sleepers(seconds) === 2);
        const inside = descendantsOf(String(holder.pid));
        expect(inside.length).toBeGreaterThan(6);
        holder.kill(signal);
        await until(() => !inside.some(isAlive));
        await until(() => processesWith(seconds).length === 0);
      } finally {
        holder.kill("SIGKILL");
      }
    });
  },
);

test("nothing survives a kill while the sandbox is being made", async () => {
  const inside: string[] = [];
  for (const size of [1, 2, 3, 3, 3, 4, 6]) {
    const holder = spawn(program, [driver, "watch", uniqueSleep()], { stdio: "ignore" });
    let made: string[] = [];
    // With no pause, since the moments that matter last a millisecond.
    for (const deadline = Date.now() + 20_000; made.length < size && Date.now() < deadline; ) {
      made = descendantsOf(String(holder.pid));
    }
    holder.kill("SIGKILL");
    expect(made.length).toBeGreaterThanOrEqual(size);
    inside.push(...made);
  }
  await until(() => !inside.some(isAlive));
});

function aboutProcess(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, "utf8");
  } catch {
    return "";
  }
}

const isAlive = (pid: string) => /^State:\s+[^Z\s]/m.test(aboutProcess(`${pid}/status`));

function descendantsOf(pid: string): string[] {
  const children = aboutProcess(`${pid}/task/${pid}/children`).split(" ").filter(Boolean);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}
