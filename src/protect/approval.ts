// Finds the lock's entry for a server, and makes sure that a guard which a client starts will accept it.
import fs from "node:fs";
import path from "node:path";
import { plainHost } from "../checks/config/insecure-url.ts";
import type { Setup } from "../clients/configured.ts";
import { pathOf } from "../clients/launch/line.ts";
import { splitWords } from "../clients/launch/shell.ts";
import { labelOf, type Machine } from "../clients/machine.ts";
import { hasReference } from "../clients/references.ts";
import { nodeAt } from "../clients/tree.ts";
import { lockPath, readLock } from "../lock/file.ts";
import { entriesFor, findEntry } from "../lock/find.ts";
import { identityOf, remoteId } from "../lock/identity.ts";
import { KEY_VARIABLE, keyFile, readKey } from "../lock/key.ts";
import { lockedLaunch } from "../lock/launch.ts";
import { policyPath, readPolicy } from "../lock/policy/read.ts";
import { ConfigError } from "../model/errors.ts";
import type { LockedLaunch, LockedServer } from "../model/lock.ts";
import { shellWord } from "../util/shell-word.ts";
import { LeftAlone } from "./wrap.ts";

/** Throws `LeftAlone` where a guard would refuse to start it. */
export function approvalOf({ entry, config, configured }: Setup, lockFile: string, machine: Machine): LockedServer {
  const where = lockFile === lockPath(undefined, machine.cwd) ? "" : ` --lock ${shellWord(lockFile)}`;
  const approve = `mcpassay lock ${shellWord(labelOf(config.file, machine))}${where}`;
  const unlocked = new LeftAlone(`not in ${labelOf(lockFile, machine)} yet. Review and approve first: ${approve}`);
  if (!fs.existsSync(lockFile)) throw unlocked;
  const lock = readLock(lockFile);
  const { line, url } = configured;
  const texts = entry.words.flatMap(({ text }, at) => (at === 0 && entry.wholeLine ? splitWords(text) : text));
  const words = line ? texts : [entry.url?.text ?? ""];
  const identities = line
    ? [identityOf(line.code)]
    : [url?.text, words[0]].map((it = "") => ({ kind: "remote" as const, id: remoteId(it) }));
  const matches = identities.flatMap((it) => entriesFor(lock, it));
  // Where the line does not tell what it starts, its name has to. Another client may use that name for other code.
  const isUntold = !identities[0] || hasReference(identities[0].id);
  const named = (isUntold ? lock.servers : matches).find(({ name }) => name === entry.name);
  if (!named && matches.length === 0) throw unlocked;

  // A client passes on few of its own variables.
  const own = Object.fromEntries(entry.env.map(({ name, text }) => [name, text]));
  const env = { HOME: machine.home, USERPROFILE: machine.home, ...own };
  const project = entry.project && pathOf(entry.project, { machine, project: null, cwd: null });
  const cwd = (entry.cwd && pathOf(entry.cwd, { machine, project, cwd: project })) || project || machine.home;
  try {
    const isHandedKey = hasReference(own[KEY_VARIABLE] ?? "");
    if (machine.env[KEY_VARIABLE] && !own[KEY_VARIABLE] && !holdsKey(env, machine))
      throw new LeftAlone(`a client does not pass ${KEY_VARIABLE} on. Save that key in ${keyFile(env)}, with mode 600`);
    const { server } = findEntry(
      lock,
      readKey(isHandedKey ? machine.env : env),
      words,
      { ...machine, cwd },
      named?.name,
    );
    readPolicy(policyPath(lockFile), server.name, env);
    return server;
  } catch (error) {
    throw error instanceof ConfigError ? new LeftAlone(error.message) : error;
  }
}

const holdsKey = (env: Machine["env"], machine: Machine) =>
  fs.existsSync(keyFile(env)) && readKey(env).id === readKey(machine.env).id;

/** Why the guard would start it, and yet it might be of no use. The user may know better. */
export function doubtAbout({ entry, launch }: Setup, server: LockedServer): string | null {
  const pathsIn = ({ args, settings = {} }: LockedLaunch) =>
    [...args, ...Object.values(settings)].map((it) => it.replace(/^--[\w-]+=/, "")).filter(path.isAbsolute);
  const other = pathsIn(lockedLaunch(launch)).find((it) => !pathsIn(server.launch).includes(it));
  if (other)
    return `${server.name} was locked without ${other}, which its policy may refuse. Lock this entry under a key of its own`;
  const hasToken = ["bearer_token_env_var", "env_http_headers", "apiKey"].some((key) => nodeAt(entry.node, key));
  const isElsewhere = entry.words.length === 0 && plainHost(entry.url?.text.replace(/^https/i, "http") ?? "");
  if (!isElsewhere || hasToken || entry.headers.length > 0 || !server.unpinned.includes("tools")) return null;
  return "it may sign in with OAuth, which the guard cannot do. Give it a token in a header";
}
