import { Command, CommanderError, Option } from "commander";
import { SEVERITIES, type Severity } from "../model/review.ts";
import { VERSION } from "../model/version.ts";
import { HELP_FOOTER, USAGE } from "./help.ts";
import { CommandError } from "./messages.ts";

const FORMATS = ["terminal", "json"] as const;
const PLANNED_FORMATS = ["markdown", "sarif", "html"];

export interface ReviewCommand {
  kind: "review";
  targets: string[];
  format: (typeof FORMATS)[number];
  /** Null for stdout. */
  output: string | null;
  failOn: Severity;
  offline: boolean;
  verbose: boolean;
  env: Record<string, string>;
  args: string[];
}

interface Flags {
  format: string;
  output?: string;
  failOn: string;
  offline?: boolean;
  verbose?: boolean;
  live?: boolean;
  env?: string[];
}

/** What the user asked for: a review, or the text of `--help` or `--version`. Bad usage throws a `CommandError`. */
export function parseArguments(argv: string[], width: number): ReviewCommand | { kind: "print"; text: string } {
  // commander would mix what follows `--` with the targets.
  const split = argv.includes("--") ? argv.indexOf("--") : argv.length;
  let text = "";
  const program = describeProgram().configureOutput({
    writeOut: (piece) => {
      text += piece;
    },
    outputError: () => {},
    getOutHelpWidth: () => width,
  });
  try {
    program.parse(argv.slice(0, split), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return { kind: "print", text };
    throw new CommandError(error.message.replace(/^error: /, "").replace("\n(Did you mean", " (did you mean"));
  }
  const targets = program.args[0] === "review" ? program.args.slice(1) : program.args;
  return reviewCommand(targets, program.opts<Flags>(), argv.slice(split + 1));
}

function describeProgram(): Command {
  const collect = (pair: string, earlier: string[] = []) => [...earlier, pair];
  return new Command("mcpassay")
    .usage(USAGE)
    .description("Review an MCP server without running it: what each tool really does, and what is wrong.")
    .argument("[target...]", "a folder, a file, a tarball or npm:name[@version]")
    .option("-f, --format <format>", FORMATS.join(" or "), "terminal")
    .option("-o, --output <file>", "write the report to a file")
    .option("--fail-on <severity>", `exit 1 from this severity up: ${SEVERITIES.join(", ")}`, "high")
    .option("--offline", "use no network, only packages that are already cached")
    .option("-e, --env <name=value>", "a variable that the server is started with; may be repeated", collect)
    .option("--verbose", "show whole traces, whole lists and the checklist")
    .addOption(new Option("--live").hideHelp())
    .version(VERSION, "-V, --version", "print the version")
    .helpOption("-h, --help", "print this help")
    .addHelpText("after", HELP_FOOTER)
    .exitOverride();
}

function reviewCommand(targets: string[], flags: Flags, args: string[]): ReviewCommand {
  if (flags.live) throw new CommandError("--live is not available yet: this version reads a server, and never runs it");
  if (PLANNED_FORMATS.includes(flags.format)) {
    throw new CommandError(`--format ${flags.format} is not available yet: use ${FORMATS.join(" or ")}`);
  }
  // An unset shell variable must not turn into the current folder.
  if (targets.includes("")) throw new CommandError("a target is empty: give . for the current folder");
  if (flags.output === "") throw new CommandError("--output needs a file name");
  return {
    kind: "review",
    targets,
    format: oneOf(FORMATS, flags.format, "--format"),
    output: flags.output === undefined || flags.output === "-" ? null : flags.output,
    failOn: oneOf(SEVERITIES, flags.failOn, "--fail-on"),
    offline: flags.offline ?? false,
    verbose: flags.verbose ?? false,
    env: Object.fromEntries((flags.env ?? []).map(variable)),
    args,
  };
}

function oneOf<Choice extends string>(choices: readonly Choice[], given: string, flag: string): Choice {
  const choice = choices.find((candidate) => candidate === given.toLowerCase());
  if (choice === undefined) throw new CommandError(`${flag} takes one of ${choices.join(", ")}, not '${given}'`);
  return choice;
}

function variable(pair: string): [string, string] {
  const split = pair.indexOf("=");
  // The message does not quote it, as it may be a secret.
  if (split < 1) throw new CommandError("--env takes NAME=value, such as --env READ_ONLY=true");
  return [pair.slice(0, split), pair.slice(split + 1)];
}
