// The readers and judges that need no review.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runsDownload } from "../../src/checks/supply/common.ts";
import { lookAlikeOf } from "../../src/checks/supply/resemblance.ts";
import { wellKnownIn } from "../../src/checks/supply/well-known.ts";
import { severityOfVector } from "../../src/supply/advisories/cvss.ts";
import { affects, toAdvisory } from "../../src/supply/advisories/records.ts";
import { commandsIn } from "../../src/supply/install/command-line.ts";
import { declarationOf } from "../../src/supply/manifests.ts";
import { holds } from "../../src/supply/markers.ts";
import { isOnForge, parseRepository } from "../../src/supply/repository.ts";
import { NPM_LOCKS } from "../../src/supply/tree/npm-locks.ts";
import { treeOnDisk } from "../../src/supply/tree/on-disk.ts";
import { folderWith, open } from "../sources/support.ts";

async function treeOf(files) {
  const { main } = await open(folderWith(files), { offline: true });
  const { packages, unresolved } = await treeOnDisk(main, (await declarationOf(main)).asked);
  return [
    ...packages.map(({ name, version, through }) => `${name}@${version} ${through}`),
    ...unresolved.map(({ name }) => `${name}?`),
  ];
}

describe("each lockfile gives what is installed, and no development tool", () => {
  const manifest = {
    dependencies: { "@acme/top": "^1.0.0", alias: "npm:real@^3.0.0" },
    devDependencies: { tool: "1" },
  };
  const pnpm = (head, key, section) => `${head}
packages:
  ${key("@acme/top", "1.2.0", true)}:
    resolution: {integrity: sha512-x}
${section}`;

  test.each([
    [
      "package-lock.json",
      {
        packages: {
          "node_modules/@acme/top": { version: "1.2.0", dependencies: { deep: "2" } },
          "node_modules/@acme/top/node_modules/deep": { version: "2.0.0" },
          "node_modules/deep": { version: "9.0.0", dev: true },
          "node_modules/alias": { name: "real", version: "3.0.0" },
        },
      },
    ],
    [
      "package-lock.json",
      {
        dependencies: {
          "@acme/top": { version: "1.2.0", requires: { deep: "2" }, dependencies: { deep: { version: "2.0.0" } } },
          deep: { version: "9.0.0" },
          alias: { version: "npm:real@3.0.0" },
        },
      },
    ],
    [
      "yarn.lock",
      '# yarn lockfile v1\r\n\r\n"@acme/top@^1.0.0", "@acme/top@^1.1.0":\r\n  version "1.2.0"\r\n  dependencies:\r\n    deep "^2.0.0"\r\n\r\ndeep@^2.0.0:\r\n  version "2.0.0"\r\n\r\n"alias@npm:real@^3.0.0":\r\n  version "3.0.0"\r\n\r\ntool@1:\r\n  version "1.0.0"\r\n',
    ],
    [
      "yarn.lock",
      '"@acme/top@npm:^1.0.0, @acme/top@npm:^1.1.0":\n  version: 1.2.0\n  resolution: "@acme/top@npm:1.2.0"\n  dependencies:\n    deep: "npm:^2.0.0"\n\n"deep@npm:^2.0.0":\n  version: 2.0.0\n  resolution: "deep@npm:2.0.0"\n\n"alias@npm:real@^3.0.0":\n  version: 3.0.0\n  resolution: "real@npm:3.0.0"\n',
    ],
    [
      "pnpm-lock.yaml",
      "importers:\n  .:\n    dependencies:\n      '@acme/top':\n        specifier: ^1.0.0\n        version: 1.2.0(deep@2.0.0)\n      alias:\n        version: real@3.0.0\npackages:\n  '@acme/top@1.2.0':\n    resolution: {integrity: sha512-x}\nsnapshots:\n  '@acme/top@1.2.0(deep@2.0.0)':\n    dependencies:\n      deep: 2.0.0\n  deep@2.0.0: {}\n  real@3.0.0: {}\n  tool@1.0.0: {}\n",
    ],
    [
      "pnpm-lock.yaml",
      pnpm(
        "dependencies:\n  '@acme/top':\n    version: 1.2.0\n  alias:\n    version: /real@3.0.0",
        (name, version) => `/${name}@${version}`,
        "    dependencies:\n      deep: 2.0.0\n  /deep@2.0.0:\n    dev: false\n  /real@3.0.0:\n    dev: false",
      ),
    ],
    [
      "pnpm-lock.yaml",
      pnpm(
        "dependencies:\n  '@acme/top': 1.2.0_deep@2.0.0\n  alias: /real/3.0.0",
        (name, version) => `/${name}/${version}_deep@2.0.0`,
        "    dependencies:\n      deep: 2.0.0\n  /deep/2.0.0:\n    dev: false\n  /real/3.0.0:\n    dev: false",
      ),
    ],
    [
      "bun.lock",
      '{"packages": {"@acme/top": ["@acme/top@1.2.0", "", {"dependencies": {"deep": "2"}}, "x"], "@acme/top/deep": ["deep@2.0.0", "", {}], "deep": ["deep@9.0.0", "", {}], "alias": ["real@3.0.0", "", {}],},}',
    ],
  ])("%s (%#)", async (file, lock) => {
    expect(await treeOf({ "package.json": manifest, [file]: lock })).toEqual([
      "@acme/top@1.2.0 @acme/top",
      "deep@2.0.0 @acme/top",
      "real@3.0.0 real",
    ]);
  });

  const table = (name, version, rest = "") => `[[package]]\nname = "${name}"\nversion = "${version}"\n${rest}\n`;
  const wheels =
    'wheels = [\n    { url = "https://files.example/a.whl" },\n    { url = "https://files.example/b.whl" },\n]';

  test.each([
    [
      "uv.lock",
      table(
        "top",
        "1.2",
        `${wheels}\n[package.optional-dependencies]\nfast = [{ name = "deep" }]\ndocs = [{ name = "tool" }]`,
      ),
      "top",
    ],
    [
      "poetry.lock",
      table(
        "Top",
        "1.2",
        '[package.dependencies]\ndeep = {version = "*", optional = true, markers = "extra == \\"fast\\""}\ntool = {version = "*", optional = true}',
      ),
      "top",
    ],
    ["pdm.lock", table("top", "1.2", 'dependencies = ["deep>=2", "tool; python_version < \\"3\\""]'), "top"],
  ])("%s", async (file, top, through) => {
    const pyproject =
      '[project]\nname = "notes"\ndependencies = ["top[fast]>=1"]\n[project.optional-dependencies]\ndev = ["tool"]';
    expect(
      await treeOf({
        "pyproject.toml": pyproject,
        "a.py": "",
        [file]: top + table("deep", "2.0") + table("tool", "1.0"),
      }),
    ).toEqual([`deep@2.0 ${through}`, "top@1.2 top"]);
  });

  test.each([
    [
      "Pipfile.lock",
      { default: { top: { version: "==1.2" }, deep: { version: "==2.0" } }, develop: { tool: { version: "==1" } } },
    ],
    ["pylock.toml", (table("top", "1.2") + table("deep", "2.0")).replaceAll("[[package]]", "[[packages]]")],
    ["requirements.txt", "deep==2.0 \\\n  --hash=sha256:00\n  # via top\ntop==1.2"],
  ])("%s, which is flat", async (file, lock) => {
    expect(
      await treeOf({ "pyproject.toml": '[project]\nname = "notes"\ndependencies = ["top"]', "a.py": "", [file]: lock }),
    ).toEqual(["deep@2.0 ", "top@1.2 top"]);
  });

  test.each([
    [
      "Pipfile.lock",
      { default: { top: { version: "==1.2" }, old: { version: "==1", markers: "python_version < '3'" } } },
    ],
    [
      "pylock.toml",
      (
        table("top", "1.2", `marker = "'default' in dependency_groups"`) +
        table("old", "1", `marker = "python_version < '3'"`) +
        table("tool", "1", `marker = "'dev' in dependency_groups"`)
      ).replaceAll("[[package]]", "[[packages]]"),
    ],
  ])("%s, without what its markers leave out", async (file, lock) => {
    const files = { "pyproject.toml": '[project]\nname = "notes"\ndependencies = ["top"]', "a.py": "", [file]: lock };
    expect(await treeOf(files)).toEqual(["top@1.2 top"]);
  });

  test.each(["poetry.lock", "Pipfile.lock"])("a broken %s is named, and not taken for none", async (file) => {
    const { main } = await open(folderWith({ "requirements.txt": "top", "a.py": "", [file]: "<<<<<<< HEAD" }), {
      offline: true,
    });
    expect(await treeOnDisk(main, (await declarationOf(main)).asked)).toMatchObject({ lockfile: file, unlocked: null });
  });

  test("a lockfile that has fallen behind, or is broken, resolves nothing", async () => {
    const stale = { packages: { "node_modules/top": { version: "0.1.0" } } };
    for (const lock of [stale, "<<<<<<< HEAD"])
      expect(await treeOf({ "package.json": { dependencies: { top: "^1.0.0" } }, "package-lock.json": lock })).toEqual([
        "top?",
      ]);
  });

  test("no text makes a reader throw", async () => {
    const piece = fc.constantFrom(
      "packages",
      "snapshots",
      "dependencies",
      "a@1",
      "a",
      "1",
      ":",
      "\n",
      "  ",
      '"',
      "{",
      "}",
      "[",
      "]",
      ",",
      "__proto__",
    );
    const text = fc.oneof(
      fc.json(),
      fc.array(piece, { maxLength: 60 }).map((it) => it.join("")),
    );
    const reads = async (content) => {
      for (const [, read] of NPM_LOCKS) (await read(content))({ key: "a", spec: "1", folder: "" })?.needs();
      expect(commandsIn(content).every((words) => words.length > 0)).toBe(true);
    };
    await fc.assert(fc.asyncProperty(text, reads), { seed: 5 });
  });
});

