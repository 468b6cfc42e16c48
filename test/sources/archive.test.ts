import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { create } from "tar";
import { beforeEach, expect, test, vi } from "vitest";
import { SOURCE_LIMITS } from "../../src/model/source-limits.ts";
import { entrySegments } from "../../src/sources/archive/entry-path.ts";
import { folderWith, isolateSettings, packageAt, packed, tarOf } from "./support.ts";

let home = "";
beforeEach(() => {
  home = isolateSettings();
});

const manifest = { path: "package/package.json", body: { name: "notes", version: "1.0.0" } };
const unpack = (bytes, name = "notes.tgz") => packageAt(name, { cwd: folderWith({ [name]: bytes }) });
const read = (pkg, file) => fs.readFileSync(path.join(pkg.root, file), "utf8");

test.each([
  ["notes.tgz", { gzip: true, prefix: "package" }, ["package.json", "lib"]],
  ["notes.TAR.GZ", { gzip: true, prefix: "./releases/notes-main" }, ["package.json", "lib"]],
  ["notes.tar", {}, ["."]],
  ["flat.tar", {}, ["package.json", "lib"]],
])("%s is unpacked to its package", async (name, options, members) => {
  const long = `lib/${"é".repeat(70)}.js`;
  const cwd = folderWith({ "package.json": manifest.body, [long]: "code" });
  const file = path.join(folderWith(), name);
  await create({ ...options, cwd, file }, members);
  const pkg = await packageAt(file);
  expect(pkg).toMatchObject({ name: "notes", version: "1.0.0", files: [long, "package.json"], skipped: [] });
  expect(read(pkg, long)).toBe("code");
});

test("of two entries for one file the later wins, under any top folder, as when npm installs it", async () => {
  const pkg = await unpack(
    tarOf([manifest, { path: "package/a.js", body: "decoy" }, { path: "x/a.js", body: "real" }]),
  );
  expect(read(pkg, "a.js")).toBe("real");
});

test("no entry or link reaches outside the package, and the notes survive in the cache", async () => {
  const outside = folderWith({ "secret.js": "secret" });
  const archive = tarOf([
    manifest,
    { path: "package/../../escape.js", body: "x" },
    { path: "package/..\\..\\escape.js", body: "x" },
    { path: `${outside}/absolute.js`, body: "x" },
    { path: "package/door", type: "SymbolicLink", linkpath: outside },
    { path: "package/door/through.js", body: "x" },
    { path: "package/hard.js", type: "Link", linkpath: `${outside}/secret.js` },
    { path: "package/pipe", type: "FIFO" },
  ]);
  const pkg = await unpack(archive);
  expect(pkg.files).toEqual(["door/through.js", "package.json"]);
  expect(pkg.skipped).toHaveLength(6);
  expect(fs.readdirSync(outside)).toEqual(["secret.js"]);
  expect(fs.readdirSync(home, { recursive: true }).filter((it) => it.includes("escape"))).toEqual([]);
  expect(await unpack(archive)).toEqual(pkg);
});

const whole = tarOf([manifest, { path: "package/a.js", body: "x".repeat(5000) }]);
const flipped = (bytes, index) =>
  Buffer.from(bytes).fill(bytes.at(index) ^ 1, bytes.length + index, bytes.length + index + 1);

test.each([
  ["a cut-off gzip", gzipSync(whole).subarray(0, -20), "is cut off"],
  ["a tar cut inside a file", whole.subarray(0, 2000), "is cut off"],
  ["a tar cut between files", whole.subarray(0, 1024), "is cut off"],
  ["a cut-off tar in a whole gzip", gzipSync(whole.subarray(0, 2048)), "is cut off"],
  ["a wrong checksum", flipped(gzipSync(whole), -6), "is damaged"],
  ["an empty file", Buffer.alloc(0), "is not a tar archive"],
  ["a web page", Buffer.from("<html>".repeat(200)), "is not a tar archive"],
  ["two layers of gzip", gzipSync(gzipSync(whole)), "is compressed twice"],
  ["a file under a file", tarOf([manifest, { path: "package/package.json/a" }]), "a file and a folder share a name"],
  ["two manifests", tarOf([{ path: "package.json" }, { path: "web/package.json" }]), "both at its top and one folder"],
  ["too many bytes", tarOf([{ path: "package/a.bin", size: 2 ** 31 }]), "more than the limit of 1024 MB"],
  ["too large a script", tarOf([{ path: "package/a.js", size: 2 ** 27 }]), "over the limit of 64 MB"],
  ["too deep a path", tarOf([{ path: `package/${"d/".repeat(70)}a.js` }]), "deeper than the limit of 64"],
])("%s is refused in one line, and leaves nothing in the cache", async (_name, bytes, message) => {
  const error = await unpack(bytes).catch((it) => it);
  expect([error.name, error.message]).toEqual(["TargetError", expect.stringContaining(message)]);
  expect(fs.readdirSync(path.join(home, "cache"), { recursive: true }).sort()).toEqual(["packages", "unpacking"]);
});

test("too many entries are refused", async () => {
  const entry = tarOf([{ path: "package/a" }]).subarray(0, 512);
  const archive = gzipSync(Buffer.alloc(512 * (SOURCE_LIMITS.entries + 1), entry), { level: 1 });
  await expect(unpack(archive)).rejects.toThrow("more than the limit of 100,000 files");
});

test("runs that race share one copy, and a half-deleted copy is replaced", async () => {
  const archive = packed({ "package.json": manifest.body, "a.js": "code" });
  const packages = await Promise.all([1, 2, 3].map(() => unpack(archive)));
  expect(new Set(packages.map((pkg) => pkg.root)).size).toBe(1);
  fs.rmSync(packages[0].root, { recursive: true });
  expect(read(await unpack(archive), "a.js")).toBe("code");
  expect(fs.readdirSync(path.join(home, "cache/unpacking"))).toEqual([]);
});

test("a cache that cannot be written names the way out", async () => {
  vi.stubEnv("MCPASSAY_CACHE", path.join(folderWith({ file: "" }), "file"));
  await expect(unpack(whole)).rejects.toThrow("Set MCPASSAY_CACHE to another folder");
});

test.each(["linux", "win32"])("on %s, every path that is accepted stays inside", (platform) => {
  const paths = platform === "win32" ? path.win32 : path.posix;
  const root = paths.resolve("/cache/files");
  const piece = fc.constantFrom("..", ".", "/", "\\", "a", "package/", "C:", " ", "nul", "\0", "é");
  const property = fc.property(fc.string({ unit: piece }), fc.nat(2), (entryPath, strip) => {
    const segments = entrySegments(entryPath, strip, platform) ?? [];
    expect(paths.resolve(root, ...segments)).toBe([root, ...segments].join(paths.sep));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
