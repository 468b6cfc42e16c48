import os from "node:os";
import path from "node:path";

/** Expands `~`, which a shell leaves alone inside quotes and on Windows. */
export function localPath(target: string, cwd: string): string {
  return /^~([\\/]|$)/.test(target) ? path.join(os.homedir(), target.slice(1)) : path.resolve(cwd, target);
}
