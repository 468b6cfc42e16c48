import { TargetError } from "../model/errors.ts";
import type { NotChecked } from "../model/package.ts";
import { megabytes, SOURCE_LIMITS } from "../model/source-limits.ts";
import { shown, withCommas } from "../util/messages.ts";
import { ecosystemOf } from "./code-files.ts";

const MOST_NOTES = 20;

export class LimitError extends TargetError {
  constructor(label: string, problem: string) {
    super(`${shown(label)} ${problem}. Review a folder that holds only the server.`);
  }
}

export function checkEntryCount(label: string, entries: number): void {
  if (entries <= SOURCE_LIMITS.entries) return;
  throw new LimitError(label, `holds more than the limit of ${withCommas(SOURCE_LIMITS.entries)} files and folders`);
}

export function checkUnpackedSize(label: string, bytes: number): void {
  if (bytes <= SOURCE_LIMITS.unpackedBytes) return;
  throw new LimitError(label, `unpacks to more than the limit of ${megabytes(SOURCE_LIMITS.unpackedBytes)}`);
}

export function checkDownloadSize(label: string, bytes: number, mostBytes: number): void {
  if (bytes > mostBytes) throw new LimitError(label, `is larger than the limit of ${megabytes(mostBytes)} a download`);
}

export function checkNesting(label: string, depth: number): void {
  if (depth <= SOURCE_LIMITS.nesting) return;
  throw new LimitError(label, `nests folders deeper than the limit of ${SOURCE_LIMITS.nesting}`);
}

/** A huge binary is left out with a note. Huge code is refused, or padding a file would hide it from the review. */
export function checkFileSize(label: string, file: string, bytes: number): NotChecked | null {
  if (bytes <= SOURCE_LIMITS.fileBytes) return null;
  const size = `${megabytes(bytes)}, over the limit of ${megabytes(SOURCE_LIMITS.fileBytes)} a file`;
  if (ecosystemOf(file)) throw new LimitError(label, `holds ${shown(file)}, which is ${size}`);
  return { what: shown(file), why: `it is ${size}` };
}

/** Keeps thousands of links from burying the rest of a report. */
export function fewNotes(notes: NotChecked[]): NotChecked[] {
  if (notes.length <= MOST_NOTES + 1) return notes;
  const rest = { what: `${withCommas(notes.length - MOST_NOTES)} more files`, why: "they were left out too" };
  return [...notes.slice(0, MOST_NOTES), rest];
}
