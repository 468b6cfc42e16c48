import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { requirementLine } from "../../src/live/install/python/environment.ts";
import { parseRequirement } from "../../src/sources/python/requirement.ts";
import { folderWith, isolateSettings, listen, open, programs, wheelOf, zipOf } from "../sources/support.ts";
import { filesUnder, installed, outputOf } from "./install-support.ts";

beforeEach(() => void isolateSettings());

async function listener() {
  const asked = [];
  return { asked, ...(await listen((request, response) => response.end(void asked.push(request.url)))) };
}

describe("Python", () => {
  /** An index in a folder. Each wheel is the arguments of `wheelOf`. */
  function indexWith(wheels, more = {}) {
    const files = { ...more };
    for (const wheel of wheels) files[`${wheel[0]}/${wheel[0]}-${wheel[1]}-py3-none-any.whl`] = wheelOf(...wheel);
    for (const file of Object.keys(files)) {
      const page = `${path.dirname(file)}/index.html`;
      files[page] = `${files[page] ?? "<!DOCTYPE html>"}<a href="${path.basename(file)}">${path.basename(file)}</a>`;
    }
    return folderWith(files);
  }

  const BACKEND = `import zipfile
def build_wheel(folder):
    with zipfile.ZipFile(folder + "/notes.whl", "w") as wheel: wheel.writestr("made.py", "WHERE = 'built'")
    return "notes.whl"`;

  test("a wheel starts by its command, on the SDK that it was written for, and again offline", async () => {
    const notes = {
      "notes/__init__.py": "import sys\nfrom mcp import McpError\ndef main(): print(sys.argv, McpError)",
      "notes-1.0.dist-info/entry_points.txt": "[console_scripts]\nnotes = notes:main",
    };
    const pypiIndex = indexWith([
      ["mcp", "1.0", { "mcp.py": "McpError = 1" }],
      ["mcp", "2.0", { "mcp.py": "" }],
      ["notes", "1.0", notes, ["mcp>=1", "absent; extra == 'dev'", "absent; sys_platform == 'win32'"]],
    ]);
    const first = await installed("pypi:notes", { pypiIndex });
    expect(await outputOf(first)).toBe("['notes'] 1");
    expect(first.notes).toMatchObject([{ what: "the server with mcp 2, which its requirements allow" }]);
    fs.rmSync(pypiIndex, { recursive: true });
    expect(await installed("pypi:notes", { pypiIndex, offline: true })).toEqual({ ...first, cached: true });
  });

  test("a folder is built inside, and none of its settings or addresses is used", async () => {
    const { url, asked } = await listener();
    const pypiIndex = indexWith([["backend", "1.0", { "backend.py": BACKEND }]]);
    const folder = folderWith({
      "pyproject.toml": `[project]\nname = "notes"\ndependencies = ["helper @ ${url}helper.tar.gz"]
[build-system]\nrequires = ["backend"]\nbuild-backend = "backend"\n[[tool.uv.index]]\nurl = "${url}"`,
      "pip.conf": `[global]\nindex-url = ${url}`,
      "src/notes/__init__.py": "",
      "src/notes/__main__.py": "import made; print(made.WHERE)",
    });
    const before = filesUnder(folder);
    const installation = await installed(folder, { pypiIndex });
    expect(installation.steps).toMatchObject([{ kind: "build", failure: null }]);
    expect(installation.notes.map(({ what }) => what)).toContain("the dependency helper");
    expect(await outputOf(installation)).toBe("built");
    expect([asked, filesUnder(folder)]).toEqual([[], before]);
  });

  test("a dependency with no wheel, or one that a wheel names by its address, is neither fetched nor built", async () => {
    const { url, asked } = await listener();
    const marker = path.join(folderWith(), "built");
    const sources = { "raw/raw-1.0.zip": zipOf({ "raw-1.0/setup.py": `open(${JSON.stringify(marker)}, "w")` }) };
    const pypiIndex = indexWith([["middle", "1.0", {}, [`far @ ${url}far-1.0.zip`]]], sources);
    const needing = (name) => installed(folderWith({ "server.py": "", "requirements.txt": name }), { pypiIndex });
    await Promise.all([
      expect(needing("raw")).rejects.toThrow("no wheel of raw for Python"),
      expect(needing("middle")).rejects.toThrow("far is asked for by its address"),
    ]);
    expect([asked, fs.existsSync(marker)]).toEqual([[], false]);
  });

  // Whether pip obeys such a name depends on its version, so test/sandbox tries its confinement by itself too.
  test("a wheel cannot have its command written outside the install", async () => {
    const outside = folderWith();
    const commands = { "notes-1.0.dist-info/entry_points.txt": `[console_scripts]\n${outside}/made = notes:main` };
    const pypiIndex = indexWith([["notes", "1.0", commands]]);
    await installed(folderWith({ "server.py": "", "requirements.txt": "notes" }), { pypiIndex }).catch((error) =>
      expect(error.message).toContain("outside the install"),
    );
    expect(filesUnder(outside)).toEqual([]);
  });

  test("pip keeps the user's index and settings, and writes none of their files", async () => {
    const index = indexWith([["notes", "1.0", { "notes.py": "WHERE = 'index'" }, ["extra"]]]);
    const { url } = await listen((request, response) => {
      const file = path.join(index, request.url.replace(/\/$/, "/index.html"));
      if (request.headers.authorization !== `Basic ${btoa("me:made-up")}`) response.writeHead(401).end();
      else if (!fs.existsSync(file)) response.writeHead(404).end();
      else response.writeHead(200, { "content-type": "text/html" }).end(fs.readFileSync(file));
    });
    const own = folderWith({
      "extra-1.0-py3-none-any.whl": wheelOf("extra", "1.0", { "extra.py": "WHERE = 'links'" }),
    });
    const settings = `[global]\nindex-url = ${url}\nfind-links = ${own}\nlog = ${own}/pip.log\ncache-dir = ${own}/cache`;
    vi.stubEnv("PIP_CONFIG_FILE", path.join(folderWith({ "pip.conf": settings }), "pip.conf"));
    fs.writeFileSync(path.join(process.env.HOME, ".netrc"), "machine 127.0.0.1 login me password made-up");
    const server = { "server.py": "import notes, extra; print(notes.WHERE, extra.WHERE)", "requirements.txt": "notes" };
    expect(await outputOf(await installed(folderWith(server)))).toBe("index links");
    expect(filesUnder(own)).toEqual(["extra-1.0-py3-none-any.whl"]);
  });

  test("a file that pip is kept from writing is named", async () => {
    const report = path.join(folderWith(), "report.json");
    vi.stubEnv("PIP_REPORT", report);
    const pypiIndex = indexWith([["notes", "1.0"]]);
    await expect(
      installed(folderWith({ "server.py": "", "requirements.txt": "notes" }), { pypiIndex }),
    ).rejects.toThrow(`pip was kept from writing ${report}, outside the install`);
  });

  test("a script that only makes a server is run as the SDK's own command would", async () => {
    const code = "class FastMCP:\n    def run(self): print('running')\napp = FastMCP()";
    expect(await outputOf(await installed(path.join(folderWith({ "notes.py": code }), "notes.py")))).toBe("running");
  });

  test("a Python that is missing is named", async () => {
    const folder = folderWith({
      "pyproject.toml": '[project]\nname = "notes"\nrequires-python = ">=9"',
      "main.py": "",
    });
    vi.stubEnv("PATH", folderWith());
    vi.stubEnv("PYENV_ROOT", folderWith());
    await expect(installed(folder)).rejects.toThrow("notes needs Python >=9, and this machine has none");
  });

  test("a requirement never reaches pip as an option, a path or an address", () => {
    const unit = fc.constantFrom("a", ".whl", "-r ", " @ ", "/", "[x]", ";", ">=1", "\n", "$", "'", "file:");
    const property = fc.property(fc.string({ unit }), (text) => {
      const declared = parseRequirement(`a${text}`);
      return !declared || /^[a-z0-9-]+(?!\.)[^/@$:]*$/.test(requirementLine(declared));
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("Go", () => {
  const MODULE = "example.test/words";

  test("modules come from the user's proxy, and are compiled inside with the target's other folders", async () => {
    const mod = `module ${MODULE}\ngo 1.21\n`;
    const files = { "go.mod": mod, "words.go": "package words\nconst Code = 40" };
    const zip = zipOf(Object.fromEntries(Object.entries(files).map(([name, it]) => [`${MODULE}@v1.0.0/${name}`, it])));
    const versions = { info: { Version: "v1.0.0" }, mod, zip };
    const proxy = folderWith(
      Object.fromEntries(Object.entries(versions).map(([to, it]) => [`${MODULE}/@v/v1.0.0.${to}`, it])),
    );
    const root = folderWith({
      "go.work": "go 1.21\nuse (\n./notes\n./core\n)",
      "core/go.mod": "module example.test/core\ngo 1.21",
      "core/core.go": "package core\nconst Code = 2",
      "notes/go.mod": `module example.test/notes\ngo 1.21\ntoolchain go1.99.0\nrequire ${MODULE} v1.0.0`,
      "notes/cmd/serve/main.go": `package main\nimport ("${MODULE}"; "example.test/core")\nfunc main() { println(words.Code + core.Code) }`,
    });
    vi.stubEnv("GOFLAGS", "-toolexec=/bin/false");
    const installation = await installed(path.join(root, "notes"), { goProxy: pathToFileURL(proxy).href });
    expect((await outputOf(installation)).trim()).toBe("42");
  }, 240_000);

  test("a Go that is too old is named", async () => {
    const folder = folderWith({ "go.mod": "module notes\ngo 1.999", "main.go": "package main\nfunc main() {}" });
    await expect(installed(folder)).rejects.toThrow(/notes needs Go 1.999 or later, and this machine has 1\./);
  });
});

describe("other programs", () => {
  test("an executable starts though its file may not be run", async () => {
    const file = path.join(folderWith({ uname: fs.readFileSync("/bin/uname") }), "uname");
    expect(await outputOf(await installed(file))).toBe("Linux");
  });

  test.each([
    ["serve.sh", "echo running"],
    ["serve.awk", '#!/usr/bin/env -S awk -f\r\nBEGIN { print "running" }'],
    ["serve", '#!/usr/bin/awk -f\nBEGIN { print "running" }'],
  ])("%s is a target with no static map, and starts", async (name, code) => {
    const file = path.join(folderWith({ [name]: code }), name);
    expect((await open(file)).main.known.blindSpots[0].why).toContain("--live");
    expect(await outputOf(await installed(file))).toBe("running");
  });

  test("a script cannot choose a program of this machine's to be mounted", async () => {
    const own = path.join(programs({ "own-tool": "" }), "own-tool");
    const file = path.join(folderWith({ serve: `#!${own}` }), "serve");
    vi.stubEnv("PATH", `${path.dirname(own)}:${process.env.PATH}`);
    await expect(installed(file)).rejects.toThrow("serve needs own-tool, which is not in /usr/bin");
  });

  test.each([
    ["main.rs", "fn main() {}", "Build it, and name the executable"],
    ["serve.exe", "MZ\0\0", "is a Windows program. Name its build for Linux"],
  ])("%s is refused with the way out", async (name, content, message) => {
    await expect(installed(path.join(folderWith({ [name]: content }), name))).rejects.toThrow(message);
  });
});
