import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { parseSync } from "oxc-parser";
import { expect, test } from "vitest";
import { GENERATORS, TOOLS_A_FILE } from "../../bench/scaling-servers.mjs";
import { loadParser } from "../../src/languages/tree-sitter.ts";
import { fixtures, mapFolder, reviewOf, withFiles } from "../engine/support.ts";
import { anyPlace, damagedText, runs } from "./damage.ts";

const parsers = { python: await loadParser("python"), go: await loadParser("go") };
const CODE = /\.([cm]?[jt]s|py|go)$/;
/** These spend a whole budget on purpose. */
const SLOW = /budget/;

function parses(file: string, text: string): boolean {
  if (!/\.(py|go)$/.test(file)) return parseSync(file, text, { sourceType: "unambiguous" }).program.body.length > 0;
  const tree = parsers[file.endsWith(".py") ? "python" : "go"].parse(text);
  const isSound = !tree?.rootNode.hasError;
  tree?.delete();
  return isSound;
}

function filesOf(root: string): Record<string, string> {
  const names = fs.readdirSync(root, { recursive: true, encoding: "utf8" }).sort();
  const files = names.filter((name) => fs.statSync(path.join(root, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(root, name), "utf8")]));
}

/** One word for another of the same file, which mostly still parses and so gets further than a dropped bracket. */
function withWordsSwapped(text: string): fc.Arbitrary<string> {
  const parts = text.split(/("[^"\n]*"|\w+)/);
  const wordAt = (place: number) => (place % (parts.length >> 1)) * 2 + 1;
  return fc.array(fc.tuple(anyPlace, anyPlace), { minLength: 1, maxLength: 6 }).map((swaps) => {
    const edited = [...parts];
    for (const [to, from] of swaps) edited[wordAt(to)] = parts[wordAt(from)] ?? "";
    return edited.join("");
  });
}

const LANGUAGES = ["js", "python", "go"] as const;

/** A package with one of its files of code changed. */
function changed(files: Record<string, string>, change: (text: string) => fc.Arbitrary<string>) {
  return Object.entries(files)
    .filter(([file, text]) => CODE.test(file) && /\w/.test(text))
    .map(([file, whole]) => change(whole).map((text) => ({ file, text, all: () => ({ ...files, [file]: text }) })));
}

test.each(LANGUAGES)("a damaged fixture in %s is reviewed with no fault", (language) => {
  const cases = fixtures
    .filter((it) => it.language === language && !SLOW.test(it.name))
    .flatMap(({ root }) => changed(filesOf(root), (text) => fc.oneof(damagedText(text), withWordsSwapped(text))));
  // It is mapFolder that fails on a fault of the engine.
  const property = fc.property(fc.noBias(fc.oneof(...cases)), ({ all }) => {
    for (const server of withFiles(all(), mapFolder)) expect(reviewOf(server).checklist).not.toEqual([]);
  });
  fc.assert(property, runs(30));
});

test.each(LANGUAGES)("a file of %s that no longer parses loses no tool in silence", (language) => {
  let losses = 0;
  const property = fc.property(fc.oneof(...changed(GENERATORS[language]([0, 1]), damagedText)), (damage) => {
    fc.pre(!parses(damage.file, damage.text));
    for (const server of withFiles(damage.all(), mapFolder)) {
      if (server.tools.length >= 2 * TOOLS_A_FILE) continue;
      losses++;
      expect(server.blindSpots.length > 0 || server.tools.length === 0).toBe(true);
      expect(reviewOf(server).verdict).not.toBe("safe-local");
    }
  });
  fc.assert(property, runs(20));
  expect(losses).toBeGreaterThan(0);
});
