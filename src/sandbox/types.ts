import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import type { Decoy, Ending, Observation, Phase, RequestEvent } from "../model/observation.ts";

/** No sandbox can be had, or it broke. The message is one line that names the cause and the way out. */
export class SandboxError extends Error {
  override readonly name = "SandboxError";
}

export type Availability = { available: true } | { available: false; why: string; remedy: string };

export interface Mount {
  /** A file or folder of this machine. */
  source: string;
  /** Where it is inside. By default, at the same path. */
  target?: string;
  /**
   * `write` changes the real folder, so it is for folders that mcpassay made. `copy` gives a throwaway copy that can be
   * written, without what other mounts cover: mount a large `node_modules` inside it as `read`.
   */
  access: "read" | "write" | "copy";
}

export interface Limits {
  /** Of all processes together. */
  memoryMb: number;
  /** Threads count too. */
  processes: number;
  /** What one command may write to stdout and stderr together. */
  outputMb: number;
  /** For the scratch folders together, and again for the growth of the `write` mounts. */
  diskMb: number;
}

export interface SandboxOptions {
  mounts?: Mount[];
  /** Interpreters or virtual environments' programs, by absolute path. Each is mounted with its libraries, and is on the PATH. Node always is. */
  runtimes?: string[];
  limits?: Partial<Limits>;
  /** The first phase: start-up, unless given. */
  phase?: Phase;
  /** Closes the sandbox. */
  signal?: AbortSignal;
}

export interface Command {
  /** A path inside, or a name on the sandbox's PATH. */
  command: string;
  args?: string[];
  cwd?: string;
  /** Added to a clean environment. */
  env?: Record<string, string>;
  /** By the clock. Without it, the command runs until it is stopped. */
  timeoutMs?: number;
  /** False leaves its files, programs and connections out of the record, and it runs faster. */
  watched?: boolean;
}

export interface Running {
  stdin: Writable;
  stdout: Readable;
  /** Flows whether or not it is read. */
  stderr: Readable;
  /** Never rejects. By then, all that the command started is gone too. */
  ended: Promise<Ending>;
  /** The end of stderr so far. */
  lastWords(): string;
  stop(): Promise<Ending>;
}

/** The scratch folders and `copy` mounts, by their paths inside; other mounts can only be read. No link is followed, in any part of a path. */
export interface ScratchFiles {
  /** Makes the folders above it too, and replaces what is there. */
  write(file: string, content: string | Uint8Array, mode?: number): void;
  makeFolder(folder: string): void;
  link(file: string, target: string): void;
  /** Null unless it is a regular file. At most the first 16 MB. */
  read(file: string): Buffer | null;
  kindOf(file: string): "file" | "folder" | "link" | "other" | null;
  list(folder: string): string[];
}

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: string;
}

export interface Sandbox {
  /** May be called again, also while another command runs. Files and the network stay as they are. */
  start(command: Command): Promise<Running>;
  /** Waits briefly for the sandbox to fall quiet, and gives all that was seen in the phase that now ends. */
  enter(phase: Phase): Promise<Observation[]>;
  /** All that was seen so far, in order. Within a phase, a repeat of the same file, lookup or connection is left out. */
  observations(): Observation[];
  files: ScratchFiles;
  /** A fake value for a variable, shaped by its name. The same name gives the same value. */
  decoyVariable(name: string): string;
  /** The decoys whose content is in the text, plain or encoded. */
  decoysIn(text: string | Uint8Array): Decoy[];
  /** Decides the recorder's answers. Where it gives nothing, the answer is 200 with `{}`. */
  answerWith(answer: (request: RequestEvent) => Answer | undefined): void;
  /** The TCP ports on which commands listen now. */
  listeners(): { address: string; port: number }[];
  /** A connection to a port on the sandbox's own loopback. */
  connect(port: number): Promise<Socket>;
  /** Ends every process and discards the scratch folders. The observations stay. */
  close(): Promise<void>;
}

export interface Refusal {
  host: string;
  /** Null where the lookup of the name was refused. */
  port: number | null;
  reason: string;
}

export interface ConfinedOptions extends Omit<Command, "timeoutMs" | "watched"> {
  /** Real files and folders, each mounted at its own path. One that does not exist is left out. The deeper one decides. */
  read: string[];
  write: string[];
  mounts?: Mount[];
  /** Covered up wherever a mount would show them. They must exist by the start. */
  hidden?: string[];
  runtimes?: string[];
  /** `host`, `host:port`, `*.suffix`, `localhost:5432`, or `*` for any public host. With no port, 80 and 443. */
  hosts: string[];
  onRefused?(refusal: Refusal): void;
}

export interface Confined extends Running {
  /** The sandbox's outermost process. Killing it ends all that is inside. */
  pid: number;
}
