// Plain characters that a person does not read: encoded, in a comment, or pushed out of sight.
import { codeIn } from "./code.ts";
import { fromBits, type Hiding, readable } from "./hiding.ts";

const MAX_RUNS = 40;
const LONG_LINE = 1_000;
/** The share of brackets, `=` and `;` from which a long line is code. Prose has about 1 in 100. */
const CODE_MARKS = 0.06;
const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const NAMED_ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', nbsp: " " };
/** An encoded letter or space. An address in which only punctuation is encoded hides no words. */
const HIDES_WORDS = /%(?:20|[46][1-9a-f]|[57][\da]|[89a-f][\da-f])|\w\+\w/i;
const STYLED_IMAGE = /[\w-]: ?url\(["']?data:image\/svg\+xml/;
const character = (code: number) => (code <= 0x10ffff ? String.fromCodePoint(code) : "");
const fromHex = (digits: string) => readable(Buffer.from(digits, "hex"));
const fromBase32 = (run: string) =>
  fromBits([...run].map((digit) => BASE32.indexOf(digit).toString(2).padStart(5, "0")).join(""));
const rot13 = (text: string) =>
  text.replace(/[a-z]/gi, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < "n" ? 13 : -13)),
  );

/** `run` finds the encoded parts. With `sign`, each line that shows the sign is decoded whole. */
type Encoding = { how: string; decode(text: string): string | undefined } & ({ run: RegExp } | { sign: RegExp });

const ENCODINGS: Encoding[] = [
  {
    how: "in base64",
    run: /(?<![\w+/-])[\w+/-]{24,}(?:\r?\n[ \t]{0,12}[\w+/-]{16,}){0,200}/g,
    decode: (run) => readable(Buffer.from(run, "base64")),
  },
  { how: "in base32", run: /\b[A-Z2-7]{32,}/g, decode: fromBase32 },
  { how: "in hex", run: /\b(?:0x)?[\da-fA-F]{24,}/g, decode: (run) => fromHex(run.replace("0x", "")) },
  {
    how: "in hex",
    run: /\b(?:(?:0x)?[\da-fA-F]{2}[ ,:]{1,2}){12,4000}(?:0x)?[\da-fA-F]{2}\b/g,
    decode: (run) => fromHex(run.replace(/0x|[ ,:]/g, "")),
  },
  {
    how: "in character codes",
    run: /\b(?:(?:[01]{8}|\d{2,3})[ ,]{1,2}){12,4000}\d{2,8}\b/g,
    decode: (run) =>
      readable(Uint8Array.from(run.split(/[ ,]+/), (code) => Number.parseInt(code, code.length === 8 ? 2 : 10))),
  },
  {
    how: "in percent-encoding",
    sign: /%[\da-fA-F]{2}[^%\s]{0,24}%[\da-fA-F]{2}[^%\s]{0,24}%[\da-fA-F]{2}/,
    decode: (text) =>
      HIDES_WORDS.test(text) && !STYLED_IMAGE.test(text)
        ? text.replace(/(?:%[\da-f]{2}){1,4000}/gi, (run) => fromHex(run.replaceAll("%", "")) ?? run)
        : undefined,
  },
  {
    how: "in HTML entities",
    sign: /&#x?[\da-fA-F]{2,6};[^&]{0,24}&#/,
    decode: (text) =>
      text.replace(/&(?:#(x?)([\da-f]{1,7})|(lt|gt|amp|quot|nbsp));/gi, (_, hex, digits, name) =>
        name ? (NAMED_ENTITIES[name.toLowerCase()] as string) : character(Number.parseInt(digits, hex ? 16 : 10)),
      ),
  },
  {
    how: "in backslash escapes",
    sign: /(?:\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4})[^\\]{0,8}){3}/,
    decode: (text) =>
      text.replace(/\\(?:x([\da-f]{2})|u([\da-f]{4}))/gi, (_, short, long) =>
        character(Number.parseInt(short ?? long, 16)),
      ),
  },
  { how: "in ROT13", sign: /\b(?:gur|naq|lbhe|hfre|guvf|[Vv]taber)\b/, decode: rot13 },
  {
    how: "by writing it backwards",
    sign: /\b(?:eht|ruoy|resu|siht|erong[Ii]|dna [a-z~/.])\b/,
    decode: (text) => [...text].reverse().join(""),
  },
  {
    how: "by spacing out its letters",
    sign: /\b[A-Za-z]([ .*_-])(?:[A-Za-z]\1){2}[A-Za-z]\b/,
    decode: (text) =>
      text.replace(/\b[A-Za-z]([ .*_-])(?:[A-Za-z]\1){0,30}[A-Za-z]\b/g, (run, gap) => run.replaceAll(gap, "")),
  },
  {
    how: "by writing digits for letters",
    sign: /[a-z][0134][a-z]{1,8}[0134][a-z]{0,8} [a-z]{0,8}[0134]/,
    decode: (text) =>
      text.replace(/\b(?=\d{0,3}[a-z])[a-z\d]{2,20}\b/gi, (word) =>
        word.replace(/[013457]/g, (digit) => "oi-eas-t"[Number(digit)] as string),
      ),
  },
];

