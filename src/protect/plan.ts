// Works out what `protect` would change in one config. It writes nothing.
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Setup, setupOf } from "../clients/configured.ts";
import { encode } from "../clients/document.ts";
import type { Entry } from "../clients/entry.ts";
import type { ConfigPlace } from "../clients/find.ts";
import type { Machine } from "../clients/machine.ts";
import { type ClientConfig, readClientConfig } from "../clients/read.ts";
import { plainOf } from "../clients/tree.ts";
import { lockPath } from "../lock/file.ts";
import { ConfigError } from "../model/errors.ts";
import { stateFolder } from "../state/folder.ts";
import { approvalOf, doubtAbout } from "./approval.ts";
import { backupsOf, wasReplacedBy } from "./backups.ts";
import { difference } from "./difference.ts";
import { patched, type Values } from "./patch.ts";
import { ownProgram } from "./program.ts";
import { checkWritable } from "./save.ts";
import { type Guard, LeftAlone, unwrapped, wrapped } from "./wrap.ts";

export interface Wishes {
  undo: boolean;
  /** The keys of the entries. Empty for all. */
  servers: string[];
  /** Options for the guard, by their names with dashes. `--lock` is absolute. */
  options: Map<string, string | true>;
}

export interface Plan {
  config: ClientConfig;
  /** What the file is to hold. */
  text: string;
  changes: { name: string; lines: string[] }[];
  /** Those that already are as wished. */
  settled: string[];
  left: { name: string; why: string }[];
}

const MOST_BACKUPS_READ = 20;

const contentOf = (entry: Entry) => plainOf(entry.node) as Values;

/** Throws `ConfigError` or `TargetError` where the file cannot be changed. */
export async function planFor(place: ConfigPlace, wishes: Wishes, machine: Machine): Promise<Plan> {
  const config = await readClientConfig(place, machine);
  const { document } = config;
  if (document.problems.length > 0) throw new ConfigError(config.errors[0]);
  const earlier = wishes.undo ? await earlierVersions(config, machine) : [];
  const plan: Plan = { config, text: document.text, changes: [], settled: [], left: [] };
  for (const entry of config.entries) {
    const { name } = entry;
    if (wishes.servers.length > 0 && !wishes.servers.includes(name)) continue;
    try {
      const [before, setup] = [contentOf(entry), setupOf(entry, config, [], machine)];
      const after = wishes.undo ? withoutGuard(setup, earlier) : withGuard(setup, wishes, machine);
      if (isDeepStrictEqual(before, after)) {
        plan.settled.push(name);
        continue;
      }
      const text = patched({ ...document, text: plan.text }, entry.path, after);
      if (text === null)
        throw new LeftAlone("it cannot be edited by itself. Write it out in full, with no alias or merge");
      plan.text = text;
      plan.changes.push({ name, lines: difference(before, after, setup) });
    } catch (error) {
      if (!(error instanceof LeftAlone)) throw error;
      if (!entry.disabled || wishes.servers.length > 0) plan.left.push({ name, why: error.message });
    }
  }
  if (plan.changes.length === 0) return plan;
  checkWritable(document);
  return { ...plan, text: untouchedSince(plan, earlier) ?? plan.text };
}

/** Null for an entry with no guard. */
function guardIn({ entry, config, configured }: Setup, before?: Values) {
  const found = unwrapped(contentOf(entry), config.client, before);
  if (!found && configured.guarded)
    throw new LeftAlone("its guard is written inside a script or a whole command line, which only you can edit");
  // Another program may be called with the same words.
  return found && (configured.guarded || isGone(found.guard)) ? found : null;
}

const isGone = ({ program }: Guard) => program.some((word) => path.isAbsolute(word) && !fs.existsSync(word));

function withGuard(setup: Setup, wishes: Wishes, machine: Machine): Values {
  const { entry, config } = setup;
  const found = guardIn(setup);
  const old = found?.guard;
  const options = new Map([...optionsIn(old), ...wishes.options]);
  const written = options.get("--lock");
  // An entry that someone wrote by hand may count on the client's folder and variables, which are not known here.
  if (old && !isGone(old) && wishes.options.size === 0 && !path.isAbsolute(`${written}`)) return contentOf(entry);

  const lockFile = lockPath(typeof written === "string" ? written : undefined, machine.cwd);
  const server = approvalOf(setup, lockFile, machine);
  const doubt = !old && wishes.servers.length === 0 && doubtAbout(setup, server);
  if (doubt) throw new LeftAlone(`${doubt}, or insist with --server`);

  for (const name of ["--lock", "--name"]) options.delete(name);
  if (entry.words.length === 0 || found?.isRemote) options.delete("--sandbox");
  const state = stateFolder(machine.env);
  const home = entry.env.find(({ name }) => name === "HOME")?.text ?? machine.home;
  const guard: Guard = {
    program: old && !isGone(old) ? old.program : ownProgram(machine.env),
    options: ["--lock", lockFile, "--name", server.name, ...[...options].flat().filter((it) => it !== true)],
    // `kill` must find what the guard records.
    env: stateFolder({ HOME: home, USERPROFILE: home }) === state ? (old?.env ?? {}) : { MCPASSAY_STATE: state },
  };
  const isSame = isDeepStrictEqual(old, guard);
  return isSame ? contentOf(entry) : wrapped(found?.entry ?? contentOf(entry), guard, config.client, entry.wholeLine);
}

function optionsIn(guard: Guard | undefined): [string, string | true][] {
  return (guard?.options ?? []).flatMap((word, at, all): [string, string | true][] => {
    const next = all[at + 1];
    return word.startsWith("--") ? [[word, next === undefined || next.startsWith("--") ? true : next]] : [];
  });
}

function withoutGuard(setup: Setup, earlier: ClientConfig[]): Values {
  const { entry } = setup;
  const before = earlier
    .flatMap(({ entries }) => entries)
    .find((it) => it.name === entry.name && it.project === entry.project && it.words.length === 0);
  return guardIn(setup, before && contentOf(before))?.entry ?? contentOf(entry);
}

/** Newest first. */
async function earlierVersions(config: ClientConfig, machine: Machine): Promise<ClientConfig[]> {
  const backups = backupsOf(config.file, machine.env).slice(0, MOST_BACKUPS_READ);
  const read = backups.map((file) => readClientConfig({ ...config, file }, machine).catch(() => []));
  return (await Promise.all(read)).flat();
}

/** The earlier text itself, where only `protect` has written to the file since and the same entries have guards. */
function untouchedSince({ config, changes }: Plan, earlier: ClientConfig[]): string | undefined {
  const guardedIn = ({ entries, client }: ClientConfig) => entries.filter((it) => unwrapped(contentOf(it), client));
  const kept = guardedIn(config).filter(({ name }) => !changes.some((it) => it.name === name));
  let later = config.document;
  for (const version of earlier) {
    if (!wasReplacedBy(version.file, encode(later.text, later))) return undefined;
    if (isDeepStrictEqual(guardedIn(version).map(contentOf), kept.map(contentOf))) return version.document.text;
    later = version.document;
  }
  return undefined;
}
