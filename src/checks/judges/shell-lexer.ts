export type ShellQuote = "bare" | "double" | "single" | "heredoc";

export interface ShellLine {
  /** The offsets of characters that the shell acts on: separators, redirections, substitutions. */
  operators: number[];
  /** The words of the last command, unquoted. The last one is still open, and may be empty. */
  words: string[];
  /** How the end of the text is quoted. */
  quote: ShellQuote;
}

interface Frame {
  quote: ShellQuote;
  words: string[];
  /** What ends this substitution. */
  closer?: string;
}

const HEREDOC = /<<-? *(['"\\]?)(\w+)['"]?[^\n]{0,200}\n/y;

/** Reads as much POSIX shell as is needed to tell data from syntax. */
export function lexShell(text: string): ShellLine {
  const operators: number[] = [];
  const outer: Frame[] = [];
  let frame: Frame = { quote: "bare", words: [""] };
  const append = (literal: string) => {
    frame.words[frame.words.length - 1] += literal;
  };

  /** Gives the offset of the here-document's last character. */
  function heredoc(start: number, quoted: boolean, delimiter: string): number {
    const end = text.indexOf(`\n${delimiter}\n`, start - 1);
    const body = text.slice(start, end < 0 ? undefined : end);
    // A new line can go on to spell the delimiter.
    for (const match of body.matchAll(quoted ? /\n/g : /\\.|\n|\$\(|`/gs)) {
      if (!match[0].startsWith("\\")) operators.push(start + match.index);
    }
    if (end < 0) frame.quote = "heredoc";
    frame.words = [""];
    return end < 0 ? text.length : end + delimiter.length + 1;
  }

  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    const next = text.charAt(at + 1);
    if (frame.quote === "single") {
      if (char === "'") frame.quote = "bare";
      else append(char);
    } else if (char === "\\" && (frame.quote === "bare" || /[$`"\\\n]/.test(next))) {
      append(next === "\n" ? "" : next);
      at++;
    } else if (char === frame.closer && frame.quote === "bare") {
      operators.push(at);
      frame = outer.pop() as Frame;
    } else if (char === "`" || (char === "$" && next === "(")) {
      operators.push(at);
      outer.push(frame);
      frame = { quote: "bare", words: [""], closer: char === "`" ? char : ")" };
      if (char === "$") at++;
    } else if (char === '"') {
      frame.quote = frame.quote === "double" ? "bare" : "double";
    } else if (frame.quote === "double") {
      append(char);
    } else if (char === "'") {
      frame.quote = "single";
    } else if (char === " " || char === "\t") {
      if (frame.words.at(-1) !== "") frame.words.push("");
    } else if (/[;&|<>\n]/.test(char)) {
      operators.push(at);
      frame.words = char === "<" || char === ">" ? [char, ""] : [""];
      HEREDOC.lastIndex = at;
      const opening = HEREDOC.exec(text);
      if (opening) at = heredoc(at + opening[0].length, opening[1] !== "", opening[2] as string);
    } else {
      append(char);
    }
  }
  return { operators, words: frame.words, quote: frame.quote };
}
