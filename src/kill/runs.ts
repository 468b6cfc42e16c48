// What a guard does so that `kill` can find its server.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { issuerOf } from "../checks/secret/issuers.ts";
import { ConfigError } from "../model/errors.ts";
import { fileNameFor, stateFolder, writeRecord } from "../state/folder.ts";
import type { Environment } from "../util/environment.ts";
import { shellWord } from "../util/shell-word.ts";
import { isBlocked } from "./blocks.ts";
import { identify, isRunning } from "./processes.ts";
import { distinct, RUN_VERSION, type RunRecord, readRuns, runsFolder } from "./records.ts";

export interface GuardedServer {
  name: string;
  aliases?: string[];
  /** Never their values. Without `revoke`, the name has to tell who issued it. */
  credentials: { name: string; revoke?: string }[];
}

export interface Run {
  /** For the server's environment. Its descendants inherit it, so one that detaches itself can still be found. */
  marker: Record<string, string>;
  /** Records the process that the guard has started. */
  started(pid: number): Promise<void>;
  /** Why the server may no longer run, or null. */
  blocked(): string | null;
}

export const MARKER = "MCPASSAY_GUARDED";
export const markerOf = (name: string, env: Environment): string => fileNameFor(`${stateFolder(env)}\0${name}`);

/**
 * Records this process as a guard of the server, which must not be started before this resolves. Throws `ConfigError`
 * while the server is blocked, or if the record cannot be written.
 */
export async function registerRun(server: GuardedServer, env: Environment): Promise<Run> {
  const { name, aliases = [] } = server;
  const blocked = () => {
    const by = [name, ...aliases].find((it) => isBlocked(it, env));
    if (by === undefined) return null;
    return `${name} was stopped with mcpassay kill. To let it start again, run: mcpassay kill ${shellWord(by)} --release`;
  };
  const refuseIfBlocked = () => {
    const why = blocked();
    if (why) throw new ConfigError(why);
  };
  refuseIfBlocked();
  const guard = await identify(process.pid);
  if (!guard) throw new ConfigError("cannot read the list of processes, so mcpassay kill could not stop this server");

  const ended = await endedRuns(name, env);
  const held = server.credentials.map(({ name, revoke }) => ({
    name,
    revoke: revoke ?? `Revoke ${name} ${issuerOf(name)?.revoke ?? "where it was issued"}.`,
  }));
  const record: RunRecord = {
    formatVersion: RUN_VERSION,
    name,
    aliases,
    startedAt: new Date().toISOString(),
    guard,
    server: null,
    // What an earlier run held may have leaked just as well.
    credentials: distinct([...held, ...ended.flatMap(({ run }) => run.credentials)]),
  };
  const file = path.join(runsFolder(env), `${randomUUID()}.json`);
  writeRecord(file, record);
  for (const earlier of ended) fs.rmSync(earlier.file, { force: true });
  // `kill` blocks first and reads the records next, so either it sees this record or this sees its block.
  refuseIfBlocked();
  return {
    marker: { [MARKER]: markerOf(name, env) },
    started: async (pid) => writeRecord(file, { ...record, server: await identify(pid) }),
    blocked,
  };
}

async function endedRuns(name: string, env: Environment): Promise<{ file: string; run: RunRecord }[]> {
  const ended = [];
  for (const { file, run } of readRuns(env)) {
    if (run?.name !== name || (await isRunning(run.guard))) continue;
    if (!run.server || !(await isRunning(run.server))) ended.push({ file, run });
  }
  return ended;
}
