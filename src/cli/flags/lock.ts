// What the commands `lock`, `verify` and `diff` share.

import type { Command } from "commander";
import { renderDiffJson, renderDiffMarkdown, renderDiffTerminal } from "../../diff/render.ts";
import type { JobOptions } from "../../lock/options.ts";
import type { Diff } from "../../model/diff.ts";
import { oneOf, refuseEmpty } from "../arguments.ts";
import type { Context } from "../context.ts";
import { outputFile, prepareDestination } from "../destination.ts";
import { diffExitCode } from "../exit-code.ts";
import { formatOfFile } from "../formats.ts";
import { CommandError, targetErrorLine } from "../messages.ts";
import { startProgress } from "../progress.ts";
import { addLiveFlags, type LiveFlags, liveOptions } from "./live.ts";
import { addTargetFlags, type TargetFlags, targetOptions } from "./target.ts";

export interface JobFlags extends TargetFlags, LiveFlags {
  lock?: string;
  name?: string;
  live?: boolean;
}

export interface OutputFlags {
  format?: string;
  output?: string;
}

const RENDERERS = { terminal: renderDiffTerminal, markdown: renderDiffMarkdown, json: renderDiffJson };
const FORMATS = Object.keys(RENDERERS) as (keyof typeof RENDERERS)[];

export const addJobFlags = (command: Command): Command => addLiveFlags(addTargetFlags(command));

export function addOutputFlags(command: Command): Command {
  return command
    .option("-f, --format <format>", `${FORMATS.join(", ")} (default: by the ending of --output, or terminal)`)
    .option("-o, --output <file>", "write the result to a file");
}

/** Runs a job with the options that the flags give, behind a line of progress. */
export function runJob<Result>(
  { operands, flags, rest }: { operands: string[]; flags: JobFlags; rest: string[] },
  { stderr, env, cwd }: Context,
  job: (options: JobOptions) => Promise<Result>,
): Promise<Result> {
  const { lock, name, live } = flags;
  if (operands.includes("")) throw new CommandError("a target is empty: give . for the current folder");
  refuseEmpty({ "--lock": lock, "--name": name });
  const options = { ...targetOptions(flags, rest), ...liveOptions(flags), lock, name, live, cwd, environment: env };
  const progress = startProgress(stderr, env);
  return job({ ...options, onProgress: progress.step }).finally(progress.stop);
}

/** Refuses now what could not be written later. The function returned prints a diff, and gives the exit code. */
export function prepareOutput(flags: OutputFlags & JobFlags, context: Context): (diff: Diff) => Promise<number> {
  const { stderr, cwd } = context;
  const output = outputFile(flags.output, [flags.lock], cwd);
  if (/\.(lock|policy\.jsonc)$/.test(output ?? ""))
    throw new CommandError(`--output would replace ${output}, a lock or a policy. Choose another name`);
  const render = RENDERERS[oneOf(FORMATS, flags.format ?? formatOfFile(output), "--format")];
  const { write, look } = prepareDestination(output, context);
  return async (diff) => {
    await write(render(diff, look()));
    for (const line of new Set(diff.errors.map(targetErrorLine))) stderr.write(line);
    return diffExitCode(diff);
  };
}
