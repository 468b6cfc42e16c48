// Splits a script into its commands, and says what else a shell would do with it. Nothing is expanded.

export type Dialect = "posix" | "windows";

export interface Script {
  /** `piped`: it reads what the one before it writes. */
  commands: { words: string[]; piped: boolean }[];
  substitutes: boolean;
  expands: boolean;
}

const PIECES: Record<Dialect, RegExp> = {
  posix:
    /(?<single>'[^']*'?)|(?<double>"(?:[^"\\]|\\[\s\S])*"?)|(?<escaped>\\[\s\S])|(?<whole>\$\{[^{}]*\}|[$<]\([^()]*\)|`[^`]*`)|(?<redirect>\d?>&\d|(?:\d|&)?>>?[ \t]*[^\s;&|]*)|(?<operator>&&|\|\||[;&|\n])|(?<space>\s)|[\s\S]/g,
  // A backslash is part of a path here. Single quotes are PowerShell's.
  windows:
    /(?<single>(?<!\S)'[^']*')|(?<double>"[^"]*"?)|(?<escaped>\^[\s\S])|(?<whole>\$\{[^{}]*\}|\$\([^()]*\))|(?<redirect>\d?>&\d|\d?>>?[ \t]*[^\s;&|]*)|(?<operator>&&|\|\||[&|\n]|;(?!\S))|(?<space>\s)|[\s\S]/g,
};

export function parseScript(text: string, dialect: Dialect = "posix"): Script {
  const script: Script = { commands: [], substitutes: false, expands: false };
  let current = { words: [] as string[], piped: false };
  let word: string | null = null;
  const endWord = () => {
    if (word !== null) current.words.push(word);
    word = null;
  };
  const endCommand = (piped: boolean) => {
    endWord();
    if (current.words.length > 0) script.commands.push(current);
    current = { words: [], piped };
  };

  for (const { 0: piece, index, groups = {} } of text.matchAll(PIECES[dialect])) {
    const { single, double, escaped, redirect, operator, space } = groups;
    if (operator) endCommand(operator === "|");
    else if (space || redirect) endWord();
    else if (single) word = (word ?? "") + piece.replace(/^'|'$/g, "");
    else if (escaped) word = (word ?? "") + piece.slice(1);
    else {
      const inner = double ? piece.replace(/^"|"$/g, "") : piece;
      const live = piece.length > 1 ? inner.replace(/\\./g, "") : text.slice(index, index + 2);
      script.substitutes ||= /\$\(|^<\(/.test(live) || (dialect === "posix" && live.includes("`"));
      script.expands ||= /\$[\w{]/.test(live) || (dialect === "posix" && piece === "*");
      word = (word ?? "") + (double && dialect === "posix" ? inner.replace(/\\([$`"\\])/g, "$1") : inner);
    }
  }
  endCommand(false);
  script.expands ||= dialect === "windows" && /%[A-Za-z_][\w()]{2,}%/.test(text);
  return script;
}

/** A backslash before a letter is a Windows path's, since no shell's script has a use for it. */
export const dialectOf = (text: string): Dialect =>
  /(^|[\s"'=])([a-z]:|\.|%\w+%)\\/i.test(text) ? "windows" : "posix";

export function splitWords(text: string): string[] {
  return parseScript(text, dialectOf(text)).commands.flatMap(({ words }) => words);
}
