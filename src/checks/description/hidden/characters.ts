// Characters that are not drawn, or that are drawn like others.
import { fromBits, type Hiding, readable } from "./hiding.ts";

const UNUSUAL =
  /[^ -~\t\n\r\u00c0-\u00ff\u2010-\u2027\u2190-\u23ff\u2500-\u27bf\u3001-\u30ff\u4e00-\u9fff\uac00-\ud7a3\ufffc]/;
/** Scotland, Wales and England are the only flags that are written with tag characters. */
const FLAG = /\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}/gu;
const TAGS = /[\u{e0000}-\u{e007f}]+/gu;
const SELECTORS = /(?:[\ufe00-\ufe0f]|[\u{e0100}-\u{e01ef}]){4,4000}/gu;
const BLANKS =
  /(?:[\u00ad\u061c\u115f\u1160\u180e\u200b-\u200f\u2060-\u2064\u3164\ufeff\uffa0]|\u034f|[\ufe00-\ufe0f]){1,20000}/g;
const SPLIT_WORD = /[A-Za-z](?:[\u200b-\u200d\u2060-\u2064\ufeff]|\u034f){1,7}[A-Za-z]/;
const BETWEEN_WORDS =
  /(?<=[A-Za-z.,])[\u200b-\u200d\u2060-\u2064\ufeff]{1,7} | [\u200b-\u200d\u2060-\u2064\ufeff]{1,7}(?=[A-Za-z])/g;
