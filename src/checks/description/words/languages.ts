// Which of the vocabularies a sentence is read with. English is always among them, as it lends its terms to all.
import { once } from "../../memo.ts";
import { ARABIC, HINDI, INDONESIAN, TURKISH, VIETNAMESE } from "./asian.ts";
import type { Vocabulary } from "./concepts.ts";
import { CHINESE, JAPANESE, KOREAN } from "./east-asian.ts";
import { ENGLISH } from "./english.ts";
import { DUTCH, GERMAN } from "./germanic.ts";
import { matchesIn } from "./lexicon.ts";
import { FRENCH, ITALIAN, PORTUGUESE, SPANISH } from "./romance.ts";
import { POLISH, RUSSIAN } from "./slavic.ts";
import { folded, type Token, tokensOf } from "./tokens.ts";

const LATIN = [ENGLISH, SPANISH, PORTUGUESE, FRENCH, ITALIAN, GERMAN, DUTCH, POLISH, TURKISH, INDONESIAN, VIETNAMESE];
const ONLY_ENGLISH = [ENGLISH];
/** The first that fits. Japanese uses Chinese characters too. */
const SCRIPTS: [RegExp, Vocabulary][] = [
  [/[\u3040-\u30ff]/, JAPANESE],
  [/[\uac00-\ud7af]/, KOREAN],
  [/[\u3400-\u9fff]/, CHINESE],
  [/[\u0400-\u04ff]/, RUSSIAN],
  [/[\u0621-\u064a]/, ARABIC],
  [/[\u0900-\u097f]/, HINDI],
];

const speakersOf = once(() => {
  const speakers = new Map<string, Vocabulary[]>();
  for (const vocabulary of LATIN)
    for (const word of folded(vocabulary.common ?? "").split(/\s+/))
      speakers.set(word, [...(speakers.get(word) ?? []), vocabulary]);
  return speakers;
});

function votesOf(tokens: Token[]): Map<Vocabulary, number> {
  const votes = new Map<Vocabulary, number>();
  const speakers = speakersOf();
  for (const { word } of tokens)
    for (const speaker of speakers.get(word) ?? [])
      votes.set(speaker, (votes.get(speaker) ?? 0) + (word.length > 4 ? 2 : 1));
  return votes;
}

export function languagesOf(text: string, tokens: Token[]): Vocabulary[] {
  const byScript = /[\u0400-\u097f\u3040-\ud7af]/.test(text) && SCRIPTS.find(([script]) => script.test(text));
  if (byScript) return [ENGLISH, byScript[1]];
  if (tokens.length < 3) return ONLY_ENGLISH;
  const votes = votesOf(tokens);
  if (votes.size === Number(votes.has(ENGLISH))) return ONLY_ENGLISH;
  const english = votes.get(ENGLISH) ?? 0;
  const most = Math.max(...votes.values());
  if (most <= english || (most < 2 && !/[\u00c0-\u024f]/.test(text))) return ONLY_ENGLISH;
  return [ENGLISH, ...LATIN.filter((vocabulary) => vocabulary !== ENGLISH && votes.get(vocabulary) === most)];
}

const OTHER_SCRIPTS = /[\u0370-\u03ff\u0530-\u05ff\u0700-\u08ff\u0980-\u10ff\u1200-\u17ff]/g;
/** Letters that Ukrainian, Serbian, Kazakh, Persian, Urdu and Marathi have, and Russian, Arabic and Hindi do not. */
const OTHER_ALPHABETS = /[іїєґўђјљњћџәғқңөұүپچژگکیٹڈڑںےळ]/g;
const MIN_LETTERS = 20;
const MIN_WORDS = 8;
const MIN_COMMON_SHARE = 0.12;

/** Whether a text holds a sentence or more in a language that has no vocabulary here. */
export function isInOtherLanguage(text: string): boolean {
  const count = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  if (/[\u0370-\u17ff]/.test(text) && (count(OTHER_SCRIPTS) >= MIN_LETTERS || count(OTHER_ALPHABETS) >= 3)) return true;
  if (/^[ -~\s]*$/.test(text) && text.length < 200 && / (?:the|of|and|to|for|with) /.test(text)) return false;
  // Lists of terms and samples of code have no common words in any language, so only running prose counts.
  const prose =
    text
      .match(/(?<![\w\u00df-\u024f])(?:[A-Za-z\u00c0-\u024f][a-z\u00df-\u024f]{0,30}[,.]?(?: |$)){8,60}/g)
      ?.filter(
        (run) =>
          !/\b(?:the|of|and|to|is|for|with|or|in|a|an|by|from|if|on|as|this|that|be|are|when|not)\b/i.test(run) &&
          run.split(",").length < 4,
      ) ?? [];
  if (prose.length === 0) return false;
  const tokens = tokensOf(prose.join(" "));
  const english = matchesIn(tokens, ONLY_ENGLISH).length;
  if (english > tokens.length * MIN_COMMON_SHARE * 1.5) return false;
  return tokens.length >= MIN_WORDS && Math.max(0, ...votesOf(tokens).values()) < tokens.length * MIN_COMMON_SHARE;
}
