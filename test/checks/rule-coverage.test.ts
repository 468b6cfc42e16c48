// Each rule must be seen to flag a server, and to leave one alone, in each language that it applies to.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RULES } from "../../src/checks/rules.ts";
import { CASES } from "./cases/index.ts";

const LANGUAGES = ["js", "python", "go"] as const;
type Language = (typeof LANGUAGES)[number];

const NOT_APPLICABLE: Record<string, Partial<Record<Language, string>>> = {
  "transport/guessable-session": { python: "its SDKs take no generator of ids" },
  "transport/shared-server": { python: "its SDKs keep sessions apart", go: "its SDKs keep sessions apart" },
};

/** A test file that holds a table of its own says so in a comment: `covers:`, the rule, and the languages. */
const TESTS = join(import.meta.dirname, "..");
const declared = readdirSync(TESTS, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts") && !file.startsWith("fixtures"))
  .flatMap((file) => [...readFileSync(join(TESTS, file), "utf8").matchAll(/^\s*\/\/ covers: (\S+) (\S+)$/gm)])
  .flatMap(([, rule, languages = ""]) => languages.split(",").map((language) => `${rule} ${language}`));

function isCovered(rule: string, language: Language): boolean {
  const cases = CASES[language].rules[rule];
  return declared.includes(`${rule} ${language}`) || (!!cases?.flagged.length && cases.quiet.length > 0);
}

/** These judge a registry, a client's config or a running server, whatever its language. */
const READS_NO_CODE = /^(supply|config|live)\//;

test.each(RULES.map(({ id }) => id).filter((id) => !READS_NO_CODE.test(id)))(
  "%s has a flagged and a quiet case in each language",
  (rule) => {
    expect(LANGUAGES.filter((language) => !NOT_APPLICABLE[rule]?.[language] && !isCovered(rule, language))).toEqual([]);
  },
);

test("no case is for a rule that does not exist", () => {
  const named = [
    ...declared.map((entry) => entry.split(" ")[0]),
    ...Object.values(CASES).flatMap(({ rules }) => Object.keys(rules)),
  ];
  expect(named.filter((rule) => !RULES.some(({ id }) => id === rule))).toEqual([]);
});
