import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { matchesModule } from "../../src/sources/go/settings.ts";
import { contentOf, folderWith, isolateSettings, listen, mapWanting, packageAt, programs, zipOf } from "./support.ts";

const MODULE = "example.com/Acme/notes";
const ON_DISK = "example.com/!acme/notes";

/** A module proxy in a folder. */
function proxyWith(versions, { module = MODULE, folder = ON_DISK, goMod = "", extra = {} } = {}) {
  const files = { [`${folder}/@v/list`]: versions.filter((it) => !it.startsWith("v0.0.0-")).join("\n"), ...extra };
  for (const version of versions) {
    const mod = `module ${module}\n${goMod}`;
    const main = "package main\nfunc main() {}\n";
    const content = {
      "go.mod": mod,
      "lib/a.go": `package lib // ${version}`,
      "cmd/serve/a.go": "package main",
      "cmd/serve/run.go": main,
    };
    const entries = Object.entries(content).map(([name, body]) => [`${module}@${version}/${name}`, body]);
    files[`${folder}/@v/${version}.info`] = { Version: version };
    files[`${folder}/@v/${version}.mod`] = mod;
    files[`${folder}/@v/${version}.zip`] = zipOf(Object.fromEntries(entries));
  }
  return pathToFileURL(folderWith(files)).href;
}

let home = "";
let proxy = "";
beforeEach(() => {
  home = isolateSettings();
  const versions = ["v1.2.0", "v1.10.0", "v1.9.0", "v1.11.0", "v1.12.0-rc.1", "v3.0.0+incompatible"];
  const extra = { [`${ON_DISK}/@v/main.info`]: { Version: "v1.9.0" } };
  proxy = proxyWith(versions, { goMod: "retract [v1.10.1, v1.11.0] // broken\n", extra });
  vi.stubEnv("GOPROXY", proxy);
});

const versionOf = async (options) => (await packageAt(`go:${MODULE}`, options)).version;
const answering = async (status, requests = []) =>
  (await listen((request, response) => response.writeHead(status).end(void requests.push(request.url)))).url;

/** As Go itself works it out. */
function checksumOf(version) {
  const env = { ...process.env, GOFLAGS: "-modcacherw", GOMODCACHE: folderWith(), GOTOOLCHAIN: "local" };
  const args = ["mod", "download", "-json", `${MODULE}@${version}`];
  return JSON.parse(execFileSync("go", args, { cwd: folderWith(), env, encoding: "utf8" })).Sum;
}

test.each([
  ["", "v1.10.0"],
  ["@latest", "v1.10.0"],
  ["@1.2.0", "v1.2.0"],
  ["@v1.9", "v1.9.0"],
  ["@v1.11.0", "v1.11.0"],
  ["@main", "v1.9.0"],
  ["/...@v3.0.0+incompatible", "v3.0.0+incompatible"],
])("go:module%s is %s", async (suffix, version) => {
  const pkg = await packageAt(`go:${MODULE}${suffix}`);
  expect(pkg).toMatchObject({ name: MODULE, version, ecosystem: "go" });
  expect([pkg.entry, contentOf(pkg, "lib/a.go")]).toEqual([undefined, `package lib // ${version}`]);
});

test("a module with no tag is its latest commit", async () => {
  const Version = "v0.0.0-20260101000000-abcdefabcdef";
  expect(await versionOf({ goProxy: proxyWith([Version], { extra: { [`${ON_DISK}/@latest`]: { Version } } }) })).toBe(
    Version,
  );
});

test("a command inside a module is reviewed from its main function, also offline", async () => {
  for (const offline of [false, true]) {
    expect(await packageAt(`go:${MODULE}/cmd/serve`, { offline })).toMatchObject({
      name: MODULE,
      entry: "cmd/serve/run.go",
    });
  }
  await expect(packageAt(`go:${MODULE}@v1.2.0`, { offline: true })).rejects.toThrow("is not in the cache");
});

test.each([
  ["go:notes", "does not name a module"],
  ["go:example.com/../x", "does not name a module"],
  [`go:${MODULE}@../../x`, "does not name a module"],
  ["go:https://u:secret@example.com/x", "go: with a URL does not name"],
  [`go:${MODULE}@v7.0.0`, `does not have ${MODULE}@v7.0.0`],
  [`go:${MODULE}/cmd/gone`, "has no package"],
])("%s gets one clear line", async (target, message) => {
  await expect(packageAt(target)).rejects.toThrow(message);
});

