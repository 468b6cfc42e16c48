import fc from "fast-check";
import { expect, test } from "vitest";
import { canHold } from "../../src/checks/judges/pattern-language.ts";
import { breaksOut, type Quoting } from "../../src/checks/judges/quote-lexer.ts";
import { lexShell } from "../../src/checks/judges/shell-lexer.ts";
import { boundedRegex } from "../../src/model/patterns.ts";

const seeded = { seed: 1, numRuns: 300 };
const awkward = fc.string({ unit: fc.constantFrom(..."a '\"`\\$();|<\n-") });

test("a rightly quoted shell word comes back whole, with no operator", () => {
  fc.assert(
    fc.property(awkward, (value) => {
      for (const quoted of [`'${value.replaceAll("'", "'\\''")}'`, `"${value.replace(/["$`\\]/g, "\\$&")}"`]) {
        expect(lexShell(`echo ${quoted}`)).toEqual({ operators: [], words: ["echo", value], quote: "bare" });
      }
    }),
    seeded,
  );
});

test("quoting starts afresh inside a substitution, and after a here-document", () => {
  expect(lexShell(`echo "$(cat 'a`).quote).toBe("single");
  expect(lexShell(`echo "$(cat a) b`).quote).toBe("double");
  expect(lexShell("cat <<EOF\nit's\nEOF\nls ")).toMatchObject({ quote: "bare", words: ["ls", ""] });
});

test("a SQL literal is left exactly when a quote is not doubled", () => {
  const sql: Quoting = { pairs: [["'", "'"]], backslashEscapes: false };
  fc.assert(
    fc.property(awkward, (value) => {
      const doubled = value.replaceAll("'", "''");
      return !breaksOut("a = '", doubled, sql, /./s) && breaksOut("a = '", `${doubled}' `, sql, /./s);
    }),
    seeded,
  );
});

test("a pattern is never said to exclude text that one of its matches holds", () => {
  const atom = fc.constantFrom(["a", "a"], ["[a;]", ";"], ["[^a]", "-"], ["(a|;;)", ";;"], ["(;a+)", ";aa"]);
  const repeat = fc.constantFrom(["", 1], ["*", 0], ["*", 3], ["+", 2], ["?", 0], ["{2}", 2]);
  fc.assert(
    fc.property(fc.array(fc.tuple(atom, repeat), { minLength: 1, maxLength: 4 }), fc.nat(3), (parts, from) => {
      const source = `^${parts.map(([[pattern], [quantifier]]) => pattern + quantifier).join("")}$`;
      const match = parts.map(([[, text], [, times]]) => text.repeat(times)).join("");
      return canHold(source, "", { text: match.slice(from, from + 3) }) === true;
    }),
    seeded,
  );
});

test.each<[RegExp, number]>([
  [/^[a-z]+(-[a-z]+)*$/, 200],
  [/\s+/g, 50_000],
  [/^(?:\d{1,3}\.){3}\d{1,3}$/, 100],
  [/\/\*[\s\S]*?\*\//g, 500],
  [/^(?!.*\.\.)[\w/.-]+$/, 200],
  [/([a-z])([A-Z])/g, 10_000],
  [/"(?:[^"\\]|\\.)*"/g, 500],
])("%s is affordable on %d characters", ({ source, flags }, length) => {
  expect(boundedRegex(source, flags, length)).toEqual(new RegExp(source, flags));
});

test.each<[string, number]>([
  ["^(a+)+$", 40],
  ["^(a|a)*$", 40],
  ["^(\\w+\\s?)*$", 40],
  ["(a*)*b", 40],
  ["(?=(a+)+$)", 40],
  ["(?<=^(a+)+)b", 40],
  ["^(a|ab|b)*$", 80],
  [".*.*.*.*x", 500],
  [`${"(|)".repeat(40)}x`, 1],
  ["(?:){999999999}x", 1],
  ["(".repeat(9_000), 1],
  ["[", 1],
])("costly or invalid pattern %# is refused", (source, length) => {
  expect(boundedRegex(source, "", length)).toBeNull();
});
