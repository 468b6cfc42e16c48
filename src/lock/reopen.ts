// Opens a target for `lock`, `verify` and `diff`, as its entry was opened where it has one.
import type { Snapshot } from "../diff/snapshot.ts";
import type { LockedServer, SignedServer } from "../model/lock.ts";
import type { Report } from "../model/review.ts";
import { startOf } from "../review/configured/code.ts";
import type { Examined } from "../review/examined.ts";
import { checkHeaders, isRemoteTarget } from "../review/live-options.ts";
import { examine } from "../review.ts";
import { codeOf, snapshotFor } from "./entry.ts";
import type { LockFile } from "./file.ts";
import { entriesFor, entryNamed, lockedPath } from "./find.ts";
import { identityOfTarget } from "./identity.ts";
import type { Job } from "./job.ts";
import { launchAgain } from "./launch.ts";

/** The locked code at the locked version. Null where it has none that could be opened. */
export function targetOf(file: string, { code }: LockedServer): string | null {
  const { kind, id, version } = code;
  if (kind === "image" || kind === "command") return null;
  if (kind === "git" || kind === "remote") return id;
  if (kind === "local") return lockedPath(file, code);
  return version === null ? `${kind}:${id}` : `${kind}:${id}${kind === "pypi" ? "==" : "@"}${version}`;
}

/** The entries that were made from that very target, at any version. */
export function ownEntries(lock: LockFile, target: string, { place }: Job): SignedServer[] {
  const identity = identityOfTarget(target, place.cwd);
  return entriesFor(lock, identity).filter(
    ({ code }) => identity.kind !== "local" || (code.kind === "local" && lockedPath(lock.file, code) === identity.id),
  );
}

/** The entries that `--name` or a target points to. Their signatures are not checked yet. */
export function entriesOf(lock: LockFile, target: string, job: Job): SignedServer[] {
  const { options, place } = job;
  if (options.name !== undefined) return [entryNamed(lock, options.name)];
  const own = ownEntries(lock, target, job);
  // A client's config may lie in a locked folder, and is none of its code.
  return own.length > 0 || /\.(json[c5]?|toml|ya?ml)$/i.test(target)
    ? own
    : entriesFor(lock, identityOfTarget(target, place.cwd));
}

/** For one of several targets. A header goes only to the remote ones, and is refused unless they share an origin. */
export function jobAmong(targets: string[], target: string, job: Job): Job {
  checkHeaders(job.options.headers ?? {}, targets);
  return isRemoteTarget(target) ? job : { ...job, options: { ...job.options, headers: undefined } };
}

export interface Opened {
  examined: Examined;
  snapshot: Snapshot;
}

export interface Reading {
  servers: Opened[];
  errors: Report["errors"];
}

/** Where `entry` is given, the target is started as that was, and only the server that is most like it is kept. */
export async function read(
  target: string,
  job: Job,
  live: boolean | undefined,
  entry?: LockedServer,
): Promise<Reading> {
  const { options } = job;
  const launch = entry && launchAgain(entry.launch, options);
  // To a review these two mean other things, and its lock has to exist.
  const inner = { ...options, ...launch, live, needs: undefined, lock: undefined };
  const { report, examined } = await examine(target, inner);
  // The entry keeps the name of each variable whose value was not given again.
  for (const it of launch ? examined : []) it.launch = { ...it.launch, withheld: launch?.withheld ?? [] };
  const isUsual = ({ source, code, configured }: Examined) =>
    Number(!configured && startOf({}, source).file === code.entry);
  // Of a package's servers, the one that its name starts comes first.
  const enabled = examined.filter(({ configured }) => !configured?.disabled).sort((a, b) => isUsual(b) - isUsual(a));
  const all = await Promise.all(
    enabled.map(async (it) => ({ examined: it, snapshot: await snapshotFor(it, job.file) })),
  );
  if (!entry || all.length < 2) return { servers: all, errors: report.errors };
  const likeness = ({ examined: it, snapshot }: Opened) => {
    const { package: name, entry: start } = codeOf(it, snapshot.side.hash, job.place);
    return (
      4 * Number(snapshot.name === entry.name) +
      2 * Number(name === entry.code.package) +
      Number(start === entry.code.entry)
    );
  };
  return { servers: all.sort((a, b) => likeness(b) - likeness(a)).slice(0, 1), errors: report.errors };
}
