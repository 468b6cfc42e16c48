import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Analyser } from "../../src/isolation/analyser.ts";

const built = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-test-"));
const worker = path.join(built, "worker.mjs");

beforeAll(() =>
  build({
    absWorkingDir: import.meta.dirname,
    entryPoints: { worker: "scripted-worker.ts", analyser: "../../src/isolation/analyser.ts" },
    outdir: built,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    format: "esm",
    platform: "node",
  }),
);
afterAll(() => fs.rmSync(built, { recursive: true }));

const request = (files, launch = {}) => ({ package: { files }, launch, unparseable: [] });
const factsOf = (outcome) => outcome.analysis.servers[0];

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container with no init, an ended orphan is never collected.
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

describe.each([
  ["as this system allows", undefined],
  ["in a thread", true],
])("%s", (_name, inThread) => {
  function start(options = {}) {
    const analyser = new Analyser({ worker, inThread, ...options });
    onTestFinished(() => analyser.close());
    return analyser;
  }

  test("one child serves many requests, however large, and ends on close", async () => {
    const steps = [];
    const analyser = start({ onProgress: (step) => steps.push(step) });
    const launch = { args: ["é\n𝒳".repeat(300_000)] };
    const first = factsOf(await analyser.analyse(request(["a.js"], launch)));
    const second = factsOf(await analyser.analyse(request(["b.js"])));
    expect(first.launch).toEqual(launch);
    expect(second.pid).toBe(first.pid);
    expect(steps).toEqual(["read a.js", "read b.js"]);
    await analyser.close();
    // An idle child is killed, but not waited for.
    await expect.poll(() => isRunning(first.pid), { timeout: 30_000 }).toBe(false);
  });

  test("the child has a deep stack and none of the user's environment", async () => {
    vi.stubEnv("NODE_OPTIONS", "--require ./missing.js");
    vi.stubEnv("SOME_TOKEN", "s3cret");
    onTestFinished(() => vi.unstubAllEnvs());
    const { env, depth } = factsOf(await start().analyse(request([])));
    expect(env.filter((name) => /TOKEN|NODE_OPTIONS/.test(name))).toEqual([]);
    expect(depth).toBeGreaterThan(25_000); // Node's own stack holds about 10,000 such calls.
  });

  test("a file on which a parser's WebAssembly traps is left out, by a new child", async () => {
    const analyser = start();
    const { pid } = factsOf(await analyser.analyse(request([])));
    const outcome = await analyser.analyse(request(["trap", "a.py", "caught trap"]));
    expect(outcome.unparseable).toEqual(["trap", "caught trap"]);
    expect(factsOf(outcome).pid).not.toBe(pid);
  });

  test("a file that kills the parser is left out, a few times at most", async () => {
    const analyser = start();
    const outcome = await analyser.analyse(request(["a.js", "crash1", "b.js", "crash2"]));
    expect(outcome).toMatchObject({ analysis: {}, unparseable: ["crash1", "crash2"] });
    const many = Array.from({ length: 9 }, (_, i) => `crash${i}`);
    expect((await analyser.analyse(request(many))).failure).toBe("the parser crashed on more than 5 files");
  });

  test.each([
    ["die", /^its process died \(/],
    ["throw", /^it hit an internal error \(TypeError: no such value\)$/],
  ])("after %s, the failure is told and the next request is served", async (file, failure) => {
    const analyser = start();
    expect(await analyser.analyse(request([file]))).toEqual({
      failure: expect.stringMatching(failure),
      unparseable: [],
    });
    expect(await analyser.analyse(request([]))).toHaveProperty("analysis");
  });

  test("an analysis that never ends is stopped", async () => {
    expect((await start({ timeLimitMs: 1000 }).analyse(request(["hang"]))).failure).toBe("it was stopped after 1 s");
  });

  test.each(["SIGINT", "SIGKILL"])("a busy child does not outlive a parent that gets %s", async (signal) => {
    const script = `
      const { Analyser } = await import("${pathToFileURL(path.join(built, "analyser.mjs"))}");
      let told = false;
      const onProgress = (step) => { if (/^\\d/.test(step) && !told) { told = true; console.log(step); } };
      await new Analyser({ ...${JSON.stringify({ worker, inThread })}, onProgress }).analyse(${JSON.stringify(request(["busy"]))});`;
    const parent = spawn(process.execPath, ["--input-type=module", "-e", script]);
    const pid = Number((await once(parent.stdout, "data"))[0]);
    expect(isRunning(pid)).toBe(true);
    parent.kill(signal);
    await expect.poll(() => isRunning(pid), { timeout: 30_000 }).toBe(false);
  });
});

test.each(["missing.js", "no/folder.js"])("a child that cannot start (%s) is a failure, not a hang", async (file) => {
  const analyser = new Analyser({ worker: path.join(built, file) });
  expect((await analyser.analyse(request([]))).failure).toMatch(/^its process (died|could not be started)/);
  await analyser.close();
});
