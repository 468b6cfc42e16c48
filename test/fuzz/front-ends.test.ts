import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { parseSync } from "oxc-parser";
import { expect, test } from "vitest";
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

test.each(["js", "python", "go"])("damaged %s causes no fault, and loses no tool in silence", (language) => {
  const cases = fixtures
    .filter((it) => it.language === language && !SLOW.test(it.name))
    .flatMap(({ name, root, expected }) => {
      const files = filesOf(root);
      return Object.entries(files)
        .filter(([file, text]) => CODE.test(file) && /\w/.test(text))
        .map(([file, text]) =>
          fc.oneof(damagedText(text), withWordsSwapped(text)).map((damaged) => ({
            file,
            damaged,
            whole: () => ({ ...files, [file]: damaged }),
            name,
            tools: expected.tools.length,
          })),
        );
    });
  const property = fc.property(fc.noBias(fc.oneof(...cases)), ({ file, damaged, whole, tools }) => {
    // It is mapFolder that fails on a fault of the engine.
    const reviews = withFiles(whole(), (root) => mapFolder(root).map(reviewOf));
    const passes = reviews.length > 0 && reviews.every(({ verdict }) => verdict === "safe-local");
    if (passes && !parses(file, damaged))
      expect(reviews.flatMap(({ server }) => server.tools).length).toBeGreaterThanOrEqual(tools);
  });
  fc.assert(property, runs(40));
});
