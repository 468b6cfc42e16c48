// Where `lock`, `verify` and `diff` work.
import path from "node:path";
import { type Environment, homeOf } from "../util/environment.ts";
import { lockPath } from "./file.ts";
import type { JobOptions } from "./options.ts";

export interface Place {
  /** Where the command runs. */
  cwd: string;
  /** The lock's folder. */
  base: string;
  home: string;
}

export interface Job {
  options: JobOptions;
  /** The lock. */
  file: string;
  environment: Environment;
  place: Place;
}

export function jobOf(options: JobOptions): Job {
  const cwd = path.resolve(options.cwd ?? ".");
  const file = lockPath(options.lock, cwd);
  const { environment = process.env } = options;
  const home = homeOf(environment);
  return { options, file, environment, place: { cwd, base: path.dirname(file), home } };
}
