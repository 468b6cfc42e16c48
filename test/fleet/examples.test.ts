// Runs the scripts of the Action and of the examples as they are written.
import fs from "node:fs";
import path from "node:path";
import { expect, test, vi } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { readList } from "../../src/fleet/list.ts";
import { folderWith, programs } from "../sources/support.ts";
import { CLI, FLEET, ROOT, readIn, start } from "./support.ts";

vi.setConfig({ testTimeout: 180_000 });

interface Step {
  id?: string;
  name?: string;
  run?: string;
  env?: Record<string, string>;
}

const ACTION = parse(readIn(ROOT, "action.yml"));
const WORKFLOW = parse(readIn(ROOT, "examples/fleet/github-workflow.yml"));
const FILES = { ...FLEET, "servers.txt": "clean\nflawed\nsecond\n" };
const scriptsOf = (steps: Step[]) => steps.filter(({ run }) => run);
const pathWith = (bin: string) => `${bin}${path.delimiter}${process.env.PATH}`;
const withMcpassay = () =>
  pathWith(
    programs({ mcpassay: `[ "$1" = review ] && set -- "$@" --offline\nexec "${process.execPath}" "${CLI}" "$@"` }),
  );

/** As a runner does. An expression that `values` does not have is a mistake in the file. */
function runStep({ run = "", env = {} }: Step, cwd: string, values: Record<string, string>, more: object) {
  const filled = Object.entries(env).map(([name, expression]) => {
    const value = values[/^\$\{\{ (.*) \}\}$/.exec(expression)?.[1] ?? ""];
    expect(value, expression).toBeDefined();
    return [name, value];
  });
  const args = ["--noprofile", "--norc", "-eo", "pipefail", "-c", run];
  return start("bash", args, cwd, { ...Object.fromEntries(filled), ...more }).ended;
}

async function runAction(cwd: string, inputs: Record<string, string>) {
  const temp = folderWith({ output: "", path: "", summary: "" });
  const runner = {
    GITHUB_ACTION_PATH: ROOT,
    RUNNER_TEMP: temp,
    GITHUB_OUTPUT: path.join(temp, "output"),
    GITHUB_PATH: path.join(temp, "path"),
    GITHUB_STEP_SUMMARY: path.join(temp, "summary"),
    MCPASSAY_CACHE: path.join(temp, "cache"),
  };
  const given = Object.entries<{ default: string }>(ACTION.inputs).map(([name, it]) => [
    `inputs.${name}`,
    { offline: "true", ...inputs }[name] ?? it.default,
  ]);
  const outputs = () =>
    Object.fromEntries(
      readIn(temp, "output")
        .split("\n")
        .map((line) => line.split(/=(.*)/)),
    );
  let [code, log] = [0, ""];
  // The build is the one that these tests run on.
  for (const step of scriptsOf(ACTION.runs.steps).filter(({ name }) => name !== "Build mcpassay")) {
    const values = { ...Object.fromEntries(given), "steps.review.outputs.exit-code": outputs()["exit-code"] };
    const ended = await runStep(step, cwd, values, { ...runner, PATH: pathWith(readIn(temp, "path").trim() || temp) });
    [code, log] = [ended.code, log + ended.stdout + ended.stderr];
    if (code !== 0) break;
  }
  return { code, log, outputs: outputs(), summary: readIn(temp, "summary") };
}

