import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";

const cli = path.resolve(import.meta.dirname, "../../dist/cli.cjs");
// Each one adds an error to the JSON report, which grows far past what a pipe holds.
const targets = Array.from({ length: 1000 }, (_, index) => `./missing-${"x".repeat(150)}-${index}`);

function start() {
  const child = spawn(process.execPath, [cli, ...targets, "--offline", "--format", "json"], { stdio: "pipe" });
  return { stdout: child.stdout, stderr: text(child.stderr), closed: once(child, "close") };
}

test("a large report arrives whole through a pipe", async () => {
  const { stdout, stderr, closed } = start();
  expect(JSON.parse(await text(stdout)).errors).toHaveLength(targets.length);
  expect((await stderr).trimEnd().split("\n")).toHaveLength(targets.length);
  expect(await closed).toEqual([2, null]);
});

test("a reader that leaves early adds no error", async () => {
  const { stdout, stderr, closed } = start();
  stdout.destroy();
  expect((await stderr).split("\n").filter((line) => !line.includes("missing-"))).toEqual([""]);
  expect(await closed).toEqual([2, null]);
});
