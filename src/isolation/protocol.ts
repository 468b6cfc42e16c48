/** Requests arrive on standard input and replies leave by this descriptor, one line of JSON each. */
export const REPLY_FD = 3;

export type Reply =
  | { kind: "parse"; file: string | null }
  | { kind: "progress"; step: string }
  | { kind: "done"; analysis: string; residentBytes: number; hasChores: boolean }
  | { kind: "threw"; message: string };

export const STACK_MB = 4;
export const HEAP_MB = 2048;

/** Tells the child that its main thread's stack may be too small. */
export const IN_THREAD = "--in-thread";
