import fs from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { reviewIn, SHELL, serverWith } from "../config/servers.ts";
import { closedSchemaFaults } from "../report/schema.ts";
import { folderWith } from "../sources/support.ts";
import { semgrep } from "../tools.ts";

const rules = path.join(import.meta.dirname, "rules.yaml");
afterEach(() => vi.unstubAllEnvs());

function scriptAt(root: string, file: string, body: string): string {
  fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
  fs.writeFileSync(path.join(root, file), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path.join(root, file);
}

describe("with real Semgrep", { timeout: 120_000 }, () => {
  test("results are merged and marked, and the target has no say", async () => {
    const before =
      'const pick = () => "é" + Math.random(); // nosemgrep\nconst unused = () => [Math.random(), login("swordfish")];';
    const cwd = folderWith({
      ...serverWith({ search: SHELL, choose: "pick()" }, { before }),
      "dist/other.js": "Math.random();",
      "dist/app.min.js": "Math.random();".padEnd(1_100_000, " "),
      "test/a.js": "Math.random();",
      ".semgrepignore": "*",
      ".gitignore": "*",
    });
    const planted = ["bin", "node_modules/.bin"].map((it) =>
      path.dirname(scriptAt(cwd, `${it}/semgrep`, `touch ${cwd}/ran`)),
    );
    vi.stubEnv("PATH", [...planted, path.dirname(semgrep()), process.env.PATH].join(path.delimiter));

    const { code, stderr, review, report } = await reviewIn(cwd, [".", "--semgrep", rules]);
    const theirs = review?.findings.filter(({ scanner }) => scanner) ?? [];
    const briefs = theirs.map(({ rule, severity, location: { file, line, column }, scanner, tools }) =>
      [rule, severity, `${file}:${line}:${column}`, scanner?.reachable, ...tools].join(" "),
    );
    expect(briefs.sort()).toEqual([
      "semgrep/login-password medium server.js:6:38 false",
      "semgrep/weak-random high server.js:5:26 true choose",
      "semgrep/weak-random low test/a.js:1:1 false",
      "semgrep/weak-random medium dist/app.min.js:1:1 false",
      "semgrep/weak-random medium dist/other.js:1:1 false",
      "semgrep/weak-random medium server.js:6:23 false",
    ]);
    expect(review?.findings[0]).toMatchObject({ rule: "input/command-injection", alsoFoundBy: [{ rule: "shell" }] });
    expect(new Set(theirs.map(({ fingerprint }) => fingerprint)).size).toBe(theirs.length);
    expect(JSON.stringify(report)).not.toContain("swordfish");
    expect([code, stderr, fs.existsSync(`${cwd}/ran`), closedSchemaFaults(report)]).toEqual([1, "", false, []]);
  });

  test("rules that it refuses give its reason, and our own review", async () => {
    const cwd = folderWith({ ...serverWith({}, { folder: "s/" }), "r.yaml": "rules: [{ id: a }]" });
    const { code, stderr, review } = await reviewIn(cwd, ["s", "--semgrep", "r.yaml"], { MCPASSAY_SEMGREP: semgrep() });
    expect(stderr).toMatch(/^mcpassay: Semgrep failed: .*missing.*\n$/);
    expect([code, review?.scanners[0]?.status, review?.server.tools.length]).toEqual([2, "failed", 1]);
  });
});

describe("a Semgrep that does not answer", () => {
  const using = (body: string, ...flags: string[]) =>
    reviewIn(folderWith(serverWith({})), [".", "--semgrep", rules, ...flags], {
      MCPASSAY_SEMGREP: scriptAt(folderWith(), "semgrep", body),
    });

  test("it is missing", async () => {
    vi.stubEnv("PATH", folderWith());
    const { code, stderr } = await reviewIn(folderWith(serverWith({})), [".", "--semgrep", rules]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^mcpassay: Semgrep was not found on PATH.*\n$/)]);
  });

  test("it fails, having been told to send nothing", async () => {
    const { code, stderr } = await using('echo "$SEMGREP_SEND_METRICS $4 $5" >&2; exit 7');
    expect([code, stderr]).toEqual([2, "mcpassay: Semgrep failed: off --metrics=off --disable-version-check.\n"]);
  });

  test("it hangs, and leaves no copy behind", async () => {
    const note = path.join(folderWith(), "folder");
    const { code, stderr } = await using(`pwd > ${note}; sleep 100`, "--semgrep-timeout", "2");
    expect([code, stderr]).toEqual([2, expect.stringContaining("Semgrep did not finish in 2 seconds")]);
    expect(fs.existsSync(fs.readFileSync(note, "utf8").trim())).toBe(false);
  });
});

test.each([
  ["gone.yaml", "the Semgrep rules 'gone.yaml' do not exist"],
  ["auto", "need its metrics on"],
  ["p/default", "With --offline, give a file or folder of rules"],
])("--semgrep %s is refused before the review", async (given, message) => {
  const result = await reviewIn(folderWith(), [".", "--semgrep", given]);
  expect(result).toMatchObject({ code: 2, report: undefined, stderr: expect.stringContaining(message) });
});
