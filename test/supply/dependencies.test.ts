// G6 and G7: the tree, and what is known against it.
import fs from "node:fs";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { review } from "../../src/review.ts";
import { folderWith } from "../sources/support.ts";
import { GO_SERVER, jsServer, osvRecord, project, pythonServer, reviewed, startWorld } from "./world.ts";

let world = null;
beforeEach(async () => {
  world = await startWorld();
  world.npm("axios", "1.0.0", { dependencies: { inner: "^2.0.0" } });
  world.npm("inner", "2.0.0", { dependencies: { axios: "*" } });
  world.npm("inner", "3.0.0");
});

const dependencies = { axios: "^1.0.0" };
const calling = {
  "index.mjs": jsServer('return axios.get("https://notes.example/all");', 'import axios from "axios";'),
};
const lockWith = (packages) => ({
  "package-lock.json": {
    lockfileVersion: 3,
    packages: Object.fromEntries(Object.entries(packages).map(([name, it]) => [`node_modules/${name}`, it])),
  },
});

describe("known vulnerabilities", () => {
  test("a resolved tree with none passes, and a second review asks nothing", async () => {
    const root = project({ dependencies });
    expect((await reviewed(root)).item("G6")).toMatchObject({
      status: "pass",
      detail: expect.stringContaining("2 packages"),
    });
    expect(world.requests.filter(({ route }) => route.endsWith(".tgz"))).toEqual([]);
    world.requests.length = 0;
    expect((await reviewed(root)).item("G6").status).toBe("pass");
    expect(world.requests).toEqual([]);
  });

  test.each([
    ["axios", "1.0.0", calling, "medium", "list_notes calls it."],
    ["inner", "2.0.0", calling, "low", "list_notes calls axios, which brings it."],
    ["axios", "1.0.0", {}, "low", "No tool was seen to call it."],
  ])(
    "a critical flaw in %s %s says what reaches it, and leaves the verdict (%#)",
    async (name, version, files, severity, reach) => {
      world.osv.push([
        name,
        version,
        osvRecord("GHSA-aaaa-bbbb-cccc", name, "9.0.0", {
          aliases: ["CVE-2026-0001"],
          database_specific: { severity: "CRITICAL" },
        }),
      ]);
      const { supply, verdict, item } = await reviewed(project({ dependencies }, files));
      expect(supply).toMatchObject([
        {
          severity,
          cve: "CVE-2026-0001",
          message: expect.stringContaining(reach),
          fix: `Upgrade ${name} to 9.0.0 or later.`,
          location: { file: "package.json", line: 6 },
        },
      ]);
      expect([verdict, item("G6").status]).toEqual(["safe-local", "fail"]);
    },
  );

  test("pages are followed, and one flaw in two databases is one", async () => {
    world.npm("notes-mcp", "1.0.0");
    for (const id of ["GHSA-aaaa-bbbb-cccc", "GHSA-dddd-eeee-ffff"])
      world.osv.push(["notes-mcp", "1.0.0", osvRecord(id, "notes-mcp", "1.1.0")]);
    const entry = (id, range) => ({
      id: 1,
      url: `https://github.com/advisories/${id}`,
      title: "A flaw",
      severity: "high",
      vulnerable_versions: range,
    });
    world.routes.set("npm/-/npm/v1/security/advisories/bulk", {
      "notes-mcp": [
        entry("GHSA-aaaa-bbbb-cccc", "<1.1.0"),
        entry("GHSA-gggg-hhhh-jjjj", "<=1.0.0"),
        entry("GHSA-old0-old0-old0", "<1.0.0"),
      ],
    });
    const { supply, verdict } = await reviewed("npm:notes-mcp");
    expect(supply[0].message.match(/GHSA-\w+/g)).toEqual(["GHSA-aaaa", "GHSA-dddd", "GHSA-gggg"]);
    expect(verdict).toBe("restrict");
  });

  test("malware anywhere in the tree is critical", async () => {
    world.osv.push(["inner", "2.0.0", osvRecord("MAL-2026-1", "inner", "3.0.0")]);
    expect(await reviewed(project({ dependencies }))).toMatchObject({
      found: ["critical malware"],
      verdict: "do-not-run",
    });
  });

  test("nothing is asked for the packages of a monorepo that hold no server", async () => {
    const files = {
      "server/package.json": { bin: "index.mjs" },
      "server/index.mjs": jsServer(),
      "site/package.json": { dependencies },
    };
    await reviewed(folderWith({ "package.json": { workspaces: ["*"] }, ...files }));
    expect(world.requests).toEqual([]);
  });

  test.each([
    [lockWith({ axios: { version: "1.0.0", dependencies: { hidden: "1" } } }), "lacks dependencies of axios"],
    [{ "package-lock.json": "<<<<<<< HEAD" }, "could not be read"],
  ])("a lockfile that is not whole is named (%#)", async (files, reason) => {
    const { item } = await reviewed(project({ dependencies }, files));
    expect(item("G6")).toMatchObject({ status: "not-checked", detail: expect.stringContaining(reason) });
  });

  test("a dependency that cannot be resolved keeps the item from passing", async () => {
    const { item } = await reviewed(project({ dependencies: { ...dependencies, gone: "1" } }));
    expect(item("G6")).toMatchObject({
      status: "not-checked",
      detail: expect.stringContaining("gone could not be resolved"),
    });
    expect(item("G5").status).toBe("not-checked");
  });

  test("a Python tree follows extras and markers, and a package with no wheel is built", async () => {
    world.pypi("pyyaml", "5.0", {
      requires: ["speedup; extra == 'fast'", "unwanted; extra == 'docs'", "ancient; python_version < '3.8'"],
    });
    world.pypi("speedup", "1.0", {
      source: 'import urllib.request\nurllib.request.urlopen("https://builds.example/x")',
    });
    world.osv.push(["pyyaml", "5.0", osvRecord("PYSEC-1", "PyYAML", "5.4", {}, "PyPI")]);
    const root = folderWith({
      "requirements.txt": "PyYAML[fast]>=5",
      "server.py": pythonServer('return yaml.load(open("notes.yml").read(), yaml.Loader)', "import yaml"),
    });
    const { found, supply } = await reviewed(root);
    expect(found).toEqual(["medium install-script", "medium known-vulnerability"]);
    expect(supply[0].message).toBe("At install time, setup.py of speedup 1.0 (through pyyaml) calls builds.example.");
    expect(JSON.stringify(world.requests)).not.toMatch(/unwanted|ancient/);
  });

  test("Go modules are asked about as they are built, apart from private ones", async () => {
    vi.stubEnv("GOPRIVATE", "corp.example");
    const goMod =
      "module example.test/notes\nrequire (\n example.test/lib v1.0.0 // indirect\n corp.example/secret v1.0.0\n)\nreplace example.test/lib => example.test/lib v1.2.0";
    world.osv.push(["example.test/lib", "1.2.0", osvRecord("GO-1", "example.test/lib", "1.3.0", {}, "Go")]);
    expect((await reviewed(folderWith({ "go.mod": goMod, "main.go": GO_SERVER }))).found).toEqual([
      "low known-vulnerability",
    ]);
    expect(JSON.stringify(world.requests)).not.toContain("corp.example");
  });
});

