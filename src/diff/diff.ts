// What an update changes: between two targets, or between a lock and a target.
import path from "node:path";
import { type LockFile, readLock, trusted } from "../lock/file.ts";
import { entryNamed } from "../lock/find.ts";
import { type Job, jobOf } from "../lock/job.ts";
import { readKey } from "../lock/key.ts";
import type { JobOptions } from "../lock/options.ts";
import { entriesOf, jobAmong, type Reading, read } from "../lock/reopen.ts";
import { DIFF_VERSION, type Diff, type ServerDiff } from "../model/diff.ts";
import { ConfigError } from "../model/errors.ts";
import { VERSION } from "../model/version.ts";
import { compare } from "./compare.ts";
import { type Snapshot, snapshotOfLock } from "./snapshot.ts";

export type DiffOptions = Omit<JobOptions, "lock">;

export function diffOf(servers: ServerDiff[], errors: Diff["errors"]): Diff {
  return { formatVersion: DIFF_VERSION, generator: { name: "mcpassay", version: VERSION }, servers, errors };
}

const isLock = (operand: string) => /\.lock$/.test(operand) && !/^(npm|pypi|go):|:\/\//.test(operand);

function alone({ name, side }: Snapshot, isNew: boolean): ServerDiff {
  const change = { area: "tool", what: "server", tools: [] as string[], needsApproval: isNew } as const;
  const message = isNew ? "This server is new. Review it." : "This server is gone.";
  const changes = [{ ...change, change: isNew ? ("added" as const) : ("removed" as const), message }];
  return { name, old: isNew ? null : side, new: isNew ? side : null, changes, doubts: [], notes: [] };
}

/** One server on each side is a pair whatever it is called. Otherwise they pair by name, in their order. */
function paired(before: Snapshot[], after: Snapshot[]): ServerDiff[] {
  const left = [...before];
  const isOnePair = before.length === 1 && after.length === 1;
  const diffs = after.map((now) => {
    const index = isOnePair ? 0 : left.findIndex(({ name }) => name === now.name);
    const [old] = index < 0 ? [] : left.splice(index, 1);
    return old ? compare(old, now) : alone(now, true);
  });
  return [...diffs, ...left.map((old) => alone(old, false))];
}

const snapshotsOf = ({ servers }: Reading) => servers.map(({ snapshot }) => snapshot);

function lockedSnapshots(lock: LockFile, { options, environment }: Job): Snapshot[] {
  const key = readKey(environment);
  const entries = lock.servers.filter(({ name }) => options.name === undefined || name === options.name);
  return entries.map((entry) => snapshotOfLock(trusted(entry, key)));
}

/** The target is read as its entry was started. */
async function withLock(lock: LockFile, target: string, job: Job, order: typeof paired): Promise<Diff> {
  const key = readKey(job.environment);
  const entries = entriesOf(lock, target, job).map((entry) => trusted(entry, key));
  const result = diffOf([], []);
  for (const entry of entries.length > 0 ? entries : [undefined]) {
    const reading = await read(target, job, job.options.live, entry);
    const found = snapshotsOf(reading);
    const locked = entry
      ? [snapshotOfLock(entry)]
      : lockedSnapshots(lock, job).filter(({ name }) => found.some((it) => it.name === name));
    if (found.length > 0 && locked.length === 0)
      throw new ConfigError("the lock has no entry for that target. Choose one with --name");
    if (found.length > 0) result.servers.push(...order(locked, found));
    result.errors.push(...reading.errors);
  }
  return result;
}

async function ofTargets(old: string, now: string, job: Job): Promise<Diff> {
  const { name: entry, live } = job.options;
  if (entry !== undefined) throw new ConfigError("--name chooses an entry of a lock, and neither side is one");
  const [, name] = /^((?:npm|pypi|go):@?[^@=]+)(?:@|==)/.exec(old) ?? [];
  const isVersion = name !== undefined && /^(v?\d[\w.+-]*|latest)$/.test(now);
  const target = !isVersion ? now : now === "latest" ? name : `${name}@${now}`;
  const before = await read(old, jobAmong([old, target], old, job), live);
  const after = await read(target, jobAmong([old, target], target, job), live);
  // A config with no enabled server has been read, and all those of the other side are new or gone.
  const isRead = [before, after].every(({ servers, errors }) => servers.length > 0 || errors.length === 0);
  return diffOf(isRead ? paired(snapshotsOf(before), snapshotsOf(after)) : [], [...before.errors, ...after.errors]);
}

function ofLocks(old: LockFile, now: LockFile, job: Job): Diff {
  const { name } = job.options;
  // Throws where neither has it.
  if (name !== undefined && !old.servers.some((it) => it.name === name)) entryNamed(now, name);
  return diffOf(paired(lockedSnapshots(old, job), lockedSnapshots(now, job)), []);
}

async function ofOperands(old: string, now: string, options: DiffOptions): Promise<Diff> {
  const [oldLock, newLock] = [old, now].map((it) =>
    isLock(it) ? readLock(path.resolve(options.cwd ?? ".", it)) : null,
  );
  const job = jobOf({ ...options, lock: (oldLock ?? newLock)?.file });
  if (oldLock && newLock) return ofLocks(oldLock, newLock, job);
  if (oldLock) return withLock(oldLock, now, job, paired);
  if (newLock) return withLock(newLock, old, job, (locked, found) => paired(found, locked));
  return ofTargets(old, now, job);
}

/** A result with nothing in it would pass for "unchanged". */
export function refuseIfEmpty(result: Diff): Diff {
  if (result.servers.length + result.errors.length > 0) return result;
  throw new ConfigError("there is no enabled server to compare. Check the target");
}

/**
 * Each operand is a target, or a file whose name ends in `.lock`. After a registry's package, `now` may be only a
 * version. Nothing is started unless `live` is set. Rejects with a `ConfigError` for a mistake in the options or a lock.
 */
export async function diff(old: string, now: string, options: DiffOptions = {}): Promise<Diff> {
  return refuseIfEmpty(await ofOperands(old, now, options));
}
