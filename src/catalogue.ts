// Joins the rules to the renderers that describe them, since neither folder knows the other.
import { RULES as CHECKS } from "./checks/rules.ts";
import type { Report } from "./model/review.ts";
import type { RuleInfo } from "./model/rule.ts";
import { renderSarif as renderSarifOf } from "./report/sarif.ts";

/** Every rule, with its guide. */
export const RULES: readonly RuleInfo[] = CHECKS;

/** `cwd` is the folder that the targets were named from: the current one by default. */
export function renderSarif(report: Report, { cwd = process.cwd() }: { cwd?: string } = {}): string {
  return renderSarifOf(report, { rules: CHECKS, cwd });
}
