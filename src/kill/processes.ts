// The system's processes. A pid is used again once its process has ended, so it counts only with its start time.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { procText } from "../util/proc.ts";

export interface ProcessId {
  pid: number;
  /** Only ever compared. On Linux it names the boot and the pid namespace too. */
  started: string;
}

export interface Process extends ProcessId {
  parent: number;
  /** Null on Windows. */
  group: number | null;
}

/** Those that have not ended: all of them, or only the one with this pid. */
export async function listProcesses(pid?: number): Promise<Process[]> {
  if (process.platform === "linux") return fromProc(pid);
  return process.platform === "win32" ? fromPowerShell(pid) : fromPs(pid);
}

/** Null once it has ended. */
export async function identify(pid: number): Promise<ProcessId | null> {
  const [found] = await listProcesses(pid);
  return found ? { pid, started: found.started } : null;
}

export const isSame = (a: ProcessId, b: ProcessId | null): boolean => a.pid === b?.pid && a.started === b.started;

export const isRunning = async (id: ProcessId): Promise<boolean> => isSame(id, await identify(id.pid));

/** Whether it was started with this `NAME=value`. Only Linux tells. */
export function hasVariable({ pid }: ProcessId, assignment: string): boolean {
  return process.platform === "linux" && `\0${procText(`/proc/${pid}/environ`)}`.includes(`\0${assignment}\0`);
}

function fromProc(only?: number): Process[] {
  const era = `${procText("/proc/sys/kernel/random/boot_id").trim()}/${fs.statSync("/proc/self/ns/pid").ino}`;
  const pids = only === undefined ? fs.readdirSync("/proc").map(Number).filter(Number.isInteger) : [only];
  return pids.flatMap((pid) => {
    const stat = procText(`/proc/${pid}/stat`);
    // The process chooses its own name, which may hold spaces and brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [state, parent, group] = fields;
    // One whose first thread has ended shows as a zombie while its others run.
    const hasEnded = stat === "" || state === "X" || (state === "Z" && Number(fields[17]) <= 1);
    return hasEnded ? [] : { pid, parent: Number(parent), group: Number(group), started: `${era}/${fields[19]}` };
  });
}

export async function fromPs(only?: number): Promise<Process[]> {
  const which = only === undefined ? ["-A"] : ["-p", `${only}`];
  const columns = ["pid", "ppid", "pgid", "state", "lstart"].flatMap((it) => ["-o", `${it}=`]);
  const text = await output("/bin/ps", [...which, ...columns], { LC_ALL: "C", TZ: "UTC" }).catch((error) => {
    if (only !== undefined && error.code === 1) return "";
    throw error;
  });
  return [...text.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(.*\S)/gm)].map(
    ([, pid, parent, group, started = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      started,
    }),
  );
}

async function fromPowerShell(only?: number): Promise<Process[]> {
  const filter = only === undefined ? "" : `-Filter 'ProcessId=${only}'`;
  const row = "'{0} {1} {2:D20}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc()";
  const script = `Get-CimInstance Win32_Process ${filter} | Where-Object CreationDate | ForEach-Object { ${row} }`;
  const program = path.join(process.env.SystemRoot ?? "C:\\Windows", "System32/WindowsPowerShell/v1.0/powershell.exe");
  const text = await output(program, ["-NoProfile", "-NonInteractive", "-Command", script], process.env);
  const rows = [...text.matchAll(/^(\d+) (\d+) (\d+)/gm)];
  const starts = new Map(rows.map(([, pid, , started = ""]) => [pid, started]));
  // Windows goes on naming a parent that has ended, whose pid a younger process may have by now.
  return rows.map(([, pid, parent, started = ""]) => ({
    pid: Number(pid),
    parent: (starts.get(parent) ?? "") <= started ? Number(parent) : 0,
    group: null,
    started,
  }));
}

async function output(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  const options = { env, timeout: 30_000, maxBuffer: 2 ** 26, windowsHide: true };
  return (await promisify(execFile)(program, args, options)).stdout;
}
