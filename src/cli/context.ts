import type { Readable } from "node:stream";
import type { review } from "../index.ts";

export interface Stream extends NodeJS.WritableStream {
  isTTY?: boolean;
  columns?: number;
}

export type Environment = Record<string, string | undefined>;

/** All that the command takes from its process, so that a test can supply its own. */
export interface Context {
  /** Taken only by the commands that read it. */
  stdin?: Readable & { isTTY?: boolean };
  stdout: Stream;
  stderr: Stream;
  env: Environment;
  cwd: string;
  review: typeof review;
}
