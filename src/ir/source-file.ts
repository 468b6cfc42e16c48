import type { Location } from "../model/evidence.ts";

const EXCERPT_LENGTH = 110;
const LONG_LINE = 240;

/** One file of reviewed code. IR nodes hold offsets into it, and become lines and columns only when reported. */
export class SourceFile {
  readonly file: string;
  readonly text: string;
  #lineStarts: number[] | undefined;

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
  }

  locate(offset: number): Location {
    const starts = this.#lines();
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return { file: this.file, line: low + 1, column: offset - (starts[low] as number) + 1 };
  }

  /** The line at `offset`, or only the code from there on where the line is minified. */
  excerpt(offset: number): string {
    const { line, column } = this.locate(offset);
    const start = offset - column + 1;
    const end = this.#lines()[line] ?? this.text.length;
    const code = this.text.slice(end - start > LONG_LINE ? offset : start, Math.min(end, offset + LONG_LINE)).trim();
    return code.length > EXCERPT_LENGTH ? `${code.slice(0, EXCERPT_LENGTH - 1)}…` : code;
  }

  #lines(): number[] {
    if (this.#lineStarts) return this.#lineStarts;
    const starts = [0];
    for (let at = this.text.indexOf("\n"); at !== -1; at = this.text.indexOf("\n", at + 1)) starts.push(at + 1);
    this.#lineStarts = starts;
    return starts;
  }
}

export interface Site {
  source: SourceFile;
  at: number;
}

export const isSameSite = (one: Site, other: Site): boolean => one.source === other.source && one.at === other.at;