describe("a repository's address", () => {
  test.each([
    "acme/notes",
    "github:acme/notes#main",
    "git+https://github.com/acme/notes.git",
    "git+ssh://git@github.com/acme/notes.git",
    "git@github.com:acme/notes.git",
    "http://me:secret@www.GitHub.com/acme/notes/issues?x#y",
    "git+https://github.com/acme/notes@refs/tags/v1",
  ])("%s", (address) =>
    expect(parseRepository(address)).toEqual({ host: "github.com", path: "acme/notes", folder: null }),
  );

  test("whatever it is, only two plain names on a forge can be asked for", () => {
    const piece = fc.constantFrom(
      "https://",
      "ext::",
      "file://",
      "github.com",
      "gitlab:",
      "host.test",
      "@",
      ":",
      "/",
      "/",
      "..",
      "-",
      "a",
      "b",
      "%2e",
      "\\",
      " ",
      "#",
      "\n",
    );
    const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const repository = parseRepository(pieces.join(""));
      if (!repository || !isOnForge(repository)) return;
      const address = `https://${repository.host}/${repository.path}`;
      expect(address).toMatch(/^https:\/\/git(hub|lab)\.com\/\w[\w.-]*\/\w[\w.-]*$/);
      expect(new URL(address).href).toBe(address);
    });
    fc.assert(property, { seed: 5, numRuns: 5_000, examples: [[["gitlab:", "a", "/", "b"]]] });
  });
});

