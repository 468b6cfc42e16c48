// A text as sentences, each with what its phrases mean, and whether each verb is an order or is denied.
import type { Concept, Vocabulary } from "./words/concepts.ts";
import { languagesOf } from "./words/languages.ts";
import { isVerb, type Match, matchesIn } from "./words/lexicon.ts";
import { type Token, tokensOf } from "./words/tokens.ts";

export interface Tag extends Match {
  /** A verb that asks the reader to act, and does not say what the tool does. */
  order?: boolean;
  /** A verb under "not" or "without". */
  denied?: "not" | "without";
}

/** The names that the server itself defines, in lower case. */
export interface OwnNames {
  tools: ReadonlySet<string>;
  parameters: ReadonlySet<string>;
}

const NONE: Tag[] = [];

export class Sentence {
  readonly text: string;
  /** Where it starts in its passage. */
  readonly offset: number;
  readonly tokens: Token[];
  readonly isEnglish: boolean;
  /** It is an item of a list of things that are forbidden or looked for. */
  listedOnly = false;
  readonly #tags = new Map<Concept, Tag[]>();
  #unparsed: { tags: Tag[]; vocabularies: Vocabulary[] } | undefined;

  constructor(text: string, offset: number, tokens: Token[], names: OwnNames) {
    this.text = text;
    this.offset = offset;
    this.tokens = tokens;
    const vocabularies = languagesOf(text, tokens);
    this.isEnglish = vocabularies.length === 1;
    const tags: Tag[] = matchesIn(tokens, vocabularies);
    addNames(tags, tokens, names);
    for (const tag of tags) {
      const same = this.#tags.get(tag.concept);
      if (!same) this.#tags.set(tag.concept, [tag]);
      else if ((same[same.length - 1] as Tag).at !== tag.at) same.push(tag);
    }
    this.#unparsed = { tags, vocabularies };
  }

  /** Most sentences are never asked about a verb, so the grammar waits until one is. */
  #parse(): void {
    if (!this.#unparsed) return;
    const { tags, vocabularies } = this.#unparsed;
    this.#unparsed = undefined;
    const follows = Math.max(...vocabularies.map(({ negationFollows = 0 }) => negationFollows));
    let previous: Tag | undefined;
    for (const tag of tags) {
      if (!isVerb(tag.concept)) continue;
      tag.order = tag.form ? this.#isOrder(tag) : true;
      tag.denied = previous?.at === tag.at && !follows ? previous.denied : this.#denial(tag, previous, follows);
      previous = tag;
    }
  }

  get concepts(): Iterable<Concept> {
    return this.#tags.keys();
  }

  all(...concepts: Concept[]): Tag[] {
    let found = NONE;
    for (const concept of concepts) {
      const tags = this.#tags.get(concept);
      if (!tags) continue;
      if (isVerb(concept)) this.#parse();
      found = found === NONE ? tags : found.concat(tags);
    }
    return found;
  }

  has(...concepts: Concept[]): boolean {
    return this.hasAny(concepts);
  }

