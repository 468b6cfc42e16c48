import { randomBytes } from "node:crypto";
import fs from "node:fs";
import type { Key } from "../lock/key.ts";
import { ConfigError } from "../model/errors.ts";
import { writeRecord } from "../state/folder.ts";
import {
  type AuditEvent,
  type Continuation,
  fileNumbers,
  fileOf,
  hashOf,
  LINE_END,
  LOG_VERSION,
  lastStopOf,
  ROTATION,
  type Rotation,
  serverFolder,
} from "./format.ts";

/** One run's part of a server's log. */
export class AuditLog {
  readonly folder: string;
  readonly #run = randomBytes(8).toString("hex");
  readonly #server: string;
  readonly #key: Key;
  readonly #rotation: Rotation;
  #descriptor: number | null = null;
  #seq = 0;
  #previous = "";

  constructor(logs: string, server: string, key: Key, rotation = ROTATION) {
    this.folder = serverFolder(logs, server);
    this.#server = server;
    this.#key = key;
    this.#rotation = rotation;
  }

  /** The line is with the system when this returns. Throws `ConfigError`. */
  write(event: AuditEvent): void {
    try {
      if (this.#descriptor !== null && this.#hasRoom(this.#descriptor)) {
        this.#append(this.#descriptor, event);
        return;
      }
      const descriptor = this.#open();
      const after = lastHash(descriptor);
      if (this.#seq === 0) this.#append(descriptor, event, after);
      else {
        this.#append(descriptor, { event: "continue", previous: this.#previous }, after);
        this.#append(descriptor, event);
      }
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      throw new ConfigError(
        `cannot write the audit log in ${this.folder} (${code ?? message}). Mend that, or name another folder with --log`,
      );
    }
  }

  close(): void {
    if (this.#descriptor !== null) fs.closeSync(this.#descriptor);
    this.#descriptor = null;
  }

  /** Other guards fill the file too, and someone may have deleted it. */
  #hasRoom(descriptor: number): boolean {
    const { size, nlink } = fs.fstatSync(descriptor);
    return nlink > 0 && size < this.#rotation.fileBytes;
  }

  #open(): number {
    this.close();
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const numbers = fileNumbers(this.folder);
    let newest = numbers.at(-1) ?? 1;
    const size = fs.statSync(fileOf(this.folder, newest), { throwIfNoEntry: false })?.size ?? 0;
    if (size >= this.#rotation.fileBytes) newest++;
    this.#descriptor = fs.openSync(fileOf(this.folder, newest), "a+", 0o600);
    if (!fs.fstatSync(this.#descriptor).isFile()) throw new Error("it is not a regular file");
    for (const old of numbers) {
      if (old <= newest - this.#rotation.files) fs.rmSync(fileOf(this.folder, old), { force: true });
    }
    return this.#descriptor;
  }

  #append(descriptor: number, event: AuditEvent | Continuation, after?: string): void {
    const origin = { server: this.#server, run: this.#run, seq: this.#seq };
    const record = { formatVersion: LOG_VERSION, time: new Date().toISOString(), ...origin, ...event, after };
    const body = JSON.stringify(record).slice(0, -1);
    const hash = hashOf(this.#key, this.#previous, body);
    const line = `${body},"hash":"${hash}"}\n`;
    // One write, so that lines of two guards cannot mix.
    if (fs.writeSync(descriptor, line) !== Buffer.byteLength(line)) throw new Error("the disk is full");
    this.#previous = hash;
    this.#seq++;
    if (event.event === "stop") writeRecord(lastStopOf(this.folder), { ...record, hash });
  }
}

function lastHash(descriptor: number): string | undefined {
  const end = Buffer.alloc(80);
  const read = fs.readSync(descriptor, end, 0, end.length, Math.max(0, fs.fstatSync(descriptor).size - end.length));
  const text = end.toString("latin1", 0, read);
  return text.endsWith("\n") ? LINE_END.exec(text.trimEnd())?.[1] : undefined;
}
