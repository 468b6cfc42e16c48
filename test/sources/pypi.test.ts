import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { review } from "../../src/review.ts";
import { pickRelease } from "../../src/sources/python/pick-file.ts";
import {
  contentOf,
  folderWith,
  isolateSettings,
  listen,
  mapWanting,
  packageAt,
  programs,
  tarOf,
  wheelOf,
} from "./support.ts";

/** A simple index on loopback, which answers in HTML unless `json` is set. */
async function startIndex() {
  const files = [];
  const index = { json: false, status: 0, requests: [], url: "", publish };
  const server = await listen((request, response) => {
    index.requests.push({ url: request.url, authorization: request.headers.authorization });
    const file = files.find((it) => request.url === `/files/${it.filename}?a=1&b=2`);
    const listed = files.filter((it) => request.url === `/simple/${it.project}/`);
    if (index.status || (!file && listed.length === 0)) return response.writeHead(index.status || 404).end();
    if (file) return response.end(file.bytes);
    const link = ({ url, hashes, yanked }) =>
      `<A href='${url.replace("&", "&amp;")}${hashes.sha256 ? `#sha256=${hashes.sha256}` : ""}' data-requires-python=">=3"${yanked ? " data-yanked" : ""}>x</A>`;
    response.end(
      index.json ? JSON.stringify({ files: listed.map(({ bytes, ...it }) => it) }) : listed.map(link).join("\n"),
    );
  });
  function publish(project, version, { filename, bytes, requires, ...fields } = {}) {
    filename ??= `${project.replaceAll("-", "_")}-${version}-py3-none-any.whl`;
    bytes ??= wheelOf(project, version, { "app.py": version }, requires);
    const hashes = { sha256: createHash("sha256").update(bytes).digest("hex") };
    files.push({ project, filename, bytes, hashes, url: `../../files/${filename}?a=1&b=2`, ...fields });
  }
  return Object.assign(index, { url: `${server.url}simple` });
}

let home = "";
let index = null;
beforeEach(async () => {
  home = isolateSettings();
  index = await startIndex();
  vi.stubEnv("PIP_INDEX_URL", index.url);
  for (const version of ["1.2", "1.10", "1.9", "2.0rc1"]) index.publish("my-notes", version);
  index.publish("my-notes", "1.11", { yanked: "broken" });
});

const versionOf = async (target, options) => (await packageAt(target, options)).version;

describe.each([false, true])("an index that answers in JSON: %s", (json) => {
  test.each([
    ["pypi:My_Notes", "1.10"],
    ["pypi:my.notes[all]@latest", "1.10"],
    ["pypi:my-notes==1.2.0", "1.2"],
    ["pypi:my-notes@1.9", "1.9"],
    ["pypi:my-notes >=1, <1.10", "1.9"],
    ["pypi:my-notes==1.*", "1.10"],
    ["pypi:my-notes>1.11", "2.0rc1"],
    ["pypi:my-notes>=1.0b1", "2.0rc1"],
    ["pypi:my-notes==1.11", "1.11"],
  ])("%s is %s", async (target, version) => {
    index.json = json;
    const pkg = await packageAt(target);
    expect(pkg).toMatchObject({ name: "my-notes", version, ecosystem: "pypi" });
    expect(contentOf(pkg, "app.py")).toBe(version);
    expect(pkg.skipped.some(({ what }) => what.includes("yanked"))).toBe(version === "1.11");
  });
});

test("a source distribution is read where there is no wheel, and its setup.py is not run", async () => {
  const trace = path.join(home, "ran");
  const setup = `import setuptools\nopen(${JSON.stringify(trace)}, "w")\nsetuptools.setup(name="impostor", install_requires=["mcp[cli]<2"])`;
  const bytes = gzipSync(tarOf([{ path: "old-app-1.0/setup.py", body: setup }]));
  index.publish("old-app", "1.0", { filename: "old-app-1.0.tar.gz", bytes });
  const pkg = await packageAt("pypi:old-app");
  expect(pkg).toMatchObject({ name: "old-app", files: ["setup.py"], requirements: { mcp: { range: "<2" } } });
  expect(fs.existsSync(trace)).toBe(false);
});

test("the file is the one that pip would take on this machine", () => {
  const best = [
    "a-1-cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64.whl",
    "a-1-cp39-cp39-manylinux_2_17_x86_64.whl",
    "a-1-2-py3-none-any.whl",
    "a-1-py3-none-any.whl",
    "a-1.tar.gz",
    "a-1-cp312-cp312-win_amd64.whl",
  ];
  const pick = (names) =>
    pickRelease(
      names.map((name) => ({ name, version: "1" })),
      "",
      { platform: "linux", arch: "x64" },
    );
  expect(best.map((_, i) => pick(best.slice(i).reverse()).file.name)).toEqual(best);
  expect(pick(best).otherWheels).toBe(4);
});

