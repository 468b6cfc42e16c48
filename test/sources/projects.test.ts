import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { reachesVersion } from "../../src/model/package.ts";
import { review } from "../../src/review.ts";
import { contentHash } from "../../src/sources/content-hash.ts";
import { allows, ceilingOf, fromPoetry } from "../../src/sources/python/requirement.ts";
import { folderWith, isolateSettings, open, packageAt } from "./support.ts";

beforeEach(() => {
  isolateSettings();
});

const PYPROJECT =
  '[project]\nname = "notes"\nversion = "1.0"\ndependencies = ["MCP[cli] >=1.2, <2 ; os_name != \'x\'"]\n';
const asSaved = (text) => [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`, Buffer.from(`\uFEFF${text}`, "utf16le")];

describe("a Python project", () => {
  test.each([
    ["pyproject.toml", PYPROJECT],
    [
      "pyproject.toml",
      '[tool.poetry]\nname = "notes"\nversion = "1.0"\n[tool.poetry.dependencies]\npython = "^3"\nmcp = { version = "^1.2" }',
    ],
    [
      "setup.cfg",
      "[metadata]\nname = notes # why\nversion = '1.0'\n[options]\ninstall_requires =\n  # why\n  mcp>=1.2,<2 # sdk\n  httpx\n",
    ],
    [
      "setup.py",
      'from setuptools import setup\nsetup(\n  name="notes", version=\'1.0\',\n  install_requires=["a[b]", # it\'s\n "mcp>=1.2,<2"])',
    ],
    [
      "notes-1.0.dist-info/METADATA",
      "Name: notes\nVersion: 1.0\nRequires-Dist: mcp==9; extra == 'x'\nRequires-Dist: mcp (>=1.2,<2)\n\nName: other",
    ],
  ])("is read from its %s (%#), however it was saved", async (file, text) => {
    for (const content of asSaved(text)) {
      const pkg = await packageAt(folderWith({ [file]: content, "app.py": "" }));
      expect(pkg).toMatchObject({ name: "notes", version: "1.0", ecosystem: "pypi" });
      expect(pkg.requirements.mcp).toEqual({ range: ">=1.2,<2", version: null, versionFrom: "unknown", below: "2" });
    }
  });

  test.each([
    [
      "uv.lock",
      'version = 1\n[[package]]\nname = "mcp"\nversion = "2.0"\n[[package]]\nname = "mcp"\nversion = "1.9.0"\n',
    ],
    [
      "poetry.lock",
      '[[package]]\nname = "a"\nversion = "1.5"\n[package.dependencies]\nmcp = "*"\n[[package]]\nname = "MCP"\nversion = "1.9.0"\n',
    ],
    ["pylock.toml", "[[packages]]\nname = 'mcp'\nversion = '1.9.0'\n"],
    ["Pipfile.lock", '{"default": {"mcp": {"version": "==1.9.0"}}}'],
    ["requirements.txt", "# pins\n-r requirements.txt\nmcp==1.9.0 \\\n  --hash=sha256:00\n"],
  ])("takes its SDK's version from %s, unless one is installed", async (file, text) => {
    for (const content of asSaved(text)) {
      const pkg = await packageAt(folderWith({ "pyproject.toml": PYPROJECT, [file]: content }));
      expect(pkg.requirements.mcp).toMatchObject({ version: "1.9.0", versionFrom: "lockfile" });
      expect(["1.9", "1.9.1"].map((it) => reachesVersion(pkg, "mcp", it))).toEqual([true, false]);
    }
    const installed = { "env/pyvenv.cfg": "", "env/Lib/site-packages/mcp-1.3.0.dist-info/RECORD": "" };
    const pkg = await packageAt(folderWith({ "pyproject.toml": PYPROJECT, [file]: text, ...installed }));
    expect(pkg.requirements.mcp).toMatchObject({ version: "1.3.0", versionFrom: "installed" });
  });

  test("leaves out environments and caches, but not a package that poses as one", async () => {
    const files = [
      ".venv/pyvenv.cfg",
      ".venv/lib/a.py",
      ".tox/py/pyvenv.cfg",
      "app/__pycache__/a.pyc",
      "app/pyvenv.cfg",
      "app/a.py",
      "vendor/a.py",
    ];
    expect((await packageAt(folderWith(Object.fromEntries(files.map((it) => [it, ""]))))).files).toEqual([
      "app/a.py",
      "app/pyvenv.cfg",
      "vendor/a.py",
    ]);
  });

  test("is found from a file or an import package in it", async () => {
    const cwd = folderWith({
      "p/pyproject.toml": PYPROJECT,
      "p/src/app/__init__.py": "",
      "p/src/app/setup.py": "",
      "p/other.py": "",
    });
    expect(await packageAt("p/src/app/__init__.py", { cwd })).toMatchObject({
      name: "notes",
      entry: "src/app/__init__.py",
    });
    expect((await packageAt("p/src/app", { cwd })).files).toEqual([
      "pyproject.toml",
      "src/app/__init__.py",
      "src/app/setup.py",
    ]);
    fs.rmSync(path.join(cwd, "p/pyproject.toml"));
    expect(await packageAt("p/src/app/setup.py", { cwd })).toMatchObject({ ecosystem: "pypi", entry: "app/setup.py" });
  });

  test("may be one script that declares what it needs", async () => {
    const cwd = folderWith({ "s.py": '# /// script\n# dependencies = [\n#   "fastmcp==2.1",\n# ]\n# ///\n' });
    expect((await packageAt("s.py", { cwd })).requirements.fastmcp.version).toBe("2.1");
  });

  test("with a broken pyproject.toml names the line", async () => {
    await expect(packageAt(folderWith({ "pyproject.toml": "[project]\nname = " }))).rejects.toThrow(
      "not valid TOML (line 2)",
    );
  });

  test.each([
    ["^0.2.3", ">=0.2.3,<0.3"],
    ["~1.2.3", ">=1.2.3,<1.3"],
    [">= 1.2 < 3", ">=1.2,<3"],
    ["1.2.*", "==1.2.*"],
    ["*", ""],
  ])("reads Poetry's %s", (constraint, range) => {
    expect(fromPoetry(constraint)).toBe(range);
  });

  test("reaches every release that its range allows, and allows none from its ceiling on", () => {
    const release = fc.array(fc.nat(3), { minLength: 2, maxLength: 3 }).map((it) => it.join("."));
    const clause = fc
      .tuple(fc.constantFrom("<V", "<=V", "==V", "==V.*", "~=V", ">=V", "!=V"), release)
      .map(([it, v]) => it.replace("V", v));
    const property = fc.property(fc.array(clause, { minLength: 1, maxLength: 2 }), release, (clauses, version) => {
      const range = clauses.join(",");
      const below = ceilingOf(range);
      if (allows(range, version)) expect(reachesVersion({ requirements: { a: { below } } }, "a", version)).toBe(true);
      expect(below === null).toBe(!/<|==|~=/.test(range));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("a Go module", () => {
  const GO_MOD = `// notes\nmodule "x.org/notes" // why\n\nrequire x.org/a v1.0.0\nrequire (\n\tx.org/b v1.1.0 // indirect\n\tx.org/c v1.2.0\n)\nreplace (\n\tx.org/b v1.1.0 => x.org/b v1.5.0\n\tx.org/c=>./c\n)\n`;
  const files = {
    "c/go.mod": "module x.org/c",
    "c/c.go": "",
    "cmd/s/main.go": "func main() {}",
    "vendor/modules.txt": "",
    "vendor/v.go": "",
  };

  test("has its name, its versions and its local replacements, and no vendored code", async () => {
    for (const content of asSaved(GO_MOD)) {
      const pkg = await packageAt(folderWith({ "go.mod": content, "package.json": { name: "tooling" }, ...files }));
      expect(pkg).toMatchObject({
        name: "x.org/notes",
        ecosystem: "go",
        files: ["cmd/s/main.go", "go.mod", "package.json"],
      });
      expect(Object.values(pkg.requirements).map((it) => it.version)).toEqual(["v1.0.0", "v1.5.0", null]);
      expect(pkg.dependencies).toMatchObject({ "x.org/c": { prefix: "c" } });
    }
  });

  test("is found from a command's folder or file", async () => {
    const cwd = folderWith({ "go.mod": GO_MOD, ...files });
    for (const target of ["cmd/s", "cmd/s/main.go"]) {
      expect(await packageAt(target, { cwd })).toMatchObject({ name: "x.org/notes", entry: "cmd/s/main.go" });
    }
  });
});

