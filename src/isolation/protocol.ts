import { deserialize, serialize } from "node:v8";
import type { Analysis } from "../model/analysis.ts";

/** Requests arrive on standard input and replies leave by this descriptor, one line of JSON each. */
export const REPLY_FD = 3;

export type Reply =
  | { kind: "parse"; file: string | null }
  | { kind: "progress"; step: string }
  | { kind: "done"; analysis: string; residentBytes: number }
  | { kind: "threw"; message: string };

/** Many flows share one set of cases. V8's own format keeps them shared, where JSON would repeat them into gigabytes. */
export const pack = (analysis: Analysis): string => serialize(analysis).toString("base64");
export const unpack = (packed: string): Analysis => deserialize(Buffer.from(packed, "base64"));

export const STACK_MB = 4;
export const HEAP_MB = 2048;

/** Tells the child that its main thread's stack may be too small. */
export const IN_THREAD = "--in-thread";
