import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadBundle } from "../../src/isolation/compiled.ts";

function setUp() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-test-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const [file, cache] = [path.join(folder, "bundle.cjs"), path.join(folder, "cache")];
  const build = (answer: string) => {
    fs.writeFileSync(`${file}.new`, `module.exports = () => "${answer}";`);
    fs.renameSync(`${file}.new`, file);
  };
  const run = (where = cache) => {
    const bundle = loadBundle<() => string>(file, where);
    const answer = bundle.exports();
    bundle.save?.();
    return answer;
  };
  const stored = () => path.join(cache, fs.readdirSync(cache)[0] ?? "");
  build("one…");
  return { file, cache, build, run, stored, inode: () => fs.statSync(stored()).ino };
}

test("compiled code is written once", () => {
  const { run, inode } = setUp();
  run();
  const first = inode();
  expect(run()).toBe("one…");
  expect(inode()).toBe(first);
});

test("each use of a bundle keeps its own code", () => {
  const { run, file, cache } = setUp();
  run();
  expect(loadBundle(file, cache).save).toBeUndefined();
  expect(loadBundle(file, cache, "guard").save).toBeDefined();
});

test("a new bundle of the same length does not get the old code", () => {
  const { run, build } = setUp();
  run();
  build("two…");
  expect(run()).toBe("two…");
});

const SPOILERS: Record<string, (file: string) => void> = {
  "cut off": (file) => fs.truncateSync(file, 10),
  damaged: (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(0xff, 150)),
  ...(process.getuid && { "writable by others": (file: string) => fs.chmodSync(file, 0o666) }),
};

test.each(Object.entries(SPOILERS))("code that is %s is replaced", (_, spoil) => {
  const { run, stored, inode } = setUp();
  run();
  const first = inode();
  spoil(stored());
  expect(run()).toBe("one…");
  expect(inode()).not.toBe(first);
});

test("a cache that cannot be written costs nothing but time", () => {
  const { run, file } = setUp();
  expect(run(path.join(file, "below-a-file"))).toBe("one…");
});

test("the code of earlier copies does not pile up", () => {
  const { run, cache } = setUp();
  fs.mkdirSync(cache);
  for (let day = 1; day <= 30; day++) {
    fs.writeFileSync(path.join(cache, `old-${day}`), "");
    fs.utimesSync(path.join(cache, `old-${day}`), day * 86_400, day * 86_400);
  }
  run();
  const left = fs.readdirSync(cache);
  expect(left).toHaveLength(16);
  expect(left).toContain("old-30");
  expect(left).not.toContain("old-15");
  expect(left.some((name) => name.startsWith("bundle-"))).toBe(true);
});
