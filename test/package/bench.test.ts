import { expect, test } from "vitest";
import { measure, peakMemory } from "../../bench/measure.mjs";
import { missedTargets } from "../../bench/targets.mjs";

const results = (ratios: number[], megabytes = 100) => ratios.map((ratio) => ({ ratio, megabytes }));

test.each([
  [results([5, 10, 100], 1024), []],
  [results([5, 11, 12]), ["the median review takes over 10 bare starts"]],
  [results([5, 5, 101]), ["a review takes over 100 bare starts"]],
  [results([5], 1025), ["a review takes over 1024 MB"]],
])("targets, case %#", (measured, missed) => {
  expect(missedTargets(measured)).toEqual(missed);
});

test("peak memory counts a child process", async () => {
  const child = "globalThis.held = Buffer.alloc(200 * 2 ** 20, 1); setTimeout(() => {}, 1000)";
  const parent = `require("node:child_process").spawnSync(process.execPath, ["-e", ${JSON.stringify(child)}])`;
  expect(await peakMemory(["-e", parent])).toBeGreaterThan(200 * 2 ** 20);
});

test("a crash is not taken for a quick review", () => {
  expect(() => measure(["-e", "throw new Error('broken')"])).toThrow(/^exit 1/);
});
