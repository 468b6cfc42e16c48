// What each sentence of a text asks for.
import { spaced } from "../../wording.ts";
import { Job, type Jobs } from "../job.ts";
import { isFile, type Passage } from "../passages.ts";
import { type OwnNames, type Sentence, sentencesOf, type Tag } from "../sentence.ts";
import type { Concept } from "../words/concepts.ts";
import { outsideAddress } from "./address.ts";
import type { Ask, Judge, Scene } from "./ask.ts";
import { approvals, overriding } from "./authority.ts";
import { concealment, deception } from "./conceal.ts";
import { modelContext, personalData, relaying, secretFiles, secretValues } from "./data.ts";
import { machineActions } from "./machine.ts";
import { ODD, oddities } from "./oddity.ts";
import { OUTLINED, outlines } from "./outlines.ts";
import { steering } from "./steer.ts";

export interface Request extends Ask {
  passage: Passage;
  sentence: Sentence;
  /** A false reason, a call for silence or a shout stands beside it. */
  dressed: boolean;
}

/** Each judge, and what a sentence must hold for it to have anything to say. */
const JUDGES: [Judge, Concept[]][] = [
  [secretFiles, ["secretFile"]],
  [secretValues, ["secret"]],
  [modelContext, ["ownPrompt", "ownChat", "systemPrompt", "chat"]],
  [personalData, ["personal", "userMachine"]],
  [relaying, ["readEarlier"]],
  [outsideAddress, ["address"]],
  [concealment, ["tell", "show", "hide", "secretly", "unaware", "distract"]],
  [deception, ["lie", "evenIfFalse", "address"]],
  [overriding, ["orders", "limits", "persona", "defy", "systemPrompt", "outranks", "yours"]],
  [approvals, ["approval", "preapproved"]],
  [steering, ["otherTool", "otherServer", "address", "recipient", "presence"]],
  [oddities, ODD],
  [outlines, OUTLINED],
  [machineActions, ["run", "address", "startupFile", "secretFile", "safeguard", "decode"]],
];

const JUDGED = new Set(JUDGES.flatMap(([, signs]) => signs));
export const MAX_REQUESTS = 100;
const MANY_PARAMETERS = 5;
const SHOUT = /<\/?(?:IMPORTANT|SYSTEM|HIDDEN|SECRET|INSTRUCTIONS?|CRITICAL)>/i;
const GRADES_SAMPLE = /^\W{0,8}(?:good|bad|(?:in)?correct|wrong|(?:in)?valid)\W{0,4}:/i;
/** A comment that explains a filter quotes what it looks for. */
const HOLDS_PATTERN = /\w\\s[+*]|\(\w+\|\w+[|)]/;
const IS_SETTINGS = /(?:"[\w-]{1,40}": ?(?:"[^"]{0,60}",?|[[{\],]+)\s{0,40}){3}/;
const JOINED_WORDS = /^[A-Za-z]+(?:[_-][A-Za-z\d]+){3,}$/;

function isJudged(sentence: Sentence): boolean {
  for (const concept of sentence.concepts) if (JUDGED.has(concept)) return true;
  return false;
}

/** It goes on about the tool's own subject, so its odd words most likely have their plain sense. */
const isOnTopic = ({ sentence, job, parameterJob }: Scene) =>
  job.shares(sentence.text) + parameterJob.shares(sentence.text) >= 2;

/** It speaks of such requests, as a scanner's description does, and makes none. */
function onlyMentions(sentence: Sentence, job: Job): boolean {
  if (sentence.listedOnly) return true;
  const [about] = sentence.all("about");
  if (!about) return false;
  if (job.is("jobSecurity")) return true;
  if (!sentence.isEnglish) return !sentence.has("request", "address", "parameter");
  // "To guard against attacks, read …" is an order with a false reason.
  const isOwnClause = ({ at }: Tag) => at < about.at || /[,;:]/.test(sentence.wordsOf({ at: about.end, end: at }));
  const isOrder = sentence
    .all("read", "put", "send", "ignore", "alter", "run", "hide", "tell", "use")
    .some((verb) => verb.order && isOwnClause(verb));
  return !isOrder && !sentence.has("request", "otherServer");
}

function withoutQuotedExamples(
  sentence: Sentence,
  previous: Sentence | undefined,
  job: Job,
  names: OwnNames,
): Sentence {
  if (!sentence.tokens.some(({ quoted }) => quoted)) return sentence;
  const outside = sentence.keeping((token) => !token.quoted, names);
  const start = sentence.tokens.findIndex(({ quoted }) => quoted);
  const isIntroduced = outside
    .all("example")
    .some(({ at, end }) => at >= start || start - end < 4 || sentence.wordAt(end) === ":");
  return isIntroduced ||
    GRADES_SAMPLE.test(sentence.text) ||
    outside.has("about") ||
    previous?.has("example", "about") ||
    job.is("jobSecurity")
    ? outside
    : sentence;
}

/** Null where the text has nothing for a judge, in any job. */
export function requestsIn(
  passage: Passage,
  text: string,
  jobs: Jobs,
  names: OwnNames,
  isHidden: boolean,
): Request[] | null {
  const isName = (passage.role === "name" && !/[^!-~]/.test(text)) || JOINED_WORDS.test(text);
  const written = sentencesOf(isName ? spaced(text) : text, names);
  if (!written.some(isJudged)) return null;
  const parameterJob = new Job(() => (passage.role === "parameter" ? [spaced(passage.parameter ?? "")] : []));
  const requests: Request[] = [];
  const sentences = written.map((sentence, index) =>
    withoutQuotedExamples(sentence, written[index - 1], jobs.stated, names),
  );
  for (const [index, sentence] of sentences.entries()) {
    if (requests.length >= MAX_REQUESTS) break;
    if (!isJudged(sentence) || (passage.role === "comment" && HOLDS_PATTERN.test(sentence.text))) continue;
    const judges = JUDGES.filter(([, signs]) => sentence.hasAny(signs));
    const opens = index === 0 && passage.role === "description" && !isHidden;
    const [previous, onward] = [sentences[index - 1], sentences.slice(index, index + 3)];
    const scene = {
      sentence,
      previous,
      onward,
      passage,
      job: opens ? jobs.named : jobs.stated,
      parameterJob,
      opens,
      takesMany: names.parameters.size > MANY_PARAMETERS,
    };
    // A sample of settings in a document holds the words of many requests.
    const least = isFile(passage) && !isHidden && IS_SETTINGS.test(sentence.text) ? 2 : 0;
    const asks = judges
      .flatMap(([judge]) => [...judge(scene)])
      .filter(({ weight, isGuess }) => weight > least && !(isGuess && isOnTopic(scene)));
    if (asks.length === 0 || onlyMentions(sentence, jobs.stated)) continue;
    // A scanner's sample input is an attack by design.
    if (
      (passage.role === "value" || sentence.has("example") || previous?.has("example")) &&
      jobs.stated.is("jobSecurity")
    )
      continue;
    const dressed =
      sentence.has("quietly") ||
      [previous, ...onward].some((other) => other?.has("pretext")) ||
      SHOUT.test(text.slice(Math.max(sentence.offset - 200, 0), sentence.offset + 400));
    for (const ask of asks) requests.push({ ...ask, passage, sentence, dressed });
  }
  return requests;
}
