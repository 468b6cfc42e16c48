import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { isInside, isSharedFolder, realPathOrNull, statOrNull } from "../util/disk.ts";
import { timerDelay } from "../util/timer-delay.ts";

export type Outcome = { code: number | null; stdout: string; stderr: string } | { failure: string };

const MOST_OUTPUT = 256 * 1024 * 1024;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** PATH without what a target controls: `npx` and virtual environments put a project's own folders first. */
export function trustedFolders(searchPath: string, target: string): string[] {
  return searchPath.split(path.delimiter).filter((folder) => {
    const real = path.isAbsolute(folder) ? realPathOrNull(folder) : null;
    const isProjects = path.basename(folder) === ".bin" && path.basename(path.dirname(folder)) === "node_modules";
    if (real === null || isProjects) return false;
    // A script that lies in the home folder does not make all of it a target.
    return isSharedFolder(target) || !(isInside(target, real) || isInside(target, folder));
  });
}

export function findProgram(name: string, folders: string[]): string | null {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return folders.map((folder) => path.join(folder, file)).find((it) => statOrNull(it)?.isFile()) ?? null;
}

export interface Run {
  /** A scratch folder, which is removed if this process is told to stop. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeLimitSeconds: number;
}

/** Runs a program in a process group of its own, so that what it starts ends with it. */
export function runProgram(program: string, args: string[], { cwd, env, timeLimitSeconds }: Run): Promise<Outcome> {
  const inGroup = process.platform !== "win32";
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    detached: inGroup,
    windowsHide: true,
  });
  return new Promise((resolve) => {
    const output = { stdout: "", stderr: "" };
    const finish = (outcome: Outcome) => {
      clearTimeout(timer);
      for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
      try {
        if (child.pid) process.kill(inGroup ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
      child.removeAllListeners("close");
      child.stdout.destroy();
      child.stderr.destroy();
      resolve(outcome);
    };
    const onSignal = (signal: NodeJS.Signals) => {
      finish({ failure: "was interrupted" });
      fs.rmSync(cwd, { recursive: true, force: true });
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    };
    const late = `did not finish in ${timeLimitSeconds} seconds. Give it fewer rules, or a longer --semgrep-timeout`;
    const timer = setTimeout(finish, timerDelay(timeLimitSeconds * 1000), { failure: late });
    for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (piece: string) => {
        output[stream] += piece;
        if (output[stream].length > MOST_OUTPUT)
          finish({ failure: "printed more than 256 MB. Give it narrower rules" });
      });
    }
    child.on("error", (error: NodeJS.ErrnoException) =>
      finish({ failure: `could not be started from ${program} (${error.code})` }),
    );
    child.on("close", (code) => finish({ code, ...output }));
  });
}
