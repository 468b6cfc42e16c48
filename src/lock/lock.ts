// Approves the servers of a target: signs an entry for each, and gives each a policy.
import fs from "node:fs";
import { compare } from "../diff/compare.ts";
import { snapshotOfLock } from "../diff/snapshot.ts";
import type { ServerDiff } from "../model/diff.ts";
import { ConfigError } from "../model/errors.ts";
import type { LockedServer, SignedServer } from "../model/lock.ts";
import type { Report, Review } from "../model/review.ts";
import { statOrNull } from "../util/disk.ts";
import { decodeText } from "../util/encoding.ts";
import { shown } from "../util/messages.ts";
import { toolsSavingInside } from "./access/folders.ts";
import { entryOf } from "./entry.ts";
import { exclusively, type Replace } from "./exclusive.ts";
import { type LockFile, lockText, readLock, signatureProblem, signed } from "./file.ts";
import { entryNamed } from "./find.ts";
import { type Job, jobOf } from "./job.ts";
import { type Key, readOrMakeKey } from "./key.ts";
import type { JobOptions } from "./options.ts";
import { grantsBeyond } from "./policy/beyond.ts";
import { policyPath, readPolicies, readPolicy } from "./policy/read.ts";
import { EMPTY_POLICY, withServer } from "./policy/write.ts";
import { type Opened, ownEntries, read, targetOf } from "./reopen.ts";

export interface LockOptions extends JobOptions {
  /** `read`: the policy allows only the tools that really only read. By default, a policy that is there keeps its own. */
  needs?: "read" | "all" | undefined;
  /** Locks a server whose verdict is `do-not-run`. */
  allowDoNotRun?: boolean | undefined;
}

export interface Locked {
  server: SignedServer;
  review: Review;
  /** Why its definitions come from the code. Null where it was listed. */
  unlisted: string | null;
  /** Against the entry that it replaces. */
  since: ServerDiff | null;
  /** What was added to a policy that was there. */
  added: string[];
  /** What the policy grants, and the review saw no need for. */
  beyond: string[];
  /** The tools that keep data beside the server's code, where the sandbox does not keep it. */
  savingInside: string[];
}

export interface LockResult {
  lockFile: string;
  policyFile: string;
  /** The key's file, where this run made it. */
  newKey: string | null;
  locked: Locked[];
  /** Those that are `do-not-run`. */
  refused: Review[];
  errors: Report["errors"];
}

const isThere = (file: string) => (statOrNull(file)?.size ?? 0) > 0;

/** A lock or a policy that cannot be read is never written over. */
function readBoth({ file, environment }: Job): LockFile {
  if (isThere(policyPath(file))) readPolicies(policyPath(file), environment);
  return isThere(file) ? readLock(file) : { file, servers: [] };
}

/** The entry that this run renews. Nothing is taken from one whose signature does not hold. */
function renewed(lock: LockFile, target: string | undefined, job: Job, key: Key) {
  const { name } = job.options;
  const same = target === undefined ? lock.servers : ownEntries(lock, target, job);
  const [only, ...others] = same.filter((it) => name === undefined || it.name === name);
  return only && others.length === 0 && !signatureProblem(only, key) ? only : undefined;
}

function targetAgain(lock: LockFile, name: string | undefined, entry: SignedServer | undefined): string {
  if (name === undefined) throw new ConfigError("name a target to lock, or an entry of the lock with --name");
  // Throws where there is none of that name.
  entryNamed(lock, name);
  const target = entry && targetOf(lock.file, entry);
  if (target) return target;
  const why = entry ? "has no code that can be opened" : "has no valid signature";
  throw new ConfigError(`the entry ${shown(name)} ${why}. Name its target or its client's config`);
}

/** Other code never takes an entry's name by calling itself so. */
function freeName(server: LockedServer, others: LockedServer[], isOneOfMany: boolean): string {
  const { kind, id, entry } = server.code;
  const isOwn = ({ code }: LockedServer) =>
    code.kind === kind && code.id === id && (!isOneOfMany || code.entry === entry);
  const names = [server.name, `${server.name} (${isOneOfMany && entry ? entry : id})`];
  return (
    names.find((name) => others.every((it) => it.name !== name || isOwn(it))) ?? `${server.name} (${id}, ${entry})`
  );
}

