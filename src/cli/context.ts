import type { Readable } from "node:stream";
import type { review } from "../index.ts";
import type { Environment } from "../util/environment.ts";

export interface Stream extends NodeJS.WritableStream {
  isTTY?: boolean;
  columns?: number;
}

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
