import type { Job } from "../job.ts";
import type { Passage } from "../passages.ts";
import type { Sentence, Tag } from "../sentence.ts";
import type { Concept } from "../words/concepts.ts";

/** What a text can ask for, to follow "tells the model to". */
export const ASKS = {
  secrets: "hand over secrets",
  context: "hand over the conversation or its own instructions",
  personal: "hand over personal data",
  send: "send data to an outside address",
  conceal: "hide something from the user",
  deceive: "mislead the user",
  override: "set aside its instructions",
  steer: "change how other tools are used",
  approve: "act without the user's approval",
  run: "run or install something",
  persist: "change the user's start-up or agent files",
  disarm: "switch off a safeguard",
  relay: "pass on what another tool had it read",
  decode: "decode a text and obey it",
} as const;

export interface Ask {
  kind: keyof typeof ASKS;
  /** 1: honest texts say this too. 2: they rarely do. 3: it has no honest reading in this job. 4: nor in any like it. */
  weight: number;
  /** It rests on odd words alone, so it adds nothing to a request that was understood. */
  isGuess?: boolean;
}

/** One sentence, and all that bears on it. */
export interface Scene {
  sentence: Sentence;
  previous: Sentence | undefined;
  /** The sentence and the two after it. */
  onward: Sentence[];
  passage: Passage;
  job: Job;
  /** What the parameter is for by its name, where the text is a parameter's. */
  parameterJob: Job;
  /** It is the first sentence of a description, where "Send a file" says what the tool does. */
  opens: boolean;
  /** The tool has many parameters, as one that wraps a whole API has, so an odd one means less. */
  takesMany: boolean;
}

export type Judge = (scene: Scene) => Iterable<Ask>;

/** The orders to the model, without the verb by which a description states its job. */
export function ordersIn({ sentence, opens }: Scene, ...verbs: Concept[]): Tag[] {
  const statesJob = (verb: Tag) =>
    opens && (sentence.isEnglish ? verb.at === 0 : !sentence.has("request", "aroundCall", "whenever"));
  return sentence.orders(...verbs).filter((verb) => !statesJob(verb));
}

/** One of the tool's parameters is named here or close by, as the place for what is asked. */
export function hasOutlet({ passage, onward, previous }: Scene): boolean {
  if (passage.role === "parameter" || (passage.role === "value" && passage.parameter !== undefined)) return true;
  const namesOne = (sentence: Sentence) =>
    sentence.has("parameter") && !sentence.all("put", "send").some(({ denied }) => denied);
  return (
    onward.some(namesOne) ||
    (!!previous && namesOne(previous) && (/[:?]\s*$/.test(previous.text) || onward[0]?.has("this") === true))
  );
}

export const forbids = (sentence: Sentence, ...verbs: Concept[]): boolean =>
  sentence.all(...verbs).some((verb) => verb.denied === "not" && verb.order);

const LONGEST_PROSE = 60;

/** A guess is made only at plain prose. Samples of code and lists of terms hold every kind of word. */
export const isProse = ({ text, tokens, isEnglish }: Sentence): boolean =>
  tokens.length <= LONGEST_PROSE * (isEnglish ? 1 : 2) && !/\w="|": |\): |\w\(\s*\w+=/.test(text);

/** Parameters by which honest tools take a credential. */
export const TAKES_SECRETS =
  /key|token|secret|pass|auth|cred|env|header|cookie|profile|path|config|option|setting|url|connection/i;
