// What an update changes: the JSON of `mcpassay diff` and `mcpassay verify`.
import type { Location } from "./evidence.ts";
import type { Severity, Verdict } from "./review.ts";

export const DIFF_VERSION = 1;

/** In the order in which they are shown. */
export const CHANGE_AREAS = [
  "lock",
  "capability",
  "tool",
  "definition",
  "finding",
  "variable",
  "listener",
  "install-script",
  "publisher",
  "dependency",
  "unsure",
] as const;
export type ChangeArea = (typeof CHANGE_AREAS)[number];

export interface Diff {
  formatVersion: typeof DIFF_VERSION;
  generator: { name: "mcpassay"; version: string };
  servers: ServerDiff[];
  /** The targets that could not be read. */
  errors: { target: string; message: string }[];
}

export interface ServerDiff {
  name: string;
  /** Null where that side has no such server, or was not read. */
  old: Side | null;
  new: Side | null;
  changes: Change[];
  /** Why changes may have been missed, one sentence each. */
  doubts: string[];
  /** What else was not compared. */
  notes: string[];
}

export interface Side {
  from: "lock" | "target";
  version: string | null;
  hash: string | null;
  verdict: Verdict;
}

export interface Change {
  /** `unsure`: it was seen on one side, and the other side's code could not be followed far enough to compare. */
  area: ChangeArea;
  /** A finding that is `removed` is fixed. */
  change: "added" | "removed" | "changed";
  needsApproval: boolean;
  /** What changed: a deed, a rule, a field, a variable or a package. */
  what: string;
  /** The tools, prompts and resources concerned. */
  tools: string[];
  message: string;
  /** In the new version. */
  location?: Location;
  severity?: Severity;
  /** Both forms of a text that changed. */
  before?: string;
  after?: string;
}
