// The audit log: one folder a server, numbered files of JSON lines, and in them one chain of hashes for each run of a
// guard. Guards only ever append, so they need no lock, and one that is killed leaves nothing to clear away.
import fs from "node:fs";
import path from "node:path";
import type { Key } from "../lock/key.ts";
import { stateFolder } from "../state/folder.ts";
import type { Environment } from "../util/environment.ts";
import { sha256 } from "../util/sha256.ts";

export const LOG_VERSION = 1;

export type AuditEvent =
  | { event: "start"; pid: number; target: string; sandbox: boolean }
  | { event: "call"; id: string; method: string; name: string; arguments?: unknown }
  | { event: "result"; id: string; name: string; outcome: Outcome; ms: number; bytes: number; masked: boolean }
  | { event: "refusal"; id?: string; method?: string; name?: string; arguments?: unknown; rule: string; reason: string }
  | { event: "blocked"; kind: string; name: string; rule: string; reason: string }
  | { event: "stop"; reason: string };

export type Outcome = "ok" | "tool-error" | "error" | "input-required" | "task" | "cancelled" | "unanswered";

/** A run's first line in each later file, which lets its chain be checked once the earlier files are gone. */
export type Continuation = { event: "continue"; previous: string };

export type AuditRecord = (AuditEvent | Continuation) & {
  formatVersion: typeof LOG_VERSION;
  time: string;
  server: string;
  run: string;
  seq: number;
  /** In a run's first line in a file: the hash of the line before it, of whichever run. */
  after?: string;
  hash: string;
};

export interface Rotation {
  fileBytes: number;
  files: number;
}
export const ROTATION: Rotation = { fileBytes: 10 * 1024 * 1024, files: 10 };

export const LINE_START = '{"formatVersion":';
export const LINE_END = /,"hash":"([\da-f]{64})"\}$/;

/** `body` is the line up to the comma before `"hash"`. */
export const hashOf = (key: Key, previous: string, body: string): string =>
  key.sign(`mcpassay log\n${previous}\n${body}`);

/** `given` is the value of `--log`. */
export const logsFolder = (given: string | undefined, cwd: string, env: Environment): string =>
  given === undefined ? path.join(stateFolder(env), "logs") : path.resolve(cwd, given);

/** A name may hold anything, and two names may differ only by case. */
export function serverFolder(logs: string, server: string): string {
  const readable = server.replace(/[^\w-]+/g, "-").replace(/^-+/, "");
  return path.join(logs, `${readable.slice(0, 60)}-${sha256(server).slice(0, 8)}`);
}

export const fileOf = (folder: string, number: number): string =>
  path.join(folder, `${String(number).padStart(6, "0")}.jsonl`);

/** A copy of the latest `stop` line. A chain alone cannot show that its end was cut off. */
export const lastStopOf = (folder: string): string => path.join(folder, "last-stop.json");

/** Oldest first. */
export function fileNumbers(folder: string): number[] {
  const names = fs.readdirSync(folder).filter((name) => /^\d{6,}\.jsonl$/.test(name));
  return names.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}
