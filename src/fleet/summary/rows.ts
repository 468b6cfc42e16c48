// What a summary keeps of each server: little enough to hold thousands.

import type { Finding, Report, Review, Severity } from "../../model/review.ts";
import { tally, VERDICT_WORDS } from "../../report/wording.ts";
import type { Standing } from "../../report/worst-first.ts";
import { sha256 } from "../../util/sha256.ts";

export interface Row {
  target: string;
  name: string;
  version: string | null;
  hash: string | null;
  /** These two tell apart the servers of one target. */
  path: string | null;
  entry: string | null;
  standing: Standing;
  /** An entry of a client's config that is switched off. */
  disabled: boolean;
  /** Those that count: of more than low confidence. */
  findings: Pick<Finding, "rule" | "severity" | "fingerprint">[];
  tally: string;
  /** Each tool's name, and a hash of what it tells the model. */
  tools: Map<string, string>;
  completeTools: number;
  /** The first reason for the verdict, or the error. */
  why: string;
}

export const STANDING_WORDS: Record<Standing, string> = { ...VERDICT_WORDS, error: "could not be read" };

export function rowOf(review: Review): Row {
  const { subject, server, verdict, reasons } = review;
  const { tools } = server;
  return {
    target: subject.target,
    name: subject.name,
    version: subject.version,
    hash: subject.hash ?? null,
    path: subject.path ?? null,
    entry: subject.entry ?? null,
    standing: verdict,
    disabled: subject.configured?.disabled ?? false,
    findings: review.findings
      .filter(({ confidence }) => confidence !== "low")
      .map(({ rule, severity, fingerprint }) => ({ rule, severity, fingerprint })),
    tally: tally(review),
    tools: new Map(
      tools.map((it) => [
        it.name,
        sha256(JSON.stringify([it.description, it.inputSchema, it.annotations])).slice(0, 16),
      ]),
    ),
    completeTools: tools.filter(({ coverage }) => coverage === "complete").length,
    why: reasons[0] ?? "",
  };
}

export function errorRow({ target, message }: Report["errors"][number]): Row {
  const absent = {
    version: null,
    hash: null,
    path: null,
    entry: null,
    disabled: false,
    findings: [],
    tally: "",
    completeTools: 0,
  };
  return { ...absent, target, name: target, standing: "error", tools: new Map(), why: message };
}

export const countOf = ({ findings }: Row, level: Severity): number =>
  findings.filter(({ severity }) => severity === level).length;
