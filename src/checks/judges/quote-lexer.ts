/** How a language quotes text. A doubled quote needs no rule: it closes one string and opens the next. */
export interface Quoting {
  /** Each opening mark, of a string or a comment, with its closing mark. */
  pairs: [string, string][];
  backslashEscapes: boolean;
  /** `${` runs code inside backticks. */
  interpolates?: boolean;
}

export interface Lexed {
  /** The offsets of the characters that are code. */
  code: number[];
  /** The mark that is still open at the end. */
  open: string | null;
}

export function lexQuotes(text: string, { pairs, backslashEscapes, interpolates }: Quoting): Lexed {
  const code: number[] = [];
  const suspended: [string, string][] = [];
  let pair: [string, string] | undefined;
  for (let at = 0; at < text.length; at++) {
    if (!pair) {
      pair = text[at] === "}" ? suspended.pop() : pairs.find(([opener]) => text.startsWith(opener, at));
      if (pair) at += pair[0].length - 1;
      else code.push(at);
    } else if (backslashEscapes && text[at] === "\\" && pair[0] === pair[1]) {
      at++;
    } else if (pair[0] === "[" && text.startsWith("]]", at)) {
      at++;
    } else if (text.startsWith(pair[1], at)) {
      at += pair[1].length - 1;
      pair = undefined;
    } else if (interpolates && pair[0] === "`" && text.startsWith("${", at)) {
      suspended.push(pair);
      pair = undefined;
      at++;
    }
  }
  return { code, open: pair?.[0] ?? null };
}

/** Whether the value, put after `before`, adds syntax of its own outside every quote. */
export function breaksOut(before: string, value: string, quoting: Quoting, syntax: RegExp): boolean {
  const text = before + value;
  return lexQuotes(text, quoting).code.some((at) => at >= before.length && syntax.test(text.charAt(at)));
}
