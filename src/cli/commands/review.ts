import path from "node:path";
import { Command, Option } from "commander";
import { type Report, SEVERITIES } from "../../model/review.ts";
import { filesNamedIn, type ReviewOptions } from "../../review/options.ts";
import { collect, oneOf, parseArguments, refuseEmpty } from "../arguments.ts";
import { COMMANDS } from "../commands.ts";
import type { Context } from "../context.ts";
import { outputFile, prepareDestination } from "../destination.ts";
import { EXIT, exitCode } from "../exit-code.ts";
import { addFleetFlags, type FleetFlags, isFleet, runFleet } from "../flags/fleet.ts";
import { addLiveFlags, type LiveFlags, liveOptions, secondsOf } from "../flags/live.ts";
import { addTargetFlags, type TargetFlags, targetOptions } from "../flags/target.ts";
import { FORMATS, formatOfFile, RENDERERS } from "../formats.ts";
import { CommandError, errorLine, targetErrorLine } from "../messages.ts";
import { startProgress } from "../progress.ts";
import { userConfig } from "../user-config.ts";

interface Flags extends FleetFlags, TargetFlags, LiveFlags {
  format?: string;
  output?: string;
  failOn: string;
  verbose?: boolean;
  needs?: string;
  config?: string | false;
  baseline?: string;
  writeBaseline?: string;
  advisories?: string;
  semgrep?: string[];
  semgrepTimeout?: string;
  deep?: boolean;
  deepModel?: string;
  cache: boolean;
  live?: boolean;
  lock?: string;
}

const USAGE = "[review] [target...] [options] [-- server arguments]";
const TARGETS =
  "a folder, a file, an archive, npm:name, pypi:name, go:module, a git URL, a remote server's URL, a saved tools/list or a client's config";

const NOTHING_FOUND = `mcpassay: no client on this machine is set up to start an MCP server, so nothing was reviewed.

Usage: mcpassay ${USAGE}

A target is ${TARGETS}. For example:
  mcpassay npm:@modelcontextprotocol/server-filesystem

Run mcpassay --help for the options.
`;

const footer = () => `
Commands:
${Object.entries(COMMANDS)
  .map(([name, { summary }]) => `  ${name.padEnd(9)}${summary}`)
  .join("\n")}

Examples:
  mcpassay
  mcpassay npm:@modelcontextprotocol/server-filesystem
  mcpassay npm:some-server --live
  mcpassay pypi:mcp-server-git --needs read --format html --output review.html
  mcpassay . --baseline mcpassay-baseline.json --format sarif --output review.sarif
  mcpassay npm:some-server@1.2.0 --env READ_ONLY=true -- --transport http

Exit codes:
  0  reviewed; nothing new at or above --fail-on
  1  a finding at or above --fail-on
  2  bad usage, a target could not be read, or Semgrep failed
  3  no such finding, but a verdict is "could not tell"`;

function describe(): Command {
  const command = new Command("mcpassay")
    .usage(USAGE)
    .description(
      "Review an MCP server from its code: what each tool really does, and what is wrong. With no target, review every server that your clients are set up to start.",
    )
    .argument("[target...]", TARGETS)
    .option("-f, --format <format>", `${FORMATS.join(", ")} (default: by the ending of --output, or terminal)`)
    .option("-o, --output <file>", "write the report to a file")
    .option("--verbose", "show whole traces, whole lists, fingerprints and the checklist")
    .option("--fail-on <severity>", `exit 1 from this severity up: ${SEVERITIES.join(", ")}`, "high")
    .option("--needs <access>", "read: you only read, so each tool that writes is a finding")
    .option("--no-cache", "analyse the servers of a client's config or a fleet anew, and keep no result")
    .optionsGroup("Fetching and starting:");
  addTargetFlags(command)
    .optionsGroup("What you have accepted:")
    .option("-c, --config <file>", "your suppressions and answers (default: ~/.config/mcpassay/config.json)")
    .option("--no-config", "use no config")
    .option("--baseline <file>", "fail only on findings that this file does not hold")
    .addOption(new Option("--write-baseline <file>", "record today's findings as the baseline").conflicts("baseline"))
    .optionsGroup("Running servers:")
    .option("--live", "also start it in a sandbox, watch it, and confirm the findings (Linux)")
    .option("--lock <file>", "compare what a running server lists with this lock");
  addLiveFlags(command)
    .optionsGroup("More checks:")
    .option("--advisories <folder>", "look for known vulnerabilities in these OSV files, and ask no service")
    .option("--deep", "have a small local model read the descriptions too; downloads about 60 MB once")
    .option("--deep-model <model>", "that model: owner/name on a hub, or a ./folder; implies --deep")
    .option("--semgrep <rules>", "run your Semgrep with these rules too; may be repeated", collect)
    .option("--semgrep-timeout <seconds>", "how long Semgrep may take for a package (default: 600)")
    .optionsGroup("Fleets:");
  return addFleetFlags(command).optionsGroup("Options:").addHelpText("after", footer);
}

