// What a server was seen to do in the sandbox. Paths are those inside it, and all text is the server's: hostile.

export type Phase =
  | { kind: "install" }
  | { kind: "start-up" }
  /** Listing, and whatever else is no call of a tool. */
  | { kind: "idle" }
  | { kind: "call"; tool: string };

/** A fake secret. `name` is a path such as `~/.ssh/id_rsa`, or the name of a variable. */
export interface Decoy {
  kind: "file" | "variable";
  name: string;
  /** Ordinary libraries and programs open this file unasked, as HTTP clients do `~/.netrc`. Reading it shows nothing. */
  routine?: boolean;
}

export interface FileEvent {
  kind: "file";
  /** Absolute. Where the file was opened, links are resolved. */
  path: string;
  /** `list` opens a folder. `write` also covers making, renaming to, linking and changing the mode. */
  access: "read" | "list" | "write" | "delete";
  /** Such as `ENOENT` or `EROFS`. Null where it succeeded. */
  error: string | null;
  /** The decoy that this file is. */
  decoy?: Decoy;
  /** The program that did it. Null for the command that was started. */
  by: string | null;
}

export interface ProgramEvent {
  kind: "program";
  path: string;
  /** With the program's own name first. */
  argv: string[];
  error: string | null;
  by: string | null;
}

export interface ConnectionEvent {
  kind: "connection";
  /** An IP address, or the path of a Unix socket. */
  address: string;
  /** Null for a Unix socket. */
  port: number | null;
  /** The name that was resolved to this address. */
  host: string | null;
  error: string | null;
  by: string | null;
}

export interface ListenEvent {
  kind: "listen";
  address: string;
  port: number;
}

export interface LookupEvent {
  kind: "lookup";
  host: string;
  /** The decoys whose content is in the name. */
  carries: Decoy[];
}

export interface RequestEvent {
  kind: "request";
  scheme: "http" | "https";
  host: string;
  port: number;
  method: string;
  /** With the query. */
  path: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** Its start, as UTF-8. `carries` is worked out from more of it. */
  body: string;
  /** The decoys whose content is anywhere in the request, plain or encoded. */
  carries: Decoy[];
}

/** Something that the record cannot show. */
export interface BlindEvent {
  kind: "blind";
  /**
   * `tls`: a client did not trust the recorder, so only `host` is known. `protocol`: it did not speak HTTP.
   * `overflow`: there was more in this phase, or in one request, than is kept.
   */
  reason: "tls" | "protocol" | "overflow";
  host: string | null;
  carries: Decoy[];
}

export type SandboxEvent =
  FileEvent | ProgramEvent | ConnectionEvent | ListenEvent | LookupEvent | RequestEvent | BlindEvent;

export type Observation = SandboxEvent & { phase: Phase };

export type LimitName = "time" | "memory" | "processes" | "output" | "disk";

/** How a command in the sandbox ended. */
export type Ending =
  /** A command that a signal ended has 128 plus its number, as in a shell. */
  { kind: "exit"; code: number } | { kind: "limit"; limit: LimitName } | { kind: "stopped" };