test("no script has an expression in its text", () => {
  const steps = [ACTION.runs, ...Object.values<{ steps: Step[] }>(WORKFLOW.jobs)].flatMap((it) => scriptsOf(it.steps));
  expect(steps.length).toBeGreaterThan(5);
  expect(steps.filter(({ run }) => /\$\{\{/.test(run ?? ""))).toEqual([]);
});

test("the Action writes SARIF and a summary, and then fails on a flaw", async () => {
  const { code, outputs, summary } = await runAction(folderWith(FILES), { target: " clean\r\n\nflawed\n" });
  expect([code, outputs["exit-code"]]).toEqual([1, "1"]);
  const { results } = JSON.parse(fs.readFileSync(outputs["sarif-file"], "utf8")).runs[0];
  expect(results.map(({ ruleId }: { ruleId: string }) => ruleId)).toContain("input/command-injection");
  expect(summary).toContain("do not run");
});

test("the Action passes a clean server, and takes its inputs as data", async () => {
  const cwd = folderWith(FILES);
  const odd = "$(touch ran) `touch ran`; '\"*";
  fs.renameSync(path.join(cwd, "clean"), path.join(cwd, odd));
  const { code, outputs } = await runAction(cwd, { target: odd, "sarif-file": `${odd}.sarif` });
  expect([code, outputs["sarif-file"]]).toEqual([0, `${odd}.sarif`]);
  expect(fs.existsSync(path.join(cwd, "ran"))).toBe(false);
});

test.each([
  [{ target: "--live" }, "cannot start with a hyphen"],
  [{ target: " " }, "target is empty"],
  [{ target: "clean", offline: "yes" }, "takes true or false"],
  [{ target: "clean", "fail-on": "grave", "sarif-file": "old.sarif" }, "--fail-on takes"],
])("the Action refuses %j, and has nothing to upload", async (inputs, words) => {
  const { code, log, outputs } = await runAction(folderWith({ ...FILES, "old.sarif": "{}" }), inputs);
  expect([code, log, outputs["sarif-file"]]).toEqual([2, expect.stringContaining(words), undefined]);
});

test("the workflow's shards succeed, and its merge gives the verdict and the changes", async () => {
  const cwd = folderWith({ ...FILES, summary: "" });
  const runner = { PATH: withMcpassay(), GITHUB_STEP_SUMMARY: path.join(cwd, "summary") };
  const codesOf = async (steps: Step[], values = {}) => {
    const codes = [];
    for (const step of scriptsOf(steps)) codes.push((await runStep(step, cwd, values, runner)).code);
    return codes;
  };
  const { review, merge } = WORKFLOW.jobs;
  const shards: number[] = review.strategy.matrix.shard;
  for (const shard of shards) {
    const values = { "matrix.shard": String(shard), "strategy.job-total": String(shards.length) };
    expect(await codesOf(review.steps, values)).toEqual([0]);
  }
  expect(await codesOf(merge.steps)).toEqual([0, 1]);
  expect(readIn(cwd, "summary")).toContain("3 servers from 3 targets");
  await codesOf(merge.steps);
  expect(readIn(cwd, "fleet.html")).toContain("no change");
});

test("the Indexed Job's pods succeed, and the merge gives the verdict", async () => {
  const cwd = folderWith(FILES);
  const [review, merge] = ["review", "merge"].map((name) =>
    parseAllDocuments(readIn(ROOT, `examples/fleet/kubernetes-${name}.yaml`))
      .map((it) => it.toJS())
      .find(({ kind }) => kind === "Job"),
  );
  const runPod = (job: typeof review, more = {}) => {
    const [{ command, env = [] }] = job.spec.template.spec.containers;
    const own = Object.fromEntries(env.map(({ name, value }: Record<string, string>) => [name, value]));
    return start(command[0], command.slice(1), cwd, { ...own, LIST: "servers.txt", PATH: withMcpassay(), ...more })
      .ended;
  };
  expect(review.spec.completionMode).toBe("Indexed");
  for (let index = 0; index < review.spec.completions; index++)
    expect((await runPod(review, { JOB_COMPLETION_INDEX: String(index) })).code).toBe(0);
  expect(await runPod(merge)).toMatchObject({ code: 1, stdout: expect.stringContaining("3 servers from 3 targets") });
  expect((await runPod(merge)).stdout).toContain("no change");
});

test("the example list is read as five targets", () => {
  expect(readList("examples/fleet/servers.txt", ROOT)).toEqual(Array(5).fill(expect.stringMatching(/^\w+:\S+$/)));
});
