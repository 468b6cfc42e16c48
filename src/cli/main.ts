import type { Context } from "./context.ts";
import { EXIT } from "./exit-code.ts";
import { errorLine, explain } from "./messages.ts";
import { run } from "./run.ts";

/** Runs the command in this process. Returns whether it did work that is worth a quicker start next time. */
export async function main(): Promise<boolean> {
  // An error thrown from a callback escapes `run`, and Node would answer with a stack trace and the exit code of a finding.
  process.on("uncaughtException", (error) => {
    process.stderr.write(errorLine(explain(error)));
    process.exit(EXIT.error);
  });

  let reviewed = false;
  const review: Context["review"] = async (targets, options) => {
    const report = await (await import("../review.ts")).review(targets, options);
    reviewed = report.reviews.length > 0;
    return report;
  };
  const { stdout, stderr, env } = process;
  const context = {
    // Node opens it on first use, and a review has no use for it.
    get stdin() {
      return process.stdin;
    },
    stdout,
    stderr,
    env,
    cwd: process.cwd(),
    review,
  };
  // No `process.exit`: it would cut off what a pipe has not taken yet.
  process.exitCode = await run(process.argv.slice(2), context);
  return reviewed || (process.argv[2] === "guard" && process.exitCode === EXIT.ok && process.stdin.destroyed);
}
