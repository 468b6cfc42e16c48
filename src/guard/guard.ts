// `mcpassay guard`: reads what was approved, starts or reaches the server, and relays until one side ends.
import path from "node:path";
import { logsFolder } from "../audit/format.ts";
import { AuditLog } from "../audit/write.ts";
import { maskSecrets } from "../checks/secrets.ts";
import { type Run, registerRun } from "../kill/runs.ts";
import { lockPath, readLock } from "../lock/file.ts";
import { findEntry } from "../lock/find.ts";
import { pinOnFirstUse } from "../lock/first-use.ts";
import { keyFile, readKey } from "../lock/key.ts";
import { grantsBeyond } from "../lock/policy/beyond.ts";
import { policyPath, readPolicy } from "../lock/policy/read.ts";
import type { Part, SignedServer } from "../model/lock.ts";
import type { ServerPolicy } from "../model/policy.ts";
import { stateFolder } from "../state/folder.ts";
import { type Environment, homeOf } from "../util/environment.ts";
import { shownTarget } from "../util/messages.ts";
import { shellWord } from "../util/shell-word.ts";
import { credentialsAmong, credentialsInWords, passedOn, type Variables, withheldCredentials } from "./environment.ts";
import { Masker } from "./masking.ts";
import { Offers } from "./offers.ts";
import { Recorder } from "./recorder.ts";
import { relay } from "./relay.ts";
import { CallRules } from "./rules/calls.ts";
import { openLocal, openRemote } from "./servers/open.ts";
import type { Host } from "./setting.ts";

/** How long a listing is believed. Asking a remote server again costs a round trip, and may count against a quota. */
const FRESH_MS = { local: 1000, remote: 30_000 };

export interface GuardOptions {
  /** A command and its arguments, or one URL. */
  words: string[];
  lock?: string | undefined;
  name?: string | undefined;
  log?: string | undefined;
  sandbox: boolean;
  onlyReading: boolean;
  headers: Variables;
  /** The names of the headers whose values came from the environment. */
  secretHeaders: string[];
}

/** Returns the exit code. Throws `ConfigError` where it will not start. */
export async function guard(options: GuardOptions, host: Host): Promise<number> {
  const { env, cwd } = host;
  const lockFile = lockPath(options.lock, cwd);
  const lock = readLock(lockFile);
  const key = readKey(env);
  const home = homeOf(env);
  const found = findEntry(lock, key, options.words, { platform: process.platform, env, home, cwd }, options.name);
  const { server, words } = found;
  const isRemote = found.line === null;
  const policyFile = policyPath(lockFile);
  const written = readPolicy(policyFile, server.name, env);
  const policy: ServerPolicy = options.onlyReading ? { ...written, needs: "read" } : written;

  const variables = isRemote ? {} : passedOn(env, policy.variables, options.sandbox);
  const known = [...server.credentials.map(({ name }) => name), ...options.secretHeaders];
  const credentials = [...credentialsInWords(words), ...credentialsAmong({ ...variables, ...options.headers }, known)];
  const masker = new Masker(credentials);
  const log = new AuditLog(logsFolder(options.log, cwd, env), server.name, key);
  const recorder = new Recorder(log, masker, host.say);
  const run = await register(
    server,
    credentials.map(([name]) => name),
    env,
  );
  const target = maskSecrets(masker.text(words.map(shownTarget).join(" ")));
  log.write({ event: "start", pid: process.pid, target, sandbox: options.sandbox });

  try {
    for (const notice of found.notices) recorder.say(notice);
    const beyond = grantsBeyond(server, policy, lockFile, env);
    if (beyond.length > 0)
      recorder.say(`the policy grants more than the review found a need for: ${beyond.join("; ")}`);
    const withheld = isRemote ? [] : withheldCredentials(env, variables);
    if (withheld.length > 0)
      recorder.say(`not passed on, since "variables" in the policy lacks them: ${withheld.join(", ")}`);
    const pin = (part: Part, offered: unknown) => {
      recorder.say(`first use: pinning the server's ${part} in ${lockFile}`);
      return pinOnFirstUse(lockFile, server, key, part, offered);
    };
    const offers = new Offers({ server, policy, pin }, FRESH_MS[isRemote ? "remote" : "local"]);
    const kept = { read: [path.dirname(keyFile(env)), log.folder, stateFolder(env)], write: [lockFile, policyFile] };
    const setting = {
      ...host,
      found,
      policy,
      home,
      kept,
      masker,
      recorder,
      variables: { ...variables, ...run.marker },
    };
    const { connect, paths } = isRemote
      ? await openRemote(setting, options.headers, offers)
      : await openLocal(setting, run, options.sandbox);
    const relock = `mcpassay lock --name ${shellWord(server.name)} --lock ${shellWord(lockFile)}`;
    const approving = { lock: relock, policy: policyFile };
    const judges = { offers, rules: new CallRules(policy, paths), limits: policy.limits, masker, recorder, approving };
    const { reason, exitCode } = await relay(judges, { ...host, connect, blocked: run.blocked });
    if (exitCode !== 0) recorder.say(reason);
    return exitCode;
  } catch (error) {
    recorder.write({ event: "stop", reason: masker.text((error as Error).message) });
    throw error;
  } finally {
    log.close();
  }
}

function register({ name, code, credentials }: SignedServer, held: string[], env: Environment): Promise<Run> {
  const revokeOf = (name: string) => credentials.find((it) => it.name === name)?.revoke ?? undefined;
  const aliases = code.package && code.package !== name ? [code.package] : [];
  return registerRun({ name, aliases, credentials: held.map((it) => ({ name: it, revoke: revokeOf(it) })) }, env);
}
