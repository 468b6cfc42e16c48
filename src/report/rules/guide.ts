import type { RuleInfo } from "../../model/rule.ts";
import { type Block, facts, list, listing, paragraph, section } from "../document/blocks.ts";
import { referenceWords } from "../wording.ts";

/** What is said of a rule wherever it is explained: on its page, in a terminal and in SARIF. */
export function guideOf({ advertisedTitle, answers, cwe, needsNetwork, guide }: RuleInfo): Block[] {
  const { impact, owasp, why, severity, example, limits } = guide;
  return [
    ...paragraph(impact),
    ...facts([
      ["Severity", severity],
      [
        "Capability",
        advertisedTitle ? `Where a tool says that it does this, the finding reads: ${advertisedTitle}.` : "",
      ],
      ["Applies", needsNetwork ? "Only where the server is reached over the network." : ""],
      ["Checklist", answers.join(", ")],
      ["References", referenceWords({ cwe, owasp })],
    ]),
    ...section("Why it matters", paragraph(why)),
    ...section("Before", listing(example.before, example.language)),
    ...section("After", listing(example.after, example.language)),
    ...section("Limits", list(limits)),
  ];
}

/** In the order of their ids, which keeps each area together. */
export function byId(rules: RuleInfo[]): RuleInfo[] {
  return rules.toSorted((a, b) => (a.id < b.id ? -1 : 1));
}