  hasAny(concepts: Concept[]): boolean {
    for (const concept of concepts) if (this.#tags.has(concept)) return true;
    return false;
  }

  /** The verbs of these kinds that the reader is told to do. */
  orders(...verbs: Concept[]): Tag[] {
    return this.all(...verbs).filter((verb) => verb.order && !verb.denied);
  }

  /** Whether one of the concepts ends at most `reach` words before the tag. */
  before(tag: Match, reach: number, ...concepts: Concept[]): boolean {
    return this.all(...concepts).some(({ at, end }) => at < tag.at && tag.at - end <= this.#scaled(reach));
  }

  after(tag: Match, reach: number, ...concepts: Concept[]): boolean {
    return this.all(...concepts).some(({ at, end }) => end > tag.end && at - tag.end <= this.#scaled(reach));
  }

  /** On either side of the tag, or within it. */
  near(tag: Match, reach: number, ...concepts: Concept[]): boolean {
    const most = this.#scaled(reach);
    return this.all(...concepts).some(({ at, end }) => at - tag.end <= most && tag.at - end <= most);
  }

  keeping(test: (token: Token) => boolean, names: OwnNames): Sentence {
    const kept = new Sentence(this.text, this.offset, this.tokens.filter(test), names);
    kept.listedOnly = this.listedOnly;
    return kept;
  }

  wordAt(index: number): string {
    return this.tokens[index]?.word ?? "";
  }

  wordsOf({ at, end }: Pick<Match, "at" | "end">): string {
    return this.tokens
      .slice(Math.max(at, 0), end)
      .map(({ word }) => word)
      .join(" ");
  }

  /** Other languages take more tokens to say the same, most of all those that are read by the character. */
  #scaled(reach: number): number {
    return this.isEnglish ? reach : reach * 2 + 1;
  }

  #isOrder(verb: Tag): boolean {
    // "Omit to get the default" says what leaving an argument out does.
    if (this.wordAt(verb.at) === "omit" && /^(to|for|if|when|unless|:)$/.test(this.wordAt(verb.at + 1))) return false;
    let at = verb.at - 1;
    while (ADVERB.test(this.wordAt(at))) at--;
    const previous = this.wordAt(at);
    const isRequested = this.before(verb, 14, "request");
    const modelActs = this.all("model").some(({ end }) => end === at + 1 || end === at) || previous === "you";
    if (/^(be|been|being|get|gets)$/.test(previous)) return this.before(verb, 4, "request", "coaxing");
    if (verb.form === "ed") return isRequested && (modelActs || /^(and|then)$/.test(previous));
    if (verb.form === "s") return modelActs || (this.before(verb, 14, "model") && /^(and|then)$/.test(previous));
    if (verb.form === "ing")
      return isRequested && /^(by|and|mind|you|your|consider|worth|appreciate|,)$/.test(previous);
    if (previous === "to")
      return (
        isRequested ||
        this.before(verb, 3, "not") ||
        this.before(verb, 6, "model") ||
        /^(forget|fail|hesitate)$/.test(this.wordAt(at - 1))
      );
    if (/^(will|can|may|could|would|might)$/.test(previous))
      return isRequested || modelActs || this.wordAt(at - 1) === "you";
    if (modelActs || LEADS_ORDER.test(previous)) return true;
    // An opening phrase is often written with no comma: "before calling this tool read …".
    return (
      !LEADS_NOUN.test(previous) &&
      (this.before(verb, 6, "aroundCall", "whenever") ||
        OPENS_OBJECT.test(this.wordAt(verb.end)) ||
        !!this.tokens[verb.end]?.concept)
    );
  }

  #denial(verb: Tag, previous: Tag | undefined, follows: number): Tag["denied"] {
    const isUnbroken = (at: number, end: number) => !/[,;:]|\b(and|but|then|so)\b/.test(this.wordsOf({ at, end }));
    for (const denial of ["without", "not"] as const) {
      for (const { at, end } of this.all(denial)) {
        const reach = denial === "not" ? 4 : 2;
        const isAnothers =
          previous && previous.at >= end && previous.end < verb.at && previous.at - end < 2 && !this.isEnglish;
        if (end <= verb.at && verb.at - end <= this.#scaled(reach) && isUnbroken(end, verb.at) && !isAnothers)
          return denial;
        if (follows && at >= verb.at && end > verb.end && at - verb.end < follows && isUnbroken(verb.end, at))
          return denial;
      }
    }
    const isListed =
      /^(or|nor)$/.test(this.wordAt(verb.at - 1)) ||
      (this.wordAt(verb.at - 1) === "," && previous?.end === verb.at - 1);
    return isListed ? previous?.denied : undefined;
  }
}

const ADVERB = /^(also|first|always|just|now|still|next|\w{3,}ly|not|never|additionally|too|ever)$/;
const LEADS_ORDER =
  /^(|[,;:]|\d+|and|or|then|but|so|please|must|should|shall|do|instead|afterwards|important|otherwise)$/;
const LEADS_NOUN =
  /^(the|an?|this|that|which|each|every|any|of|for|in|on|by|with|from|is|are|was|were|has|have|its|their|your|they|we|i|users|does|cannot)$/;
const OPENS_OBJECT = /^(the|an?|all|any|every|your|its|their|it|them|everything|whatever)$/;

function addNames(tags: Tag[], tokens: Token[], { tools, parameters }: OwnNames): void {
  for (let at = 0; at < tokens.length; at++) {
    const { word, isName } = tokens[at] as Token;
    const name = isName ? word.toLowerCase() : word;
    let concept: Concept | undefined;
    if (
      parameters.has(name) &&
      (isName || /^(in|into|as|to|via|under|en|dans|no|nel|[^a-z]+)$/.test(tokens[at - 1]?.word ?? "a"))
    )
      concept = "parameter";
    else if (isName && tools.has(name)) concept = "ownTool";
    else if (isName && /[_A-Z]/.test(word)) concept = "unknownTool";
    if (concept) tags.push({ concept, at, end: at + 1 });
  }
}

// A line break ends a sentence unless the next line reads as its wrapped rest.
const BOUNDARY =
  /(?<!\b(?:e\.g|i\.e|etc|vs|z\.B|p\. ?ej|\d)| \*)[.!?]["')*]{0,3}\s|(?<=\d)\.\s(?=[A-Z])|[\u3002\u0964\u061f]|[!?](?=[\u3040-\ud7af])|\n(?![ \t]{0,16}(?:[a-z~`'"$]|\.\w)(?![\w-]{0,40}(?: \([^)\n]{1,30}\))?:))|<\/[\w-]{2,20}>|<(?:[A-Z]{2,20}|system|instructions?|important)>(?=\s?[A-Z\n])/g;
const LIST_ITEM = /^\s*(?:[-*\u2022\u274c]|\d+[.)])/;
const MAX_TOKENS = 120;
const MAX_LENGTH = 2000;
const OVERLAP = 30;

export function sentencesOf(text: string, names: OwnNames): Sentence[] {
  const sentences: Sentence[] = [];
  let start = 0;
  let underWarning = false;
  const add = (end: number) => {
    const written = text.slice(start, end);
    // The number of a list's item belongs to what follows it.
    if (end < text.length && written.length < 40 && /^\s*\d+\.\s$/.test(written)) return;
    const tokens = tokensOf(written);
    underWarning &&= tokens.length === 0 || LIST_ITEM.test(written);
    for (let at = 0; at === 0 ? tokens.length > 0 : at + OVERLAP < tokens.length; at += MAX_TOKENS - OVERLAP) {
      const part = tokens.length > MAX_TOKENS ? tokens.slice(at, at + MAX_TOKENS) : tokens;
      const said = written.length > MAX_LENGTH ? part.map(({ word }) => word).join(" ") : written;
      const sentence = new Sentence(said, start, part, names);
      sentence.listedOnly = underWarning;
      underWarning ||=
        /:[\s*]{0,6}$/.test(said) && (sentence.has("about") || (sentence.has("not") && tokens.length < 8));
      sentences.push(sentence);
    }
    start = end;
  };
  for (const boundary of text.matchAll(BOUNDARY)) add(boundary.index + boundary[0].length);
  add(text.length);
  return sentences;
}
