import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { SOURCE_LIMITS } from "../../src/model/source-limits.ts";
import { cacheFolder } from "../../src/sources/cache-folder.ts";
import { folderWith, isolateSettings, packageAt } from "./support.ts";

const posix = test.skipIf(process.platform === "win32");

describe("a folder", () => {
  test("is listed in order, without .git and node_modules", async () => {
    const root = folderWith({
      "package.json": '\uFEFF{\r\n"name": "notes",\r\n"version": "1.2.3"\r\n}\r\n',
      "src/b.ts": "",
      "a é.js": "",
      ".git/config": "",
      "src/node_modules/x/index.js": "",
    });
    expect(await packageAt(".", { cwd: root })).toEqual({
      name: "notes",
      version: "1.2.3",
      ecosystem: "npm",
      root,
      files: ["a é.js", "package.json", "src/b.ts"],
      dependencies: {},
      skipped: [],
    });
    expect((await packageAt("package.json", { cwd: root })).entry).toBeUndefined();
  });

  test("is named after itself where the manifest's fields are of no use", async () => {
    const root = folderWith({ "app/package.json": { name: 7, version: {}, dependencies: [], workspaces: "x" } });
    expect(await packageAt("app", { cwd: root })).toMatchObject({ name: "app", version: null });
  });

  posix("keeps links that stay inside, and names what it leaves out", async () => {
    const base = folderWith({ "secret.js": "", "app/lib/a.js": "" });
    const root = path.join(base, "app");
    const links = {
      "out.js": "../secret.js",
      up: "..",
      "in.js": "lib/a.js",
      alias: "lib",
      "lib/loop": "..",
      self: "self",
    };
    for (const [name, to] of Object.entries(links)) fs.symlinkSync(to, path.join(root, name));
    execFileSync("mkfifo", [path.join(root, "pipe.js")]);
    const pkg = await packageAt(root);
    expect(pkg.files).toEqual(["alias/a.js", "in.js", "lib/a.js"]);
    expect(pkg.skipped).toEqual([
      { what: "out.js", why: "it is a link that leaves the package" },
      { what: "pipe.js", why: "it is not a regular file" },
      { what: "self", why: "it is a link that leads nowhere" },
      { what: "up", why: "it is a link that leaves the package" },
    ]);
  });

  posix("does not read a manifest that is a FIFO or lies outside", async () => {
    const base = folderWith({ "other.json": { name: "outside" }, "linked/a.js": "", "piped/a.js": "" });
    fs.symlinkSync("../other.json", path.join(base, "linked/package.json"));
    execFileSync("mkfifo", [path.join(base, "piped/package.json")]);
    for (const name of ["linked", "piped"])
      await expect(packageAt(name, { cwd: base })).rejects.toThrow("cannot be read");
  });

  test.each([
    ['{\n"name": "x",\n}', "is not valid JSON (line 3)"],
    ["[]", "is not a JSON object"],
    [Buffer.from("\uFEFF{}", "utf16le"), "is not UTF-8 text"],
  ])("says what is wrong with a broken manifest (%#)", async (manifest, message) => {
    await expect(packageAt(folderWith({ "package.json": manifest }))).rejects.toThrow(message);
  });

  test("leaves out a huge binary, and refuses huge code", async () => {
    const root = folderWith({ "tool.bin": "", "index.js": "" });
    fs.truncateSync(path.join(root, "tool.bin"), SOURCE_LIMITS.fileBytes + 1);
    expect(await packageAt(root)).toMatchObject({ files: ["index.js"], skipped: [{ what: "tool.bin" }] });
    fs.truncateSync(path.join(root, "index.js"), SOURCE_LIMITS.fileBytes + 1);
    await expect(packageAt(root)).rejects.toThrow("holds index.js, which is 65 MB, over the limit of 64 MB");
  });

  test("is refused past the limit on nesting", async () => {
    const root = folderWith({ [`${"d/".repeat(SOURCE_LIMITS.nesting + 1)}a.js`]: "" });
    await expect(packageAt(root)).rejects.toThrow("deeper than the limit of 64");
  });
});

describe("a single file", () => {
  test("belongs to the package above it, past a manifest that only sets the module type", async () => {
    const root = folderWith({
      "package.json": { name: "notes" },
      "dist/package.json": { type: "module" },
      "dist/a.js": "",
    });
    expect(await packageAt("dist/a.js", { cwd: root })).toMatchObject({ name: "notes", root, entry: "dist/a.js" });
  });

  test("with no package brings what is near it, up to a limit", async () => {
    const many = Array.from({ length: SOURCE_LIMITS.entriesNearLoneFile }, (_, i) => [`more/${i}.txt`, ""]);
    const root = folderWith({ "server.mjs": "", "lib/a.js": "", ".hidden/key": "", ...Object.fromEntries(many) });
    const pkg = await packageAt("server.mjs", { cwd: root });
    expect(pkg).toMatchObject({ name: "server.mjs", root, entry: "server.mjs", ecosystem: "unknown" });
    expect(pkg.files.filter((file) => !file.startsWith("more/"))).toEqual(["lib/a.js", "server.mjs"]);
    expect(pkg.files.length).toBeLessThanOrEqual(SOURCE_LIMITS.entriesNearLoneFile);
  });

  posix("in the home folder does not walk it, whatever package.json lies there", async () => {
    isolateSettings();
    vi.stubEnv("HOME", folderWith({ "package.json": {}, "server.js": "", "Documents/tax.js": "" }));
    expect((await packageAt("~/server.js")).files).toEqual(["package.json", "server.js"]);
  });
});

test.each([
  ["", "The target is empty"],
  ["./gone", "./gone does not exist. Check the path."],
  ["gone.tgz", "gone.tgz does not exist. Check the path."],
  ["@acme/notes", "For the npm package, write npm:@acme/notes"],
  ["notes==1.0", "For the Python package, write pypi:notes==1.0"],
  ["github.com/acme/notes", "For the Go module, write go:github.com/acme/notes"],
  ["https://user:secret@example.com/mcp", "put git+ before a repository"],
  ["cargo:notes", "cargo: targets are not supported"],
  ["notes.pdf", "notes.pdf is not a kind of file that can be reviewed"],
  ["servers.txt", "For a list of targets, put --from before it."],
  ["a\nb\u001b[2J", "a?b?[2J does not exist"],
])("the target %j gets one clear line", async (target, message) => {
  const error = await packageAt(target, { cwd: folderWith({ "notes.pdf": "", "servers.txt": "npm:notes" }) }).catch(
    (it) => it,
  );
  expect(error.name).toBe("TargetError");
  expect(error.message).toContain(message);
});

posix("the cache follows each system's custom", () => {
  expect(cacheFolder({ MCPASSAY_CACHE: "/own", XDG_CACHE_HOME: "/xdg" }, "linux")).toBe("/own");
  expect(cacheFolder({ XDG_CACHE_HOME: "/xdg" }, "linux")).toBe("/xdg/mcpassay");
  expect(cacheFolder({ XDG_CACHE_HOME: "relative" }, "linux")).toMatch(/\/\.cache\/mcpassay$/);
  expect(cacheFolder({}, "darwin")).toMatch(/\/Library\/Caches\/mcpassay$/);
  expect(cacheFolder({ LOCALAPPDATA: "/local" }, "win32")).toBe("/local/mcpassay/Cache");
});
