import fs from "node:fs";
import path from "node:path";
import { counted } from "../checks/wording.ts";
import { couldRaise } from "../model/deep.ts";
import { ConfigError } from "../model/errors.ts";
import { type Finding, type Report, SEVERITIES } from "../model/review.ts";
import { isAtLeast } from "../model/severity.ts";
import { shown } from "../util/messages.ts";
import { fingerprintIn, ruleIn } from "./config.ts";
import { type Field, readJsonFile } from "./json-file.ts";

const BASELINE_VERSION = 1;

export interface KnownFinding extends Pick<Finding, "rule" | "fingerprint" | "severity" | "confidence" | "tools"> {
  server: string;
}

/** The findings that were there when the user drew the line. It holds no date or place, so that it seldom changes. */
export interface Baseline {
  formatVersion: typeof BASELINE_VERSION;
  findings: KnownFinding[];
}

/** Throws `ConfigError` at the first mistake. */
export function readBaseline(file: string, cwd = "."): Baseline {
  if (!fs.existsSync(path.resolve(cwd, file)))
    throw new ConfigError(`the baseline ${shown(file)} does not exist. Make it with --write-baseline`);
  const root = readJsonFile(file, cwd, "baseline");
  if (root.entries().some(([key]) => key === "reviews"))
    root.fail("is a report. Make a baseline with --write-baseline");
  root.requireVersion(BASELINE_VERSION);
  const { findings } = root.object(["formatVersion", "findings"], ["$schema"]);
  return { formatVersion: BASELINE_VERSION, findings: findings.list().map(knownFinding) };
}

function knownFinding(entry: Field): KnownFinding {
  const fields = entry.object(["server", "rule", "fingerprint", "severity", "confidence", "tools"]);
  return {
    server: fields.server.string(),
    rule: ruleIn(fields.rule),
    fingerprint: fingerprintIn(fields.fingerprint),
    severity: fields.severity.oneOf(SEVERITIES),
    confidence: fields.confidence.oneOf(["high", "medium", "low"]),
    tools: fields.tools.list().map((tool) => tool.string()),
  };
}

/** The findings of a report as a baseline. What `earlier` holds of servers that the report does not cover is kept. */
export function createBaseline(report: Report, earlier?: Baseline): Baseline {
  const current = report.reviews.flatMap(({ subject, findings }) =>
    findings.map(({ rule, fingerprint, severity, confidence, tools }) => ({
      server: subject.name,
      rule,
      fingerprint,
      severity,
      confidence,
      tools: tools.toSorted(),
    })),
  );
  const kept = earlier?.findings.filter((known) => !wasLookedFor(known, report)) ?? [];
  const byText = new Map([...kept, ...current].map((known) => [JSON.stringify(known), known]));
  const findings = [...byText].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, known]) => known);
  return { formatVersion: BASELINE_VERSION, findings };
}

function wasLookedFor({ server, rule }: KnownFinding, { reviews }: Report): boolean {
  return reviews.some(({ subject, scanners }) => subject.name === server && couldRaise(rule, scanners));
}

/** Marks each finding as known or new. No verdict changes. */
export function compareWithBaseline(report: Report, baseline: Baseline, source: string): Report {
  const byFingerprint = new Map<string, KnownFinding[]>();
  for (const known of baseline.findings) {
    byFingerprint.set(known.fingerprint, [...(byFingerprint.get(known.fingerprint) ?? []), known]);
  }
  const reviews = report.reviews.map((review) => ({
    ...review,
    findings: review.findings.map((finding): Finding => {
      const isKnown = byFingerprint.get(finding.fingerprint)?.some((known) => covers(known, finding));
      return { ...finding, baseline: isKnown ? "known" : "new" };
    }),
  }));

  const seen = new Set(
    reviews.flatMap((it) => [...it.findings, ...it.suppressed]).map(({ fingerprint }) => fingerprint),
  );
  const gone = baseline.findings.filter((known) => wasLookedFor(known, report) && !seen.has(known.fingerprint));
  if (gone.length === 0) return { ...report, reviews };
  const message = `The baseline holds ${counted(gone.length, "finding")} that this review did not find. Run --write-baseline, or a return would pass as known.`;
  return { ...report, reviews, warnings: [...(report.warnings ?? []), { source, message }] };
}

/** A finding that has grown graver, stopped being doubtful or spread to another tool is new. */
function covers(known: KnownFinding, { severity, confidence, tools }: Finding): boolean {
  return (
    isAtLeast(known.severity, severity) &&
    (known.confidence !== "low" || confidence === "low") &&
    tools.every((tool) => known.tools.includes(tool))
  );
}
