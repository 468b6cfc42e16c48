import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isBuilt } from "../../../src/languages/go/constraints.ts";
import { readGoMod } from "../../../src/languages/go/modules.ts";
import { NATIVES } from "../../../src/languages/go/natives/index.ts";
import { toJavaScript } from "../../../src/languages/go/natives/patterns.ts";
import { outlineOf } from "../../../src/languages/go/outline.ts";
import { unquote } from "../../../src/languages/go/syntax.ts";
import { libraries } from "../../../src/libraries/go/index.ts";

const SEEDED = { seed: 3, numRuns: 200 };
const confusing = fc
  .array(fc.constantFrom(..."{ } ( ) \" ' ` \\ // /* */ ; é func x".split(" "), "\n", " "))
  .map((pieces) => pieces.join(""));

describe("the outline", () => {
  test("is not confused by what strings and comments hold", () => {
    fc.assert(
      fc.property(confusing, (text) => {
        const file = `package p\n// ${text.replaceAll("\n", "")}\nvar (\n\ta, b = ${JSON.stringify(text)}, '"'\n\tc = \`${text.replaceAll("`", "")}\` +\n\t\t"x"\n)
/* ${text.replaceAll("/", "")} */\nfunc (r *T[K]) M() { _ = '}' }; type T[K any] struct{}\nconst (\n\td = iota\n\te\n)`;
        const { declarations, sound } = outlineOf(file);
        expect(sound).toBe(true);
        expect(declarations.map(({ names, receiver }) => [receiver ?? "", ...names].join(" ").trim())).toEqual([
          "a b",
          "c",
          "T M",
          "T",
          "d e",
        ]);
      }),
      SEEDED,
    );
  });

  test("keeps every span inside the file, whatever the file is", () => {
    fc.assert(
      fc.property(confusing, (text) =>
        outlineOf(text).declarations.every(({ start, end }) => start < end && end <= text.length),
      ),
      SEEDED,
    );
  });
});

test("string literals are read as Go reads them", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (text) => {
      const bytes = [...Buffer.from(text)].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
      expect([unquote(JSON.stringify(text)), unquote(`"${bytes}"`)]).toEqual([text, text]);
    }),
    SEEDED,
  );
  expect([unquote('"\\101\\U0001F600"'), unquote("`a\\n\r\n`")]).toEqual(["A😀", "a\\n\n"]);
});

test.each([
  ["(?i)\\A[[:alpha:]]+\\z", "^[A-Za-z]+$", "i"],
  ["(?P<name>\\Qa.b\\E)", "(?<name>a\\.b)", ""],
  ["[\\p{Lu}_]\\pN", "[A-Z_][0-9]", ""],
])("the pattern %s is %s", (pattern, source, flags) => expect(toJavaScript(pattern)).toEqual({ source, flags }));

test.each([
  ["linux.go", "", true],
  ["a_linux_amd64.go", "", true],
  ["a_linux_arm64.go", "", false],
  ["a.go", "//go:build !(darwin || windows) && go1.22\n", true],
  ["a.go", "//go:build ignore\n", false],
  ["a.go", "// +build darwin linux,amd64\n", true],
])("%s with %j is built: %s", (name, head, built) =>
  expect(isBuilt(name, `${head}\npackage a\n`, { system: "linux" })).toBe(built),
);

test("go.mod gives its module and the folders that replace others", () => {
  const text =
    '// a comment\r\nmodule "example.org/a"\r\nreplace example.org/b => ../b\r\nreplace example.org/c => example.org/d v1.0.0\r\n';
  expect(readGoMod(text)).toEqual({ path: "example.org/a", folders: new Map([["example.org/b", "../b"]]) });
});

test("every native that a description names exists, and no module is described twice", () => {
  const named = libraries.flatMap(({ members }) => Object.values(members).flatMap(({ native }) => native ?? []));
  expect(named.filter((name) => !Object.hasOwn(NATIVES, name))).toEqual([]);
  const modules = libraries.flatMap((library) => library.modules);
  expect(modules.filter((name, index) => modules.indexOf(name) !== index)).toEqual([]);
});
