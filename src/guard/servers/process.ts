// Starts a server so that it cannot outlive the guard.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { ConfigError } from "../../model/errors.ts";

export interface ServerProcess {
  pid: number;
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** The exit code, or null after a signal. */
  exited: Promise<number | null>;
  stop(): Promise<void>;
}

const GRACE_MS = 1000;

// The shell leaves a watcher in the server's process group, and then becomes the server. Descriptor 3 is a pipe from the
// guard, which closes however the guard ends. No moment passes in which the server runs unwatched.
const WATCHER = `( (trap '' TERM; read _ <&3; kill -TERM 0; command -p sleep 1; kill -KILL 0) <&- >&- 2>&- & )`;

export async function startProcess(
  command: string[],
  cwd: string,
  env: Record<string, string>,
): Promise<ServerProcess> {
  const isWindows = process.platform === "win32";
  const child = isWindows ? await spawnOnWindows(command, cwd, env) : spawnWatched(command, cwd, env);
  const exited = new Promise<number | null>((resolve) => child.once("exit", resolve).once("error", () => resolve(1)));
  await once(child, "spawn").catch((error: NodeJS.ErrnoException) => {
    throw new ConfigError(`cannot start ${command[0]} (${error.code ?? error.message}). Check the command after --`);
  });
  const { pid, stdin, stdout, stderr } = child as ChildProcess & Omit<ServerProcess, "exited" | "stop">;
  async function stop(): Promise<void> {
    if (isWindows) return child.exitCode === null ? killTree(pid) : undefined;
    signalGroup(pid, "SIGTERM");
    await Promise.race([exited, sleep(GRACE_MS, null, { ref: false })]);
    signalGroup(pid, "SIGKILL");
    child.stdio[3]?.destroy();
  }
  return { pid, stdin, stdout, stderr, exited, stop };
}

function spawnWatched(command: string[], cwd: string, env: Record<string, string>): ChildProcess {
  // Some shells drop a variable whose name they could not use themselves, so `env` sets those again. They get to it in
  // other variables: the watcher keeps the shell's command line, which every user can read.
  const odd = Object.entries(env).filter(([name]) => !/^[A-Za-z_]\w*$/.test(name));
  const carriers = Object.fromEntries(odd.map((entry, index) => [`MCPASSAY_CARRIED_${index}`, entry.join("=")]));
  const names = Object.keys(carriers);
  const restore = ["/usr/bin/env", ...names.map((it) => `-u ${it}`), ...names.map((it) => `"$${it}"`)].join(" ");
  const script = `${WATCHER}; exec ${odd.length > 0 ? restore : ""} "$@" 3<&-`;
  return spawn("/bin/sh", ["-c", script, "mcpassay", ...command], {
    cwd,
    env: { ...env, ...carriers },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
}

/** `npx` is a batch file there. Node puts the child in a job, which Windows ends with the guard. */
async function spawnOnWindows([program = "", ...args]: string[], cwd: string, env: Record<string, string>) {
  return (await import("cross-spawn")).default(program, args, { cwd, env, windowsHide: true });
}

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // All of it has ended.
  }
}

function killTree(pid: number): Promise<void> {
  const taskkill = path.join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
  return new Promise((resolve) => execFile(taskkill, ["/pid", String(pid), "/t", "/f"], () => resolve()));
}
