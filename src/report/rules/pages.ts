import type { RuleInfo } from "../../model/rule.ts";
import { code, link, paragraph, section, strong, table } from "../document/blocks.ts";
import { writeMarkdown } from "../markdown/write.ts";
import { byId, guideOf } from "./guide.ts";

const NOTICE = "<!-- Written by scripts/rule-pages.mjs from the rule's guide in src/checks. -->\n\n";
const INDEX = /(?<=<!-- rules: .* -->\n)[\s\S]*(?=<!-- end of rules -->)/;

/** The text of each rule's page and of `rules.md`, by path in `docs/`. Of `index`, only the table of rules changes. */
export function rulePages(rules: RuleInfo[], index: string): Map<string, string> {
  if (!INDEX.test(index)) throw new Error("docs/rules.md has lost the two comments that mark its table of rules.");
  const pathOf = ({ id }: RuleInfo) => `rules/${id}.md`;
  const page = (rule: RuleInfo) => section(code(rule.id), [...paragraph(strong(rule.title)), ...guideOf(rule)]);
  const rows = byId(rules).map((rule) => [link(rule.id, pathOf(rule)), rule.title, rule.answers.join(", ")]);
  return new Map([
    ["rules.md", index.replace(INDEX, () => `\n${writeMarkdown(table(["Rule", "Finds", "Checklist"], rows))}\n`)],
    ...rules.map((rule) => [pathOf(rule), NOTICE + writeMarkdown(page(rule))] as const),
  ]);
}