test("a repository's projects are apart, with their workspace's siblings and lockfile", async () => {
  const root = folderWith({
    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["py/*"]',
    "uv.lock": '[[package]]\nname = "mcp"\nversion = "1.9.0"',
    "py/a/pyproject.toml": '[project]\nname = "a"\ndependencies = ["core"]',
    "py/core/pyproject.toml": '[project]\nname = "core"\ndependencies = ["mcp"]',
    "go.work": "use (\n./g\n./h\n)",
    "g/go.mod": "module x.org/g",
    "h/go.mod": "module x.org/h",
    "examples/e/go.mod": "module x.org/e",
  });
  const { main, members } = await open(root);
  const packages = members.map((read) => read().package);
  expect(main.package.files).toEqual(["examples/e/go.mod", "go.work", "pyproject.toml", "uv.lock"]);
  expect(packages.map((pkg) => [pkg.name, ...Object.keys(pkg.dependencies)])).toEqual([
    ["x.org/g", "x.org/h"],
    ["x.org/h", "x.org/g"],
    ["a", "core"],
    ["core"],
  ]);
  expect(packages[2].requirements.mcp.version).toBe("1.9.0");
});

test.each([
  ["an npm package", { "package.json": { name: "a" }, "lib/go.mod": "module b" }, "lib/a.js"],
  ["a wheel", { "a-1.dist-info/METADATA": "Name: a", "lib/pyproject.toml": "[project]" }, "lib/a.py"],
  ["a Python project", { "pyproject.toml": "[project]", "lib/pyproject.toml": "[project]" }, "lib/__init__.py"],
])("a stray manifest takes no code out of %s", async (_name, files, code) => {
  expect((await packageAt(folderWith({ ...files, [code]: "" }))).files).toContain(code);
});

