import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ConfigError } from "../model/errors.ts";
import { fileProblem, shown } from "../util/messages.ts";

/** A private file of JSON lines, which holds what would not fit in memory. */
export class Spool {
  readonly #file: string;
  readonly #descriptor: number;
  #size = 0;

  constructor(file: string) {
    this.#file = file;
    this.#descriptor = this.#writing(() => {
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      return fs.openSync(file, "ax+", 0o600);
    });
  }

  /** One with no name, so that nothing is left however the process ends. */
  static unnamed(): Spool {
    const file = path.join(os.tmpdir(), `mcpassay-${crypto.randomUUID()}`);
    const spool = new Spool(file);
    fs.unlinkSync(file);
    return spool;
  }

  /** Returns the function that reads it back. */
  add<Value>(value: Value): () => Value {
    const bytes = Buffer.from(`${JSON.stringify(value)}\n`);
    this.#writing(() => fs.writeFileSync(this.#descriptor, bytes));
    this.#size += bytes.length;
    return this.#reader(this.#size - bytes.length, bytes.length);
  }

  close(): void {
    fs.closeSync(this.#descriptor);
  }

  /** Apart from `add`, whose value a closure there would keep in memory. */
  #reader<Value>(position: number, length: number): () => Value {
    return () => {
      const bytes = Buffer.alloc(length);
      fs.readSync(this.#descriptor, bytes, 0, length, position);
      return JSON.parse(bytes.toString());
    };
  }

  #writing<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      const folder = path.dirname(this.#file);
      const variable = folder === os.tmpdir() ? "TMPDIR" : "MCPASSAY_CACHE";
      throw new ConfigError(
        `cannot write to ${shown(folder)}: ${fileProblem(error)}. Set ${variable} to another folder`,
      );
    }
  }
}
