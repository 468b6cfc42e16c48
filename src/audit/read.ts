import fs from "node:fs";
import path from "node:path";
import type { Key } from "../lock/key.ts";
import { decodeText } from "../util/encoding.ts";
import {
  type AuditRecord,
  fileNumbers,
  fileOf,
  hashOf,
  LINE_END,
  LINE_START,
  LOG_VERSION,
  lastStopOf,
  ROTATION,
} from "./format.ts";

export interface Place {
  file: string;
  line: number;
}

export type Entry =
  | { kind: "record"; record: AuditRecord }
  /** The log was changed, or is checked with another key than it was written with. */
  | ({ kind: "fault"; what: string } & Place)
  /** What a guard that was killed, or still runs, leaves. */
  | ({ kind: "note"; what: string } & Place)
  /** A line of a later format, which cannot be checked. */
  | ({ kind: "newer"; what: string } & Place);

interface Chain extends Place {
  last: AuditRecord;
}

/** The folders in `logs` that hold a server's log, or `logs` itself if it is one. */
export function* logFolders(logs: string): Generator<string> {
  const inside = fs.readdirSync(logs, { withFileTypes: true }).filter((it) => it.isDirectory());
  yield* [logs, ...inside.map(({ name }) => path.join(logs, name)).sort()].filter((it) => fileNumbers(it).length > 0);
}

/** One server's records, oldest first, each after any fault that was found at it. */
export function* readLog(folder: string, key: Key, rotation = ROTATION): Generator<Entry> {
  // Before the lines, since a guard may stop meanwhile.
  let lastStop = readLastStop(folder);
  const numbers = fileNumbers(folder);
  const [oldest = 1, newest = 1] = [numbers[0], numbers.at(-1)];
  const chains = new Map<string, Chain>();
  let expected = Math.min(oldest, Math.max(1, newest - rotation.files + 1));
  for (const number of numbers) {
    if (number > expected)
      yield { kind: "fault", what: "this file is missing", file: fileOf(folder, expected), line: 0 };
    expected = number + 1;
    const file = fileOf(folder, number);
    const hashes = new Set<string>();
    const lines = decodeText(fs.readFileSync(file)).split(/\r?\n/);
    for (const [at, line] of lines.entries()) {
      const place = { file, line: at + 1 };
      const { cut, text } = withoutCutRecord(line, at === lines.length - 1);
      if (cut) yield { kind: "note", what: "a guard was stopped while it wrote a line here", ...place };
      if (text.trim() === "") continue;
      const record = parsed(text);
      if (typeof record === "string") {
        yield { kind: "fault", what: record, ...place };
        continue;
      }
      const isNewer = record.formatVersion > LOG_VERSION;
      if (isNewer) yield { kind: "newer", what: "a newer mcpassay wrote this line", ...place };
      else {
        const what = faultOf(record, text, chains.get(record.run)?.last, { key, hashes, wasRotated: oldest > 1 });
        if (what) yield { kind: "fault", what, ...place };
        chains.set(record.run, { last: record, ...place });
      }
      const isFirstKept = oldest > 1 && hashes.size === 0 && number === oldest;
      if (lastStop?.hash === record.hash || (isFirstKept && lastStop && lastStop.time <= record.time)) lastStop = null;
      hashes.add(record.hash);
      if (!isNewer) yield { kind: "record", record };
    }
  }
  if (lastStop) {
    yield { kind: "fault", what: "this line was removed from the log", file: lastStopOf(folder), line: 1 };
  }
  for (const { last, ...place } of chains.values()) {
    if (last.event === "stop") continue;
    const what = `run ${last.run} has no stop line: it still runs, it was killed, or its last lines were removed`;
    yield { kind: "note", what, ...place };
  }
}

function readLastStop(folder: string): AuditRecord | null {
  try {
    return JSON.parse(fs.readFileSync(lastStopOf(folder), "utf8"));
  } catch {
    return null;
  }
}

/** The system may end a killed process in the middle of a write. The next record then follows on the same line. */
function withoutCutRecord(line: string, isUnfinished: boolean): { cut: boolean; text: string } {
  const whole = { cut: false, text: line };
  if (line === "" || !line.startsWith("{") || typeof parsed(line) !== "string") return whole;
  for (let at = line.indexOf(LINE_START, 1); at > 0; at = line.indexOf(LINE_START, at + 1)) {
    if (typeof parsed(line.slice(at)) !== "string") return { cut: true, text: line.slice(at) };
  }
  return isUnfinished && !LINE_END.test(line) ? { cut: true, text: "" } : whole;
}

/** Or why it is no record. Of one in a later format, only the version is certain. */
function parsed(text: string): AuditRecord | string {
  try {
    const record = JSON.parse(text);
    if (record.formatVersion > LOG_VERSION) return record;
    const hasTexts = [record.time, record.server, record.run, record.event].every((it) => typeof it === "string");
    if (hasTexts && Number.isInteger(record.seq) && LINE_END.test(text)) return record;
  } catch {}
  return "this line is not a record";
}

interface Known {
  key: Key;
  /** Of the lines before this one in its file. */
  hashes: Set<string>;
  wasRotated: boolean;
}

function faultOf(record: AuditRecord, text: string, last: AuditRecord | undefined, known: Known): string | null {
  const resumes = !last && record.event === "continue" && known.wasRotated;
  if (!resumes && record.seq !== (last ? last.seq + 1 : 0)) {
    return `lines of run ${record.run} are missing, repeated or out of order before this one`;
  }
  const previous = resumes ? record.previous : (last?.hash ?? "");
  if (hashOf(known.key, previous, text.replace(LINE_END, "")) !== record.hash) {
    return "this line was changed, or written with another key";
  }
  return record.after === undefined || known.hashes.has(record.after) ? null : "the line before this one was removed";
}