function whyUnlisted({ examined: { live }, snapshot }: Opened): string | null {
  if (snapshot.listed) return null;
  return live?.failure?.message ?? "It was not started.";
}

interface Signing extends Pick<LockOptions, "needs"> {
  job: Job;
  key: Key;
  /** The entry's, where the user or an earlier entry has chosen it. */
  name: string | undefined;
  isOneOfMany: boolean;
}

/** Adds them to the lock and the policy as those are now, which another run may have changed meanwhile. */
function write(approved: (Opened & { server: LockedServer })[], signing: Signing, replace: Replace) {
  const { job, key, isOneOfMany, needs } = signing;
  const policyFile = policyPath(job.file);
  const earlier = readBoth(job).servers;
  const saved = isThere(policyFile) ? fs.readFileSync(policyFile) : null;
  let policy = saved ? decodeText(saved) : EMPTY_POLICY;
  const servers: SignedServer[] = [];
  const done = approved.map((opened): Omit<Locked, "beyond"> => {
    const { examined, snapshot } = opened;
    const others = examined.configured ? servers : [...earlier, ...servers];
    const name = signing.name ?? freeName(opened.server, others, isOneOfMany);
    const server = signed({ ...opened.server, name }, key);
    servers.push(server);
    const before = earlier.find((it) => it.name === name && !signatureProblem(it, key));
    const { text, added } = withServer(policy, server, before?.access, needs);
    policy = text;
    const since = before ? compare(snapshotOfLock(before), snapshot) : null;
    const savingInside = toolsSavingInside(examined.code);
    return { server, review: examined.review, unlisted: whyUnlisted(opened), since, added, savingInside };
  });
  if (done.length === 0) return done;
  // The policy comes first: it allows nothing that the lock does not hold, so a stop in between does no harm.
  if (!saved || policy !== decodeText(saved))
    replace(policyFile, saved?.includes("\r\n") ? policy.replaceAll("\n", "\r\n") : policy);
  replace(job.file, lockText(earlier, servers));
  return done;
}

/** Rejects with a `ConfigError` for a mistake in the options, the lock, the policy or the key. */
export async function lock(target: string | undefined, options: LockOptions = {}): Promise<LockResult> {
  const job = jobOf(options);
  const { file, environment, place } = job;
  const policyFile = policyPath(file);
  const found = readBoth(job);
  // A folder that cannot be written is told before the wait.
  await exclusively(file, () => {});
  const key = readOrMakeKey(environment);
  const entry = renewed(found, target, job, key);
  const wanted = target ?? targetAgain(found, options.name, entry);
  const reading = await read(wanted, job, options.live ?? true, entry);

  let { servers } = reading;
  if (options.name !== undefined && servers.length > 1) {
    const names = shown(servers.map(({ snapshot }) => snapshot.name).join(", "));
    servers = servers.filter(({ snapshot }) => snapshot.name === options.name);
    if (servers.length !== 1) throw new ConfigError(`--name is for one server, and the target holds several: ${names}`);
  }
  const isRefused = ({ examined }: Opened) => examined.review.verdict === "do-not-run" && !options.allowDoNotRun;
  const approved = servers
    .filter((it) => !isRefused(it))
    .map((it) => ({ ...it, server: entryOf(it.examined, it.snapshot, place) }));

  const name = options.name ?? (servers.length === 1 ? entry?.name : undefined);
  const signing = { job, key, name, isOneOfMany: servers.length > 1, needs: options.needs };
  const written = await exclusively(file, (replace) => write(approved, signing, replace));
  const locked = written.map((it) => {
    const policy = readPolicy(policyFile, it.server.name, environment);
    return { ...it, beyond: grantsBeyond(it.server, policy, file, environment) };
  });
  const refused = servers.filter(isRefused).map(({ examined }) => examined.review);
  return { lockFile: file, policyFile, newKey: key.isNew ? key.source : null, locked, refused, errors: reading.errors };
}
