import fs from "node:fs";
import path from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { noServerFound } from "../../src/review/empty-map.ts";
import { reviewTargets } from "../../src/review/targets.ts";
import { review } from "../../src/review.ts";
import { folderWith, isolateSettings, packageAt, packed, startRegistry } from "./support.ts";

const SDK = "@modelcontextprotocol/sdk";

let registry = null;
beforeEach(async () => {
  isolateSettings();
  registry = await startRegistry();
  for (const version of ["1.2.0", "1.9.0", "2.0.0"]) for (const name of [SDK, "tools"]) registry.publish(name, version);
});

/** Reviews with a stand-in for the engine: index.js is a server, and `wants` says what it asks for. */
async function run(target, { offline = false, wants = (_pkg) => [], inlined = false, failure = null } = {}) {
  const seen = [];
  async function analyse({ package: pkg }) {
    seen.push(structuredClone(pkg));
    if (failure) return { failure, unparseable: ["deep.js"] };
    const server = { ...noServerFound(pkg, 0, []), blindSpots: [], entry: "index.js", sdk: { name: SDK, inlined } };
    const servers = pkg.files.includes("index.js") ? [server] : [];
    return { analysis: { servers, wantedDependencies: wants(pkg) }, unparseable: [] };
  }
  const options = { analyser: { analyse }, launch: { env: {}, args: [] }, cwd: ".", offline, onProgress() {} };
  const { reviews, errors } = await reviewTargets([target], options);
  return { reviews, errors, seen, sdk: reviews[0]?.server.sdk, mounted: seen.at(-1)?.dependencies };
}

const server = (dependencies, files = {}) =>
  folderWith({ "package.json": { name: "app", dependencies }, "index.js": "", ...files });
const link = (to, from) => {
  fs.mkdirSync(path.dirname(from), { recursive: true });
  fs.symlinkSync(to, from, "junction");
};
const reasonFor = (review, what) => review.notChecked.find((note) => note.what.includes(what))?.why;

