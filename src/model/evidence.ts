/** `file` is relative to the package root, with `/`. Lines and columns start at 1. */
export interface Location {
  file: string;
  line: number;
  column: number;
}

export interface TraceStep extends Location {
  note: string;
  /** The code at that place, cut to one short line. */
  code?: string;
  /** The same place in the original source, where a source map tells. */
  source?: Location;
}

/** One thing done to a value on its way. */
export type Step =
  /** Made a number or a boolean, hashed, or encoded as hex or base64: no syntax survives. */
  | { kind: "inert" }
  | { kind: "url-encode" | "shell-quote" | "sql-quote" | "json" | "decode" }
  /** `flags` is null where `pattern` is plain text. `replacement` is null where it could not be worked out. */
  | { kind: "replace"; pattern: string; flags: string | null; all: boolean; replacement: string | null }
  /** Split into pieces, of which this is any one. `separator` is a regular expression's source or plain text. */
  | { kind: "split"; separator: string }
  /** The first piece of a split, the first character, or a leading slice. */
  | { kind: "first" }
  /** Some other part of it: a slice, a later piece, a capture group. All of a group's text matches `pattern`. */
  | { kind: "part"; pattern?: string; flags?: string }
  /** `join` puts it under a folder and removes `..`; `resolve` does too, but an absolute path wins. */
  | { kind: "path-join" | "path-resolve"; base: string | null }
  /** Put after a folder as it is, as Python joins: `..` stays, and an absolute path wins. */
  | { kind: "path-append"; base: string }
  | { kind: "path-normalize" | "path-real" | "path-parent" | "path-name" | "path-extension" | "path-relative" }
  /** Parsed as a URL; `url-part` then names the part taken. With a base, the part may be the base's. */
  | { kind: "url-parse"; hasBase?: true }
  | { kind: "url-part"; part: "host" | "scheme" | "origin" | "path" | "other" }
  /** Resolved to an IP address. */
  | { kind: "dns" }
  /** Went through a call that is not described, so it may or may not have been made safe. */
  | { kind: "unknown-call"; name: string };

/** What a value was compared with. */
export interface Operand {
  /** Its text, with `HOLE` for each part that is not constant. */
  text: string;
  /** Where its parts come from: `Origin.name` of each. Empty for a constant. */
  origins: Origin[];
}

export type Test =
  | { kind: "equals" | "starts-with" | "ends-with" | "contains"; operand: Operand }
  | { kind: "matches"; pattern: string; flags: string }
  /** Found in a collection that is not constant and not the caller's: table names, a configured list. */
  | { kind: "member" }
  /** Missing, null or empty. */
  | { kind: "empty" }
  | { kind: "is-absolute" | "is-link" | "exists" | "is-number" }
  /** Given to a call that can refuse it, or tested in a way that the engine cannot read. */
  | { kind: "unrecognised"; name: string };

/** The outcome of one test in the reviewed code, on the way to an effect. */
export interface Fact {
  test: Test;
  holds: boolean;
  /** What had been done to the value when it was tested. */
  steps: Step[];
  location: Location;
  /** The code of the test, cut to one short line. */
  code?: string;
}

/**
 * The facts on each way through the code that reaches an effect. A check is only as good as its worst case,
 * and one empty case means that the value can arrive untested.
 */
export type Cases = Fact[][];

export interface Origin {
  /** `request` is a header or another part of an HTTP request; `response` is text from outside. */
  kind: "input" | "env" | "flag" | "request" | "response";
  /** A path in the arguments (`files[].path`, or `files{}` for an object's keys), a variable, a flag or a lower-case header. */
  name: string;
}

/** Stands for a part of a text that is not constant. */
export const HOLE = "\uFFFC";
