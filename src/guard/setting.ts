import type { Readable, Writable } from "node:stream";
import type { Found } from "../lock/find.ts";
import type { Folders, ServerPolicy } from "../model/policy.ts";
import type { Environment } from "../util/environment.ts";
import type { Variables } from "./environment.ts";
import type { Masker } from "./masking.ts";
import type { Recorder } from "./recorder.ts";

/** What the guard takes from its process. */
export interface Host {
  input: Readable;
  output: Writable;
  errors: NodeJS.WritableStream;
  /** One line for the user. */
  say(line: string): void;
  env: Environment;
  cwd: string;
  /** Its reason is the name of the signal. */
  signal: AbortSignal;
}

/** All that is settled before a server starts. */
export interface Setting extends Host {
  found: Found;
  policy: ServerPolicy;
  home: string;
  /** The guard's own files: those that nobody may read, and those that nobody may write. */
  kept: Folders;
  variables: Variables;
  masker: Masker;
  recorder: Recorder;
}
