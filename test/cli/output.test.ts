import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { command, Screen } from "./harness.ts";

let cwd: string;
const inside = (name: string) => path.join(cwd, name);

beforeEach(() => {
  cwd = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-output-"));
  fs.writeFileSync(inside("old.txt"), "old", { mode: 0o600 });
});
afterEach(() => fs.rmSync(cwd, { recursive: true }));

test("the report replaces the file, with its mode kept and no colour", async () => {
  const setting = { cwd, stdout: new Screen({ isTTY: true }), env: { FORCE_COLOR: "1" } };
  expect(await command(["a", "--output", "old.txt"], setting)).toMatchObject({ code: 0, stdout: "", stderr: "" });
  expect(fs.readFileSync(inside("old.txt"), "utf8")).toBe((await command(["a"])).stdout);
  expect(fs.statSync(inside("old.txt")).mode & 0o777).toBe(0o600);
  expect(fs.readdirSync(cwd)).toEqual(["old.txt"]);
});

test.each([
  ["a.html", [], /^<!doctype/i],
  ["a.sarif.json", [], /"runs"/],
  ["a.json", ["--format", "terminal"], /^── /],
])("%s with %j gets the format that is meant", async (name, flags, start) => {
  await command(["a", "--output", name, ...flags], { cwd });
  expect(fs.readFileSync(inside(name), "utf8")).toMatch(start);
});

test.each([
  ["missing/report.json", "its folder does not exist"],
  ["old.txt/report.json", "its folder does not exist"],
  [".", "it is a folder"],
  ["x".repeat(300), "the name is too long"],
])("%s is refused before the review starts", async (name, reason) => {
  const result = await command(["a", "--output", name], { cwd });
  expect(result).toMatchObject({ code: 2, stderr: `mcpassay: cannot write ${name}: ${reason}\n` });
  expect(result.review).not.toHaveBeenCalled();
});

test("a review that fails leaves the old file as it was", async () => {
  const { code } = await command(["a", "--output", "old.txt"], { cwd, review: () => Promise.reject(new Error("x")) });
  expect([code, fs.readdirSync(cwd), fs.readFileSync(inside("old.txt"), "utf8")]).toEqual([2, ["old.txt"], "old"]);
});

test("a link is replaced, not written through", async () => {
  fs.symlinkSync("old.txt", inside("report.txt"));
  await command(["a", "--output", "report.txt"], { cwd });
  expect(fs.readFileSync(inside("old.txt"), "utf8")).toBe("old");
  expect(fs.readFileSync(inside("report.txt"), "utf8")).toContain("clock-mcp");
});

test("- is stdout", async () => {
  expect((await command(["a", "--output", "-"], { cwd })).stdout).toContain("clock-mcp");
});