describe("the proxy", () => {
  test("after a comma is tried only for a missing module, and after a bar for any error", async () => {
    expect(await versionOf({ goProxy: `${await answering(410)},${proxy}` })).toBe("v1.10.0");
    const failing = await answering(500);
    expect(await versionOf({ goProxy: `${failing}|${proxy}` })).toBe("v1.10.0");
    await expect(versionOf({ goProxy: `${failing.replace("//", "//u:secret@")},${proxy}` })).rejects.toThrow(
      /^The module proxy at 127.0.0.1:\d+ answered 500/,
    );
  });

  test.each([
    ["off,PROXY", "GOPROXY is off"],
    ["direct,PROXY", `name the repository: git+https://${MODULE}`],
    ["nonsense", "--go-proxy holds something other"],
    [",", "names no proxy"],
  ])("list %s gets one clear line", async (list, message) => {
    await expect(versionOf({ goProxy: list.replace("PROXY", proxy) })).rejects.toThrow(message);
  });

  test("never hears of a private module", async () => {
    const requests = [];
    vi.stubEnv("GOPROXY", await answering(404, requests));
    vi.stubEnv("GOPRIVATE", "other.org,*.com/Acme");
    await expect(versionOf()).rejects.toThrow("GOPRIVATE");
    expect(requests).toEqual([]);
    expect(["", "example.com/Ac", `${MODULE}/x`].filter((it) => matchesModule(it, MODULE))).toEqual([]);
  });

  test("comes from Go's file of settings, else from go, else is asked for", async () => {
    vi.stubEnv("GOPROXY", undefined);
    vi.stubEnv("PATH", "");
    await expect(versionOf()).rejects.toThrow("Give one with --go-proxy");
    vi.stubEnv("PATH", programs({ go: `echo ${proxy}; echo off` }));
    expect(await versionOf()).toBe("v1.10.0");
    fs.mkdirSync(path.join(home, "go"));
    fs.writeFileSync(path.join(home, "go/env"), `GOPROXY=${proxyWith(["v0.1.0"])}\r\n`);
    expect(await versionOf()).toBe("v0.1.0");
  });
});

test("a download is held against the checksum database, and noted where there is none", async () => {
  const sum = checksumOf("v1.2.0");
  const { url } = await listen((request, response) => {
    const version = request.url.split("@")[1];
    response.end(`7\n${MODULE} ${version} ${sum}\n${MODULE} ${version}/go.mod h1:other\n`);
  });
  expect((await packageAt(`go:${MODULE}`)).skipped).toMatchObject([{ what: `the integrity of ${MODULE}@v1.10.0` }]);
  vi.stubEnv("GOSUMDB", `sums.example.com+key ${url}`);
  expect((await packageAt(`go:${MODULE}@v1.2.0`)).skipped).toEqual([]);
  await expect(packageAt(`go:${MODULE}@v1.9.0`)).rejects.toThrow("fails its checksum database integrity check");
});

describe("a Go module's dependency", () => {
  const app = (goMod = "", files = {}) =>
    folderWith({ "go.mod": `module app\nrequire ${MODULE} v1.2.0\n${goMod}`, ...files });
  const wanted = [`${MODULE}/lib`];

  test("is fetched at the required version, if go.sum agrees", async () => {
    const { mounted, notChecked } = await mapWanting(
      app("", { "go.sum": `${MODULE} v1.2.0 ${checksumOf("v1.2.0")}\n` }),
      wanted,
    );
    expect([mounted[MODULE], notChecked]).toMatchObject([{ version: "v1.2.0", prefix: `vendor/${MODULE}` }, []]);
    const other = await mapWanting(app("", { "go.sum": `${MODULE} v1.2.0 h1:other\n` }), wanted);
    expect(other.notChecked[0].why).toContain("fails its go.sum integrity check");
  });

  test("follows a replacement, but not out of the repository", async () => {
    expect((await mapWanting(app(`replace ${MODULE} => ${MODULE} v1.9.0`), wanted)).mounted[MODULE].version).toBe(
      "v1.9.0",
    );
    const outside = await mapWanting(app(`replace ${MODULE} => ${folderWith({ "a.go": "" })}`), wanted);
    expect([outside.mounted, outside.missing]).toEqual([{}, wanted]);
  });

  test("is taken from vendor/ or Go's own cache with no request", async () => {
    const vendored = app("", { "vendor/modules.txt": "", [`vendor/${MODULE}/v.go`]: "" });
    expect((await mapWanting(vendored, wanted, { offline: true })).mounted[MODULE].files).toEqual(["v.go"]);
    vi.stubEnv("GOMODCACHE", folderWith({ [`${ON_DISK}@v1.2.0/c.go`]: "" }));
    expect((await mapWanting(app(), wanted, { offline: true })).mounted[MODULE].files).toEqual(["c.go"]);
  });
});