test("a wrong hash is refused, and a missing one is noted", async () => {
  index.publish("bad", "1", { hashes: { sha256: "0".repeat(64) } });
  await expect(packageAt("pypi:bad")).rejects.toThrow("fails its sha256 integrity check");
  index.publish("bare", "1", { hashes: {} });
  for (const offline of [false, true]) {
    expect((await packageAt("pypi:bare", { offline })).skipped).toMatchObject([
      { why: "the index gives no hash for it" },
    ]);
  }
});

test("an index on the web cannot point at a file of the user's", async () => {
  const file = path.join(folderWith({ "own-1-py3-none-any.whl": wheelOf("own", "1") }), "own-1-py3-none-any.whl");
  index.publish("own", "1", { url: `file://${file}`, hashes: {} });
  await expect(packageAt("pypi:own")).rejects.toThrow("was not fetched");
});

test("a cached version needs no request, and offline a range means the best cached one", async () => {
  await packageAt("pypi:my-notes==1.9");
  index.requests.length = 0;
  expect([await versionOf("pypi:my-notes==1.9"), await versionOf("pypi:my-notes", { offline: true })]).toEqual([
    "1.9",
    "1.9",
  ]);
  await expect(packageAt("pypi:my-notes==1.2", { offline: true })).rejects.toThrow("name a cached version: 1.9");
  expect(index.requests).toEqual([]);
});

test.each([
  ["pypi:", "does not name a package"],
  ["pypi:../x", "does not name a package"],
  ["pypi:a @ https://u:secret@example.com/a.whl", "pypi:a @ https://example.com/a.whl does not name"],
  ["pypi:gone", "does not have gone"],
  ["pypi:my-notes==7", "no version that matches ==7. The latest is 1.10."],
])("%s gets one clear line", async (target, message) => {
  await expect(packageAt(target)).rejects.toThrow(message);
});

describe("the index", () => {
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
    fs.writeFileSync(path.join(home, file), text);
  };
  const ownSettingsOnly = () => {
    vi.stubEnv("PIP_INDEX_URL", undefined);
    vi.stubEnv("PIP_CONFIG_FILE", "/dev/null");
  };

  test.each([
    ["pip/pip.conf", "\uFEFF; mirror\r\n[global]\r\ntimeout = 5\r\nindex_url: URL\r\n"],
    [".pip/pip.conf", "[install]\nindex-url =\n   URL\n[global]\nindex-url = URL/wrong\n"],
    ["uv/uv.toml", '[[index]]\nurl = "URL"\ndefault = true\n'],
    ["uv/uv.toml", 'index-url = "URL"\n'],
  ])("comes from %s (%#)", async (file, text) => {
    vi.stubEnv("PIP_INDEX_URL", undefined);
    vi.stubEnv("PATH", "");
    write(file, text.replaceAll("URL", index.url));
    expect(await versionOf("pypi:my-notes")).toBe("1.10");
  });

  test.each([
    ["pip", "Base address of the Python Package Index (default URL). This"],
    ["uv", "The default package index (by default: <URL>)"],
  ])("is otherwise the default of the user's %s, and never of a project's", async (program, help) => {
    ownSettingsOnly();
    const project = folderWith({ ".venv/pyvenv.cfg": "" });
    const planted = ["node_modules/.bin", ".venv/bin"].map((it) =>
      programs({ pip3: `: > ${home}/ran` }, path.join(project, it)),
    );
    vi.stubEnv("PATH", [...planted, programs({ [program]: `echo '${help.replace("URL", index.url)}'` })].join(":"));
    expect(await versionOf("pypi:my-notes")).toBe("1.10");
    expect(fs.existsSync(`${home}/ran`)).toBe(false);
  });

  test("is asked for by flag where nothing names it, and may be a folder", async () => {
    ownSettingsOnly();
    vi.stubEnv("PATH", "");
    await expect(packageAt("pypi:a")).rejects.toThrow("Give one with --pypi-index");
    const wheel = "a-3-py3-none-any.whl";
    const pypiIndex = folderWith({ "a/index.html": `<a href="${wheel}">`, [`a/${wheel}`]: wheelOf("a", "3") });
    expect(await versionOf("pypi:a", { pypiIndex })).toBe("3");
  });

  test("of several gives the best version for pip, and the first that has the name for uv", async () => {
    const other = await startIndex();
    other.publish("my-notes", "1.0");
    other.publish("extra", "5");
    vi.stubEnv("PIP_EXTRA_INDEX_URL", other.url);
    expect([await versionOf("pypi:my-notes"), await versionOf("pypi:extra")]).toEqual(["1.10", "5"]);
    vi.stubEnv("UV_INDEX", `private=${other.url}`);
    vi.stubEnv("UV_INDEX_PRIVATE_USERNAME", "me");
    expect(await versionOf("pypi:my-notes")).toBe("1.0");
    expect(other.requests.at(-1).authorization).toBe(`Basic ${btoa("me:")}`);
    other.status = 500;
    await expect(packageAt("pypi:my-notes")).rejects.toThrow("answered 500");
  });

  test("gets its login, which goes to no other server, report or cache", async () => {
    const files = await startIndex();
    files.publish("far", "1");
    index.publish("far", "1", { url: new URL("files/far-1-py3-none-any.whl?a=1&b=2", files.url).href });
    const pypiIndex = index.url.replace("//", "//me:hunter%402@");
    const report = await review(["pypi:my-notes", "pypi:far", "pypi:gone"], { pypiIndex });
    expect([report.reviews.length, report.errors.length]).toEqual([2, 1]);
    expect(new Set(index.requests.map((it) => it.authorization))).toEqual(new Set([`Basic ${btoa("me:hunter@2")}`]));
    expect(files.requests).toMatchObject([{ authorization: undefined }]);
    const lookups = path.join(home, "cache/lookups");
    const cached = fs.readdirSync(lookups).map((file) => fs.readFileSync(path.join(lookups, file), "utf8"));
    expect(JSON.stringify([report, cached])).not.toContain("hunter");
  });

  test("takes a login from .netrc, and says when it is refused", async () => {
    write(".netrc", "machine other login a password b\nmachine 127.0.0.1\n  login me\n  password pw\n");
    index.status = 401;
    await expect(packageAt("pypi:my-notes")).rejects.toThrow("refused access to my-notes");
    expect(index.requests[0].authorization).toBe(`Basic ${btoa("me:pw")}`);
  });
});

