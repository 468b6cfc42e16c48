import type { NotChecked } from "../model/package.ts";
import type { Review, Sdk, Subject } from "../model/review.ts";
import type { ServerMap } from "../model/server-map.ts";
import { checklistOf } from "./review/checklist.ts";
import { doubtsAbout, notCheckedOf } from "./review/coverage.ts";
import { findingsOf } from "./review/findings.ts";
import { summaryOf } from "./review/summary.ts";
import { verdictOf } from "./review/verdict.ts";
import { RULES } from "./rules.ts";
import { printable } from "./secrets.ts";

export interface Assessment {
  subject: Subject;
  server: ServerMap;
  sdk: Sdk | null;
  notChecked: NotChecked[];
  durationMs: number;
}

/** Judges the map of one server. Pure: the same map gives the same review. */
export function assess({ subject, server, sdk, notChecked, durationMs }: Assessment): Review {
  const findings = findingsOf(RULES, server, subject.name);
  const doubts = doubtsAbout(server);
  return printable({
    subject,
    ...verdictOf(findings, doubts),
    server: summaryOf(server, sdk, findings),
    findings,
    checklist: checklistOf(RULES, server, findings, doubts),
    notChecked: notCheckedOf(server, notChecked),
    durationMs,
  });
}
