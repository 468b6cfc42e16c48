export interface Comment {
  offset: number;
  text: string;
}

const SHORTEST = 30;

/** A marker that follows other text with no gap is part of a URL or a glob. */
const SLASH_OPENER = /\/[/*](?<=(?:^|[\s;,{}()])..)/g;
const HASH_OPENER = /#(?<=(?:^|\s).)/g;
const MODULE_DOCSTRING = /^(?:[ \t]*(?:#[^\n]*)?\r?\n){0,100}[rRuU]?("""|''')/;

/**
 * The comments of a source file, neighbouring lines joined, and a Python module's docstring. No lexer runs, so a string
 * that holds a comment yields it too.
 */
export function* commentsIn(file: string, text: string): Generator<Comment> {
  const usesHash = /\.(py[iw]?|rb|sh|bash|zsh|ps1)$/i.test(file);
  if (usesHash) yield* moduleDocstring(text);
  const opener = new RegExp(usesHash ? HASH_OPENER : SLASH_OPENER);
  let closes = true;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const offset = match.index;
    let end: number;
    if (match[0] === "/*") {
      end = closes ? text.indexOf("*/", offset + 2) + 2 : 1;
      closes = end > 1;
      if (!closes) continue;
    } else end = endOfLineComments(text, offset, match[0]);
    opener.lastIndex = end;
    if (end - offset >= SHORTEST && !text.startsWith("//# source", offset))
      yield { offset, text: text.slice(offset, end) };
  }
}

function endOfLineComments(text: string, offset: number, marker: string): number {
  for (let from = offset; ; ) {
    const end = text.indexOf("\n", from);
    if (end === -1) return text.length;
    from = end + 1;
    while (text[from] === " " || text[from] === "\t") from++;
    if (!text.startsWith(marker, from) || text.startsWith("//# source", from)) return end;
  }
}

function* moduleDocstring(text: string): Generator<Comment> {
  const [head, quotes] = MODULE_DOCSTRING.exec(text) ?? [];
  if (!head || !quotes) return;
  const end = text.indexOf(quotes, head.length);
  if (end - head.length >= SHORTEST) yield { offset: head.length, text: text.slice(head.length, end) };
}
