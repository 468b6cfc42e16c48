import type { Report } from "../model/review.ts";
import { renderJson } from "../report/json.ts";
import { renderTerminal } from "../report/terminal.ts";
import { parseArguments, type ReviewCommand } from "./arguments.ts";
import type { Context } from "./context.ts";
import { EXIT, exitCode } from "./exit-code.ts";
import { SHORT_USAGE } from "./help.ts";
import { errorLine, explain, targetErrorLine } from "./messages.ts";
import { prepareFile, writeStream } from "./output.ts";
import { startProgress } from "./progress.ts";
import { screenWidth, wantsColour } from "./screen.ts";

/** The whole command. It returns the exit code, and never throws. */
export async function run(argv: string[], context: Context): Promise<number> {
  const { stdout, stderr, env } = context;
  // A failed write also raises an event, which would end the process. The write's own callback deals with it.
  for (const stream of [stdout, stderr]) stream.on("error", () => {});
  try {
    const command = parseArguments(argv, screenWidth(stdout, env));
    if (command.kind === "print") {
      await writeStream(stdout, command.text);
      return EXIT.ok;
    }
    if (command.targets.length === 0) {
      stderr.write(SHORT_USAGE);
      return EXIT.error;
    }
    return await runReview(command, context);
  } catch (error) {
    stderr.write(errorLine(explain(error)));
    return EXIT.error;
  }
}

async function runReview(command: ReviewCommand, context: Context): Promise<number> {
  const { stdout, stderr, cwd } = context;
  const write =
    command.output === null ? (text: string) => writeStream(stdout, text) : prepareFile(command.output, cwd);

  const { targets, offline, env, args } = command;
  const progress = startProgress(stderr, context.env);
  const report = await context
    .review(targets, { offline, env, args, cwd, onProgress: progress.step })
    .finally(progress.stop);

  await write(render(report, command, context));
  // After the report, where they do not scroll out of sight.
  for (const error of report.errors) stderr.write(targetErrorLine(error));
  return exitCode(report, command.failOn);
}

function render(report: Report, { format, output, verbose }: ReviewCommand, { stdout, env }: Context): string {
  if (format === "json") return renderJson(report);
  const screen = output === null ? stdout : null;
  const colour = screen !== null && wantsColour(screen, env);
  return renderTerminal(report, { colour, width: screenWidth(screen, env), verbose });
}
