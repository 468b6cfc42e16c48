import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { escapeRegex } from "../../src/util/escape-regex.ts";
import { timerDelay } from "../../src/util/timer-delay.ts";
import { DRAFT_NAME, writePrivate, writeWhole } from "../../src/util/whole-file.ts";

describe("writing a file whole", () => {
  let folder: string;
  let file: string;
  beforeEach(() => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), "mcpassay-whole-"));
    file = path.join(folder, "file");
  });
  afterEach(() => fs.rmSync(folder, { recursive: true }));

  test.each([["ab"], [Buffer.from("ab")], [["a", "b"]]])("takes %j", (contents) => {
    writeWhole(file, contents, { flush: true });
    expect(fs.readFileSync(file, "utf8")).toBe("ab");
    expect(fs.readdirSync(folder)).toEqual(["file"]);
  });

  test("a failure leaves the old file, and no draft", () => {
    fs.writeFileSync(file, "old");
    const beforeRename = (draft: string) => {
      expect(path.basename(draft)).toMatch(DRAFT_NAME);
      throw new Error("refused");
    };
    expect(() => writeWhole(file, "new", { beforeRename })).toThrow("refused");
    expect(fs.readFileSync(file, "utf8")).toBe("old");
    expect(fs.readdirSync(folder)).toEqual(["file"]);
  });

  test.skipIf(process.platform === "win32")("a private file and its folders are closed to others", () => {
    writePrivate(path.join(file, "inner"), "");
    expect([file, path.join(file, "inner")].map((it) => fs.statSync(it).mode & 0o777)).toEqual([0o700, 0o600]);
  });
});

test("an escaped text matches itself, whatever the flags", () => {
  fc.assert(
    fc.property(fc.string(), fc.constantFrom("", "u", "v"), (text, flags) => {
      expect(new RegExp(escapeRegex(text), flags).exec(text)?.[0]).toBe(text);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a delay of years does not fire at once", async () => {
  const years = setTimeout(timerDelay(1e12), "years", { ref: false });
  expect(await Promise.race([years, setTimeout(20, "soon")])).toBe("soon");
});
