import { placeOf } from "../checks/check.ts";
import { atMost, severityRank } from "../checks/levels.ts";
import { withoutSecrets } from "../checks/secrets.ts";
import type { Finding } from "../model/review.ts";
import type { ServerMap } from "../model/server-map.ts";
import { isOtherPlace } from "../model/trace.ts";
import { roleOf } from "../scan/file-kinds.ts";
import { shown } from "../util/messages.ts";
import { sha256 } from "../util/sha256.ts";
import type { SemgrepResult } from "./output.ts";
import { byPlace, isBetween, reachOf } from "./reach.ts";

/** Rule authors choose among these for one and the same flaw. */
const CWE_FAMILIES = [
  [77, 78, 88],
  [22, 23, 36, 73],
  [94, 95, 96, 502, 1336],
  [259, 321, 798],
];

/** Our findings and Semgrep's results as one list. A result that repeats one of ours is noted on it. */
export function mergeResults(
  ours: Finding[],
  results: SemgrepResult[],
  server: ServerMap,
  subjectName: string,
): Finding[] {
  const findings = ours.map((finding) => ({ ...finding }));
  const theirs: Finding[] = [];
  const repeats = new Map<string, number>();
  const distinct = new Map(results.map((result) => [`${result.rule} ${placeOf(result.start)}`, result]));
  const inOrder = [...distinct.values()].sort(
    (a, b) => Number(a.start.file > b.start.file) - Number(a.start.file < b.start.file) || byPlace(a.start, b.start),
  );

  for (const result of inOrder) {
    const same = findings.find((finding) => repeatsFinding(result, finding));
    if (same) {
      const others = same.alsoFoundBy?.filter(({ rule }) => rule !== result.rule) ?? [];
      same.alsoFoundBy = [...others, { name: "semgrep", rule: result.rule }];
      continue;
    }
    const identity = `${subjectName}\n${result.rule}\n${isAboutSecret(result) ? "" : result.code.replace(/\s+/g, "")}`;
    const repeat = repeats.get(identity) ?? 0;
    repeats.set(identity, repeat + 1);
    theirs.push(findingOf(result, server, sha256(`${identity}\n${repeat}`).slice(0, 16)));
  }
  return [...findings, ...theirs];
}

function repeatsFinding(result: SemgrepResult, finding: Finding): boolean {
  // Folding it into a lighter finding would lose its weight.
  const weighs = severityRank(finding.severity) >= severityRank(atMost(result.severity, "medium"));
  if (finding.confidence === "low" || !weighs) return false;
  const related = result.cwe.flatMap((id) => CWE_FAMILIES.find((family) => family.includes(id)) ?? id);
  const isSameKind = result.cwe.length
    ? finding.cwe.some((id) => related.includes(id))
    : finding.rule.startsWith("input/");
  const places = [finding.location, ...finding.trace.filter(isOtherPlace)];
  return isSameKind && places.some((place) => isBetween(place, result.start, result.end));
}

const isAboutSecret = ({ rule, cwe }: SemgrepResult) =>
  /secret|password|token|credential|key/i.test(rule) || cwe.includes(798);

function findingOf(result: SemgrepResult, server: ServerMap, fingerprint: string): Finding {
  const { tools, reachable } = reachOf(result, server);
  const isSample = !reachable && ["sample", "document"].includes(roleOf(result.start.file));
  // A rule may put what it matched into its message.
  const literals = isAboutSecret(result)
    ? (result.code.match(/(?<=["'`])[^"'`\s]{6,}(?=["'`])|(?=\S*\d)[\w+/=-]{16,}/g) ?? [])
    : [];
  return {
    rule: `semgrep/${result.rule}`,
    title: `Semgrep's rule ${result.rule.split(".").at(-1)} matches`,
    severity: atMost(result.severity, isSample ? "low" : reachable === false ? "medium" : "high"),
    confidence: "medium",
    advertised: false,
    needsNetwork: false,
    tools,
    parameters: [],
    location: result.start,
    trace: [{ ...result.start, note: "Semgrep matched here" }],
    message: shown(withoutSecrets(result.message, literals), 600) || "The rule gives no message.",
    impact: "This is Semgrep's result, which mcpassay has not judged.",
    fix: "Follow the rule's message, or suppress the finding with a reason.",
    cwe: result.cwe,
    owasp: [],
    fingerprint,
    confirmed: false,
    scanner: { name: "semgrep", rule: result.rule, reachable },
  };
}
