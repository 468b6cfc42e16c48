// Whether what was read from a report or a journal has all that a summary and an exit code need.

import { FORMAT_VERSION, type Report, type Review, SEVERITIES } from "../model/review.ts";
import { VERDICT_WORDS } from "../report/wording.ts";
import type { ShardFacts } from "./large-report.ts";

export type ReportHead = Omit<Report, "reviews"> & { shard?: ShardFacts };

const allHave = (items: unknown, type: string, ...keys: string[]) =>
  Array.isArray(items) && items.every((item) => keys.every((key) => typeof item?.[key] === type));

export function isHead(value: object): value is ReportHead {
  const { formatVersion, generator, date, errors, warnings = [] } = value as Partial<ReportHead>;
  return (
    formatVersion === FORMAT_VERSION &&
    allHave([generator], "string", "name", "version") &&
    typeof date === "string" &&
    allHave(errors, "string", "target", "message") &&
    allHave(warnings, "string", "source", "message")
  );
}

export function addsUp(shard: ShardFacts, reviews: number, errors: number): boolean {
  const total = (key: "reviews" | "errors") => shard.targets.reduce((sum, target) => sum + target[key], 0);
  return (
    allHave([shard], "number", "index", "count") &&
    allHave(shard.targets, "number", "position", "reviews", "errors") &&
    shard.index >= 1 &&
    shard.index <= shard.count &&
    total("reviews") === reviews &&
    total("errors") === errors
  );
}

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
