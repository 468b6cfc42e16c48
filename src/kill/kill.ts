// Ends all that guards started for a server.
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../util/environment.ts";
import { block, release } from "./blocks.ts";
import { hasVariable, isSame, listProcesses, type Process } from "./processes.ts";
import { distinct, type HeldCredential, type RunRecord, readRuns, type Saved } from "./records.ts";
import { MARKER, markerOf } from "./runs.ts";

export interface Killed {
  /** Whether a guard has ever run a server of this name. */
  known: boolean;
  /** The names of the other servers that guards have run. */
  others: string[];
  guards: number;
  /** Of the server itself. */
  processes: number;
  /** The pids that could not be ended. */
  survivors: number[];
  credentials: HeldCredential[];
  /** Records that could not be read, any of which may be this server's. */
  unreadable: Saved[];
  /** Why it could not be blocked, which must not keep it from being ended. */
  unblocked: string | null;
}

/** A guard has this long to finish its log. */
const GRACE_MS = 2000;
const PATIENCE_MS = 10_000;

const isCalled = (run: RunRecord, name: string) => run.name === name || run.aliases.includes(name);

/** Blocks the server, and ends its processes and its guards. Throws `ConfigError` where no record can be listed. */
export async function killServer(name: string, env: Environment): Promise<Killed> {
  let unblocked: string | null = null;
  try {
    block(name, env);
  } catch (error) {
    unblocked = (error as Error).message;
  }
  const records = readRuns(env);
  const all = records.flatMap(({ run }) => run ?? []);
  const runs = all.filter((run) => isCalled(run, name));
  const markers = [...new Set([name, ...runs.map((run) => run.name)])].map((it) => `${MARKER}=${markerOf(it, env)}`);
  const isGuard = (it: Process) => runs.some(({ guard }) => isSame(it, guard));
  const seen: Process[] = [];
  const isNew = (it: Process) => !seen.some((other) => isSame(it, other));
  const isRoot = (it: Process) =>
    !isNew(it) ||
    isGuard(it) ||
    runs.some(({ server }) => isSame(it, server)) ||
    markers.some((marker) => hasVariable(it, marker));

  const began = Date.now();
  const asked = new Set<number>();
  let left: Process[];
  do {
    left = treesOf(await listProcesses(), isRoot, isGuard);
    const fresh = left.filter(isNew);
    const isLate = Date.now() - began > GRACE_MS;
    seen.push(...fresh);
    // Frozen first, until no new one turns up: the children of a dead process can no longer be traced to it.
    if (fresh.length > 0 && !isLate && process.platform !== "win32") {
      for (const it of fresh) if (!isGuard(it)) signal(it, "SIGSTOP");
      continue;
    }
    for (const it of left.toSorted((a, b) => Number(isGuard(b)) - Number(isGuard(a)))) {
      if (isLate || !isGuard(it)) signal(it, "SIGKILL");
      else if (!asked.has(it.pid)) signal(it, "SIGTERM");
      asked.add(it.pid);
    }
    if (left.length > 0) await sleep(20);
  } while (left.length > 0 && Date.now() - began < PATIENCE_MS);

  return {
    unblocked,
    known: runs.length > 0,
    others: [...new Set(all.filter((run) => !runs.includes(run)).map((run) => run.name))].sort(),
    guards: seen.filter(isGuard).length,
    processes: seen.filter((it) => !isGuard(it)).length,
    survivors: left.map(({ pid }) => pid),
    credentials: distinct(runs.flatMap((run) => run.credentials)),
    unreadable: records.filter(({ run }) => !run),
  };
}

/** Lifts the blocks under each name of the server. Returns whether there was one. */
export function releaseServer(name: string, env: Environment): boolean {
  const names = readRuns(env).flatMap(({ run }) => (run && isCalled(run, name) ? [run.name, ...run.aliases] : []));
  return [...new Set([name, ...names])].filter((it) => release(it, env)).length > 0;
}

type Test = (it: Process) => boolean;

/** The roots, their descendants, and the groups that these lead. A guard's group may be the user's own pipeline. */
function treesOf(processes: Process[], isRoot: Test, isGuard: Test): Process[] {
  const others = processes.filter(({ pid }) => pid !== process.pid);
  const found = new Set(others.filter(isRoot));
  for (const above of found) {
    const isBelow = ({ parent, group }: Process) => parent === above.pid || (group === above.pid && !isGuard(above));
    for (const it of others.filter(isBelow)) found.add(it);
  }
  return [...found];
}

function signal({ pid }: Process, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended, or it is another user's and will be named as a survivor.
  }
}
