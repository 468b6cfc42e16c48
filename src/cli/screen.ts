import type { Environment } from "../util/environment.ts";
import type { Stream } from "./context.ts";

const WIDTH_OF_A_PIPE = 120;

export function isInteractive(stream: Stream, env: Environment): boolean {
  return stream.isTTY === true && env.TERM !== "dumb";
}

/** `FORCE_COLOR` wins over `NO_COLOR`, as it does in Node. */
export function wantsColour(stream: Stream, env: Environment): boolean {
  if (env.FORCE_COLOR) return env.FORCE_COLOR !== "0" && env.FORCE_COLOR !== "false";
  return !env.NO_COLOR && isInteractive(stream, env);
}

/** `stream` is null for a file. */
export function screenWidth(stream: Stream | null, env: Environment): number {
  const asked = Number(env.COLUMNS);
  if (Number.isInteger(asked) && asked > 0) return asked;
  return (stream?.isTTY && stream.columns) || WIDTH_OF_A_PIPE;
}

/** How text is to be drawn on a stream, or with null for a file. */
export function lookOf(stream: Stream | null, env: Environment): { colour: boolean; width: number } {
  return { colour: stream !== null && wantsColour(stream, env), width: screenWidth(stream, env) };
}
