import type { Log, Notification, Result } from "sarif";
import type { Report, Review } from "../model/review.ts";
import type { RuleInfo } from "../model/rule.ts";
import { groupedBy } from "../util/grouped.ts";
import { shown } from "./document/shown.ts";
import { printableJson } from "./json.ts";
import { runWords } from "./live-wording.ts";
import { CHECKOUT, DISK, HOME, placeInCheckout, rootOf } from "./sarif/locations.ts";
import { messageOf } from "./sarif/message.ts";
import { resultOf } from "./sarif/results.ts";
import { descriptorOf, ruleIdOf } from "./sarif/rules.ts";
import { subjectWords, VERDICT_WORDS, withRanges } from "./wording.ts";

export interface SarifOptions {
  rules: RuleInfo[];
  /** The folder that the targets were named from. Paths are written from the top of its Git checkout. */
  cwd: string;
}

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/** GitHub refuses a run with more. */
const MOST_RESULTS = 25_000;

/** SARIF 2.1.0. All reviews share one run, since GitHub refuses two runs of one tool and category. */
export function renderSarif(report: Report, { rules, cwd }: SarifOptions): string {
  const workingFolder = placeInCheckout(cwd);
  const placed = report.reviews.map((review, index) => ({
    review,
    root: rootOf(review.subject, index, workingFolder),
  }));
  const all = distinct(
    placed.flatMap(({ review, root }) =>
      [...review.findings, ...review.suppressed].map((finding) => ({
        finding,
        result: resultOf(finding, review, finding.rule.startsWith("config/") ? { ...root, workingFolder } : root),
      })),
    ),
  );
  const kept = all.slice(0, MOST_RESULTS);
  const byRule = groupedBy(
    kept.map(({ finding }) => finding),
    ruleIdOf,
  );
  const ids = byRule.map(([first]) => ruleIdOf(first));
  const descriptors = byRule.map((own) =>
    descriptorOf(
      own,
      rules.find(({ id }) => id === own[0].rule),
    ),
  );
  const notifications = [
    ...report.errors.map(({ target, message }) => notice("error", `${target} could not be read:`, message)),
    ...(all.length > kept.length
      ? [notice("error", `${all.length - kept.length} results are left out. Review fewer targets at once.`)]
      : []),
    ...(report.warnings ?? []).map(({ source, message }) => notice("warning", `${source}:`, message)),
    ...report.reviews.flatMap(gapsOf),
  ];
  const bases = placed.map(({ review, root: { base } }) => {
    const words =
      base === CHECKOUT
        ? "The top of the checkout."
        : `The root of ${subjectWords(review.subject)}, outside the checkout.`;
    return [base, { description: messageOf(words) }];
  });
  if (report.reviews.some(({ subject }) => subject.configured)) {
    const others = {
      [CHECKOUT]: "The top of the checkout.",
      [HOME]: "The user's home folder.",
      [DISK]: "The top of the file system.",
    };
    bases.push(...Object.entries(others).map(([base, words]) => [base, { description: messageOf(words) }]));
  }
  const { name, version } = report.generator;
  const log: Log = {
    $schema: SCHEMA,
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name, version, semanticVersion: version, rules: descriptors } },
        invocations: [
          {
            executionSuccessful: report.errors.length === 0,
            endTimeUtc: report.date,
            toolExecutionNotifications: notifications,
          },
        ],
        originalUriBaseIds: Object.fromEntries(bases),
        columnKind: "utf16CodeUnits",
        results: kept.map(({ finding, result }) => ({ ...result, ruleIndex: ids.indexOf(ruleIdOf(finding)) })),
        properties: {
          reviews: report.reviews.map(({ subject, verdict }) => ({
            name: shown(subject.name),
            version: subject.version,
            hash: subject.hash,
            verdict,
          })),
        },
      },
    ],
  };
  return printableJson(log);
}

/** Two servers of one package may share a flaw. */
function distinct<T extends { result: Result }>(all: T[]): T[] {
  const keyOf = ({ result }: T) =>
    JSON.stringify([result.ruleId, result.locations, result.partialFingerprints, result.suppressions]);
  return groupedBy(all, keyOf).map(([first]) => first);
}

function notice(level: Notification.level, ...sentences: string[]): Notification {
  return { level, message: messageOf(...sentences) };
}

/** An empty list of results must not pass for a clean review. */
function gapsOf({ subject, verdict, reasons, doubts, notChecked, checklist, live }: Review): Notification[] {
  const server = `${subjectWords(subject)}:`;
  const items = withRanges(checklist.filter(({ status }) => status === "not-checked").map(({ id }) => id));
  return [
    notice(verdict === "inconclusive" ? "warning" : "note", server, `${VERDICT_WORDS[verdict]}.`, ...reasons),
    ...doubts.filter((doubt) => !reasons.includes(doubt)).map((doubt) => notice("warning", server, doubt)),
    ...(live ? [notice(live.failure ? "warning" : "note", server, runWords(live), ...live.notes)] : []),
    ...notChecked.map(({ what, why }) => notice("note", server, `not checked: ${what}:`, why)),
    ...(items ? [notice("note", server, `not checked: checklist items ${items}.`)] : []),
  ];
}
