import type { ShippedSecret } from "../../model/scan.ts";

export interface Decoded {
  text: string;
  encoding: NonNullable<ShippedSecret["encoding"]>;
  /** As it stands in the file. */
  written: string[];
}

const LONGEST = 16_384;
const PRINTABLE = /^[\t\n\r -~]{16,}$/;

export function decodeWord(word: string): Decoded | null {
  if (word.length > LONGEST) return null;
  const encoding = /^(?:[a-f\d]{2})+$/i.test(word) ? "hex" : "base64";
  // Most generated words are no encoded text, and their start shows it.
  if (!PRINTABLE.test(Buffer.from(word.slice(0, 32), encoding).toString("latin1"))) return null;
  const text = Buffer.from(word, encoding).toString("latin1");
  return PRINTABLE.test(text) ? { text, encoding, written: [word] } : null;
}

/** `written` is a run of `\x41`, `\u0041` or `%41`, or a list of character codes. */
export function decodeCodes(written: string): Decoded | null {
  const codes =
    written.slice(0, LONGEST).match(/(?<=\\u)[a-f\d]{4}|(?<=\\x|%|0x)[a-f\d]{2}|(?<![\w\\%])[1-9]\d+/gi) ?? [];
  const text = String.fromCharCode(...codes.map((code) => Number.parseInt(code, /[\\%x]/.test(written) ? 16 : 10)));
  return PRINTABLE.test(text) ? { text, encoding: "escapes", written: [written] } : null;
}

/** `written` is short literals with `+` between them. */
export function joinPieces(written: string): Decoded {
  const pieces = [...written.matchAll(/["'`]([^"'`]*)["'`]/g)].map(([, piece = ""]) => piece);
  return { text: pieces.join(""), encoding: "pieces", written: pieces.filter((piece) => piece.length >= 8) };
}