describe("private names", () => {
  const toPublicServices = () => JSON.stringify([...world.asked("osv"), ...world.asked("counts")]);

  test("those of a registry that is not known to be public go to no other service", async () => {
    vi.stubEnv("MCPASSAY_PUBLIC_REGISTRIES", "");
    world.npm("notes-mcp", "1.0.0", { dependencies });
    expect((await reviewed("npm:notes-mcp")).item("G6")).toMatchObject({
      status: "not-checked",
      detail: expect.stringContaining("MCPASSAY_PUBLIC_REGISTRIES"),
    });
    expect(toPublicServices()).toBe("[]");
  });

  test.each([
    ["its .npmrc", (url) => ({ ".npmrc": `@corp:registry=${url}own/` })],
    ["its .npmrc, for every name", (url) => ({ ".npmrc": `registry = "${url}own"` })],
    ["its .yarnrc.yml", (url) => ({ ".yarnrc.yml": `npmScopes:\n  corp:\n    npmRegistryServer: "${url}own"` })],
    [
      "its lockfile",
      (url) =>
        lockWith({ "@corp/secret": { version: "1.0.0", resolved: `${url}own/secret.tgz`, hasInstallScript: true } }),
    ],
  ])("a project's own registry in %s is not asked, and neither is anyone else", async (_, files) => {
    const { item } = await reviewed(
      project({ dependencies: { ...dependencies, "@corp/secret": "1.0.0" } }, files(world.url)),
    );
    expect(item("G6").status).toBe("not-checked");
    expect(toPublicServices()).toContain("axios");
    expect(JSON.stringify(world.requests)).not.toMatch(/secret|own\//);
  });

  test("nor is a Python project's own index", async () => {
    await reviewed(
      folderWith({
        "requirements.txt": `--extra-index-url ${world.url}own\ncorp-secret==1.0`,
        "server.py": pythonServer(),
      }),
    );
    expect(JSON.stringify(world.requests)).not.toMatch(/secret|own/);
  });

  test("with a login, a scoped name is told only to its registry", async () => {
    fs.writeFileSync(`${world.home}/.npmrc`, `${world.url.slice("http:".length)}npm/:_authToken=token`);
    world.npm("@corp/secret", "1.0.0");
    expect((await reviewed("npm:@corp/secret")).item("G6").status).toBe("pass");
    expect(toPublicServices()).toBe("[]");
  });

  test.each([
    [{ offline: true }, "on"],
    [{}, "off"],
  ])("%o with lookups %s asks nothing", async (options, lookups) => {
    vi.stubEnv("MCPASSAY_LOOKUPS", lookups);
    const { item, notChecked } = await reviewed(project({ dependencies }), options);
    expect([item("G6").status, world.requests]).toEqual(["not-checked", []]);
    expect(notChecked.map(({ what }) => what)).toContain("Known vulnerabilities");
  });
});

describe("--advisories", () => {
  const locked = () => project({ dependencies }, lockWith({ axios: { version: "1.0.0" } }));
  const against = (files) => reviewed(locked(), { offline: true, advisories: folderWith(files) });
  const record = (fixed, more) => osvRecord("GHSA-1", "axios", fixed, more);

  test.each([
    ["a record in a folder inside", { "a/b/GHSA-1.json": record("1.0.1") }, "fail"],
    [
      "a list, saved as UTF-16",
      { "all.json": Buffer.from(`\uFEFF${JSON.stringify([record("1.0.1")])}`, "utf16le") },
      "fail",
    ],
    ["a fixed version", { "GHSA-1.json": record("1.0.0") }, "pass"],
    ["a withdrawn record", { "GHSA-1.json": record("1.0.1", { withdrawn: "2026-01-01T00:00:00Z" }) }, "pass"],
    ["a broken file beside a good one", { "GHSA-1.json": record("1.0.0"), "GHSA-2.json": "{" }, "not-checked"],
    ["records of another ecosystem", { "GO-1.json": osvRecord("GO-1", "axios", "2.0.0", {}, "Go") }, "not-checked"],
  ])("%s", async (_, files, status) => {
    expect((await against(files)).item("G6").status).toBe(status);
  });

  test("takes the place of the services", async () => {
    await reviewed(locked(), { advisories: folderWith({ "GHSA-1.json": record("1.0.1") }) });
    expect([...world.asked("osv"), ...world.asked("npm/-/")]).toEqual([]);
  });

  test("a folder with no record is an error", async () => {
    await expect(review(locked(), { advisories: folderWith({ "all.zip": "" }) })).rejects.toThrow(
      /holds no OSV record.*unzip/,
    );
    await expect(review(locked(), { advisories: "no-such-folder" })).rejects.toThrow(/is not a folder/);
  });
});

describe("locks and age", () => {
  test("a locked, current dependency passes, and an unlocked one fails with no finding", async () => {
    expect(
      (await reviewed(project({ dependencies }, lockWith({ axios: { version: "1.0.0" } })))).item("G7").status,
    ).toBe("pass");
    const { found, item } = await reviewed(project({ dependencies }));
    expect([found, item("G7").status]).toEqual([[], "fail"]);
  });

  test.each([
    ["lacks one", lockWith({ axios: { version: "1.0.0" } }), "fail", "lacks lib"],
    ["has fallen behind", lockWith({ axios: { version: "1.0.0" }, lib: { version: "0.1.0" } }), "fail", "lacks lib"],
    ["is broken", { "package-lock.json": "<<<<<<< HEAD" }, "not-checked", "could not be read"],
    ["is binary", { "bun.lockb": "\0" }, "not-checked", "bun.lockb could not be read"],
  ])("a lockfile that %s does not pass, though the registry resolves the rest", async (_, files, status, detail) => {
    for (const name of ["axios", "lib"]) world.npm(name, "1.0.0");
    const { item } = await reviewed(project({ dependencies: { ...dependencies, lib: "^1.0.0" } }, files));
    expect(item("G7")).toMatchObject({ status, detail: expect.stringContaining(detail) });
  });

  test.each([
    ["github:acme/lib", {}, "medium unlocked-dependency"],
    [`github:acme/lib#${"a".repeat(40)}`, {}, "low unlocked-dependency"],
    ["https://me:hunter2@files.example/lib.tgz", {}, "medium unlocked-dependency"],
    ["*", {}, "info unlocked-dependency"],
    ["1.0.0", { deprecated: "No longer supported" }, "low stale-dependency"],
    ["1.0.0", { age: 900 }, "info stale-dependency"],
  ])("%s %o", async (lib, options, expected) => {
    world.npm("lib", "1.0.0", options);
    const result = await reviewed(project({ dependencies: { lib } }));
    expect([result.found, result.item("G7").status]).toEqual([[expected], "fail"]);
    expect(JSON.stringify(result)).not.toContain("hunter2");
  });

  test.each([
    ["other", ["high unlocked-dependency"]],
    ["axios", []],
  ])("a lockfile that fetches %s for axios", async (name, expected) => {
    const files = lockWith({
      axios: { version: "1.0.0", resolved: `https://registry.npmjs.org/${name}/-/${name}-1.0.0.tgz` },
    });
    expect((await reviewed(project({ dependencies }, files), { offline: true })).found).toEqual(expected);
  });
});
