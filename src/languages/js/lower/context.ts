import type { SourceFile } from "../../../ir/source-file.ts";
import type { Recogniser } from "./inlined.ts";

export interface Span {
  start: number;
  end: number;
}

/** What lowering needs to know of the file that a node is in. */
export class Context {
  readonly source: SourceFile;
  readonly recogniser: Recogniser;
  /** Added to a node's offsets, where it was parsed from a slice of the file. */
  readonly base: number;
  /** Inside a generator that a compiler made of an async function, `yield` stands for `await`. */
  readonly yieldAwaits: boolean;
  static #temporaries = 0;

  constructor(source: SourceFile, recogniser: Recogniser, base: number, yieldAwaits = false) {
    this.source = source;
    this.recogniser = recogniser;
    this.base = base;
    this.yieldAwaits = yieldAwaits;
  }

  inFunction(yieldAwaits: boolean): Context {
    return yieldAwaits === this.yieldAwaits ? this : new Context(this.source, this.recogniser, this.base, yieldAwaits);
  }

  at(node: Span): number {
    return this.base + node.start;
  }

  span(node: Span): Span {
    return { start: this.base + node.start, end: this.base + node.end };
  }

  /** A name that no program can use. */
  temporary(): string {
    return `%${Context.#temporaries++}`;
  }
}
