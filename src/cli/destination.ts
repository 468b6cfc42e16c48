// Where `--output` sends a command's result.

import path from "node:path";
import { realPathOrNull } from "../util/disk.ts";
import { refuseEmpty } from "./arguments.ts";
import type { Context } from "./context.ts";
import { CommandError } from "./messages.ts";
import { prepareFile, writeStream } from "./output.ts";
import { lookOf } from "./screen.ts";

/** Undefined for stdout. `needed` are the files that the run reads or writes besides, under whichever name. */
export function outputFile(given: string | undefined, needed: (string | undefined)[], cwd: string): string | undefined {
  refuseEmpty({ "--output": given });
  if (given === undefined || given === "-") return undefined;
  const realOf = (name: string) => realPathOrNull(path.resolve(cwd, name)) ?? path.resolve(cwd, name);
  const real = realOf(given);
  if (needed.some((name) => name && realOf(name) === real))
    throw new CommandError(`--output would replace ${given}, which this run needs. Choose another name`);
  return given;
}

/** Refuses now a file that could not be written later. */
export function prepareDestination(file: string | undefined, { stdout, env, cwd }: Context) {
  return {
    write: file === undefined ? (text: string) => writeStream(stdout, text) : prepareFile(file, cwd),
    look: () => lookOf(file === undefined ? stdout : null, env),
  };
}
