import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { RULES } from "../../src/checks/rules.ts";
import type { RuleInfo } from "../../src/model/rule.ts";
import { renderExplanation, renderRuleList } from "../../src/report/explain.ts";
import { rulePages } from "../../src/report/rules/pages.ts";

const docs = path.join(import.meta.dirname, "../../docs");
// Git may check the pages out with Windows line ends.
const read = (name: string) => fs.readFileSync(path.join(docs, name), "utf8").replaceAll("\r\n", "\n");

const RULE: RuleInfo = {
  id: "input/example",
  title: "An argument is trusted",
  advertisedTitle: "A tool takes anything",
  answers: ["D1"],
  cwe: [20],
  guide: {
    impact: "The caller decides.",
    owasp: ["A05:2025"],
    why: "A model fills in arguments from whatever it has read, so a web page can choose them.",
    severity: "High.",
    example: { language: "js", before: "run(name);", after: "if (isKnown(name)) {\n  run(name);\n}" },
    limits: ["It reads no other language."],
  },
};

test("the rule pages are current: run `node scripts/rule-pages.mjs` if not", () => {
  const files = fs
    .readdirSync(path.join(docs, "rules"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"));
  const names = ["rules.md", ...files.map((name) => `rules/${name.replaceAll(path.sep, "/")}`)];
  expect(new Map(names.map((name) => [name, read(name)]))).toEqual(rulePages(RULES, read("rules.md")));
});

test("an index without its marks is refused, not overwritten", () => {
  expect(() => rulePages(RULES, "# Rules\n")).toThrow("lost the two comments");
});

test.each(RULES)("$id is explained with a reason, two different examples and its limits", (rule) => {
  expect(rule.guide.example.after).not.toBe(rule.guide.example.before);
  expect(
    renderExplanation(rule, { colour: false, width: 80 }).match(/^(Why it matters|Before|After|Limits)$/gm),
  ).toHaveLength(4);
});

test("an explanation in a terminal", async () => {
  await expect(renderExplanation(RULE, { colour: false, width: 70 })).toMatchFileSnapshot("snapshots/explain.txt");
});

test("the list names every rule whole, in order", () => {
  const ids = renderRuleList(RULES, { colour: false, width: 80 }).match(/(?<=^ {2})[a-z]+\/[\w-]+/gm);
  expect(ids).toEqual(RULES.map(({ id }) => id).sort());
});