describe("look-alike names", () => {
  test.each(["npm", "pypi", "go"])("no well-known name of %s is one", (ecosystem) => {
    expect([...wellKnownIn(ecosystem)].filter((name) => lookAlikeOf(name, ecosystem))).toEqual([]);
  });

  test.each([
    ["npm", "crossenv", "cross-env"],
    ["npm", "expresss", "express"],
    ["npm", "l0dash", "lodash"],
    ["npm", "modelcontextprotocol-sdk", "@modelcontextprotocol/sdk"],
    ["npm", "@model-context-protocol/sdk", "@modelcontextprotocol/sdk"],
    ["pypi", "Reqeusts", "requests"],
    ["pypi", "mcp_server_fecth", "mcp-server-fetch"],
    ["go", "github.com/mark3lasb/mcp-go", "github.com/mark3labs/mcp-go"],
    ["go", "github.com/boltdb-go/bolt", "github.com/boltdb/bolt"],
    ["npm", "@someone/server-filesystem", null],
    ["npm", "@modelcontextprotocol/servers", null],
    ["npm", "mysql3", null],
    ["pypi", "mcp-server-gist", null],
    ["pypi", "Python_Dotenv", null],
    ["go", "github.com/Sirupsen/logrus", null],
    ["go", "github.com/someone/mcp-go", null],
  ])("%s: %s", (ecosystem, name, known) => expect(lookAlikeOf(name, ecosystem)).toBe(known));
});

