import fc from "fast-check";
import { expect, test } from "vitest";
import { distinct, identityOf, isInShard, readList, targetsIn } from "../../src/fleet/list.ts";
import { command } from "../cli/harness.ts";
import { SEEDED } from "../report/hostile.ts";
import { folderWith } from "../sources/support.ts";

const LIST = `# ours\n\nnpm:a  # why\n\t pypi:b>=1, <2\u00a0\ngithub:o/r#v1:sub\n"My Servers/c #2" # quoted\n./d e\n`;
const TARGETS = ["npm:a", "pypi:b>=1, <2", "github:o/r#v1:sub", "My Servers/c #2", "./d e"];

test.each([
  ["plain", LIST],
  ["with a BOM and CRLF", `\uFEFF${LIST.replaceAll("\n", "\r\n")}`],
  ["with CR and no last line end", LIST.replaceAll("\n", "\r").trimEnd()],
  ["as UTF-16", Buffer.from(`\uFEFF${LIST}`, "utf16le")],
  ["from two files that each had a BOM", `\uFEFF${LIST.replace("github", "\uFEFFgithub")}`],
])("a list saved %s", (_how, content) => {
  expect(readList("list.txt", folderWith({ "list.txt": content }))).toEqual(TARGETS);
});

test("a target is reviewed once, under its first spelling", () => {
  const git = "git+https://git.test/r";
  const all = ["./a/", "npm:a", "a", "npm:a", "npm:a@1", git, git.replace("//", "//user:secret@")];
  expect(distinct(all)).toEqual(["./a/", "npm:a", "npm:a@1", git]);
  expect(identityOf(all.at(-1) ?? "")).toBe(git);
});

test("no text gives an empty target, or one of several lines", () => {
  const piece = fc.oneof(fc.constantFrom("\n", "#", " ", '"', "'", "\uFEFF"), fc.string());
  const isClean = (target: string) => target !== "" && target === target.trim() && !target.includes("\n");
  fc.assert(
    fc.property(fc.array(piece), (pieces) => targetsIn(pieces.join("")).every(isClean)),
    SEEDED,
  );
});

test("each target is in exactly one shard, and the shards are about even", () => {
  const shardsOf = (target: string, count: number) =>
    Array.from({ length: count }, (_, index) => index + 1).filter((index) => isInShard(target, { index, count }));
  fc.assert(
    fc.property(fc.string(), fc.integer({ min: 1, max: 12 }), (target, count) => shardsOf(target, count).length === 1),
    SEEDED,
  );
  const first = Array.from({ length: 3000 }, (_, n) => `npm:s${n}`).filter((it) =>
    isInShard(it, { index: 1, count: 3 }),
  );
  expect(Math.abs(first.length - 1000)).toBeLessThan(100);
});

test.each([
  [["--from", "none.txt"], "cannot read the list none.txt: it does not exist"],
  [["--from", "."], "it is not a file"],
  [["--from", "comments.txt"], "it names no target"],
  [["--from", "config.json"], "it is JSON"],
  [["--from", "sheet.xlsx"], "it is not text"],
  [["--from", ""], "--from needs a value"],
  [["--shard", "1/2"], "give --from LIST"],
  [["--from", "a.txt", "--shard", "0/3"], "with i from 1 to n"],
  [["--from", "a.txt", "--shard", "4/3"], "with i from 1 to n"],
  [["--from", "a.txt", "--workers", "0"], "--workers takes a whole number"],
  [["--from", "a.txt", "--output", "./a.txt"], "would replace"],
  [["--from", "a.txt", "--output", "none/x.csv"], "its folder does not exist"],
  [["--from", "a.txt", "--output", "x.sarif"], "for a fleet, --format takes one of"],
  [["--from", "a.txt", "--since", "config.json"], "it is not a report"],
  [["--from", "a.txt", "--live"], "--live does not work with a fleet"],
  [["--from", "a.txt", "--header", "Authorization: x"], "--header does not work with a fleet"],
  [["--from", "a.txt", "--write-baseline", "b.json"], "--write-baseline does not work with a fleet"],
])("%j is refused before any work", async (argv, words) => {
  const files = { "a.txt": "a", "comments.txt": "# none\n", "config.json": { a: 1 }, "sheet.xlsx": "PK\u0003\u0004" };
  const { code, stdout, stderr } = await command(argv, { cwd: folderWith(files) });
  expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
});
