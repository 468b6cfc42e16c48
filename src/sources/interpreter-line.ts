import { readStart } from "../util/disk.ts";

/** The program that a script's `#!` line names, past any `env`, and its flags. Null where there is no such line. */
export function interpreterLine(file: string): string[] | null {
  const [, line = ""] = /^\uFEFF?#!(.*)/.exec(readStart(file).toString()) ?? [];
  const words = line.trim().split(/\s+/);
  const first = /(^|\/)env$/.test(words[0] ?? "") ? words.findIndex((word, i) => i > 0 && !/^-|=/.test(word)) : 0;
  return words[first] ? words.slice(first) : null;
}