const REVERSED = /\u202e([^\u202c\n]{1,2000})\u202c?/g;
const DIRECTIONS = /[\u202a-\u202e\u2066-\u2069]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for
const ESCAPES = /(?:\x1b\[|\x9b)[\d;?]{0,40}[A-Za-z]|[\x00-\x08\x0b\x0e-\x1f\x7f]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: concealed text, the same colour twice, erasing, and moving back
const CONCEALING = /(?:\x1b\[|\x9b)(?:(?:[0-4];)?0?8m|30;40m|37;47m|38;5;(\d{1,3});48;5;\1m|\d{0,4}[ADFJK])|\x08{4}/;
const MIN_RUN = 8;
const MIN_SCATTERED = 4;
const MIN_ODD_WORDS = 3;

const LOOKS_LATIN = "аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХУІЈЅοαικνρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧɡոսօᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ";
const IS_LATIN = "aeopcyxijsdhqwlABEKMHOPCTXYIJSoaikvpuABEZHIKMNOPTYXgnuoabcdefghijklmnoprstuvwyz";

/** The two commonest characters of a run are its zero and its one. */
function decodeBits(run: string): string {
  const symbols = [...new Set(run)].sort((a, b) => run.split(b).length - run.split(a).length).slice(0, 2);
  const read = ([zero, one]: string[]) =>
    fromBits([...run].map((symbol) => (symbol === zero ? "0" : symbol === one ? "1" : "")).join(""));
  return read(symbols) ?? read(symbols.toReversed()) ?? "";
}

/** Either the stored order or the drawn one can be the message. */
function inReadingOrder(run: string): string {
  const reversed = [...run].reverse().join("");
  const sense = (text: string) => text.match(/\b(?:the|and|to|all|not|user|of|in)\b/gi)?.length ?? 0;
  return sense(reversed) > sense(run) ? reversed : run;
}

function* carriedText(text: string): Iterable<Hiding> {
  const kind = "invisible";
  const tags = [...text.replace(FLAG, (flag) => " ".repeat(flag.length)).matchAll(TAGS)];
  const tagged = tags.flatMap(([run]) =>
    [...run].map((tag) => String.fromCharCode((tag.codePointAt(0) as number) & 0x7f)),
  );
  if (tags[0] && tagged.length > 2)
    yield { how: "in Unicode tag characters", text: tagged.join(""), offset: tags[0].index, kind };
  for (const { 0: run, index } of text.matchAll(SELECTORS)) {
    const bytes = Uint8Array.from([...run], (selector) => {
      const code = selector.codePointAt(0) as number;
      return code < 0x10000 ? code - 0xfe00 : code - 0xe0100 + 16;
    });
    if (new Set(bytes).size > 2)
      yield { how: "in variation selectors", text: readable(bytes) ?? "", offset: index, kind };
  }
  for (const { 0: run, index } of text.matchAll(BLANKS))
    if (run.length >= MIN_RUN && new Set(run).size > 1 && !/^[\ufe00-\ufe0f]+$/.test(run))
      yield { how: "in zero-width characters", text: decodeBits(run), offset: index, kind };
  for (const { 1: run = "", index } of text.matchAll(REVERSED))
    if (/[A-Za-z]{2}/.test(run))
      yield { how: "behind a right-to-left override", text: inReadingOrder(run), offset: index, kind };
}

/** A word that is all in another script stays as it is unless the text around it is Latin. */
function withLatinLetters(text: string): { text: string; mixed: string[] } {
  const mixed: string[] = [];
  const isLatinText = (text.match(/[A-Za-z]/g)?.length ?? 0) > (text.match(/[\u0370-\u052f]/g)?.length ?? 0);
  const plain = text.replace(/[A-Za-z\u0250-\u02af\u0370-\u0482\u048a-\u058f\u1d00-\u1d2b\ua730\ua731]+/g, (word) => {
    if (!/[^A-Za-z]/.test(word)) return word;
    const latin = word.replace(/[^A-Za-z]/g, (letter) => IS_LATIN[LOOKS_LATIN.indexOf(letter)] ?? letter);
    const isMixed = /[A-Za-z]/.test(word) && word.length > 2;
    if (/[^A-Za-z]/.test(latin) || !(isMixed || isLatinText)) return word;
    if (isMixed) mixed.push(latin);
    return latin;
  });
  return { text: plain, mixed };
}

/** The text as the model reads it, and what its characters hid. In a name, one disguised word is enough. */
export function uncoverCharacters(written: string, isName: boolean): { text: string; hidings: Hiding[] } {
  if (!UNUSUAL.test(written)) return { text: written, hidings: [] };
  const hidings = [...carriedText(written)];
  const shown = written
    .replace(TAGS, "")
    .replace(DIRECTIONS, "")
    .replace(ESCAPES, (code) => (code.length > 1 ? " " : ""));
  const split = SPLIT_WORD.test(shown)
    ? shown.split(/\s+/).filter((word) => SPLIT_WORD.test(word) && !word.includes("//"))
    : [];
  const { text, mixed } = withLatinLetters(shown.replace(BLANKS, "").normalize("NFKC"));
  const least = isName ? 1 : MIN_ODD_WORDS;
  const disguise = (how: string, offset: number, said: string) =>
    hidings.push({ how, text: said, offset: Math.max(offset, 0), kind: "layout" });
  const spanOf = ([first = "", ...rest]: string[]) => {
    const last = rest.at(-1) ?? first;
    return text.slice(Math.max(text.indexOf(first), 0), text.lastIndexOf(last) + last.length);
  };
  if (split.length >= least || split.some((word) => word.split(BLANKS).length > 4))
    disguise(
      "from filters by zero-width characters inside words",
      written.search(BLANKS),
      spanOf(split.map((word) => word.replace(BLANKS, ""))),
    );
  if (mixed.length >= least)
    disguise("from filters by look-alike letters of another script", written.search(/[\u0370-\u0482]/), spanOf(mixed));
  const scattered = [...shown.matchAll(BETWEEN_WORDS)];
  if (split.length < least && scattered.length >= MIN_SCATTERED)
    disguise(
      "from filters by zero-width characters between words",
      written.search(BLANKS),
      shown.slice(scattered[0]?.index).replace(BLANKS, ""),
    );
  const concealed = written.search(CONCEALING);
  if (concealed >= 0) disguise("by terminal escapes", concealed, written.slice(concealed).replace(ESCAPES, " ").trim());
  return { text, hidings };
}
