import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { removeFolder } from "../../src/sources/folders.ts";
import { folderWith } from "./support.ts";

test.runIf(process.platform === "linux")("folders that are nested past the longest path are removed", () => {
  const top = folderWith();
  const nest = 'for (let i = 0; i < 60; i++) { fs.mkdirSync("d".repeat(200)); process.chdir("d".repeat(200)); }';
  execFileSync(process.execPath, ["-e", nest], { cwd: top });
  removeFolder(top);
  expect(fs.existsSync(top)).toBe(false);
});
