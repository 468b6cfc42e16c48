import { expect, test } from "vitest";
import { QUESTIONS } from "../../src/checks/review/questions.ts";
import { RULES } from "../../src/index.ts";
import { aReport, FULL_REVIEW } from "../report/reviews.ts";
import { command } from "./harness.ts";

test.each([
  ["markdown", /^# /],
  ["html", /^<!doctype html>/i],
  ["sarif", /"version": "2\.1\.0"/],
])("--format %s, with the same exit code", async (format, start) => {
  const result = await command(["a", "--format", format], { report: aReport([FULL_REVIEW]) });
  expect(result).toMatchObject({ code: 1, stdout: expect.stringMatching(start) });
});

test("each option reaches the review", async () => {
  const flags =
    "a --needs read -c c --baseline b --semgrep r --semgrep s --semgrep-timeout 5 --pypi-index i --go-proxy p";
  const { review } = await command(flags.split(" "), { env: { MCPASSAY_SEMGREP: "/opt/semgrep" } });
  expect(review.mock.calls[0]?.[1]).toMatchObject({
    needs: "read",
    config: "c",
    baseline: "b",
    semgrep: { rules: ["r", "s"], program: "/opt/semgrep", timeLimitSeconds: 5 },
    pypiIndex: "i",
    goProxy: "p",
  });
});

test("explain lists every rule", async () => {
  const { code, stdout } = await command(["explain"], { env: { COLUMNS: "200" } });
  expect([code, RULES.filter(({ id }) => !stdout.includes(id))]).toEqual([0, []]);
});

test.each(["secret/hardcoded", "hardcoded", "e1"])("explain %s", async (name) => {
  const { code, stdout, review } = await command(["explain", name]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^secret\/hardcoded .*mirrors/s)]);
  expect(review).not.toHaveBeenCalled();
});

test("explain knows every item of the checklist, also one that no rule answers", async () => {
  for (const id of Object.keys(QUESTIONS)) expect([id, (await command(["explain", id])).code]).toEqual([id, 0]);
  expect((await command(["explain", "b7"])).stdout).toContain(`B7  ${QUESTIONS.B7}`);
});

test.each([[["-f", "CSV"]], [["-o", "review.csv"]]])("%j outside a fleet is told the way to a CSV", async (flags) => {
  const { code, stderr, review } = await command(["a", ...flags]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--from")]);
  expect(review).not.toHaveBeenCalled();
});

test("explain suggests a rule for a slip", async () => {
  const stderr = expect.stringContaining("(did you mean input/path-traversal");
  expect(await command(["explain", "input/path-traversel"])).toMatchObject({ code: 2, stdout: "", stderr });
});

test("help names the commands, and each has its own", async () => {
  expect((await command(["help"])).stdout).toMatch(/Commands:\n {2}review .*\n {2}explain /);
  expect((await command(["help", "explain"])).stdout).toMatch(/^Usage: mcpassay explain/);
});
