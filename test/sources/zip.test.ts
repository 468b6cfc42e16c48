import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { SOURCE_LIMITS } from "../../src/model/source-limits.ts";
import { hold } from "../../src/sources/eviction.ts";
import { contentOf, folderWith, isolateSettings, packageAt, wheelOf, zipOf } from "./support.ts";

let home = "";
beforeEach(() => {
  home = isolateSettings();
});

const unpack = (bytes, name = "notes.zip") => packageAt(name, { cwd: folderWith({ [name]: bytes }) });
const asLink = (to) => [to, { os: 3, attrs: 0o120777 << 16 }];

test("a wheel is laid out as pip installs it", async () => {
  const files = { "app/é.py": "", "app/linked.py": asLink("code"), "notes-1.0.data/purelib/extra.py": "" };
  const pkg = await unpack(wheelOf("notes", "1.0", files), "notes-1.0-py3-none-any.whl");
  expect(pkg).toMatchObject({ name: "notes", version: "1.0", ecosystem: "pypi", skipped: [] });
  expect(pkg.files.filter((it) => it.endsWith(".py"))).toEqual(["app/linked.py", "app/é.py", "extra.py"]);
});

test("compiled Python that a wheel ships is named", async () => {
  const pkg = await unpack(wheelOf("notes", "1.0", { "app/__pycache__/a.cpython-312.pyc": "" }));
  expect(pkg.skipped).toMatchObject([{ what: "app/__pycache__/" }]);
});

test("no entry or link reaches outside the package", async () => {
  const outside = folderWith();
  const names = ["top/../../escape.py", "top\\..\\..\\escape.py", `${outside}/escape.py`, "top/door/in.py", "top/a.py"];
  const pkg = await unpack(zipOf({ "top/door": asLink(outside), ...Object.fromEntries(names.map((it) => [it, "x"])) }));
  expect([pkg.files, pkg.skipped.length, fs.readdirSync(outside)]).toEqual([["a.py", "door/in.py"], 4, []]);
});

const whole = zipOf({ "a.py": "print(1)\n".repeat(100) });
const directory = whole.indexOf("PK\x01\x02");
function patched(offset, value) {
  const copy = Buffer.from(whole);
  copy.writeUInt32LE(value, offset);
  return copy;
}

test.each([
  ["a cut-off zip", whole.subarray(0, -10), "is cut off"],
  ["a wrong checksum", patched(directory + 16, 1), "is damaged"],
  ["more bytes than it says", patched(directory + 24, 10), "is damaged"],
  ["too many bytes", patched(directory + 24, 2 ** 31), "more than the limit of 1024 MB"],
  ["too large a script", patched(directory + 24, 2 ** 27), "over the limit of 64 MB"],
  ["a second name", patched(30, Buffer.from("b.py").readUInt32LE()), "gives one entry two names"],
  ["encryption", patched(directory + 8, 0x80001), "is encrypted"],
  ["too deep a path", zipOf({ [`${"d/".repeat(70)}a.py`]: "" }), "deeper than the limit of 64"],
])("%s is refused in one line, and leaves nothing in the cache", async (_name, bytes, message) => {
  const error = await unpack(bytes).catch((it) => it);
  expect([error.name, error.message]).toEqual(["TargetError", expect.stringContaining(message)]);
  expect(fs.readdirSync(path.join(home, "cache"), { recursive: true }).sort()).toEqual(["packages", "unpacking"]);
});

test("a changed byte gives an error or no wrong content", async () => {
  const property = fc.asyncProperty(fc.nat(whole.length - 1), fc.nat(255), async (offset, value) => {
    const result = await unpack(Buffer.from(whole).fill(value, offset, offset + 1)).catch((it) => it);
    if (result instanceof Error) expect(result.name).toBe("TargetError");
    else for (const file of result.files) expect(contentOf(result, file)).toBe("print(1)\n".repeat(100));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("a cache past its size drops what was used longest ago, but not what a process holds", async () => {
  const folders = [];
  for (const [index, name] of ["recent", "held", "oldest"].entries()) {
    const folder = path.dirname((await unpack(zipOf({ [`${name}.py`]: "" }))).root);
    folders.push(folder);
    // Sparse, so that it takes no room.
    fs.writeFileSync(path.join(folder, "large"), "");
    fs.truncateSync(path.join(folder, "large"), SOURCE_LIMITS.cacheBytes * 0.6);
    if (name === "held") hold(folder);
    fs.utimesSync(folder, new Date(), new Date(Date.now() - (index + 1) * 86_400_000));
  }
  fs.rmSync(path.join(home, "cache/sizes.json"));
  await unpack(whole);
  expect(folders.map((it) => fs.existsSync(it))).toEqual([true, true, false]);
});

test("the cache drops what has been unused for a month, and nothing that is not its own", async () => {
  const [old, used] = [await unpack(zipOf({ "old.py": "" })), await unpack(whole)].map((pkg) => path.dirname(pkg.root));
  const foreign = path.join(home, "cache/packages/mine");
  fs.mkdirSync(foreign);
  for (const folder of [old, used, foreign]) fs.utimesSync(folder, new Date(0), new Date(0));
  await unpack(whole);
  await unpack(zipOf({ "soon.py": "" }));
  expect(fs.existsSync(old), "the cache is looked through only once an hour").toBe(true);
  fs.utimesSync(path.join(home, "cache/sizes.json"), new Date(0), new Date(0));
  await unpack(zipOf({ "new.py": "" }));
  expect([old, used, foreign].map((it) => fs.existsSync(it))).toEqual([false, true, true]);
});
