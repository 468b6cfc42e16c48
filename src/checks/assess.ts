import type { NotChecked } from "../model/package.ts";
import type { Finding, PersonAnswer, Review, Sdk, Subject } from "../model/review.ts";
import { emptyScan } from "../model/scan.ts";
import type { ServerMap } from "../model/server-map.ts";
import { type CheckContext, handlersOf } from "./check.ts";
import { liveSummaryOf, unseenIn } from "./live/summary.ts";
import { checklistOf } from "./review/checklist.ts";
import { doubtsAbout, notCheckedOf } from "./review/coverage.ts";
import { findingsOf, inFixOrder } from "./review/findings.ts";
import { recommendationsFor } from "./review/recommendations.ts";
import { summaryOf } from "./review/summary.ts";
import { doubtsOfUnfollowed, unfollowedNotes } from "./review/unfollowed.ts";
import { verdictOf } from "./review/verdict.ts";
import { walkthroughOf } from "./review/walkthrough.ts";
import { RULES } from "./rules.ts";
import { printable } from "./secrets.ts";

export type Triage = Pick<Review, "findings"> & Partial<Pick<Review, "suppressed" | "scanners">>;

export interface Assessment extends Partial<CheckContext> {
  subject: Omit<Subject, "hash" | "path"> & Partial<Subject>;
  server: ServerMap;
  sdk: Sdk | null;
  notChecked: NotChecked[];
  durationMs: number;
  /** Adds an outside scanner's findings, marks a baseline's and sets suppressed ones aside, before the verdict is given. */
  triage?(findings: Finding[]): Triage;
  /** By checklist id. They count only for items that need a person. */
  answers?: Record<string, PersonAnswer>;
}

/** Judges the map of one server. Pure: the same map gives the same review. */
export function assess(assessment: Assessment): Review {
  const {
    subject,
    server,
    sdk,
    notChecked,
    durationMs,
    needs = null,
    scan = emptyScan(),
    triage,
    answers = {},
  } = assessment;
  const { configured, supply, deep, live, trials } = assessment;
  const context = { needs, scan, configured, supply, deep, live, trials };
  // The checklist and the table of tools state facts, which a suppression does not change.
  const { findings: found, unfollowed } = findingsOf(RULES, server, context, subject.name);
  const suspected = [...found, ...unfollowed];
  const { findings: kept, suppressed = [], scanners = [] } = triage?.(found) ?? { findings: found };
  const findings = inFixOrder(kept);
  const doubts = doubtsAbout(server);
  return printable({
    subject: { ...subject, hash: subject.hash ?? null, path: subject.path ?? null },
    ...verdictOf(
      findings,
      suppressed,
      [...doubts, ...doubtsOfUnfollowed(unfollowed)],
      handlersOf(server).filter(({ coverage }) => coverage === "partial").length,
    ),
    server: summaryOf(server, sdk, suspected),
    findings,
    suppressed,
    checklist: checklistOf(RULES, server, context, { findings: found, unfollowed }, doubts).map((item) => {
      const answer = item.status === "needs-person" ? answers[item.id] : undefined;
      return answer ? { ...item, status: answer.status, answer } : item;
    }),
    walkthrough: walkthroughOf(server, found),
    recommendations: recommendationsFor(subject, server, findings),
    scanners,
    ...(live && { live: liveSummaryOf(live) }),
    notChecked: notCheckedOf(server, [
      ...unseenIn(live),
      ...unfollowedNotes(unfollowed),
      ...notChecked,
      ...scan.skipped,
      ...RULES.flatMap((rule) => rule.notChecked?.(server, context) ?? []),
    ]),
    durationMs,
  });
}