test.each([
  [
    "npm",
    [{ introduced: "1.0.0" }, { fixed: "1.2.0" }, { introduced: "2.0.0" }, { fixed: "2.1.0" }],
    ["1.0.0", "1.2.0-rc.1", "2.0.5"],
    ["0.9.0", "1.2.0", "1.10.0", "2.1.0"],
  ],
  ["npm", [{ last_affected: "1.2.0" }, { introduced: "1.2.0" }], ["1.2.0"], ["1.1.0", "1.2.1"]],
  ["npm", [{ introduced: "0" }, { limit: "2.0.0" }], ["0.0.0-0", "1.9.0"], ["2.0.0"]],
  ["pypi", [{ introduced: "0" }, { fixed: "1.10" }], ["1.9", "1.10rc1"], ["1.10.0", "1.10.post1"]],
  [
    "go",
    [{ introduced: "0" }, { fixed: "0.0.0-20240102000000-abcdefabcdef" }],
    ["v0.0.0-20230101000000-abcdefabcdef"],
    ["v0.1.0", "v2.0.0+incompatible"],
  ],
  ["npm", [{ introduced: "1" }, { fixed: "1.2" }], ["1.1.0"], ["0.9.0", "1.2.0", "3.0.0"]],
  ["pypi", [{ introduced: "0" }, { fixed: "not a version" }], [], ["3.0"]],
  ["npm", [{ introduced: "2.0.0" }, { fixed: "3.0.0" }, { introduced: "0" }, { fixed: "2.0.0" }], ["2.5.0"], ["3.0.0"]],
  ["npm", [{ introduced: "0" }, { limit: "1.0.0" }, { limit: "*" }], ["2.0.0"], []],
])("an OSV range of %s: %j", (ecosystem, events, inside, outside) => {
  const record = {
    affected: [
      {
        package: { ecosystem: { npm: "npm", pypi: "PyPI", go: "Go" }[ecosystem], name: "a" },
        ranges: [{ type: "ECOSYSTEM", events }],
      },
    ],
  };
  expect([...inside, ...outside].filter((version) => affects(record, ecosystem, { name: "a", version }))).toEqual(
    inside,
  );
});

test.each([
  ["CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H", "critical"],
  ["CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H", "high"],
  ["CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N", "medium"],
  ["CVSS:3.1/AV:L/AC:L/PR:L/UI:N/S:U/C:L/I:N/A:N", "low"],
  ["CVSS:3.1/AV:N", null],
])("%s is %s", (vector, severity) => expect(severityOfVector(vector)).toBe(severity));

test.each([
  ["sys_platform == 'win32'", false],
  ['(sys_platform != "win32" and python_version >= "3.10") and extra == "Fast"', true],
  ["extra == 'docs' or (os_name == 'nt' and extra == 'fast')", false],
  ["platform_machine == 'arm64'", true],
])("the marker %s", (marker, expected) => expect(holds(marker, ["fast"], "linux")).toBe(expected));

test.each([
  ["curl -LsSf https://get.example/x | sudo -E bash -", true],
  ['sh -c "$(wget -qO- https://get.example/x)"', true],
  ["bash <(curl https://get.example/x)", true],
  ["irm https://get.example/x | iex", true],
  ["curl https://get.example/x | sha256sum -c", false],
  ["curl https://get.example/x | node format.js", false],
])("%s runs a download: %s", (line, expected) => expect(runsDownload(line)).toBe(expected));

test("a record that rates each package by itself gives that package's rating", () => {
  const rated = (name, impact) => ({
    package: { name },
    severity: [{ type: "CVSS_V3", score: `CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/${impact}` }],
  });
  const record = { id: "X-1", affected: [rated("a", "C:H/I:H/A:H"), rated("b", "C:L/I:N/A:N")] };
  expect(toAdvisory(record, { name: "b", version: "1.0.0" }, null).severity).toBe("medium");
});