test("a file belongs to no project of another language", async () => {
  const cwd = folderWith({ "pyproject.toml": "broken", "a.js": "", "js/package.json": { name: "a" }, "js/b.go": "" });
  expect(await packageAt("a.js", { cwd })).toMatchObject({ name: "a.js", ecosystem: "unknown" });
  expect(await packageAt("js/b.go", { cwd })).toMatchObject({ name: "b.go", ecosystem: "go" });
});

test("the hash is that of sha256sum's list, wherever the files lie", async () => {
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  const hash = await contentHash(await packageAt(folderWith({ "b/c.py": "2", "a.md": "1", ".git/HEAD": "" })));
  expect(hash).toBe(`sha256:${sha256(`${sha256("1")}  a.md\n${sha256("2")}  b/c.py\n`)}`);
});

describe("what cannot be analysed is named, and inconclusive", () => {
  const ELF = Buffer.from("7f454c4602010100", "hex");
  test.each([
    ["server", { server: ELF }, "server is a Linux program"],
    ["s.exe", { "s.exe": Buffer.from("4d5a9000", "hex") }, "is a Windows program"],
    ["s.jar", { "s.jar": "PK" }, "is compiled Java"],
    ["start", { start: "#!/usr/bin/env bash\n" }, "start is Shell code"],
    ["a.rb", { "a.rb": "", "package.json": { name: "x" } }, "a.rb is Ruby code"],
    [".", { "A.cs": "", "a.sh": "", "b.sh": "" }, "the code is C#"],
    [
      ".",
      { "package.json": { bin: "a.js" }, "a.js": "", "bin/server": ELF },
      "holds bin/server, which is a Linux program",
    ],
    [
      ".",
      { "package.json": { optionalDependencies: { "s-linux-x64": "1" } } },
      "starts a compiled program from s-linux-x64",
    ],
    [".", { "s-1.dist-info/METADATA": "Name: s", "s-1.data/scripts/s": ELF }, "which is a Linux program"],
    [".", { "package.json": {}, "get.js": '"https://example.com/a/releases/download/v1"' }, "get.js seems to download"],
  ])("%s (%#)", async (target, files, reason) => {
    const { reviews } = await review(target, { cwd: folderWith(files), offline: true });
    expect(reviews).toMatchObject([{ verdict: "inconclusive", reasons: [expect.stringContaining(reason)] }]);
  });

  test("also beside a server that can be", async () => {
    const root = folderWith({
      "fast/Cargo.toml": '[dependencies]\nrmcp = "1"\n',
      "fast/main.rs": "",
      "lib/Cargo.toml": "",
    });
    fs.cpSync(path.join(import.meta.dirname, "../fixtures/js/shell"), root, { recursive: true });
    const { reviews } = await review(root, { offline: true });
    expect(reviews.map((it) => it.server.language)).toEqual(["JavaScript", "Rust"]);
    expect(reviews[1]).toMatchObject({ subject: { name: "fast" }, verdict: "inconclusive" });
  });
});