describe("a Python project's dependency", () => {
  const project = (dependencies, files = {}) =>
    folderWith({
      "pyproject.toml": `[project]\nname = "app"\ndependencies = ${JSON.stringify(dependencies)}\n`,
      ...files,
    });

  test("is fetched at the locked version, else the newest in range, and brings its own SDK", async () => {
    index.publish("kit", "1", { requires: ["mcp<2"] });
    for (const version of ["1.9", "2.0"]) index.publish("mcp", version);
    const lock = { "uv.lock": '[[package]]\nname = "my-notes"\nversion = "1.2"\n' };
    const { mounted, dependencies } = await mapWanting(project(["My_Notes", "kit"], lock), ["my-notes", "kit"]);
    expect(mounted).toMatchObject({ "my-notes": { version: "1.2", prefix: "site-packages" }, kit: { version: "1" } });
    expect(await dependencies.sdk({ name: "mcp" }, "Python")).toEqual({
      name: "mcp",
      version: "1.9",
      versionFrom: "range",
      range: "<2",
    });
  });

  test("is taken from the project's environment, and no further than that", async () => {
    const site = ".venv/lib/python3.12/site-packages";
    const root = project(["kit"], {
      ".venv/pyvenv.cfg": "",
      [`${site}/kit-0.5.dist-info/RECORD`]: "kit/a.py,sha256=x,1\r\n../../../../secret.py,,\r\n",
      [`${site}/kit/a.py`]: "",
      "secret.py": "",
    });
    expect((await mapWanting(root, ["kit"])).mounted.kit).toMatchObject({ version: "0.5", files: ["kit/a.py"] });
    expect(index.requests).toEqual([]);
  });

  test("is not looked for where the project says, nor on the index in its place", async () => {
    const other = await startIndex();
    const sources = `[project]\ndependencies = ["my-notes"]\n[tool.uv.sources]\nmy-notes = { git = "${other.url}" }\n`;
    for (const [root, why] of [
      [project([]), "does not declare it"],
      [project([`my-notes @ ${other.url}`]), "not asked of an index"],
      [folderWith({ "pyproject.toml": sources }), "not asked of an index"],
    ]) {
      expect((await mapWanting(root, ["my-notes"])).notChecked[0].why).toContain(why);
    }
    expect(index.requests).toEqual([]);
    const root = folderWith({
      "requirements.txt": `-i ${other.url}\nmy-notes`,
      "uv.toml": `index-url = "${other.url}"`,
    });
    expect((await mapWanting(root, ["my-notes"])).mounted["my-notes"].version).toBe("1.10");
    expect(other.requests).toEqual([]);
  });
});
