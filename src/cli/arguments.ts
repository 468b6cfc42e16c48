import { type Command, CommanderError } from "commander";
import { VERSION } from "../model/version.ts";
import type { Context } from "./context.ts";
import { CommandError } from "./messages.ts";
import { writeStream } from "./output.ts";
import { screenWidth } from "./screen.ts";

export interface Arguments<Flags> {
  operands: string[];
  flags: Flags;
  /** What follows `--`. */
  rest: string[];
}

/** Null once it has printed the help or the version. Bad usage throws a `CommandError`. */
export async function parseArguments<Flags>(
  command: Command,
  argv: string[],
  { stdout, env }: Context,
): Promise<Arguments<Flags> | null> {
  // commander would mix what follows `--` with the operands.
  const split = argv.includes("--") ? argv.indexOf("--") : argv.length;
  let text = "";
  command
    .version(VERSION, "-V, --version", "print the version")
    .helpOption("-h, --help", "print this help")
    .exitOverride()
    .configureOutput({
      writeOut: (piece) => {
        text += piece;
      },
      outputError: () => {},
      getOutHelpWidth: () => screenWidth(stdout, env),
    });
  try {
    command.parse(argv.slice(0, split), { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) {
      throw new CommandError(error.message.replace(/^error: /, "").replace("\n(Did you mean", " (did you mean"));
    }
    await writeStream(stdout, text);
    return null;
  }
  return { operands: command.args, flags: command.opts() as Flags, rest: argv.slice(split + 1) };
}

/** For an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export function oneOf<Choice extends string>(choices: readonly Choice[], given: string, flag: string): Choice {
  const choice = choices.find((candidate) => candidate === given.toLowerCase());
  const allowed = choices.length > 1 ? `one of ${choices.join(", ")}` : `only ${choices[0]}`;
  if (choice === undefined) throw new CommandError(`${flag} takes ${allowed}, not '${given}'`);
  return choice;
}

/** An unset shell variable must not turn an option off, or into the current folder. */
export function refuseEmpty(values: Record<string, string | string[] | undefined>): void {
  for (const [flag, value] of Object.entries(values)) {
    if ([value].flat().includes("")) throw new CommandError(`${flag} needs a value`);
  }
}