export async function run(argv: string[], context: Context): Promise<number> {
  const { stderr, env, cwd } = context;
  const parsed = await parseArguments<Flags>(describe(), argv, context);
  if (!parsed) return EXIT.ok;
  const { operands, flags, rest } = parsed;
  const targets = operands[0] === "review" ? operands.slice(1) : operands;
  if (isFleet(flags)) {
    const optionsFor = (all: string[]) => ({ ...targetOptions(flags, rest), ...reviewOptions(all, flags, context) });
    return runFleet({ named: targets, flags, optionsFor }, context);
  }
  // Where a script's variable is unset, these show that a target was meant.
  if (targets.length === 0 && (flags.env || rest.length > 0))
    throw new CommandError("--env and the arguments after -- need a target");
  if (/^csv$/i.test(flags.format ?? path.extname(flags.output ?? "").slice(1)))
    throw new CommandError(
      "CSV is a fleet's summary: give the targets with --from LIST, or a JSON report to mcpassay merge",
    );
  const format = flags.format === undefined ? formatOfFile(flags.output) : oneOf(FORMATS, flags.format, "--format");
  const failOn = oneOf(SEVERITIES, flags.failOn, "--fail-on");
  const options = { ...targetOptions(flags, rest), ...reviewOptions(targets, flags, context) };
  const output = outputFile(flags.output, [...filesNamedIn(options), flags.writeBaseline, ...targets], cwd);
  const { write, look } = prepareDestination(output, context);
  const record =
    flags.writeBaseline && (await import("../baseline-file.ts")).prepareBaseline(flags.writeBaseline, context);

  const progress = startProgress(stderr, env);
  // The renderer loads once the child has been started.
  const [reviewed, render] = await Promise.all([
    context.review(targets, { ...options, cwd, onProgress: progress.step }).finally(progress.stop),
    RENDERERS[format](),
  ]);
  if (options.discover && reviewed.reviews.length + reviewed.errors.length === 0) {
    stderr.write(NOTHING_FOUND);
    return EXIT.error;
  }
  const report = record ? record(reviewed) : reviewed;

  await write(render(report, { ...look(), verbose: flags.verbose ?? false, cwd }));
  // After the report, where they do not scroll out of sight.
  for (const line of problemLines(report)) stderr.write(line);
  return exitCode(report, failOn);
}

function reviewOptions(targets: string[], flags: Flags, context: Context): ReviewOptions {
  const { config, baseline, semgrep: rules } = flags;
  // An unset shell variable must not turn into the current folder.
  if (targets.includes("")) throw new CommandError("a target is empty: give . for the current folder");
  refuseEmpty({
    "--config": config === false ? undefined : config,
    "--baseline": baseline,
    "--lock": flags.lock,
    "--write-baseline": flags.writeBaseline,
    "--advisories": flags.advisories,
    "--semgrep": rules,
    "--deep-model": flags.deepModel,
  });
  const timeLimitSeconds = secondsOf(flags.semgrepTimeout, "--semgrep-timeout");
  return {
    discover: targets.length === 0,
    cache: flags.cache,
    live: flags.live,
    lock: flags.lock,
    ...liveOptions(flags),
    needs: flags.needs === undefined ? undefined : oneOf(["read"], flags.needs, "--needs"),
    config: config === false ? undefined : (config ?? userConfig(targets, context)),
    baseline,
    advisories: flags.advisories,
    deep: flags.deep,
    deepModel: flags.deepModel,
    semgrep: rules && { rules, program: context.env.MCPASSAY_SEMGREP, timeLimitSeconds },
  };
}

function problemLines({ reviews, errors, warnings = [] }: Report): Set<string> {
  const failures = reviews.flatMap(({ scanners }) => scanners).filter(({ status }) => status === "failed");
  return new Set([
    ...warnings.map(({ source, message }) => errorLine(`${source}: ${message}`)),
    ...failures.map(({ detail }) => errorLine(detail)),
    ...reviews.flatMap(({ subject, live }) =>
      live?.failure ? errorLine(`${subject.name} was not seen running. ${live.failure.message}`) : [],
    ),
    ...errors.map(targetErrorLine),
  ]);
}
