import { execFile } from "node:child_process";
import { environmentWith } from "../../sources/programs.ts";
import { errorCode } from "../../util/messages.ts";
import type { Job } from "./types.ts";

interface ToolRun {
  program: string;
  args: string[];
  /** A folder that holds nothing of the target's but what was written for this run. */
  cwd: string;
  env: Record<string, string>;
}

/** Runs the user's pip or go outside the sandbox, to download. Gives its complaint, with no login in it, if it fails. */
export function runTool({ program, args, cwd, env }: ToolRun, job: Job): Promise<string | null> {
  const options = {
    cwd,
    env: environmentWith(env),
    signal: job.signal,
    killSignal: "SIGKILL",
    maxBuffer: 2 ** 26,
  } as const;
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, _, stderr) =>
      resolve(error && (stderr.replace(/\/\/[^/\s]*@/g, "//").trim() || errorCode(error))),
    );
    child.stdin?.end();
  });
}
