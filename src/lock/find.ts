// Finds the entry that approves a launch command, and holds the command to the approved version.
import path from "node:path";
import { resolveLaunch } from "../clients/launch/resolve.ts";
import type { Machine } from "../clients/machine.ts";
import { hasReference } from "../clients/references.ts";
import type { Download, LaunchLine } from "../model/client-config.ts";
import { ConfigError } from "../model/errors.ts";
import type { LockedCode, SignedServer } from "../model/lock.ts";
import { allows } from "../sources/python/requirement.ts";
import { isInside, realPathOrNull } from "../util/disk.ts";
import { textsIn } from "../util/json.ts";
import { shown } from "../util/messages.ts";
import { type LockFile, trusted } from "./file.ts";
import { type Identity, identityOf, packageAround, remoteId } from "./identity.ts";
import type { Key } from "./key.ts";

export interface Found {
  /** Its signature holds. */
  server: SignedServer;
  /** What to start: the command, with the locked version put in where it named none, a tag or a range. */
  words: string[];
  /** Null for a URL. */
  line: LaunchLine | null;
  /** For the user, on stderr. */
  notices: string[];
}

/** `words` are a command and its arguments, or one URL. Throws `ConfigError` where nothing approves them. */
export function findEntry(lock: LockFile, key: Key, words: string[], machine: Machine, name?: string): Found {
  const [first = ""] = words;
  const isUrl = words.length === 1 && /^https?:\/\//i.test(first);
  const line = isUrl ? null : resolveLaunch(words, { machine, project: machine.cwd });
  const identity = line ? identityOf(line.code) : ({ kind: "remote", id: remoteId(first) } as const);
  const matches = entriesFor(lock, identity);
  const server = trusted(name === undefined ? theOne(matches, lock, identity, line) : entryNamed(lock, name), key);
  const found: Found = { server, words, line, notices: [] };
  if (matches.includes(server) && line && identity) return heldToVersion(found, line, identity);
  if (matches.includes(server) || server.code.kind === "command") return found;
  if (line && identity && /^(npm|pypi|go)$/.test(identity.kind) && !hasReference(server.code.id)) {
    if (server.code.package === identity.id) return heldToVersion(found, line, identity);
    const [other, approved] = [shown(`${identity.kind}:${identity.id}`), shown(server.code.id)];
    throw new ConfigError(
      `the command starts ${other}, and the entry ${shown(server.name)} approves ${approved}. Correct the command, or approve it with \`mcpassay lock ${other}\``,
    );
  }
  found.notices.push(`the command is not known to start ${shown(server.code.id)}, so its version is not checked`);
  return found;
}

/** Its signature is not checked yet. */
export function entryNamed({ file, servers }: LockFile, name: string): SignedServer {
  const server = servers.find((it) => it.name === name);
  if (server) return server;
  throw new ConfigError(`${shown(file)} has no server named ${shown(name)}. It has: ${namesOf(servers)}`);
}

const namesOf = (servers: SignedServer[]) => shown(servers.map(({ name }) => name).join(", "), 400) || "none";

/** The file or folder of a `local` entry. */
export function lockedPath(lockFile: string, { id }: LockedCode): string {
  const folder = path.dirname(lockFile);
  const file = path.resolve(realPathOrNull(folder) ?? folder, id);
  return realPathOrNull(file) ?? file;
}

/** The entries for that code, at any version. Their signatures are not checked yet. */
export function entriesFor({ file, servers }: LockFile, identity: Identity | null): SignedServer[] {
  if (!identity) return [];
  const { kind, id } = identity;
  if (kind !== "local") {
    const isSame = (code: LockedCode) => code.id === id || (kind === "go" && id.startsWith(`${code.id}/`));
    return servers.filter(({ code }) => code.kind === kind && isSame(code));
  }
  const holders = servers.filter(({ code }) => code.kind === "local" && isInside(lockedPath(file, code), id));
  const nearest = Math.max(...holders.map(({ code }) => lockedPath(file, code).length));
  const inner = holders.filter(({ code }) => lockedPath(file, code).length === nearest);
  const started = inner.filter(({ code }) => code.entry && path.join(lockedPath(file, code), `${code.entry}`) === id);
  if (inner.length > 0) return started.length > 0 ? started : inner;
  const around = packageAround(id);
  return around ? servers.filter(({ code }) => code.package === around.name) : [];
}

function theOne(matches: SignedServer[], lock: LockFile, identity: Identity | null, line: LaunchLine | null) {
  const args = JSON.stringify(line?.args.map(({ text }) => text) ?? []);
  const alike =
    matches.length > 1 ? matches.filter(({ launch }) => JSON.stringify(textsIn(launch?.args)) === args) : matches;
  // Of a package's several servers, the one that it starts by default has its name.
  const isUsual =
    line?.code.kind === "package" && !line.code.module && [undefined, line.code.name].includes(line.code.command);
  const [only, ...others] = alike.length > 1 && isUsual ? alike.filter(({ name, code }) => name === code.id) : alike;
  if (only && others.length === 0) return only;
  if (matches.length > 0)
    throw new ConfigError(`several entries of the lock fit this command. Choose with --name: ${namesOf(matches)}`);
  const choose = `name its entry with --name (the lock has: ${namesOf(lock.servers)})`;
  if (identity) {
    const approve = "Approve it with `mcpassay lock`";
    throw new ConfigError(`${shown(identity.id)} is not in ${shown(lock.file)}. ${approve}, or ${choose}`);
  }
  const why = line?.code.kind === "unknown" ? `: ${line.code.why}` : "";
  throw new ConfigError(`cannot tell which server this command starts${why}. Check the command, or ${choose}`);
}

function heldToVersion(found: Found, line: LaunchLine, { kind, id }: Identity): Found {
  const { name, code } = found.server;
  const { version } = code;
  if (version === null) return found;
  const refuse = (other: string, target: string) =>
    new ConfigError(
      `the command starts ${shown(name)} ${shown(other)}, and ${shown(version)} is approved. See what changed with \`mcpassay diff mcpassay.lock ${shown(target)}\`, and approve it with \`mcpassay lock ${shown(target)}\``,
    );
  if (kind === "local") {
    const around = packageAround(id);
    if (around?.name !== code.package || !around.version || around.version === version) return found;
    throw refuse(around.version, code.kind === "local" ? code.id : `${code.kind}:${code.id}@${around.version}`);
  }
  const download = line.downloads.find((it) => !it.helper && it.kind === kind);
  if (!download || line.code.kind !== "package" || kind === "git") return found;
  if (download.pin === "exact") {
    const asked = /[^@=]*$/.exec(line.code.target)?.[0] ?? "";
    if (asked === version || (kind === "pypi" && allows(`==${asked}`, version))) return found;
    throw refuse(asked, line.code.target);
  }
  const { text, from } = download.word;
  const pinned = withVersion(download, version);
  const [before, after, ...more] = found.words[from]?.split(text) ?? [];
  if (after === undefined || more.length > 0 || !/^[\w.+!-]+$/.test(version))
    throw new ConfigError(`the command names no exact version of ${shown(name)}. Write ${shown(pinned)} in it`);
  const notice = `the command names no exact version, so the approved ${shown(pinned)} is started`;
  return { ...found, words: found.words.with(from, `${before}${pinned}${after}`), notices: [notice] };
}

function withVersion({ kind, name, word }: Download, version: string): string {
  if (kind === "pypi") return `${name}${/\[[^\]]*\]/.exec(word.text)?.[0] ?? ""}==${version}`;
  return `${word.text.startsWith("npm:") ? "npm:" : ""}${name}@${version}`;
}
