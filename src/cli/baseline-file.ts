import fs from "node:fs";
import path from "node:path";
import { compareWithBaseline, createBaseline, readBaseline } from "../config/baseline.ts";
import type { Report } from "../model/review.ts";
import type { Context } from "./context.ts";
import { EXIT, exitCode } from "./exit-code.ts";
import { errorLine } from "./messages.ts";
import { prepareFile } from "./output.ts";

/** Refuses now to replace a file that is no baseline. The function returned writes one, and marks the findings known. */
export function prepareBaseline(name: string, { cwd, stderr }: Context): (report: Report) => Report {
  const write = prepareFile(name, cwd);
  const existing = fs.statSync(path.resolve(cwd, name), { throwIfNoEntry: false });
  const earlier = existing?.isFile() && existing.size > 0 ? readBaseline(name, cwd) : undefined;
  return (report) => {
    if (exitCode(report) === EXIT.error) {
      stderr.write(errorLine(`${name} was not written, since the review is not complete`));
      return report;
    }
    const baseline = createBaseline(report, earlier);
    write(`${JSON.stringify(baseline, null, 2)}\n`);
    const count = baseline.findings.length;
    stderr.write(errorLine(`wrote ${count} ${count === 1 ? "finding" : "findings"} to the baseline ${name}`));
    return compareWithBaseline(report, baseline, name);
  };
}
