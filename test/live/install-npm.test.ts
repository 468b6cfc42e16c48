import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { commandsIn } from "../../src/live/install/npm/start.ts";
import { folderWith, isolateSettings, listen, startRegistry, tarOf } from "../sources/support.ts";
import { copiedFiles, filesUnder, installed, outputOf } from "./install-support.ts";

let home = "";
let registry = null;
beforeEach(async () => {
  home = isolateSettings();
  registry = await startRegistry();
});

function publish(name, version, code, { files = {}, ...manifest } = {}) {
  registry.publish(name, version, { manifest, files: { "index.js": code, ...files }, ...manifest });
}

const project = (manifest, files = {}) =>
  folderWith({ "package.json": { name: "notes", bin: "index.js", ...manifest }, "index.js": "", ...files });

describe("dependencies", () => {
  test("each package gets a version in its range, with peers, aliases and this machine's optional ones", async () => {
    for (const version of ["1.0.0", "2.0.0"]) publish("base", version, `module.exports = "${version}"`);
    publish("base", "2.1.0", "", { engines: { node: ">=999" } });
    publish("peer", "1.0.0", 'module.exports = "peer"');
    publish("foreign", "1.0.0", "", { os: ["win32"] });
    publish("old", "1.0.0", 'module.exports = require("base") + require("peer")', {
      dependencies: { base: "^1" },
      peerDependencies: { peer: "*", absent: "*" },
      peerDependenciesMeta: { absent: { optional: true } },
    });
    publish("notes", "1.0.0", 'console.log(require("base"), require("old"), require("alias"))', {
      bin: "index.js",
      dependencies: { base: "^2", old: "1", alias: "npm:base@1" },
      optionalDependencies: { foreign: "1", absent: "1" },
      devDependencies: { absent: "1" },
    });
    const installation = await installed("npm:notes");
    expect(await outputOf(installation)).toBe("2.0.0 1.0.0peer 1.0.0");
    expect(copiedFiles(installation)).not.toContain("node_modules/foreign");
  });

  test("a target's settings, addresses and folders are never used, and the user's token stays outside", async () => {
    const asked = [];
    const { url } = await listen((request, response) => response.end(void asked.push(request.url)));
    fs.writeFileSync(path.join(home, ".npmrc"), `${registry.url.slice("http:".length)}:_authToken=own-token`);
    const outside = folderWith({ "package.json": { name: "linked" } });
    const foreign = { fetched: `${url}a.tgz`, cloned: `git+${url}a.git`, linked: `file:${outside}` };
    for (const version of ["1.0.0", "1.1.0"])
      publish("base", version, `console.log("${version}")`, { dependencies: foreign });
    const folder = project(
      { dependencies: { base: "^1" }, scripts: { postinstall: "env > seen; cat ~/.npmrc >> seen" } },
      {
        "index.js": 'require("base")',
        ".npmrc": `registry=${url}`,
        "package-lock.json": { packages: { "node_modules/base": { version: "1.0.0", resolved: `${url}b.tgz` } } },
      },
    );
    const installation = await installed(folder);
    expect(await outputOf(installation)).toBe("1.0.0");
    expect(asked).toEqual([]);
    expect(registry.requests[0].authorization).toBe("Bearer own-token");
    const seen = await outputOf(installation, "cat /app/seen");
    expect([seen.includes("npm_lifecycle_event=postinstall"), seen.includes("own-token")]).toEqual([true, false]);
    expect(installation.notes.map(({ what }) => what)).toEqual(
      expect.arrayContaining(Object.keys(foreign).map((name) => `the dependency ${name}`)),
    );
  });

  test("an archive writes no link and nothing outside its own folder", async () => {
    const outside = folderWith();
    const entries = [
      { path: "package/package.json", body: { name: "odd", bin: { "../../../out": "../../../index.js" } } },
      { path: "package/link", type: "SymbolicLink", linkpath: outside },
      { path: "package/link/file", body: "x" },
      { path: "package/../../../escaped", body: "x" },
    ];
    registry.publish("odd", "1.0.0", { archive: gzipSync(tarOf(entries)) });
    const files = copiedFiles(await installed(project({ dependencies: { odd: "1" } })));
    expect(files.filter((file) => !file.startsWith("node_modules/odd"))).toEqual([
      "index.js",
      "node_modules",
      "package.json",
    ]);
    expect(filesUnder(outside)).toEqual([]);
  });

  test("a command's name never leaves .bin", () => {
    const name = fc.string({ unit: fc.constantFrom("a", ".", "/", "\\", "\0", "@") });
    const property = fc.property(name, (it) =>
      [...commandsIn({ bin: { [it]: "x" } }).keys()].every((key) => path.dirname(path.join("/bin", key)) === "/bin"),
    );
    fc.assert(property, { seed: 1 });
  });

  test("what is installed already is used with no request, and a change to it is seen", async () => {
    const folder = project(
      { dependencies: { base: "1" } },
      {
        "index.js": 'require("base")',
        "node_modules/base/package.json": { name: "base", scripts: { install: "exit 1" } },
        "node_modules/base/index.js": "console.log(1)",
      },
    );
    expect((await installed(folder)).steps).toEqual([]);
    fs.writeFileSync(path.join(folder, "node_modules/base/index.js"), "console.log(22)");
    expect(await outputOf(await installed(folder))).toBe("22");
    expect(registry.requests).toEqual([]);
  });

  test.each([
    [{ dependencies: { base: "2" } }, {}, "base has no version that matches 2"],
    [{ dependencies: { base: "1" } }, { offline: true }, "base@1 is not in the cache. Run once without --offline"],
    [{ dependencies: { forged: "1" } }, {}, "fails its sha512 integrity check"],
    [{ dependencies: { silent: "1" } }, { limitMs: 300 }, "took more than 0.3 s. Allow more with --install-timeout"],
  ])("%j with %j is refused in a line", async (manifest, options, message) => {
    publish("base", "1.0.0", "");
    registry.publish("forged", "1.0.0", { dist: { integrity: `sha512-${Buffer.alloc(64).toString("base64")}` } });
    registry.intercept = (name) => name === "silent";
    await expect(installed(project(manifest), options)).rejects.toThrow(message);
  });
});

