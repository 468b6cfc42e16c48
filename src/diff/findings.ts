// Findings that are new or fixed. They are matched by rule and tool, since files and lines move.
import { severityRank } from "../checks/levels.ts";
import type { Change } from "../model/diff.ts";
import { OWN_CODE, type ProfileFinding } from "../model/profile.ts";
import { quoted } from "./capabilities.ts";
import type { Snapshot } from "./snapshot.ts";

const isSure = ({ confidence }: ProfileFinding) => confidence !== "low";
const weight = ({ severity }: ProfileFinding) => severityRank(severity);
const toolsOf = ({ tools }: ProfileFinding): (string | null)[] => (tools.length > 0 ? tools : [null]);

/** The findings of `others` that may be the same thing in that tool. */
function matching(finding: ProfileFinding, tool: string | null, others: ProfileFinding[]): ProfileFinding[] {
  const isAboutInput = finding.rule.startsWith("input/");
  const sharesArgument = ({ parameters }: ProfileFinding) =>
    parameters.length === 0 ||
    finding.parameters.length === 0 ||
    parameters.some((it) => finding.parameters.includes(it));
  const sameRule = others.filter(({ rule }) => rule === finding.rule);
  // Such a finding is the server's, and lists whichever tools it has.
  if (/^(transport|operation)\//.test(finding.rule)) return sameRule;
  return sameRule.filter((other) => toolsOf(other).includes(tool) && (!isAboutInput || sharesArgument(other)));
}

const holdsAsMuch = (finding: ProfileFinding) => (other: ProfileFinding) =>
  isSure(other) && other.advertised === finding.advertised && weight(other) >= weight(finding);

function changeOf(finding: ProfileFinding, tools: (string | null)[], lead: string, rest: Partial<Change>): Change[] {
  if (tools.length === 0) return [];
  const { rule, severity, title } = finding;
  const names = tools.filter((it) => it !== null);
  const where = names.length > 0 ? ` in ${quoted(names)}` : "";
  // A message is about the first tool of its finding.
  const detail = tools.includes(toolsOf(finding)[0] ?? null) ? finding.message : `${title}.`;
  const message = `${lead}: ${severity} ${rule}${where}. ${rest.change === "added" ? "" : "Before: "}${detail}`;
  return [
    { area: "finding", change: "removed", needsApproval: false, what: rule, tools: names, message, severity, ...rest },
  ];
}

export function findingChanges(old: Snapshot, now: Snapshot): Change[] {
  const isComparable = ({ rule }: ProfileFinding) => !rule.startsWith("live/") || (old.listed && now.listed);
  const [before = [], after = []] = [old, now].map(({ profile }) => profile.findings.filter(isComparable));
  const added = after.flatMap((finding) => {
    const tools = toolsOf(finding).filter((tool) => {
      const earlier = matching(finding, tool, before);
      return isSure(finding)
        ? !earlier.some((it) => isSure(it) && weight(it) >= weight(finding))
        : earlier.length === 0;
    });
    const location = now.places.get(finding);
    return changeOf(finding, tools, isSure(finding) ? "New" : "New, with low confidence", {
      change: "added",
      needsApproval: isSure(finding) && weight(finding) >= severityRank("medium"),
      ...(location && { location }),
    });
  });
  return [...added, ...before.filter(isSure).flatMap((finding) => fixes(finding, old, now, after))];
}

const UNSURE = "No longer seen, but the new code was not followed far enough to call it fixed";

function fixes(finding: ProfileFinding, old: Snapshot, now: Snapshot, after: ProfileFinding[]): Change[] {
  function outcomeOf(tool: string | null): string | null {
    const left = matching(finding, tool, after);
    if (left.some(holdsAsMuch(finding))) return null;
    const lesser = left.find(isSure);
    const how = lesser?.advertised ? " and by design" : " and past a limit";
    if (lesser) return `Now ${lesser.severity}${lesser.advertised === finding.advertised ? "" : how}, was`;
    const [was, is] = [old, now].map(({ profile }) => profile.handlers.find(({ name }) => name === tool));
    const isLost = is ? is.unfollowed.includes(OWN_CODE) && !was?.unfollowed.includes(OWN_CODE) : !now.profile.complete;
    if (left.length > 0 || isLost) return UNSURE;
    return was && !is ? "Gone with its tool" : "Fixed";
  }
  const outcomes = new Map(toolsOf(finding).map((tool) => [tool, outcomeOf(tool)]));
  return [...new Set(outcomes.values())].flatMap((lead) => {
    const tools = toolsOf(finding).filter((tool) => outcomes.get(tool) === lead);
    if (lead === UNSURE) return changeOf(finding, tools, lead, { area: "unsure" });
    return lead ? changeOf(finding, tools, lead, lead.startsWith("Now") ? { change: "changed" } : {}) : [];
  });
}
