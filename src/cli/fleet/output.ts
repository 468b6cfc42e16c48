// Writes the result of a fleet or a merge, and works out its exit code.

import { jsonPieces, type LargeReport } from "../../fleet/large-report.ts";
import { summaryAsCsv } from "../../fleet/summary/csv.ts";
import { summaryAsHtml, summaryAsMarkdown } from "../../fleet/summary/document.ts";
import { type Earlier, readEarlier } from "../../fleet/summary/earlier.ts";
import { summaryOf } from "../../fleet/summary/summary.ts";
import { summaryForTerminal } from "../../fleet/summary/terminal.ts";
import { SEVERITIES, type Severity } from "../../model/review.ts";
import { oneOf, refuseEmpty } from "../arguments.ts";
import type { Context } from "../context.ts";
import { outputFile } from "../destination.ts";
import { EXIT, exitCode } from "../exit-code.ts";
import { formatOfFile } from "../formats.ts";
import { errorLine, targetErrorLine } from "../messages.ts";
import { prepareFile, writeStream } from "../output.ts";
import { lookOf } from "../screen.ts";

export interface SummaryFlags {
  format?: string;
  output?: string;
  failOn: string;
  verbose?: boolean;
  since?: string;
}

const SUMMARIES = { terminal: summaryForTerminal, markdown: summaryAsMarkdown, html: summaryAsHtml, csv: summaryAsCsv };
export const FLEET_FORMATS = [...(Object.keys(SUMMARIES) as (keyof typeof SUMMARIES)[]), "json"] as const;

const MOST_PROBLEMS = 20;
const GRAVEST_FIRST = [EXIT.error, EXIT.finding, EXIT.inconclusive];

type Deliver = (report: LargeReport, lastRun?: () => Promise<Earlier | null>) => Promise<number>;

/** Refuses now what would fail after hours of work. `inputs` are files that the output must not replace. */
export function prepareDelivery(flags: SummaryFlags, inputs: (string | undefined)[], context: Context): Deliver {
  const { stdout, stderr, env, cwd } = context;
  refuseEmpty({ "--since": flags.since });
  const asked = flags.format ?? (/\.csv$/i.test(flags.output ?? "") ? "csv" : formatOfFile(flags.output));
  const format = oneOf(FLEET_FORMATS, asked, "for a fleet, --format");
  const failOn = oneOf(SEVERITIES, flags.failOn, "--fail-on");
  const output = outputFile(flags.output, [...inputs, format === "json" ? undefined : flags.since], cwd);
  const writeFile = output === undefined ? null : prepareFile(output, cwd);
  const since = flags.since === undefined ? null : readEarlier(flags.since, cwd);
  const viewOf = (screen: Context["stdout"] | null) => ({
    ...lookOf(screen, env),
    verbose: flags.verbose ?? false,
  });

  return async (report, lastRun) => {
    const summarise = async () => summaryOf(report, since ?? (await lastRun?.()) ?? null);
    if (writeFile) {
      const summary = await summarise();
      writeFile(format === "json" ? jsonPieces(report) : SUMMARIES[format](summary, viewOf(null)));
      // A long run should not end in silence.
      await writeStream(stdout, summaryForTerminal(summary, viewOf(stdout)));
    } else if (format === "json") {
      for (const piece of jsonPieces(report)) await writeStream(stdout, piece);
    } else {
      await writeStream(stdout, SUMMARIES[format](await summarise(), viewOf(stdout)));
    }
    const { code, problems } = outcomeOf(report, failOn);
    const shown = flags.verbose ? problems : problems.slice(0, MOST_PROBLEMS);
    for (const line of shown) stderr.write(line);
    if (shown.length < problems.length)
      stderr.write(errorLine(`and ${problems.length - shown.length} more problems: use --verbose`));
    return code;
  };
}

function outcomeOf(report: LargeReport, failOn: Severity): { code: number; problems: string[] } {
  const { errors, warnings = [] } = report;
  const codes = new Set([exitCode({ ...report, reviews: [] }, failOn)]);
  const problems = new Set(errors.map(targetErrorLine));
  for (const review of report.reviews) {
    codes.add(exitCode({ ...report, reviews: [review] }, failOn));
    for (const { status, detail } of review.scanners) if (status === "failed") problems.add(errorLine(detail));
  }
  for (const { source, message } of warnings) problems.add(errorLine(`${source}: ${message}`));
  return { code: GRAVEST_FIRST.find((code) => codes.has(code)) ?? EXIT.ok, problems: [...problems] };
}
