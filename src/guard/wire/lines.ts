const NEWLINE = 0x0a;
/** How much is kept of each end of a line that is too long: enough to find its id. */
const END_BYTES = 256;

export const LONGEST_LINE = 64 * 1024 * 1024;

export interface LineHandlers {
  line(text: string): void;
  tooLong(head: string, tail: string): void;
}

/** Cuts a stream of bytes into lines, and never holds more than `longest` of one. */
export class LineReader {
  #pieces: Buffer[] = [];
  #size = 0;
  #head: string | null = null;
  readonly #handlers: LineHandlers;
  readonly #longest: number;

  constructor(handlers: LineHandlers, longest = LONGEST_LINE) {
    this.#handlers = handlers;
    this.#longest = longest;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      if (this.#size === 0 && end - start <= this.#longest) this.#handlers.line(chunk.toString("utf8", start, end));
      else {
        this.#keep(chunk.subarray(start, end));
        this.end();
      }
      start = end + 1;
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  /** Hands over what is left, as a line. */
  end(): void {
    if (this.#size === 0) return;
    const head = this.#head;
    const text = Buffer.concat(this.#pieces).toString();
    [this.#pieces, this.#size, this.#head] = [[], 0, null];
    if (head === null) this.#handlers.line(text);
    else this.#handlers.tooLong(head, text);
  }

  #keep(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#size += piece.length;
    if (this.#size <= this.#longest) return;
    const all = Buffer.concat(this.#pieces);
    this.#head ??= all.toString("utf8", 0, END_BYTES);
    this.#pieces = [Buffer.from(all.subarray(-END_BYTES))];
  }
}
