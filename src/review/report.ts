import fs from "node:fs";
import path from "node:path";
import type { Analyser } from "../isolation/analyser.ts";
import { ConfigError } from "../model/errors.ts";
import { FORMAT_VERSION, type Report } from "../model/review.ts";
import { VERSION } from "../model/version.ts";
import { liveContextOf } from "./live-options.ts";
import type { InnerOptions } from "./options.ts";
import { reviewTargets } from "./targets.ts";

type Options = InnerOptions & { cwd: string; onProgress(step: string): void };

/** Reads the user's own files, reviews the targets, and holds the result against the baseline. */
export async function reportOn(
  targets: string[],
  options: Options,
  analyser: Pick<Analyser, "analyse">,
): Promise<Report> {
  const { cwd, onProgress, pypiIndex, goProxy, offline = false, needs = null, env = {}, args = [] } = options;
  if (needs !== null && needs !== "read") throw new ConfigError('needs takes only "read"');
  const live = liveContextOf(targets, options);
  const date = new Date().toISOString();
  const decisions = options.config === undefined ? null : await readDecisions(options.config, cwd, date);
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

  const sources = { cwd, offline, pypiIndex, goProxy, onProgress };
  const { warnings: noted = [], ...results } = await reviewTargets(targets, {
    ...sources,
    ...live,
    lock: options.lock === undefined ? undefined : lockFile(options.lock, cwd),
    onJudged: options.onJudged,
    analyser,
    launch: { env, args, ...(options.withheld && { withheld: options.withheld }) },
    needs,
    decisions,
    semgrep,
    deep: deep?.read ?? null,
    advisories,
    discover: options.discover ?? false,
    cache: options.cache ?? true,
  }).finally(() => deep?.close());
  const report: Report = {
    formatVersion: FORMAT_VERSION,
    generator: { name: "mcpassay", version: VERSION },
    date,
    ...results,
  };
  const warnings = [...noted, ...(decisions?.warnings(results.reviews) ?? [])];
  if (warnings.length > 0) report.warnings = warnings;
  return compare ? compare(report) : report;
}

function lockFile(file: string, cwd: string): string {
  const resolved = path.resolve(cwd, file);
  if (fs.existsSync(resolved)) return resolved;
  throw new ConfigError(`the lock ${file} does not exist. Make it with mcpassay lock`);
}

async function readDecisions(file: string, cwd: string, date: string) {
  const [{ readConfig }, { Decisions }] = await Promise.all([
    import("../config/config.ts"),
    import("../config/decisions.ts"),
  ]);
  return new Decisions(readConfig(file, cwd), date.slice(0, 10));
}

async function readComparison(file: string, cwd: string): Promise<(report: Report) => Report> {
  const { readBaseline, compareWithBaseline } = await import("../config/baseline.ts");
  const baseline = readBaseline(file, cwd);
  return (report) => compareWithBaseline(report, baseline, file);
}
