// How a client starts this copy of mcpassay. One that is opened from a desktop has none of the shell's PATH.
import path from "node:path";
import { ownExecutable } from "../clients/launch/guard.ts";
import { realPathOrNull } from "../util/disk.ts";
import type { Environment } from "../util/environment.ts";

/** Folders that last only as long as a shell or a command does. */
const PASSING = /multishells|node_modules|[\\/]te?mp[\\/]|^\/(run|var\/folders)\//i;

export function ownProgram(env: Environment): string[] {
  // A link such as /opt/homebrew/bin/node outlives an upgrade, and the file behind it does not.
  const link = (env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !PASSING.test(`${folder}/`))
    .map((folder) => path.join(folder, path.basename(process.execPath)))
    .find((file) => realPathOrNull(file) === process.execPath);
  return [link ?? process.execPath, ownExecutable()];
}

export const isFromNpx = (): boolean => /[\\/](_npx|dlx[\w-]*|bunx-[^\\/]*)[\\/]/.test(ownExecutable());