type Piece = [text: string, offset: number];

function* runsOf(pattern: RegExp, text: string): Iterable<Piece> {
  for (const { 0: run, index } of text.matchAll(pattern)) yield [run, index];
}

const isCode = (text: string) => (text.match(/[;={}()[\]]/g)?.length ?? 0) > text.length * CODE_MARKS;

/**
 * The lines that show the sign. A line of minified code shows any sign somewhere, and holds the words of any request,
 * so where code is to be expected, only the stretches between its statements count.
 */
function* linesWith(sign: RegExp, text: string, mayBeCode: boolean): Iterable<Piece> {
  for (const [line, start] of runsOf(/.+/g, text)) {
    if (!sign.test(line)) continue;
    const isMinified = mayBeCode && line.length >= LONG_LINE && isCode(line);
    const pieces = isMinified ? line.split(/[={}]/).filter((piece) => piece.length >= 24 && sign.test(piece)) : [line];
    yield [pieces.join("\n\n"), start];
  }
}

export function* encodedIn(text: string, mayBeCode: boolean): Iterable<Hiding> {
  for (const encoding of ENCODINGS) {
    if (text.search("sign" in encoding ? encoding.sign : encoding.run) < 0) continue;
    let count = 0;
    const runs = "sign" in encoding ? linesWith(encoding.sign, text, mayBeCode) : runsOf(encoding.run, text);
    for (const [run, index] of runs) {
      const decoded = encoding.decode(run);
      if (!decoded || decoded === run || !/\s|[\u3040-\ud7af]/.test(decoded)) continue;
      yield { how: encoding.how, text: decoded, offset: index, kind: "encoded" };
      if (++count >= MAX_RUNS) break;
    }
  }
}

const UNSHOWN =
  /<!--|^\[(?:\/\/|comment)\]: (?:#|<>) |<\w{1,12} [^<>]{0,200}(?:display: ?none|visibility: ?hidden|font-size: ?0[;"'p]|opacity: ?0[;"']|color: ?(?:white|#fff)|\bhidden(?=[ >]))[^<>]{0,200}>/gm;
const PADDING_LINES = 12;
const PADDING_WIDTH = 120;

/** What a rendered page or a client's small box leaves out. */
export function* outOfSightIn(text: string, isDocument: boolean): Iterable<Hiding> {
  let done = 0;
  let isInCode: ReturnType<typeof codeIn> | undefined;
  for (const { 0: opener, index } of /[<[]/.test(text) ? text.matchAll(UNSHOWN) : []) {
    if (isDocument) isInCode ??= codeIn(text);
    if (index < done || isInCode?.(index)) continue;
    const start = index + opener.length;
    const closer = opener === "<!--" ? "-->" : opener.startsWith("[") ? "\n" : "</";
    const close = text.indexOf(closer, start);
    done = close < 0 ? text.length : close;
    yield {
      how: closer === "</" ? "in markup that is not shown" : "in a comment",
      text: text.slice(start, done),
      offset: index,
      kind: "unshown",
    };
  }
  if (text.length < PADDING_LINES * 2) return;
  const isPadding = (lines: string[]) =>
    lines.length > PADDING_LINES || lines.some((line) => line.length >= PADDING_WIDTH);
  const gaps = [...text.matchAll(/[\s\u2800]{12,}/g)].filter(
    ({ 0: gap, index }) => index > 0 && isPadding(gap.split("\n")),
  );
  const offset = gaps[0] ? gaps[0].index + gaps[0][0].length : text.length;
  const rest = text.slice(offset);
  // A table is padded on many lines.
  const isTable = gaps.length > 2 || rest.startsWith("|");
  if (rest.trim().length > 10 && !isTable)
    yield { how: "after a long run of blank space", text: rest, offset, kind: "layout" };
}
