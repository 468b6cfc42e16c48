import os from "node:os";

export type Environment = Record<string, string | undefined>;

/** As `os.homedir()` would give it in a process with these variables. */
export const homeOf = (env: Environment, platform: string = process.platform): string =>
  (platform === "win32" ? env.USERPROFILE : env.HOME) || os.homedir();
