// Checks a lock: each signature, and that each server is still what was approved.
import { compare, inOrder } from "../diff/compare.ts";
import { diffOf, refuseIfEmpty } from "../diff/diff.ts";
import { snapshotOfLock } from "../diff/snapshot.ts";
import type { Change, Diff, ServerDiff } from "../model/diff.ts";
import { ConfigError } from "../model/errors.ts";
import type { SignedServer } from "../model/lock.ts";
import type { ServerPolicy } from "../model/policy.ts";
import { shown } from "../util/messages.ts";
import { type Drift, driftOf } from "./definitions.ts";
import { codeOf } from "./entry.ts";
import { readLock, signatureProblem } from "./file.ts";
import { entryNamed } from "./find.ts";
import { type Job, jobOf } from "./job.ts";
import { type Key, readKey } from "./key.ts";
import type { JobOptions } from "./options.ts";
import { grantsBeyond } from "./policy/beyond.ts";
import { policyPath, readPolicies } from "./policy/read.ts";
import { entriesOf, jobAmong, type Opened, read, targetOf } from "./reopen.ts";

export type VerifyOptions = JobOptions;

const fault = (what: string, message: string): Change => ({
  area: "lock",
  change: "changed",
  needsApproval: true,
  what,
  tools: [],
  message,
});

const unread = (name: string, rest: Partial<ServerDiff>): ServerDiff => ({
  name,
  old: null,
  new: null,
  changes: [],
  doubts: [],
  notes: [],
  ...rest,
});

function badlySigned(entry: SignedServer, key: Key): ServerDiff | null {
  const problem = signatureProblem(entry, key);
  return problem ? unread(entry.name, { changes: [fault("signature", `T${problem.slice(1)}.`)] }) : null;
}

const wantsListing = ({ unpinned }: SignedServer, { options }: Job) =>
  !unpinned.includes("tools") && (options.live ?? true);

function against(entry: SignedServer, { examined, snapshot }: Opened, job: Job): ServerDiff {
  const found = compare(snapshotOfLock(entry), snapshot);
  const [old, now] = [entry.code, codeOf(examined, snapshot.side.hash, job.place)];
  const faults: Change[] = [];
  if (old.version !== now.version)
    faults.push(
      fault("version", `The version is ${now.version ?? "unknown"}, and ${old.version ?? "none"} is approved.`),
    );
  else if (old.hash !== now.hash)
    faults.push(fault("hash", "The code is not what was approved, although its version is the same."));
  if (old.hash === null && old.id !== now.id) faults.push(fault("id", `It is ${now.id}, and ${old.id} is approved.`));

  // The guard's own comparison has the last word: what it would hide never passes.
  const cut = examined.live?.listing?.incomplete.filter(({ list }) => list !== "resources") ?? [];
  const isCompared = ({ part }: Drift) => part !== "resources" && !cut.some(({ list }) => list === part);
  const drift = snapshot.listed ? driftOf(entry, snapshot.listed).filter(isCompared) : [];
  const isDrift = ({ area }: Change) => area === "tool" || area === "definition";
  const changes = found.changes.flatMap((it) =>
    isDrift(it) ? (drift.length + faults.length > 0 ? { ...it, needsApproval: true } : []) : it,
  );
  if (drift.length > 0 && !changes.some(isDrift))
    faults.push(
      ...drift.map(({ part, id, status }) => fault(part, `In ${part}, \`${id ?? "the text"}\` is ${status}.`)),
    );

  const failure = examined.live?.failure;
  const notes = [...found.notes];
  const doubts = [
    ...found.doubts,
    ...cut
      .filter(({ list }) => !entry.unpinned.includes(list))
      .map(({ list, why }) => `Its ${list} could not be listed: ${why}`),
  ];
  if (failure && failure.stage !== "sandbox") doubts.push(`It could not be listed: ${failure.message}`);
  else if (!snapshot.listed) notes.push(`What it lists when it runs. ${failure?.message ?? "It was not started."}`);
  return { ...found, changes: inOrder([...faults, ...changes]), doubts, notes };
}

type Checked = Pick<Diff, "servers" | "errors">;

async function verifyEntry(entry: SignedServer, target: string | null, key: Key, job: Job): Promise<Checked> {
  const unsigned = badlySigned(entry, key);
  if (unsigned) return { servers: [unsigned], errors: [] };
  if (target === null) {
    const isFixed = /@sha256:/.test(entry.code.id);
    const doubts = isFixed ? [] : ["Its signature holds, but it has no code that could be compared."];
    return { servers: [unread(entry.name, { old: snapshotOfLock(entry).side, doubts })], errors: [] };
  }
  const { servers, errors } = await read(target, job, wantsListing(entry, job), entry);
  return { servers: servers.map((opened) => against(entry, opened, job)), errors };
}

/** A client's config, or a repository: its servers are found in the lock by name. */
async function verifyByNames(target: string, entries: SignedServer[], key: Key, job: Job): Promise<Checked> {
  const { servers, errors } = await read(target, job, job.options.live ?? true);
  const verified = servers.map((opened) => {
    const { name, side } = opened.snapshot;
    const entry = entries.find((it) => it.name === name);
    if (!entry) return unread(name, { new: side, changes: [fault("server", "It is not in the lock.")] });
    return badlySigned(entry, key) ?? against(entry, opened, job);
  });
  return { servers: verified, errors };
}

/** A wider policy is told, but is no drift: it is there to be edited. */
function policyChanges(entry: SignedServer, policy: ServerPolicy | undefined, { file, environment }: Job): Change[] {
  if (!policy) return [fault("policy", "The policy has no entry for it, so the guard would refuse it.")];
  return grantsBeyond(entry, policy, file, environment).map((it) => ({
    ...fault("policy", `The policy grants more than the review found a need for: ${it}.`),
    needsApproval: false,
  }));
}

/** With no target, checks every entry. Rejects with a `ConfigError` where the lock, the policy or the key cannot be read. */
export async function verify(target?: string, options: VerifyOptions = {}): Promise<Diff> {
  const job = jobOf(options);
  const lock = readLock(job.file);
  if (lock.servers.length === 0) throw new ConfigError(`${shown(job.file)} holds no server. Run \`mcpassay lock\``);
  const key = readKey(job.environment);
  const policies = readPolicies(policyPath(job.file), job.environment);
  const all = options.name === undefined ? lock.servers : [entryNamed(lock, options.name)];
  const entries = target === undefined ? all : entriesOf(lock, target, job);
  const checked: Checked[] = [];
  // Nothing is taken from an entry whose signature does not hold.
  const targetFor = (entry: SignedServer) =>
    signatureProblem(entry, key) ? null : (target ?? targetOf(job.file, entry));
  const targets = entries.flatMap((entry) => targetFor(entry) ?? []);
  for (const entry of entries) {
    const own = targetFor(entry);
    checked.push(await verifyEntry(entry, own, key, own === null ? job : jobAmong(targets, own, job)));
  }
  if (target !== undefined && entries.length === 0) checked.push(await verifyByNames(target, lock.servers, key, job));
  const result = diffOf(
    checked.flatMap(({ servers }) => servers),
    checked.flatMap(({ errors }) => errors),
  );
  // Only an entry whose signature holds has an old side.
  for (const { name, changes } of result.servers.filter(({ old }) => old))
    changes.unshift(...policyChanges(entryNamed(lock, name), policies.get(name), job));
  return refuseIfEmpty(result);
}