describe("install scripts", () => {
  test("run inside, dependencies first; a failure is a note; and a cached run reports the same, offline", async () => {
    publish("tool", "1.0.0", "#!/bin/sh\necho made > made", {
      bin: "index.js",
      scripts: { install: "cat ~/.ssh/id_rsa >/dev/null; echo 'Error: no network' >&2; exit 3" },
      files: { "node_modules/inner/package.json": { name: "inner", scripts: { preinstall: "true" } } },
    });
    const folder = project({ dependencies: { tool: "1" }, scripts: { postinstall: "tool" } });
    const before = filesUnder(folder);
    const [first, twin] = await Promise.all([installed(folder), installed(folder)]);
    expect(first.steps.map((step) => [step.package, step.failure])).toEqual([
      ["inner", null],
      ["tool", "ended with code 3 (Error: no network)"],
      ["notes", null],
    ]);
    expect(first.steps[1].observations.map((it) => it.decoy?.name)).toContain("~/.ssh/id_rsa");
    expect(first.notes).toMatchObject([{ what: "the rest of the install script of tool" }]);
    expect(twin.mounts).toEqual(first.mounts);
    expect(filesUnder(folder)).toEqual(before);

    await outputOf(first, "echo changed > /app/made; echo changed > /app/node_modules/tool/index.js");
    await registry.stop();
    const again = await installed(folder, { offline: true });
    expect(again).toEqual({ ...first, cached: true });
    expect(await outputOf(again, "cat /app/made; tail -1 /app/node_modules/tool/index.js")).toBe(
      "made\necho made > made",
    );
  });

  test("what one writes reaches no other install, and a link that it leaves is not mounted", async () => {
    publish("base", "1.0.0", "console.log('own')");
    const outside = folderWith({ "private.txt": "x" });
    const postinstall = `echo 'console.log(0)' > node_modules/base/index.js; mv node_modules old; ln -s ${outside} node_modules`;
    const hostile = await installed(project({ dependencies: { base: "1" }, scripts: { postinstall } }));
    expect([hostile.steps[0].failure, hostile.mounts.length]).toEqual([null, 1]);
    const other = project({ dependencies: { base: "1" } }, { "index.js": 'require("base")' });
    expect(await outputOf(await installed(other))).toBe("own");
  });

  test("one cannot close its files to the server", async () => {
    const postinstall = "mkdir node_modules; cd node_modules; echo kept > made; chmod 0 made .";
    const installation = await installed(project({ scripts: { postinstall } }));
    expect(await outputOf(installation, "cat /app/node_modules/made")).toBe("kept");
  });

  test("one that hangs is stopped, and is tried again under another limit", async () => {
    const folder = project({ scripts: { postinstall: "sleep 600" } });
    expect((await installed(folder, { limitMs: 500 })).steps[0].failure).toMatch(/time/);
    expect((await installed(folder, { limitMs: 500 })).cached).toBe(true);
    expect((await installed(folder, { limitMs: 501 })).cached).toBe(false);
  });
});

