import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { fileNumbers, fileOf, serverFolder } from "../../src/audit/format.ts";
import { readLog } from "../../src/audit/read.ts";
import { AuditLog } from "../../src/audit/write.ts";
import { readKey } from "../../src/lock/key.ts";
import { command } from "../cli/harness.ts";
import { KEY_ENV } from "../lock/approve.ts";
import { expectToFit } from "../lock/project.ts";
import { Place, tool } from "./support.ts";

const textOf = (file: string) => fs.readFileSync(new URL(file, import.meta.url), "utf8");
const SAMPLE = textOf("log-1.jsonl").trimEnd().split("\n");
const key = readKey(KEY_ENV);
const place = new Place();
let logs = 0;

function log(text: string, flags: string[] = [], env = KEY_ENV) {
  const folder = serverFolder(place.at(`logs-${++logs}`), "server");
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(fileOf(folder, 1), text);
  return command(["log", "server", "--log", path.dirname(folder), ...flags], { env });
}
const file = (lines: string[]) => `${lines.join("\n")}\n`;

describe("the frozen sample of version 1", () => {
  test("fits the schema, is intact, and is printed", async () => {
    for (const line of SAMPLE) expectToFit("log", JSON.parse(line));
    const { code, stdout, stderr } = await log(file(SAMPLE));
    expect([code, stderr]).toEqual([0, `The log is intact. Lines checked: ${SAMPLE.length}.\n`]);
    expect(stdout).toMatch(/Z {2}server {2}call {5}echo \{"text":"hello"\}\n/);
    expect((await log(file(SAMPLE), ["--format", "json", "--last", "2"])).stdout).toBe(file(SAMPLE.slice(-2)));
    expect((await log(file(SAMPLE), ["--refused"])).stdout).toMatch(/^(.*(blocked|refusal).*\n){2}$/);
  });

  test("is still intact after an editor has saved it", async () => {
    expect((await log(`\uFEFF${SAMPLE.join("\r\n")}`)).code).toBe(0);
  });

  test("shows any line that was changed, removed, repeated or moved", async () => {
    for (const [at, line] of SAMPLE.slice(0, -1).entries()) {
      const changes = [
        SAMPLE.with(at, line.replace('"time":"2', '"time":"1')),
        SAMPLE.with(at, line.slice(0, 80)),
        SAMPLE.toSpliced(at, 1),
        SAMPLE.toSpliced(at, 0, line),
        SAMPLE.toSpliced(at, 2, SAMPLE[at + 1] ?? "", line),
      ];
      for (const lines of changes) expect(await log(file(lines), ["--verify"])).toMatchObject({ code: 1 });
    }
  });

  test("shows a whole run that was removed, a cut end, and another key", async () => {
    const second = SAMPLE.findLastIndex((it) => it.includes('"event":"start"'));
    expect((await log(file(SAMPLE.slice(second)))).stderr).toContain("the line before this one was removed");
    expect((await log(file(SAMPLE.slice(0, -1)))).stderr).toContain("has no stop line");
    expect((await log(file(SAMPLE), [], { MCPASSAY_LOCK_KEY: "some other key, also made up" })).code).toBe(1);
  });
});

test("a run in a later format asks for an update, and hides no change to another line", async () => {
  const second = SAMPLE.findLastIndex((it) => it.includes('"event":"start"'));
  const lines = SAMPLE.map((it, at) => (at < second ? it.replace('"formatVersion":1', '"formatVersion":2') : it));
  const { code, stderr } = await log(file(lines));
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^.*:1: a newer mcpassay .* Update mcpassay\n$/)]);
  expect((await log(file(lines).replace(/"time":"2(?=.*\n$)/, '"time":"1'))).code).toBe(1);
});

test("what a guard writes today fits the schema, and is safe to print", async () => {
  const own = new Place().approve({ tools: [tool("echo")] });
  const peer = own.guard(own.scripted({ tools: [tool("echo"), tool("added\u009b2J")] }));
  await peer.names();
  await peer.call("echo", { password: "made-up-1", long: "x".repeat(50_000), last: "\u001b[2J\u202e" });
  await peer.call("added");
  await peer.close();
  const { records } = own.log();
  for (const record of records) expectToFit("log", record);
  expect(records[2].arguments).toEqual({
    password: "[masked]",
    long: expect.stringMatching(/^x{1000}… /),
    last: "\u001b[2J\u202e",
  });
  for (const format of ["terminal", "json"]) {
    const { stdout } = await command(["log", "--format", format], { env: own.env });
    expect(stdout.split("\n")).toHaveLength(records.length + 1);
    expect(stdout + peer.stderr).toMatch(/^[\n -~…]+$/);
  }
});

test("a write that was cut off at any byte spoils neither the lines before it nor the next run", () => {
  const last = SAMPLE.at(-1) ?? "";
  for (let length = 1; length <= last.length; length += length < 20 || length > last.length - 5 ? 1 : 17) {
    const next = new AuditLog(place.at(`cut-${length}`), "server", key);
    fs.mkdirSync(next.folder, { recursive: true });
    fs.writeFileSync(fileOf(next.folder, 1), file(SAMPLE.slice(0, -1)) + last.slice(0, length));
    const faults = () => [...readLog(next.folder, key)].filter(({ kind }) => kind === "fault");
    expect(faults()).toEqual([]);
    next.write({ event: "stop", reason: "a test" });
    next.close();
    expect(faults()).toEqual([]);
  }
});

test("rotation keeps the newest files and their chains, and a missing file shows", () => {
  const rotation = { fileBytes: 2000, files: 3 };
  const writers = [0, 1].map(() => new AuditLog(place.at("rotated"), "server", key, rotation));
  for (let call = 0; call < 100; call++) {
    writers[call % 2]?.write({ event: "call", id: `${call}`, method: "tools/call", name: "echo" });
  }
  for (const writer of writers) writer.close();
  const folder = writers[0]?.folder ?? "";
  const faults = () => [...readLog(folder, key, rotation)].flatMap((it) => (it.kind === "fault" ? [it.what] : []));
  const [oldest = 0, ...newer] = fileNumbers(folder);
  expect([oldest > 5, newer.length, faults()]).toEqual([true, 2, []]);
  fs.rmSync(fileOf(folder, oldest));
  expect(faults()).toEqual(["this file is missing"]);
});

test("lines cut from the end of a run that ended show, until rotation takes that run away", () => {
  const rotation = { fileBytes: 1000, files: 2 };
  const [first, second] = [0, 1].map(() => new AuditLog(place.at("ended"), "server", key, rotation));
  const folder = first?.folder ?? "";
  const faults = () => [...readLog(folder, key, rotation)].flatMap((it) => (it.kind === "fault" ? [it.what] : []));
  first?.write({ event: "start", pid: 1, target: "a test", sandbox: false });
  const { size } = fs.statSync(fileOf(folder, 1));
  first?.write({ event: "stop", reason: "a test" });
  expect(faults()).toEqual([]);
  fs.truncateSync(fileOf(folder, 1), size);
  expect(faults()).toEqual(["this line was removed from the log"]);
  for (let call = 0; call < 20; call++) second?.write({ event: "call", id: "1", method: "tools/call", name: "echo" });
  for (const writer of [first, second]) writer?.close();
  expect(faults()).toEqual([]);
});

test("a missing or empty log is an error, not an intact one", async () => {
  expect((await log("")).code).toBe(2);
  const { code, stderr } = await command(["log", "nobody"], { env: place.env });
  expect([code, stderr]).toEqual([2, expect.stringContaining("there is no audit log of nobody")]);
});
