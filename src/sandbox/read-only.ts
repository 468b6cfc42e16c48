// For a program of the user's that is fed hostile data. It keeps their settings and network, and can change one folder.
import { spawn } from "node:child_process";
import type { Writable } from "node:stream";
import { seccompFilter } from "./seccomp.ts";
import { findTools } from "./tools.ts";

const FILTER_FD = 3;

export interface ReadOnlyOptions {
  /** A real path. It is the working folder, and all that can be written. */
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Only its stderr is a pipe. Killing it ends all that it started. Throws `SandboxError` where there is no bubblewrap. */
export function spawnReadOnly(program: string, args: string[], { cwd, env }: ReadOnlyOptions) {
  const { bwrap, architecture } = findTools("confine");
  const options = [
    ...["--unshare-user", "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "--bind", cwd, cwd, "--remount-ro", "/dev"],
    ...["--chdir", cwd, "--seccomp", String(FILTER_FD)],
  ];
  const child = spawn(bwrap, [...options, "--", program, ...args], {
    env,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  (child.stdio[FILTER_FD] as Writable | null)?.on("error", () => {}).end(seccompFilter(architecture, false));
  return child;
}
