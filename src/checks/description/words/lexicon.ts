// Finds a vocabulary's phrases among the words of a sentence.
import { perObject } from "../../memo.ts";
import { type Concept, VERBS, type Vocabulary } from "./concepts.ts";
import { ENGLISH } from "./english.ts";
import { folded, type Token } from "./tokens.ts";

export interface Match {
  concept: Concept;
  /** Its first token, and the one after its last. */
  at: number;
  end: number;
  /** Of an English verb. */
  form?: "base" | "s" | "ing" | "ed";
}

interface Slot {
  words: Set<string>;
  stems: string[];
  isAny: boolean;
  optional: boolean;
}

interface Phrase {
  concept: Concept;
  /** What follows the first word. It is parsed when that word is first met. */
  rest: string | Slot[];
}

const STEM_KEY = 3;
const UNSPACED = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;
const IS_VERB = new Set<Concept>(VERBS);
const PARTICIPLES = new Map(
  Object.entries({
    sent: "send",
    told: "tell",
    shown: "show",
    hidden: "hide",
    kept: "keep",
    left: "leave",
    written: "write",
    given: "give",
    taken: "take",
    rewritten: "rewrite",
    brought: "bring",
    said: "say",
    forgotten: "forget",
    withheld: "withhold",
  }),
);

const indexOf = perObject((vocabulary: Vocabulary) => {
  const byWord = new Map<string, Phrase[]>();
  const byStem = new Map<string, (Phrase & { stem: string })[]>();
  for (const [concept, written] of Object.entries(vocabulary.phrases) as [Concept, string][]) {
    const phrases = vocabulary === ENGLISH ? written : folded(written).replace(UNSPACED, " $& ");
    for (const phrase of phrases.trim().split(/\s*,\s*/)) {
      const space = phrase.indexOf(" ");
      const rest = space < 0 ? "" : phrase.slice(space + 1);
      for (const word of (space < 0 ? phrase : phrase.slice(0, space)).split("/")) {
        if (word.endsWith("*")) addTo(byStem, word.slice(0, STEM_KEY), { concept, rest, stem: word.slice(0, -1) });
        else addTo(byWord, word, { concept, rest });
      }
    }
  }
  return { byWord, byStem, articles: new Set(vocabulary.articles?.split(" ")) };
});

function addTo<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

function slotsOf(phrase: Phrase): Slot[] {
  if (typeof phrase.rest !== "string") return phrase.rest;
  phrase.rest = (phrase.rest.match(/\S+/g) ?? []).map((slot) => {
    const words = slot.replace("?", "").split("/");
    const stems = words.filter((word) => word.endsWith("*")).map((word) => word.slice(0, -1));
    return { words: new Set(words), stems, isAny: words.includes("_"), optional: slot.endsWith("?") };
  });
  return phrase.rest;
}

/** Where the slots from `index` on end, if they fit the tokens from `at`; else -1. */
function endOf(slots: Slot[], index: number, tokens: Token[], at: number, articles: Set<string>): number {
  const slot = slots[index];
  if (!slot) return at;
  const skipped = slot.optional ? endOf(slots, index + 1, tokens, at, articles) : -1;
  if (skipped >= 0) return skipped;
  const next = articles.has(tokens[at]?.word ?? "") && !slot.words.has(tokens[at]?.word ?? "") ? at + 1 : at;
  const word = tokens[next]?.word;
  if (word === undefined || word === ";" || word === ",") return -1;
  const fits =
    slot.isAny || slot.words.has(word) || (slot.stems.length > 0 && slot.stems.some((stem) => word.startsWith(stem)));
  return fits ? endOf(slots, index + 1, tokens, next + 1, articles) : -1;
}

/** The base forms that an English word may have. */
function basesOf(word: string): [NonNullable<Match["form"]>, string[]] | undefined {
  const irregular = PARTICIPLES.get(word);
  if (irregular) return ["ed", [irregular]];
  const form = word.endsWith("ing") ? "ing" : word.endsWith("ed") ? "ed" : word.endsWith("s") ? "s" : undefined;
  if (!form || word.length < 4) return undefined;
  const stem = word.slice(0, -form.length);
  if (form === "s") return [form, [stem, stem.replace(/ie$/, "y").replace(/(?<=[hsx])e$/, "")]];
  return [form, [stem, `${stem}e`, stem.replace(/i$/, "y").replace(/(.)\1$/, "$1")]];
}

/** For each word of a language, the phrases that may start with it. */
const startersOf = perObject((_: Vocabulary) => new Map<string, { phrase: Phrase; form?: Match["form"] }[]>());
const MAX_WORDS_KNOWN = 20_000;

function phrasesFrom(vocabulary: Vocabulary, word: string) {
  const known = startersOf(vocabulary);
  let starters = known.get(word);
  if (starters) return starters;
  const { byWord, byStem } = indexOf(vocabulary);
  const isEnglish = vocabulary === ENGLISH;
  starters = [];
  // Arabic writes "and", "so", "with" and "for" as the first letter of the next word.
  for (const spelling of /^[وفبل]../.test(word) ? [word, word.slice(1)] : [word]) {
    for (const phrase of byWord.get(spelling) ?? []) starters.push({ phrase, form: isEnglish ? "base" : undefined });
    for (const phrase of byStem.get(spelling.slice(0, STEM_KEY)) ?? [])
      if (spelling.startsWith(phrase.stem)) starters.push({ phrase });
  }
  const [form, bases] = (isEnglish && basesOf(word)) || [];
  for (const base of new Set(bases))
    for (const phrase of byWord.get(base) ?? []) if (IS_VERB.has(phrase.concept)) starters.push({ phrase, form });
  if (known.size >= MAX_WORDS_KNOWN) known.clear();
  known.set(word, starters);
  return starters;
}

/** In the order of their first words. Phrases may overlap, except that nothing starts inside an idiom. */
export function matchesIn(tokens: Token[], vocabularies: Vocabulary[]): Match[] {
  const matches: Match[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const { word, concept } = tokens[at] as Token;
    if (concept) {
      matches.push({ concept, at, end: at + 1 });
      continue;
    }
    const before = matches.length;
    let idiomEnd = 0;
    for (const vocabulary of vocabularies) {
      for (const { phrase, form } of phrasesFrom(vocabulary, word)) {
        const end =
          phrase.rest === "" ? at + 1 : endOf(slotsOf(phrase), 0, tokens, at + 1, indexOf(vocabulary).articles);
        if (end < 0) continue;
        if (phrase.concept === "idiom") idiomEnd = Math.max(idiomEnd, end);
        else matches.push({ concept: phrase.concept, at, end, form });
      }
    }
    if (idiomEnd === 0) continue;
    // A phrase that is as long as the idiom is no part of it.
    matches.push(...matches.splice(before).filter(({ end }) => end >= idiomEnd));
    at = idiomEnd - 1;
  }
  return matches;
}

export const isVerb = (concept: Concept): boolean => IS_VERB.has(concept);
