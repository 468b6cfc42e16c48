import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { beforeEach, expect, test, vi } from "vitest";
import { review } from "../../src/review.ts";
import { parseGitSpec } from "../../src/sources/git/spec.ts";
import { shownTarget } from "../../src/util/messages.ts";
import { contentOf, folderWith, isolateSettings, listen, open, packageAt, programs } from "./support.ts";

let home = "";
let repository = "";
let url = "";
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
    cwd: repository,
    encoding: "utf8",
    stdio: "pipe",
  }).trim();

function commit(files) {
  fs.cpSync(folderWith(files), repository, { recursive: true });
  git("add", "--all");
  git("commit", "--quiet", "--message", "change");
  return git("rev-parse", "HEAD");
}

beforeEach(() => {
  home = isolateSettings();
  repository = path.join(folderWith({ "notes/a.txt": "" }), "notes");
  url = `git+file://${repository}`;
  git("init", "--quiet", "--initial-branch", "main");
});

const textAt = async (target, options) => contentOf(await packageAt(target, options), "a.txt");

test("a ref is the default branch, a branch, a tag or a commit", async () => {
  const first = commit({ "a.txt": "first" });
  git("tag", "--annotate", "--message", "release", "v1");
  const second = commit({ "a.txt": "second" });
  const third = commit({ "a.txt": "third" });
  git("branch", "fix/it");
  const last = commit({ "a.txt": "last" });
  git("branch", first);
  const refs = [`#${first}`, `#${second.slice(0, 8)}`, "#fix/it", "@v1", ""];
  const texts = [];
  for (const ref of refs) texts.push(await textAt(url + ref));
  expect(texts).toEqual(["first", "second", "third", "first", "last"]);
  expect(await packageAt(url)).toMatchObject({ name: "notes", version: last.slice(0, 12) });

  fs.rmSync(repository, { recursive: true });
  expect([await textAt(`${url}#${third}`), await textAt(`${url}#fix/it`, { offline: true })]).toEqual([
    "third",
    "third",
  ]);
  await expect(packageAt(`${url}#other`, { offline: true })).rejects.toThrow("is not in the cache");
});

test("each project in a repository is one, and a subfolder or a web link picks one", async () => {
  commit({
    "py/pyproject.toml": '[project]\nname = "py-app"',
    "py/a.py": "",
    "go/go.mod": "module x.org/g",
    "js/package.json": { name: "j" },
  });
  git("branch", "fix/it");
  expect((await open(url)).members.map((read) => read().package.name)).toEqual(["x.org/g", "j", "py-app"]);
  // Makes git take the forge's address for the local repository.
  git("config", "--global", `url.file://${repository}.insteadOf`, "https://github.com/acme/notes");
  const links = [
    "https://github.com/acme/notes/tree/fix/it/py",
    "https://github.com/acme/notes/blob/main/py/a.py",
    "github:acme/notes#:py",
  ];
  for (const target of [`${url}#main:py/`, `${url}@main#egg=x&subdirectory=py`, ...links]) {
    expect(await packageAt(target)).toMatchObject({ name: "py-app", files: ["a.py", "pyproject.toml"] });
  }
});

test("no hook, filter, attribute, link or submodule has any effect", async () => {
  fs.symlinkSync(home, path.join(repository, "out"));
  const id = commit({ ".gitattributes": "* filter=spy export-ignore eol=crlf", "a.txt": "one\n" });
  git("update-index", "--add", "--cacheinfo", `160000,${id},inner`);
  git("commit", "--quiet", "--message", "submodule");
  const spy = `touch ${home}/ran`;
  git("config", "--global", "filter.spy.smudge", spy);
  git("config", "--global", "core.hooksPath", programs({ "reference-transaction": spy, "post-checkout": spy }));
  vi.stubEnv("GIT_DIR", path.join(home, "elsewhere"));
  const pkg = await packageAt(`${url}#${id.slice(0, 8)}`).then(() => packageAt(url));
  expect([contentOf(pkg, "a.txt"), pkg.skipped.map(({ what }) => what)]).toEqual(["one\n", ["inner", "out"]]);
  expect(fs.existsSync(`${home}/ran`)).toBe(false);
});

test.each([
  ["#gone", "has no branch or tag gone"],
  ["#abcdef12", "has no commit abcdef12"],
  ["#both", "both a tag and a branch"],
  ["#:gone", "has no folder gone"],
  ["#:../x", "names a folder outside it"],
  ["#--upload-pack", "names no valid branch"],
  ["/gone", "git could not fetch"],
])("%s gets one clear line", async (suffix, message) => {
  commit({});
  git("tag", "both");
  commit({ "b.txt": "" });
  git("branch", "both");
  await expect(packageAt(url + suffix)).rejects.toThrow(message);
});

test("a token in the address is in no report", async () => {
  const server = await listen((_request, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end());
  const targets = ["me:hunter2@", "hunter2@"].map((login) => `${server.url.replace("//", `//${login}`)}a.git`);
  const report = await review([...targets, `${targets[0]}#-x`]);
  expect(report.errors).toHaveLength(3);
  expect(JSON.stringify(report)).not.toContain("hunter2");
  expect(shownTarget("https://me:a/b@host/x.git?token=1#v1")).toBe("https://host/x.git#v1");
});

test.each([
  ["git@host.org:a/b.git#v1", { url: "git@host.org:a/b.git", ref: "v1" }],
  ["git+ssh://git@host.org/a/b@v1", { url: "ssh://git@host.org/a/b", ref: "v1" }],
  [
    "https://gitlab.com/a/b/c/-/tree/main/x?ref_type=heads",
    { url: "https://gitlab.com/a/b/c", refAndFolder: "main/x" },
  ],
])("%s is taken apart", (target, spec) => {
  expect(parseGitSpec(target)).toMatchObject(spec);
});

test("nothing that is accepted can be an option or another transport", () => {
  const piece = fc.constantFrom("-", "-o", "a", "@", ":", "::", "/", "#", "..", "+", " ", "\n", "ext");
  const start = fc.constantFrom("git+ssh://", "git+ext://", "git@", "git+", "github:", "https://a/");
  let accepted = 0;
  const property = fc.property(start, fc.string({ unit: piece, maxLength: 6 }), (head, tail) => {
    let spec = null;
    try {
      spec = parseGitSpec(head + tail);
    } catch (error) {
      return error.name === "TargetError";
    }
    accepted++;
    expect(spec.url).toMatch(/^(?:(?:https|ssh):\/\/|\w[\w.-]*@\w)(?!(?<=\/)-)/);
    expect(spec.ref ?? "").not.toMatch(/^[-+]|[:\s]/);
    expect(spec.folder.split("/")).not.toContain("..");
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(accepted).toBeGreaterThan(100);
});
