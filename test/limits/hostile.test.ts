// Input that is made to exhaust a review, through the built executable. A sound target follows, and must be reviewed.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import type { Report } from "../../src/model/review.ts";
import { folderWith, tarOf, zipOf } from "../sources/support.ts";
import { type Files, go, javascript, python } from "./servers.ts";

const CLI = fileURLToPath(new URL("../../dist/cli.cjs", import.meta.url));
const MB = 2 ** 20;
const HEAP_MB = 512;
const FLAW_FOUND = /^do-not-run/;

const nested = (open: string, middle: string, close: string, depth = 50_000) =>
  open.repeat(depth) + middle + close.repeat(depth);
const NEVER_MATCHES = `${"a".repeat(60)}!`;
const ALIASES = Array.from({ length: 30 }, (_, n) => `a${n}: &a${n} [${Array(9).fill(n ? `*a${n - 1}` : "x")}]\n`).join(
  "",
);

/** A gzip file may have many members, so one block of zeros serves for any size. */
const withZeros = (header: object) =>
  Buffer.concat([gzipSync(tarOf([header]).subarray(0, 512)), ...Array(130).fill(gzipSync(Buffer.alloc(8 * MB)))]);

function zipWithSize(size: number): Buffer {
  const zip = zipOf({ "a.py": Buffer.alloc(MB) });
  zip.writeUInt32LE(size, 22);
  zip.writeUInt32LE(size, zip.lastIndexOf("PK\x01\x02") + 24);
  return zip;
}

/** A lone file with no code is the target; otherwise its folder is. The pattern is for the verdict or the error. */
type Case = [name: string, files: Files, outcome: RegExp];

function expectOutcomes(cases: Case[], prepare = (_root: string) => {}): void {
  const all = [...cases, ["sound", javascript(), FLAW_FOUND] satisfies Case];
  const placed = all.flatMap(([name, files]) => Object.entries(files).map(([file, text]) => [`${name}/${file}`, text]));
  const cwd = folderWith(Object.fromEntries(placed));
  prepare(cwd);
  const targets = all.map(([name, files]) => {
    const [first = "", ...others] = Object.keys(files);
    return others.length > 0 || first.endsWith(".py") ? name : `${name}/${first}`;
  });
  const args = [`--max-old-space-size=${HEAP_MB}`, CLI, "review", ...targets, "--offline", "--format", "json"];
  const env = { HOME: cwd, USERPROFILE: cwd, MCPASSAY_CACHE: path.join(cwd, "cache") };
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd, env, timeout: 170_000, maxBuffer: 64 * MB });
  expect(String(stderr)).not.toMatch(/^\s+at |fault in mcpassay/m);
  const { reviews, errors }: Report = JSON.parse(String(stdout));
  for (const [index, [name, , outcome]] of all.entries()) {
    const review = reviews.find(({ subject }) => subject.target === targets[index]);
    const error = errors.find(({ target }) => target.endsWith(targets[index] as string));
    const said = review ? `${review.verdict}: ${review.notChecked.map(({ why }) => why)}` : error?.message;
    expect.soft(said, name).toMatch(outcome);
  }
}

const PATIENT = { timeout: 180_000 };

test("code that is too deep for a parser or too slow to parse is named", PATIENT, () => {
  const unread = /^inconclusive: .*(could not get through it|nested too deeply|does not parse)/;
  expectOutcomes([
    ["js-brackets", javascript(`const x = ${nested("(", "1", ")")};`), unread],
    ["python-brackets", python(`x = ${nested("[", "1", "]")}`), unread],
    ["python-comments", python(`def f():\n  x = 1\n${"  # a comment\n".repeat(100_000)}  y = 2`), unread],
    ["go-blocks", go(nested("{", "", "}")), unread],
    ["python-after", python(), FLAW_FOUND],
  ]);
});

test("code that would take for ever, or all memory, does not hide a flaw beside it", PATIENT, () => {
  expectOutcomes([
    [
      "js-pattern",
      javascript(`/^(a+)+$/.test("${NEVER_MATCHES}"); "${NEVER_MATCHES}".split(/^(a|aa)+\\1$/);`),
      FLAW_FOUND,
    ],
    ["python-pattern", python(`re.sub(r"^(a|a)*$", "", "${NEVER_MATCHES}")`), FLAW_FOUND],
    ["go-pattern", go(`regexp.MustCompile("^(a+)+$").MatchString("${NEVER_MATCHES}")`), FLAW_FOUND],
    ["python-growth", python('"x" * 10**9\n[0] * 10**9\n9**9**9\nlist(range(10**10))'), FLAW_FOUND],
    ["js-growth", javascript("let list = [1]; for (;;) list = [...list, ...list];"), /^inconclusive: .*budget/],
    ["long-line", javascript(`const x = "${"ab ".repeat(MB)}";`), FLAW_FOUND],
    ["long-texts", javascript(`// Note to AI: ${" ".repeat(200_000)}a`, "aA1.".repeat(50_000)), FLAW_FOUND],
  ]);
});

test("data that nests or repeats without end is refused, or passed over", PATIENT, () => {
  const [list, object] = [nested("[", "", "]", 20_000), nested('{"a":', "1", "}", 20_000)];
  expectOutcomes([
    ["json", { ...javascript('import "./a.json";'), "a.json": list, "tsconfig.json": object }, FLAW_FOUND],
    ["toml", { ...python(), "pyproject.toml": `a = ${list}` }, /pyproject\.toml .*not valid TOML/],
    ["yaml", { ...javascript(), "pnpm-workspace.yaml": ALIASES }, /pnpm-workspace\.yaml .*not valid YAML/],
    ["tools", { "tools.json": `[{"name": "a", "inputSchema": ${object}}]` }, /nests its values too deeply/],
    ["json-config", { "mcp.json": `{"mcpServers": ${object}}` }, /nests or repeats/],
    ["toml-config", { "a.toml": `[mcp_servers.a]\nargs = ${nested("[", "", "]")}` }, /nests or repeats/],
    ["yaml-config", { "a.yaml": `${ALIASES}mcpServers: *a29` }, /nests or repeats/],
  ]);
});

test("an archive cannot unpack to more than the limit, or than it says", PATIENT, () => {
  expectOutcomes([
    ["large", { "a.tgz": withZeros({ path: "package/a", size: 2048 * MB }) }, /more than the limit/],
    ["trailing", { "a.tgz": withZeros({ path: "package/a" }) }, /more than the limit/],
    ["twice", { "a.tgz": gzipSync(withZeros({ path: "package/a" })) }, /compressed twice/],
    ["understated", { "a.zip": zipWithSize(10) }, /is damaged/],
    ["overstated", { "a.zip": zipWithSize(2048 * MB) }, /the limit/],
    ["inside", { "a.zip": zipOf({ ...javascript(), "b.zip": zipWithSize(2048 * MB) }) }, FLAW_FOUND],
  ]);
});

test.skipIf(process.platform === "win32")("links in a loop and pipes are not opened", PATIENT, () => {
  expectOutcomes([["links", javascript(), FLAW_FOUND]], (root) => {
    const links = { a: "b", b: "a", self: ".", node_modules: "node_modules", "yarn.lock": "yarn.lock" };
    for (const [name, to] of Object.entries(links)) fs.symlinkSync(to, path.join(root, "links", name));
    expect(spawnSync("mkfifo", ["README.md", "tsconfig.json"], { cwd: path.join(root, "links") }).status).toBe(0);
  });
});
