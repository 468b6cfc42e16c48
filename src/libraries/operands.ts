// Programs that take files, URLs or statements as words. Starting one is also the effect that it has on them.
import type { EffectKind } from "../model/server-map.ts";

export interface Use {
  effect: EffectKind;
  action?: "read" | "write" | "delete";
}

interface Program {
  names: RegExp;
  /** Options whose value is the next word, and which name nothing. */
  valued?: RegExp;
  /** Where it is given, only these options have no value. */
  switches?: RegExp;
  /** Options whose value is used. */
  options?: [RegExp, Use][];
  /** By position. The last holds for the rest. */
  operands: (Use | undefined)[];
}

const reads: Use = { effect: "file", action: "read" };
const writes: Use = { effect: "file", action: "write" };
const deletes: Use = { effect: "file", action: "delete" };
const fetches: Use = { effect: "http" };

const PROGRAMS: Program[] = [
  { names: /^(cat|strings|base64|xxd|hexdump)$/, operands: [reads] },
  { names: /^(head|tail)$/, valued: /^-[nc]$/, operands: [reads] },
  { names: /^(rm|rmdir|unlink)$/, operands: [deletes] },
  { names: /^(mkdir|touch|tee)$/, valued: /^-[mtd]$/, operands: [writes] },
  { names: /^cp$/, operands: [reads, writes] },
  { names: /^mv$/, operands: [deletes, writes] },
  { names: /^(pdftotext|tesseract)$/, valued: /^(-[fl]|-enc|--psm|--oem)$/, operands: [reads, writes, undefined] },
  { names: /^screencapture$/, valued: /^-[tTlRD]$/, operands: [writes] },
  {
    names: /^pandoc$/,
    switches: /^(-s|--standalone|--toc)$/,
    options: [[/^(-o|--output)$/, writes]],
    operands: [reads],
  },
  {
    names: /^ffmpeg$/,
    switches: /^-([yn]|[avs]n|shortest|hide_banner)$/,
    options: [[/^-i$/, reads]],
    operands: [writes],
  },
  {
    names: /^curl$/,
    switches: /^(-[sSLfkiIvgO]+|--(silent|show-error|location|fail|fail-with-body|insecure|compressed|include|head))$/,
    options: [
      [/^(-[sSLfk]*o|--output)$/, writes],
      [/^(-T|--upload-file)$/, reads],
      [/^--url$/, fetches],
    ],
    operands: [fetches],
  },
  {
    names: /^wget$/,
    switches: /^(-[qcr]+|-qO-|--quiet)$/,
    options: [[/^(-q?O|--output-document|-P)$/, writes]],
    operands: [fetches],
  },
  { names: /^sqlite3$/, valued: /^-(cmd|separator|init)$/, operands: [reads, { effect: "sql" }] },
];

/** What the program in the first word does with the word after these. */
export function useOfNextWord([path = "", ...earlier]: string[]): Use | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const program = PROGRAMS.find(({ names }) => names.test(name));
  if (!program) return undefined;
  const { valued, switches, options = [], operands } = program;
  const isOption = (word: string) => /^-./.test(word);
  const hasValue = (word = "") =>
    isOption(word) && !/=|^--$/.test(word) && (switches ? !switches.test(word) : (valued?.test(word) ?? false));
  const last = earlier.at(-1) ?? "";
  if (hasValue(last)) return options.find(([option]) => option.test(last))?.[1];
  const position = earlier.filter((word, index) => !isOption(word) && !hasValue(earlier[index - 1])).length;
  return operands[Math.min(position, operands.length - 1)];
}
