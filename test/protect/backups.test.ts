import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { stateFolder } from "../../src/state/folder.ts";
import { expectToFit } from "../lock/project.ts";
import { desk } from "./support.ts";

const FILE = "home/.cursor/mcp.json";
const SAMPLE = JSON.parse(fs.readFileSync(path.join(import.meta.dirname, "backups-1.json"), "utf8"));
const ORIGINAL = Object.values(SAMPLE.backups)[1];

function deskWith(backups: Record<string, string>, config = SAMPLE.config) {
  const machine = desk({ [FILE]: config });
  const name = createHash("sha256").update(machine.at(FILE)).digest("hex").slice(0, 24);
  const folder = path.join(stateFolder(machine.env), "backups", name);
  fs.mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(backups)) fs.writeFileSync(path.join(folder, file), text);
  return { ...machine, about: () => JSON.parse(fs.readFileSync(path.join(folder, "about.json"), "utf8")) };
}

test("the frozen sample of version 1 gives the very bytes back, and what is written today fits the schema", async () => {
  const machine = deskWith(SAMPLE.backups);
  expectToFit("backups", machine.about());
  expect((await machine.protect(["--yes", "--undo"])).code).toBe(0);
  expect(machine.read(FILE)).toBe(ORIGINAL);
  expect(machine.about().config).toBe(machine.at(FILE));
  expectToFit("backups", machine.about());
});

test.each([[[]], [["--undo"]]])("a later version asks for an update, and %j changes nothing", async (flags) => {
  const machine = deskWith({ "about.json": '{ "formatVersion": 2 }' }, ORIGINAL);
  expect(await machine.protect(["--yes", ...flags])).toEqual({
    code: 2,
    said: expect.stringContaining("Update mcpassay"),
  });
  expect([machine.read(FILE), machine.about()]).toEqual([ORIGINAL, { formatVersion: 2 }]);
});
