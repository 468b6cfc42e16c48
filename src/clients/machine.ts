import os from "node:os";
import path from "node:path";
import { isInside, relativeWithSlashes } from "../util/disk.ts";
import type { Environment } from "../util/environment.ts";

/** All that finding and reading configs takes from the process, so that a test can supply its own. */
export interface Machine {
  platform: NodeJS.Platform;
  env: Environment;
  home: string;
  cwd: string;
}

export function thisMachine(cwd: string): Machine {
  return { platform: process.platform, env: process.env, home: os.homedir(), cwd };
}

/** How reports name a file: from the working folder, from `~/`, or whole. */
export function labelOf(file: string, { cwd, home }: Machine): string {
  const isInHome = isInside(home, file);
  if (isInside(cwd, file) && !(isInHome && isInside(cwd, home))) return relativeWithSlashes(cwd, file) || ".";
  return isInHome ? `~/${relativeWithSlashes(home, file)}` : file.split(path.sep).join("/");
}