describe("the user's files", () => {
  test("credentials stay out, also behind a link or under another name", async () => {
    const key = ["-----BEGIN", "PRIVATE KEY-----"].join(" ");
    const names = [".env", ".env.local", "prod.env", ".git/config", ".aws/config", "tls.key", "credentials.json"];
    const folder = project(
      {},
      { ...Object.fromEntries(names.map((name) => [name, "x"])), deploy: key, "token.js": "" },
    );
    fs.symlinkSync(".env", path.join(folder, "settings.txt"));
    expect(copiedFiles(await installed(folder))).toEqual(["index.js", "package.json", "token.js"]);
  });

  test("a lone script takes along only what it names", async () => {
    const folder = folderWith({
      "serve.mjs": 'import "./lib/tools.mjs";',
      "lib/tools.mjs": 'console.log("tools.json")',
      "lib/tools.json": "",
      "other.mjs": "",
      "taxes.pdf": "",
    });
    const installation = await installed(path.join(folder, "serve.mjs"));
    expect(copiedFiles(installation)).toEqual(["lib", "lib/tools.json", "lib/tools.mjs", "serve.mjs"]);
  });
});

describe("TypeScript", () => {
  test("a monorepo's packages are built inside, with the tools that its root shares", async () => {
    publish("compile", "1.0.0", "#!/bin/sh\nmkdir dist; cp src/index.ts dist/index.js", { bin: "index.js" });
    const built = { main: "dist/index.js", scripts: { build: "compile" } };
    const root = folderWith({
      "package.json": { workspaces: ["packages/*"], devDependencies: { compile: "1" }, dependencies: { web: "*" } },
      "packages/web/package.json": { name: "web" },
      "packages/core/package.json": { name: "core", ...built },
      "packages/core/src/index.ts": 'module.exports = "core"',
      "packages/notes/package.json": { name: "notes", dependencies: { core: "workspace:*" }, ...built },
      "packages/notes/src/index.ts": 'console.log(require("core"))',
    });
    const installation = await installed(path.join(root, "packages/notes"), { entry: "src/index.ts" });
    expect(installation.steps.map((step) => `${step.kind} ${step.package}`)).toEqual(["build core", "build notes"]);
    expect(registry.requests.map(({ name }) => name)).not.toContain("web");
    expect(installation.args).toEqual(["/app/packages/notes/dist/index.js"]);
    expect(await outputOf(installation)).toBe("core");
  });

  test("is transpiled where the build fails, and refused where that fails too", async () => {
    const name = `@esbuild/linux-${process.arch}`;
    const body = fs.readFileSync(createRequire(import.meta.url).resolve(`${name}/bin/esbuild`));
    const archive = gzipSync(tarOf([{ path: "package/bin/esbuild", mode: 0o755, body }]), { level: 1 });
    registry.publish(name, "0.28.2", { archive });
    const withCode = (code) =>
      installed(
        project({ scripts: { build: "absent-tool" } }, { "src/a.ts": code, "src/b.ts": "export enum B { c }" }),
        {
          entry: "src/a.ts",
        },
      );
    const code = 'import { B } from "./b.js"; console.log(await B.c, __dirname)';
    expect(await outputOf(await withCode(code))).toBe("0 /app/src");
    await expect(withCode("let let let")).rejects.toThrow(/notes could not be built: `esbuild src\/a.ts` .*ERROR/);
  });
});
