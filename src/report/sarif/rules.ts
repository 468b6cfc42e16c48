import type { ReportingDescriptor } from "sarif";
import { type Finding, SEVERITIES, type Severity } from "../../model/review.ts";
import type { RuleInfo } from "../../model/rule.ts";
import { clip } from "../columns.ts";
import { shown } from "../document/shown.ts";
import { renderExplanation } from "../explain.ts";
import { writeMarkdown } from "../markdown/write.ts";
import { guideOf } from "../rules/guide.ts";
import { messageOf } from "./message.ts";

/** GitHub's limits. It shows ten tags of a rule, and refuses a file with more than twenty. */
const MOST_TAGS = 10;
const LONGEST_NAME = 255;
const LONGEST_DESCRIPTION = 1000;

/** Each score lies inside the band that GitHub shows under the same name. It has no band for `info`. */
export const GRADES = {
  critical: { level: "error", score: "9.5" },
  high: { level: "error", score: "8.0" },
  medium: { level: "warning", score: "5.5" },
  low: { level: "note", score: "2.0" },
  info: { level: "note", score: "0.1" },
} as const;

/** GitHub fails a pull request from `high` up, which a finding of low confidence must not do. */
export function gradeOf({ severity, confidence }: Finding): Severity {
  return confidence === "low" && GRADES[severity].level === "error" ? "medium" : severity;
}

export const ruleIdOf = ({ rule }: Finding): string => clip(shown(rule), LONGEST_NAME);

/** GitHub takes an alert's severity from its rule, so the rule takes that of its gravest finding. */
export function descriptorOf(findings: [Finding, ...Finding[]], rule: RuleInfo | undefined): ReportingDescriptor {
  const rank = (finding: Finding) => ("suppression" in finding ? -1 : SEVERITIES.indexOf(gradeOf(finding)));
  const gravest = findings.reduce((worst, finding) => (rank(finding) > rank(worst) ? finding : worst));
  const { level, score } = GRADES[gradeOf(gravest)];
  const id = ruleIdOf(gravest);
  const text = (words: string) => ({
    text: messageOf(clip(words, LONGEST_DESCRIPTION)).text?.slice(0, LONGEST_DESCRIPTION) ?? "",
  });
  const tags = [
    "security",
    ...gravest.cwe.map((number) => `external/cwe/cwe-${String(number).padStart(3, "0")}`),
    ...gravest.owasp.map((entry) => `external/owasp/${entry}`),
  ];
  const title = (findings.every(({ advertised }) => advertised) ? null : rule?.title) ?? gravest.title;
  return {
    id,
    shortDescription: text(title),
    fullDescription: text(rule?.guide.why ?? (gravest.impact || title)),
    help: rule ? helpOf(rule) : text(gravest.impact || title),
    defaultConfiguration: { level },
    properties: {
      tags: [...new Set(tags)].slice(0, MOST_TAGS),
      precision: gravest.confidence,
      "security-severity": score,
    },
  };
}

function helpOf(rule: RuleInfo) {
  return { text: renderExplanation(rule, { colour: false, width: 100 }), markdown: writeMarkdown(guideOf(rule), 2) };
}
