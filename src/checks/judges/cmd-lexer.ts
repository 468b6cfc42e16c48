import type { ShellLine } from "./shell-lexer.ts";

/** As `lexShell`, for Windows' `cmd`: only double quotes count, nothing escapes inside them, and `^` does outside. */
export function lexCmd(text: string): ShellLine {
  const operators: number[] = [];
  let words = [""];
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '"') quoted = !quoted;
    else if (quoted || !/[ \t&|<>]/.test(char))
      words[words.length - 1] += !quoted && char === "^" ? text.charAt(++at) : char;
    else if (char !== " " && char !== "\t") {
      operators.push(at);
      words = char === "<" || char === ">" ? [char, ""] : [""];
    } else if (words.at(-1) !== "") words.push("");
  }
  return { operators, words, quote: quoted ? "double" : "bare" };
}
