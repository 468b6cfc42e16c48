// Reads, checks and writes `mcpassay.lock`. The guard loads this on every start, so it knows nothing of the review.
import { timingSafeEqual } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { readJsonFile } from "../config/json-file.ts";
import { ConfigError } from "../model/errors.ts";
import { LOCK_FILE, LOCK_VERSION, type Lock, type LockedServer, type SignedServer } from "../model/lock.ts";
import { visibleJson } from "../report/visible-json.ts";
import { textAt } from "../util/json.ts";
import { shown } from "../util/messages.ts";
import { byText, canonicalJson } from "./canonical.ts";
import { KEY_VARIABLE, type Key } from "./key.ts";

/** A lock as it was read. Nothing in an entry but its name and `code` has been checked until `trusted` returns it. */
export interface LockFile {
  /** Absolute. */
  file: string;
  servers: SignedServer[];
}

/** `given` is the value of `--lock`. */
export function lockPath(given: string | undefined, cwd: string): string {
  return path.resolve(cwd, given ?? LOCK_FILE);
}

/** Throws `ConfigError` where it is missing or is no lock. */
export function readLock(file: string): LockFile {
  if (!fs.existsSync(file))
    throw new ConfigError(
      `there is no lock at ${shown(file)}. Make one with \`mcpassay lock\`, or name it with --lock`,
    );
  const root = readJsonFile(file, ".", "lock");
  root.requireVersion(LOCK_VERSION);
  const names = new Set<string>();
  const entries = root.object(["formatVersion", "servers"], ["$schema"]).servers.list();
  const servers = entries.map((field) => {
    const entry = JSON.parse(JSON.stringify(field.value())) as SignedServer;
    const name = textAt(entry, "name");
    if (!name || !textAt(entry, "code", "kind") || !textAt(entry, "code", "id"))
      return field.fail('needs "name" and "code". Remove it, and lock that server again');
    if (names.has(name)) field.fail(`is a second entry for ${shown(name)}. Keep one`);
    names.add(name);
    return entry;
  });
  return { file, servers };
}

const signedText = (server: LockedServer) =>
  `mcpassay.lock ${LOCK_VERSION}\n${canonicalJson({ ...server, signature: undefined })}`;

export function signed(server: LockedServer, key: Key): SignedServer {
  return { ...server, signature: { algorithm: "hmac-sha256", key: key.id, value: key.sign(signedText(server)) } };
}

/** Null where the signature holds. Otherwise the cause and the way out. */
export function signatureProblem(server: SignedServer, key: Key): string | null {
  const entry = `the lock's entry for ${shown(server.name)}`;
  const again = "Restore the lock, or review the server and run `mcpassay lock` again";
  const value = textAt(server, "signature", "value");
  if (!value) return `${entry} has no signature. ${again}`;
  if (server.signature.key !== key.id)
    return `${entry} was signed with another key than the one in ${key.source}. Set ${KEY_VARIABLE} to that key, or review the server and run \`mcpassay lock\` again`;
  const [given, expected] = [Buffer.from(value), Buffer.from(key.sign(signedText(server)))];
  const holds = given.length === expected.length && timingSafeEqual(given, expected);
  return holds ? null : `${entry} has a bad signature: it was changed after it was signed. ${again}`;
}

/** Throws `ConfigError` unless the signature holds. */
export function trusted(server: SignedServer, key: Key): SignedServer {
  const problem = signatureProblem(server, key);
  if (problem) throw new ConfigError(problem);
  return server;
}

/** The text of a lock in which `changed` replace the entries of their names. */
export function lockText(earlier: SignedServer[], changed: SignedServer[]): string {
  const byName = new Map([...earlier, ...changed].map((server) => [server.name, server]));
  const lock: Lock = {
    formatVersion: LOCK_VERSION,
    servers: [...byName.values()].sort((a, b) => byText(a.name, b.name)),
  };
  return `${visibleJson(lock, 2)}\n`;
}
