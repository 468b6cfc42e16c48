// A damaged file is read, or refused in the reader's own words. Any other error is a fault.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { fileOf } from "../../src/audit/format.ts";
import { readLog } from "../../src/audit/read.ts";
import { Analyser } from "../../src/isolation/analyser.ts";
import { readLock, signatureProblem } from "../../src/lock/file.ts";
import { readKey } from "../../src/lock/key.ts";
import { readPolicies } from "../../src/lock/policy/read.ts";
import { ConfigError } from "../../src/model/errors.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { reportOn } from "../../src/review/report.ts";
import { TraceReader } from "../../src/sandbox/watch/trace.ts";
import { enter } from "../clients/support.ts";
import { KEY_ENV } from "../lock/approve.ts";
import { folderWith, tarOf } from "../sources/support.ts";
import { anyPlace, damaged, damagedText, runs } from "./damage.ts";
import { BESIDE, SAMPLES } from "./samples.ts";

const sample = (file: string) => fs.readFileSync(new URL(`../${file}`, import.meta.url), "utf8");
const key = readKey(KEY_ENV);

const analyser = new Analyser();
afterAll(() => analyser.close());

async function expectAnswer(target: string, cwd: string): Promise<void> {
  const report = await reportOn([target], { cwd, offline: true, cache: false, onProgress() {} }, analyser);
  expect(report.reviews.length + report.errors.length + (report.warnings?.length ?? 0)).toBeGreaterThan(0);
  expect(JSON.stringify(report).match(/.{0,200}(fault in mcpassay|internal error).{0,200}/)?.[0]).toBeUndefined();
  renderMarkdown(report);
}

test.each(SAMPLES)("a review answers whatever became of %s", async (name, text, beside) => {
  enter();
  const cwd = folderWith(beside ? BESIDE[beside] : {});
  fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
  const property = fc.asyncProperty(damaged(text), (content) => {
    fs.writeFileSync(path.join(cwd, name), content);
    return expectAnswer(beside ? "." : name, cwd);
  });
  await fc.assert(property, runs(8));
});

test("a review answers whatever became of a tar archive", async () => {
  enter();
  const cwd = folderWith();
  const whole = tarOf(Object.entries(BESIDE.npm).map(([name, body]) => ({ path: `package/${name}`, body })));
  const property = fc.asyncProperty(fc.nat(156), fc.nat(255), anyPlace, fc.boolean(), (at, byte, end, isCut) => {
    const bytes = Buffer.from(whole)
      .fill(byte, at, at + 1)
      .fill(" ", 148, 156);
    // With a right checksum, the damaged header is believed.
    const sum = bytes.subarray(0, 512).reduce((total, one) => total + one);
    bytes.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
    fs.writeFileSync(path.join(cwd, "a.tar"), isCut ? bytes.subarray(0, end % bytes.length) : bytes);
    return expectAnswer("a.tar", cwd);
  });
  await fc.assert(property, runs(20));
});

function readOrRefused<Result>(file: string, text: string, read: (file: string) => Result): Result | undefined {
  fs.writeFileSync(file, text);
  try {
    return read(file);
  } catch (error) {
    expect(error).toBeInstanceOf(ConfigError);
  }
}

test("a lock's entry is trusted only as it was signed", () => {
  const [file, text] = [path.join(folderWith(), "mcpassay.lock"), sample("lock/sample-1.lock")];
  const trustedIn = (content: string) =>
    readOrRefused(file, content, readLock)
      ?.servers.filter((server) => !signatureProblem(server, key))
      .map((server) => ({ ...server, signature: null })) ?? [];
  const signed = trustedIn(text);
  expect(signed).not.toEqual([]);
  const property = fc.property(damaged(text), (content) => {
    expect(signed).toEqual(expect.arrayContaining(trustedIn(content)));
  });
  fc.assert(property, runs(100));
});

test("a damaged policy is refused, or allows no tool but by a plain true", () => {
  const file = path.join(folderWith(), "mcpassay.policy.jsonc");
  const text = sample("lock/sample-1.policy.jsonc").replace(/^ *\/\/.*\n/gm, "");
  const property = fc.property(damaged(text), (content) => {
    for (const policy of readOrRefused(file, content, () => readPolicies(file, {}))?.values() ?? [])
      for (const { allow } of policy.tools.values()) expect(allow).toBeTypeOf("boolean");
  });
  fc.assert(property, runs(100));
});

test("a log gives no changed record without a fault", () => {
  const folder = folderWith();
  const lines = sample("guard/log-1.jsonl").trimEnd().split("\n");
  const records = lines.map((line) => JSON.parse(line));
  const edits = lines.map((line, at) => damaged(line).map((changed) => lines.with(at, changed)));
  const property = fc.property(fc.oneof(...edits), (changed) => {
    fs.writeFileSync(fileOf(folder, 1), `${changed.join("\n")}\n`);
    const entries = [...readLog(folder, key)];
    if (entries.some(({ kind }) => kind === "fault")) return;
    for (const entry of entries) if (entry.kind === "record") expect(records).toContainEqual(entry.record);
  });
  fc.assert(property, runs(100));
});

test("a damaged line of a trace costs no later line", () => {
  const hex = (text: string) => Buffer.from(text).toString("hex").replace(/../g, "\\x$&");
  const start = ["/launcher", "/server"].map((it) => `7 execve("${hex(it)}", ["${hex(it)}"], 0x1 /* 2 vars */) = 0\n`);
  const calls = `7 clone(child_stack=NULL, flags=SIGCHLD <unfinished ...>
8 execve("${hex("/a")}", ["${hex("a")}"], 0x1 /* 2 vars */) = 0
7 <... clone resumed>) = 3 /* 8 in strace's PID NS */
8 connect(3<${hex("s")}>, {sa_family=AF_INET, sin_port=htons(80), sin_addr=inet_addr("${hex("127.0.0.1")}")}, 16) = 0
8 connect(3<${hex("s")}>, {sa_family=AF_UNIX, sun_path=@"${hex("a")}"}, 16) = -1 ENOENT (No such file)
8 renameat(AT_FDCWD<${hex("/")}>, "${hex("a")}", AT_FDCWD<${hex("/")}>, "${hex("b")}") = 0
8 fchdir(3<${hex("/d")}>) = 0
8 openat(AT_FDCWD<${hex("/d")}>, "${hex("a")}", O_RDWR) = 3<${hex("/d/a")}>`;
  const property = fc.property(damagedText(calls), (text) => {
    const events: unknown[] = [];
    const reader = new TraceReader(
      "/launcher",
      "/",
      (event) => events.push(event),
      () => {},
    );
    reader.read(`${start.join("")}${text}\n7 unlink("${hex("/last")}") = 0\n`);
    expect(events.at(-1)).toMatchObject({ kind: "file", path: "/last", access: "delete" });
  });
  fc.assert(property, runs(200));
});
