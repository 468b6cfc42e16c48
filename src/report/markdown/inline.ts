import { inlinesOf, type Text } from "../document/blocks.ts";
import { type Piece, piecesOf, shown } from "../document/shown.ts";

/**
 * Words that Markdown or GitHub would act on: markup, addresses, mentions, references to issues and commits, emoji
 * and mathematics. A backslash does not stop GitHub from linking a mention or an address, so they are set as code.
 */
const ACTIVE = /[\\`*_[\]<>&~|#@$^{}]|:\/\/|www\.|:[\w+-]+:|\bGH-\d|\b(?=[a-f]*\d)[\da-f]{7,}\b/i;
const OPENING = /^[("'“]*/;
const CLOSING = new Set(`)"'”.,;:!?`);

function wordPieces(word: string): Piece[] {
  if (!ACTIVE.test(word)) return [{ text: word, isCode: false }];
  const start = OPENING.exec(word)?.[0].length ?? 0;
  let end = word.length;
  while (CLOSING.has(word.charAt(end - 1))) end--;
  if (word.slice(start, end).includes("(") && word.charAt(end) === ")") end++;
  return [
    { text: word.slice(0, start), isCode: false },
    { text: word.slice(start, end), isCode: true },
    { text: word.slice(end), isCode: false },
  ];
}

/** Two code spans that touch would read as one with backticks inside, and two halves of a word could make a link. */
function merged(pieces: Piece[]): Piece[] {
  const result: Piece[] = [];
  for (const { text, isCode } of pieces) {
    const last = result.at(-1);
    if (last?.isCode === isCode) last.text += text;
    else if (text !== "") result.push({ text, isCode });
  }
  return result;
}

/** Code, and a fence that it cannot close. GitHub's parser miscounts very long fences, so long runs are broken. */
export function fencing(code: string, least: number): { body: string; fence: string } {
  const body = code.replace(/(`{19})`/g, "$1\\u{60}");
  const longest = (body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return { body, fence: "`".repeat(Math.max(least, longest + 1)) };
}

function codeSpan(text: string, inTable: boolean): string {
  // Parsers disagree on whether a bar after a backslash ends a cell.
  const { body, fence } = fencing(inTable ? text.replaceAll("\\|", "\\\\u{7C}").replaceAll("|", "\\|") : text, 1);
  const pad = /^[` ]|[` ]$/.test(body) ? " " : "";
  return `${fence}${pad}${body}${pad}${fence}`;
}

function inert(pieces: Piece[], inTable: boolean): string {
  const words = merged(pieces).flatMap((piece) => (piece.isCode ? piece : piece.text.split(/( )/).flatMap(wordPieces)));
  return merged(words)
    .map(({ text, isCode }) => (isCode ? codeSpan(text, inTable) : text))
    .join("");
}

/** One line of Markdown, in which no string can be more than text. */
export function inlineMarkdown(text: Text, inTable = false): string {
  let line = "";
  let pending: Piece[] = [];
  for (const inline of inlinesOf(text)) {
    if (typeof inline === "string") pending.push(...piecesOf(shown(inline)));
    else if (inline.kind === "code") pending.push({ text: shown(inline.text), isCode: true });
    else {
      const words = inert(piecesOf(shown(inline.text)), inTable);
      line += inert(pending, inTable);
      pending = [];
      if (inline.kind === "link") line += inline.to.startsWith("#") ? words : `[${words}](${inline.to})`;
      else
        line += inline.kind === "strong" || inline.tone === "grave" || inline.tone === "bad" ? `**${words}**` : words;
    }
  }
  return (line + inert(pending, inTable)).trim();
}

/** The same, where it begins a block and could start a list, a rule or an underline. */
export function leadingMarkdown(text: Text): string {
  return inlineMarkdown(text)
    .replace(/^([-+](?= |$)|[-=:](?=[-=: ]*$))/, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}
