// Writes a signed lock and a policy straight from a listing, for tests of what reads them.
import fs from "node:fs";
import path from "node:path";
import { canonicalDefinitions, idOf, type Offer } from "../../src/lock/definitions.ts";
import { lockText, signed } from "../../src/lock/file.ts";
import { readKey } from "../../src/lock/key.ts";
import { policyPath } from "../../src/lock/policy/read.ts";
import { LOCK_FILE, type LockedServer } from "../../src/model/lock.ts";

export const KEY_ENV = { MCPASSAY_LOCK_KEY: "a key that only the tests use" };

const EMPTY_PROFILE: LockedServer["profile"] = {
  reviewer: "0.1.0",
  complete: true,
  instructions: null,
  handlers: [],
  startUp: [],
  variables: [],
  listeners: [],
  installScripts: [],
  dependencies: [],
  publisher: null,
  findings: [],
};

export function lockedServer(offer: Offer, fields: Partial<LockedServer> = {}): LockedServer {
  const none = { read: [], write: [] };
  return {
    name: "server",
    code: { kind: "local", id: ".", package: null, version: null, hash: null, entry: null },
    launch: { args: [], variables: [] },
    verdict: "safe-local",
    definitions: canonicalDefinitions(offer),
    unpinned: [],
    tools: [],
    credentials: [],
    access: { tools: [], folders: none, hosts: [], variables: [], sandbox: { ...none, hosts: [] } },
    profile: EMPTY_PROFILE,
    ...fields,
  };
}

/** `policy` is laid over one that allows every tool. Returns the lock's path. */
export function approve(folder: string, server: LockedServer, policy: object = {}): string {
  const file = path.join(folder, LOCK_FILE);
  const tools = Object.fromEntries(server.definitions.tools.map((it) => [idOf("tools", it), { allow: true }]));
  fs.writeFileSync(file, lockText([], [signed(server, readKey(KEY_ENV))]));
  const servers = { [server.name]: { tools, ...policy } };
  fs.writeFileSync(policyPath(file), JSON.stringify({ formatVersion: 1, servers }));
  return file;
}
