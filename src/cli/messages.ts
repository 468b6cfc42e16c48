import { ConfigError } from "../model/errors.ts";
import type { Report } from "../model/review.ts";
import { visible } from "../report/visible.ts";

/** A fault that the user can mend. The message is one line that names the cause and the way out. */
export class CommandError extends Error {
  override readonly name = "CommandError";
}

/** Messages quote file names and registry replies, which are as hostile as the reviewed code. */
export function errorLine(message: string): string {
  return `mcpassay: ${visible(message)}\n`;
}

export function explain(error: unknown): string {
  if (error instanceof CommandError || error instanceof ConfigError) return error.message;
  return `internal error: ${error instanceof Error ? error.message : String(error)}`;
}

export function targetErrorLine({ target, message }: Report["errors"][number]): string {
  const words = message.split(/[\s"'`]+/).map((word) => word.replace(/(:\d+)?[:,;.]$/, ""));
  return errorLine(words.includes(target) || message.startsWith(`${target} `) ? message : `${target}: ${message}`);
}
