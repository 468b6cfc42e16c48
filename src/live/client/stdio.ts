import type { Readable, Writable } from "node:stream";
import type { Fields } from "../../model/live.ts";
import { LIVE_LIMITS } from "../limits.ts";
import { messagesIn, type Receiver, TOO_LONG, type Wire } from "./wire.ts";

const NEWLINE = 10;
const LONGEST_STRAY = 200;
/** A server that asks questions and never reads the answers must not fill our memory. */
const MOST_UNREAD_BYTES = 8 * 1024 * 1024;

/** One message a line. Other lines, such as banners, are passed over. */
export class StdioWire implements Wire {
  readonly kind = "stdio";
  /** The start of the first and the last line that was no message. */
  stray: { first: string; last: string } | null = null;
  readonly #input: Writable;
  readonly #output: Readable;

  constructor(input: Writable, output: Readable) {
    this.#input = input;
    this.#output = output;
  }

  async open(receiver: Receiver): Promise<void> {
    let held: Buffer[] = [];
    let bytes = 0;
    const take = (chunk: Buffer) => {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        this.#line(Buffer.concat([...held, chunk.subarray(start, end)]).toString(), receiver);
        [held, bytes, start] = [[], 0, end + 1];
      }
      held.push(chunk.subarray(start));
      bytes += chunk.length - start;
      if (bytes <= LIVE_LIMITS.messageBytes) return;
      held = [];
      this.#output.off("data", take);
      receiver.closed(TOO_LONG);
    };
    // A broken pipe is followed by the end of the output, which is reported.
    this.#input.on("error", () => {});
    this.#output.on("data", take).on("error", () => {});
    this.#output.once("close", () => receiver.closed("exited"));
    if (this.#output.closed) receiver.closed("exited");
  }

  #line(line: string, receiver: Receiver): void {
    const text = line.trim();
    if (text === "") return;
    const messages = /^(\{|\[\s*\{)/.test(text) ? messagesIn(text) : [];
    for (const message of messages) receiver.message(message);
    if (messages.length > 0) return;
    const last = text.slice(0, LONGEST_STRAY);
    this.stray = { first: this.stray?.first ?? last, last };
  }

  async send(message: Fields): Promise<void> {
    if (this.#input.writable && this.#input.writableLength < MOST_UNREAD_BYTES)
      this.#input.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.#input.end();
  }
}