describe("the SDK's version", () => {
  const declared = { [SDK]: "^1.0.0" };
  const npmLock = (version) => ({ packages: { [`node_modules/${SDK}`]: { version } } });

  test("comes from the installed tree before the lockfile", async () => {
    const files = { [`node_modules/${SDK}/package.json`]: { version: "1.1.0" }, "package-lock.json": npmLock("1.2.0") };
    const { sdk } = await run(server(declared, files));
    expect(sdk).toEqual({ name: SDK, version: "1.1.0", versionFrom: "installed", range: "^1.0.0" });
  });

  test.each([
    ["package-lock.json", JSON.stringify(npmLock("1.2.0"))],
    ["npm-shrinkwrap.json", JSON.stringify({ dependencies: { [SDK]: { version: "1.2.0" } } })],
    [
      "pnpm-lock.yaml",
      `importers:\n  .:\n    dependencies:\n      '${SDK}':\n        version: 1.2.0(zod@3.0.0)\npackages:\n`,
    ],
    ["pnpm-lock.yaml", `lockfileVersion: 5.4\ndependencies:\n  '${SDK}': 1.2.0_zod@3.0.0\n`],
    ["yarn.lock", `"${SDK}@^0.5.0":\n  version "0.5.0"\n\n"${SDK}@1.2.0", "${SDK}@^1.0.0":\n  version "1.2.0"\n`],
    ["yarn.lock", `__metadata:\n  version: 8\n\n"${SDK}@npm:^1.0.0, ${SDK}@npm:^1.1.0":\n  version: 1.2.0\n`],
    ["bun.lock", `{\n"packages": {\n"${SDK}": ["${SDK}@1.2.0", "", {}, ""],\n},\n}`],
  ])("comes from %s (%#), also as Windows saves it", async (file, text) => {
    for (const content of [text, text.replaceAll("\n", "\r"), `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
      const { sdk } = await run(server(declared, { [file]: content }));
      expect(sdk).toMatchObject({ version: "1.2.0", versionFrom: "lockfile" });
    }
    expect(registry.requests).toEqual([]);
  });

  test("is the newest in range past a stale or broken lockfile, and is asked for once", async () => {
    for (const lock of [npmLock("0.5.0"), "<<<<<<< HEAD"]) {
      const { sdk } = await run(server(declared, { "package-lock.json": lock }));
      expect(sdk).toMatchObject({ version: "1.9.0", versionFrom: "range" });
    }
    expect(registry.requests).toHaveLength(1);
  });

  test("of a published package ignores a package-lock.json, as npm does", async () => {
    registry.publish("app", "1.0.0", {
      manifest: { dependencies: declared },
      files: { "package-lock.json": npmLock("1.2.0") },
    });
    expect((await run("npm:app")).sdk).toMatchObject({ version: "1.9.0", versionFrom: "range" });
  });

  test("is unknown offline or when the registry is silent", async () => {
    const unknown = { name: SDK, version: null, versionFrom: "unknown", range: "^1.0.0" };
    expect((await run(server(declared), { offline: true })).sdk).toEqual(unknown);
    expect(registry.requests).toEqual([]);
    registry.intercept = () => true;
    expect((await run(server(declared))).sdk).toEqual(unknown);
  });

  test("of a copy in a bundle is not guessed", async () => {
    expect((await run(server(declared), { inlined: true })).sdk).toMatchObject({
      version: null,
      versionFrom: "inlined",
    });
  });
});

describe("a dependency that holds tools", () => {
  const wants = () => ["tools"];

  test("is fetched at the newest in range, or the locked version, and then cached", async () => {
    const root = server({ tools: "^1" });
    const { seen, mounted } = await run(root, { wants });
    expect(seen).toHaveLength(2);
    expect(mounted.tools).toMatchObject({
      version: "1.9.0",
      prefix: "node_modules/tools",
      files: ["index.js", "package.json"],
    });
    const lock = { packages: { "node_modules/tools": { version: "1.2.0" } } };
    expect((await run(server({ tools: "^1" }, { "package-lock.json": lock }), { wants })).mounted.tools.version).toBe(
      "1.2.0",
    );
    expect((await run(root, { wants, offline: true })).mounted.tools.version).toBe("1.9.0");
  });

  test("is fetched by the name behind an alias", async () => {
    const { mounted } = await run(server({ kit: "npm:tools@~1.2" }), { wants: () => ["kit"] });
    expect(mounted.kit.version).toBe("1.2.0");
  });

  test("is taken from a hoisted or pnpm tree, where its own dependencies are found too", async () => {
    const store = "node_modules/.pnpm/tools@1.0.0/node_modules";
    const root = folderWith({
      "app/package.json": { dependencies: { tools: "^1" } },
      "app/index.js": "",
      [`${store}/tools/package.json`]: { name: "tools", version: "1.0.0", dependencies: { [SDK]: "^1" } },
      [`${store}/${SDK}/package.json`]: { version: "1.0.5" },
    });
    link(path.join(root, store, "tools"), path.join(root, "node_modules/tools"));
    const { mounted, sdk } = await run(path.join(root, "app"), { wants });
    expect(mounted.tools.root).toBe(path.join(root, store, "tools"));
    expect(sdk).toMatchObject({ version: "1.0.5", versionFrom: "installed" });
    expect(registry.requests).toEqual([]);
  });

  test("is not taken from a link to some other project", async () => {
    const root = server({ tools: "^1" });
    link(folderWith({ "package.json": { name: "private" } }), path.join(root, "node_modules/tools"));
    expect((await run(root, { wants })).mounted.tools.version).toBe("1.9.0");
  });

  test("is named as not checked where it cannot be had, and no other source is contacted", async () => {
    for (const [dependencies, offline, why] of [
      [{}, false, "No package.json declares it"],
      [{ tools: `${registry.url}tools.tgz` }, false, "does not come from a registry"],
      [{ tools: "^1" }, true, "is not in the cache"],
    ]) {
      const { reviews, seen } = await run(server(dependencies), { wants, offline });
      expect(reasonFor(reviews[0], "dependency tools")).toContain(why);
      expect(seen).toHaveLength(1);
    }
    expect(registry.requests).toEqual([]);
  });

  test("is followed for three rounds", async () => {
    for (const n of [0, 1, 2, 3])
      registry.publish(`d${n}`, "1.0.0", { manifest: { dependencies: { [`d${n + 1}`]: "1" } } });
    const { mounted, reviews } = await run(server({ d0: "1" }), {
      wants: (pkg) => [`d${Object.keys(pkg.dependencies).length}`],
    });
    expect(Object.keys(mounted)).toEqual(["d0", "d1", "d2"]);
    expect(reasonFor(reviews[0], "dependency d3")).toContain("past the limit");
  });
});

describe("a monorepo", () => {
  const members = {
    "packages/a/package.json": { name: "a", dependencies: { core: "workspace:*", [SDK]: "^1" } },
    "packages/a/index.js": "",
    "packages/b/package.json": { name: "b" },
    "packages/b/index.js": "",
    "packages/core/package.json": { name: "core", dependencies: { util: "^1", a: "*" } },
    "packages/old/package.json": { name: "old" },
    "packages/old/index.js": "",
    "libs/deep/util/package.json": { name: "util" },
  };
  const patterns = ["./packages/*/", "{libs,none}/**", "!packages/o*d", "../*"];

  test.each([
    [{ "package.json": { workspaces: patterns } }],
    [{ "package.json": { workspaces: { packages: patterns } } }],
    [{ "pnpm-workspace.yaml": `packages:\n${patterns.map((it) => `  - "${it}"\n`).join("")}` }],
  ])("gives a review for each server, with its siblings mounted (%#)", async (config) => {
    const lock = { packages: { [`node_modules/${SDK}`]: { version: "1.2.0" } } };
    const root = folderWith({ ...members, ...config, "package-lock.json": lock });
    const { reviews, sdk } = await run(root);
    expect(reviews.map((it) => it.subject.name)).toEqual(["a", "b"]);
    expect(sdk).toMatchObject({ version: "1.2.0", versionFrom: "lockfile" });
    const { dependencies } = await packageAt(path.join(root, "packages/a"));
    expect(Object.values(dependencies).map((it) => it.prefix)).toEqual(["../core", "../../libs/deep/util"]);
  });

  test("in an archive, with one broken package, still gives the others", async () => {
    const archive = packed({ ...members, "package.json": { workspaces: patterns }, "packages/a/package.json": "{" });
    const { reviews, errors } = await run(path.join(folderWith({ "repo.tgz": archive }), "repo.tgz"));
    expect(reviews.map((it) => it.subject.name)).toEqual(["b"]);
    expect(errors).toMatchObject([{ message: expect.stringContaining("package.json of packages/a in") }]);
  });

  test("whose root only lists its packages takes none of them in", async () => {
    const root = folderWith({ ...members, "package.json": { workspaces: ["packages/*"], dependencies: { a: "*" } } });
    expect((await packageAt(root)).dependencies).toEqual({});
  });

  test("with a broken list of packages is refused, not reviewed as if it had none", async () => {
    const { errors } = await run(folderWith({ ...members, "pnpm-workspace.yaml": "packages:\n\t- a" }));
    expect(errors).toMatchObject([{ message: expect.stringContaining("is not valid YAML (line 2)") }]);
  });

  test("a file: dependency is mounted only from inside the repository", async () => {
    const root = folderWith({
      "repo/.git/HEAD": "",
      "repo/app/package.json": { dependencies: { near: "file:../near", far: "file:../../far" } },
      "repo/near/package.json": {},
      "far/package.json": {},
    });
    expect(Object.keys((await packageAt(path.join(root, "repo/app"))).dependencies)).toEqual(["near"]);
  });
});

test("an analysis that fails is inconclusive, and says why", async () => {
  const [failed] = (await run(server({}), { failure: "its process died (SIGSEGV)" })).reviews;
  expect(failed.verdict).toBe("inconclusive");
  expect(reasonFor(failed, "the whole server")).toContain("SIGSEGV");
  expect(reasonFor(failed, "deep.js")).toBe("the parser crashed on it");
});

test("review() keeps the targets' order, and goes on past those it cannot read", async () => {
  const cwd = folderWith({ "rust/main.rs": "", "text/README.md": "", "plain/index.js": "export const a = 1;" });
  const steps = [];
  const report = await review(["rust", "./gone", "text", "npm:gone", "plain"], {
    cwd,
    onProgress: (it) => steps.push(it),
  });
  expect(report.errors.map((it) => it.target)).toEqual(["./gone", "npm:gone"]);
  expect(report.reviews.map((it) => [it.subject.target, it.verdict, reasonFor(it, "the whole target")])).toEqual([
    ["rust", "inconclusive", expect.stringContaining("No MCP server was found: the code is Rust")],
    ["text", "inconclusive", expect.stringContaining("there is no source code here")],
    ["plain", "inconclusive", expect.stringContaining("No MCP server was found in this code")],
  ]);
  expect(steps).toContain("Analysing plain");
});
