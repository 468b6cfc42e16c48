import fs from "node:fs";
import path from "node:path";
import type { Analyser } from "../isolation/analyser.ts";
import { ConfigError } from "../model/errors.ts";
import { headNow } from "../model/report-head.ts";
import type { Report } from "../model/review.ts";
import { checkHeaders, liveContextOf } from "./live-options.ts";
import type { InnerOptions } from "./options.ts";
import { reviewTargets } from "./targets.ts";

type Options = InnerOptions & { cwd: string; onProgress(step: string): void };

type Analysing = Pick<Analyser, "analyse">;

export interface Reviewer {
  /** Reviews the targets, and holds the result against the baseline. */
  report(targets: string[]): Promise<Report>;
  close(): Promise<void>;
}

export async function reportOn(targets: string[], options: Options, analyser: Analysing): Promise<Report> {
  checkHeaders(options.headers ?? {}, targets);
  const reviewer = await openReviewer(options, analyser);
  return reviewer.report(targets).finally(reviewer.close);
}

/** Reads the user's own files once, for any number of reports: a model or a folder of advisories is slow to load. */
export async function openReviewer(options: Options, analyser: Analysing): Promise<Reviewer> {
  const { cwd, onProgress, pypiIndex, goProxy, offline = false, needs = null, env = {}, args = [] } = options;
  if (needs !== null && needs !== "read") throw new ConfigError('needs takes only "read"');
  const live = liveContextOf(options);
  const lock = options.lock === undefined ? undefined : lockFile(options.lock, cwd);
  const decisionsOn = options.config === undefined ? null : await readDecisions(options.config, cwd);
  const compare = options.baseline === undefined ? null : await readComparison(options.baseline, cwd);
  const semgrep = options.semgrep?.rules.length
    ? (await import("../semgrep/run.ts")).prepareSemgrep(options.semgrep, cwd, offline)
    : null;
  const advisories =
    options.advisories === undefined
      ? null
      : new (await import("../supply/advisories/folder.ts")).AdvisoryFolder(options.advisories, cwd);
  const deep =
    options.deep || options.deepModel !== undefined
      ? await (await import("../deep/open.ts")).openDeep(options.deepModel, { cwd, offline, onProgress })
      : null;

  const shared = {
    cwd,
    offline,
    pypiIndex,
    goProxy,
    onProgress,
    ...live,
    lock,
    onJudged: options.onJudged,
    analyser,
    launch: { env, args, ...(options.withheld && { withheld: options.withheld }) },
    needs,
    semgrep,
    deep: deep?.read ?? null,
    advisories,
    discover: options.discover ?? false,
    cache: options.cache ?? true,
  };

  return {
    async report(targets) {
      const head = headNow();
      const decisions = decisionsOn?.(head.date.slice(0, 10)) ?? null;
      const { warnings: noted = [], ...results } = await reviewTargets(targets, { ...shared, decisions });
      const warnings = [...noted, ...(decisions?.warnings(results.reviews) ?? [])];
      const report = { ...head, ...results, ...(warnings.length > 0 && { warnings }) };
      return compare ? compare(report) : report;
    },
    close: async () => deep?.close(),
  };
}

function lockFile(file: string, cwd: string): string {
  const resolved = path.resolve(cwd, file);
  if (fs.existsSync(resolved)) return resolved;
  throw new ConfigError(`the lock ${file} does not exist. Make it with mcpassay lock`);
}

async function readDecisions(file: string, cwd: string) {
  const [{ readConfig }, { Decisions }] = await Promise.all([
    import("../config/config.ts"),
    import("../config/decisions.ts"),
  ]);
  const config = readConfig(file, cwd);
  return (today: string) => new Decisions(config, today);
}

async function readComparison(file: string, cwd: string): Promise<(report: Report) => Report> {
  const { readBaseline, compareWithBaseline } = await import("../config/baseline.ts");
  const baseline = readBaseline(file, cwd);
  return (report) => compareWithBaseline(report, baseline, file);
}
