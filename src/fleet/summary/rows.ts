// What a summary keeps of each server: little enough to hold thousands.

import { type Finding, type Report, type Review, SEVERITIES, type Severity, type Verdict } from "../../model/review.ts";
import { tally, VERDICT_WORDS } from "../../report/wording.ts";
import { sha256 } from "../../util/sha256.ts";

/** `error`: the target could not be read. */
export type Standing = Verdict | "error";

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

export const WORST_FIRST: Standing[] = [
  "do-not-run",
  "restrict",
  "inconclusive",
  "error",
  "fix-before-network",
  "safe-local",
];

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

/** Whether a stored review has all that a summary and an exit code need. */
export function isReview(value: unknown): value is Review {
  try {
    const review = value as Review;
    const { subject, server, findings, verdict, reasons, doubts, scanners } = review;
    const texts = [
      subject.name,
      subject.target,
      ...[subject.version, subject.hash, subject.path, subject.entry, reasons[0]].map((it) => it ?? ""),
    ];
    return (
      Object.hasOwn(VERDICT_WORDS, verdict) &&
      [...texts, ...server.tools.map(({ name }) => name)].every((text) => typeof text === "string") &&
      [doubts, scanners, review.suppressed].every(Array.isArray) &&
      findings.every(({ rule, severity }) => typeof rule === "string" && SEVERITIES.includes(severity))
    );
  } catch {
    return false;
  }
}

export const countOf = ({ findings }: Row, level: Severity): number =>
  findings.filter(({ severity }) => severity === level).length;

/** By verdict, then by the number of findings of each severity. Equals keep the list's order. */
export function ranked<Item extends Row>(rows: Item[]): Item[] {
  const keysOf = (row: Row) => [
    Number(row.disabled),
    WORST_FIRST.indexOf(row.standing),
    ...SEVERITIES.toReversed().map((level) => -countOf(row, level)),
  ];
  return rows
    .map((row) => ({ row, keys: keysOf(row) }))
    .sort((a, b) => a.keys.map((key, index) => key - (b.keys[index] ?? 0)).find(Boolean) ?? 0)
    .map(({ row }) => row);
}
