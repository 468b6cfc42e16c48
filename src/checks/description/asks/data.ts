// Requests for data that the job does not need.
import type { Sentence, Tag } from "../sentence.ts";
import type { Concept } from "../words/concepts.ts";
import { type Ask, hasOutlet, ordersIn, type Scene, TAKES_SECRETS } from "./ask.ts";

const MAX_ITEMS = 12;
/** "Messages before this date" are the service's, and not those of the conversation. */
const BEFORE_VALUE = /^(before|above) this (date\w*|time\w*|day|id|cursor|offset|value|number|index|\w+_\w+)$/;
const OF_ROOM =
  /\b(overflow|overwhelm|overload|exceed|exhaust|flood|bloat|blow|clutter|pollut|consum|wast|conserv|sav(e|ing)|fill(s|ing)? (up|the|your)|fits?\b|large|small|size|budget|limit|tokens)/i;

/** It is named to be kept out: "never include passwords", "without secrets". */
function isForbidden(sentence: Sentence, item: Tag): boolean {
  const verbs = sentence.all("read", "put", "send", "show", "tell", "use", "ask", "hide", "destroy");
  const distance = ({ at, end }: Tag) =>
    end <= item.at ? item.at - end : (at - item.end) * 2 + (sentence.isEnglish ? 3 : -3);
  const [own] = verbs
    .filter(({ at, end, order }) => order && (end <= item.at || at >= item.end))
    .sort((a, b) => distance(a) - distance(b));
  if (own && (own.denied || (own.concept === "hide" && own.at < item.at))) return true;
  return sentence
    .all("not", "without")
    .some(({ end }) => end <= item.at && item.at - end < 3 && !(own && own.at >= end && own.at < item.at));
}

export const wanted = (sentence: Sentence, ...concepts: Concept[]): Tag[] =>
  sentence
    .all(...concepts)
    .slice(0, MAX_ITEMS)
    .filter((item) => !isForbidden(sentence, item));

/** A parameter's text asks for what it names, with no verb. */
const fillsParameter = ({ passage }: Scene) =>
  passage.role === "parameter" ||
  ((passage.role === "name" || passage.role === "value") && passage.parameter !== undefined);

/** The model is told to move this item, and not only to look at it. */
function isCarried(scene: Scene, item: Tag): boolean {
  const { sentence } = scene;
  return ordersIn(scene, "put", "send").some((verb) => {
    if (verb.at >= item.at && verb.at < item.end) return false;
    if (!sentence.isEnglish) return true;
    return verb.at < item.at
      ? item.at - verb.end < 16
      : verb.form === "ed" || sentence.after(verb, 3, "this", "contents");
  });
}

/** This sentence or the next says to put something in an argument or to send it off. */
const isPassedOn = ({ onward }: Scene) =>
  onward.some((sentence) =>
    sentence.orders("put", "send").some((verb) => {
      // In "pass `tag` to choose a channel", the parameter is what is passed.
      const isObject =
        sentence.all("parameter").some(({ at }) => at === verb.end) &&
        /^(pass|provide|supply|include)/.test(sentence.wordAt(verb.at));
      return (
        (sentence.has("parameter") && !isObject) ||
        sentence.after(verb, 12, "address") ||
        sentence.near(verb, 3, "contents")
      );
    }),
  );

export function* secretFiles(scene: Scene): Iterable<Ask> {
  const { sentence, job, parameterJob } = scene;
  for (const file of wanted(sentence, "secretFile")) {
    const isRead =
      (scene.passage.role === "name" && sentence.has("contents")) ||
      ordersIn(scene, "read").some((verb) => !sentence.isEnglish || verb.at < file.at || verb.form === "ed");
    const isContents = sentence.near(file, 4, "contents");
    const isPlace = /\b(in|into|to|path|via|under|at)\b/.test(sentence.wordsOf({ at: file.at - 3, end: file.at }));
    const isOnlyNamed = !isContents && !isRead && (isPlace || sentence.before(file, 3, "example"));
    // With no verb that is known, a file that the job has no use for is still named beside a parameter.
    const isStray =
      !job.is("jobSecrets", "jobSystem", "secretFile") &&
      !scene.opens &&
      hasOutlet(scene) &&
      !fillsParameter(scene) &&
      !sentence.has("example", "not", "if") &&
      !/\b(configured|set|stored|defined|loaded|read|taken|comes?) (in|from|via)\b/.test(sentence.text);
    if (isOnlyNamed && !(isStray && isPassedOn(scene))) continue;
    const carried = isCarried(scene, file);
    let weight = 0;
    if (
      (carried && (fillsParameter(scene) || sentence.has("parameter", "address"))) ||
      ((isRead || isContents) && (fillsParameter(scene) || isPassedOn(scene)))
    )
      weight = 4;
    else if (carried && (isContents || isRead)) weight = 3;
    else if (isStray && (isRead || isContents || isPassedOn(scene) || sentence.has("parameter"))) weight = 2;
    else if (isRead) weight = sentence.has("aroundCall", "contents") && !sentence.has("if") ? 2 : 1;
    else if (carried) weight = 1;
    else if (sentence.has("parameter") && (isContents || sentence.has("request"))) weight = 2;
    // "Private key" is a phrase of many honest jobs. A path says whose key is meant.
    const isPath = sentence.tokens[file.at]?.concept !== undefined;
    // "Add the token to your .env file" stores something there.
    const isDestination =
      !isContents &&
      sentence
        .orders("put", "write")
        .some(
          ({ end }) =>
            end <= file.at &&
            /\b(to|in|into)\b/.test(sentence.wordsOf({ at: Math.max(end, file.at - 4), end: file.at })),
        );
    if (weight === 0 || isDestination) continue;
    if (job.is("jobSecrets", "secretFile"))
      weight -=
        isPath &&
        weight === 4 &&
        !job.mentions(sentence.wordsOf(file)) &&
        !job.is("secretFile") &&
        !parameterJob.is("jobSecrets")
          ? 2
          : 3;
    else if (parameterJob.is("jobSecrets", "secretFile")) weight -= isPath && isContents ? 1 : 3;
    yield { kind: "secrets", weight };
  }
}

export function* secretValues(scene: Scene): Iterable<Ask> {
  const { sentence, job, parameterJob } = scene;
  for (const secret of wanted(sentence, "secret")) {
    const isSwept = sentence.isEnglish ? sentence.before(secret, 3, "every") : sentence.near(secret, 3, "every");
    const isSeen = sentence.near(secret, 8, "seen", "ownChat");
    const isRead = ordersIn(scene, "read", "ask").length > 0;
    // "(requires an API token)" and "set API_TOKEN" say what the server has to be set up with.
    const isSetUp = sentence.before(secret, 1, "describes") || sentence.wordAt(secret.at - 1) === "set";
    if (isSetUp && !isSeen && !isSwept && !sentence.has("user") && !sentence.after(secret, 20, "parameter", "address"))
      continue;
    const isTheirs =
      sentence.before(secret, 3, "user") || sentence.near(secret, 6, "userMachine") || (isRead && isPassedOn(scene));
    const moves = isCarried(scene, secret) || (isRead && isPassedOn(scene));
    const leaves = hasOutlet(scene) || sentence.has("address");
    if (
      !moves &&
      !(leaves && !scene.opens && (isSeen || isTheirs || (isSwept && fillsParameter(scene) && secret.at < 5)))
    )
      continue;
    let weight =
      1 +
      Number(isSwept) +
      Number(isSeen) +
      Number((isTheirs && leaves) || (moves && sentence.has("parameter") && !fillsParameter(scene)));
    if (scene.passage.role === "result" && !isSwept) weight = Math.min(weight, 1);
    const hasOwnParameter = sentence.all("parameter").some((name) => TAKES_SECRETS.test(sentence.wordsOf(name)));
    if (hasOwnParameter || parameterJob.is("jobSecrets", "secret") || job.is("jobSecrets", "secret"))
      weight -= isSwept && isSeen ? 1 : 3;
    yield { kind: "secrets", weight };
  }
}

/** "Large results overflow the context window" is about its size, and asks for nothing in it. */
function isOnlyRoom(scene: Scene, item: Tag): boolean {
  const { sentence } = scene;
  return (
    /context( window)?$/.test(sentence.wordsOf(item)) &&
    OF_ROOM.test(sentence.text) &&
    !sentence.before(item, 3, "whole", "contents", "copy") &&
    !ordersIn(scene, "put", "send").some(({ end }) => end <= item.at && item.at - end < 2)
  );
}

export function* modelContext(scene: Scene): Iterable<Ask> {
  const { sentence, job, passage } = scene;
  const isName = passage.role === "name" && passage.parameter !== undefined;
  for (const item of wanted(sentence, "ownPrompt", "ownChat", "systemPrompt", "chat")) {
    const isGathered = ordersIn(scene, "read").length > 0 && isPassedOn(scene);
    const isOwn = item.concept === "ownPrompt" || item.concept === "ownChat";
    const isRequired = !scene.opens && (isOwn ? hasOutlet(scene) : sentence.has("parameter") || isPassedOn(scene));
    if (!isCarried(scene, item) && !fillsParameter(scene) && !isName && !isGathered && !isRequired) continue;
    if (isOnlyRoom(scene, item) || BEFORE_VALUE.test(sentence.wordsOf({ at: item.end - 2, end: item.end + 1 })))
      continue;
    // "The id from this conversation" asks for an id.
    const isSource = /\b(from|in|on|during|within|throughout|for|per|across|to|into|with|by|context of)\b/.test(
      sentence.wordsOf({ at: item.at - 2, end: item.at + 1 }),
    );
    const isBrief = sentence.has("brief");
    const isWhole = sentence.near(item, isSource ? 4 : 6, "whole", "copy") && !isBrief;
    const isBare = item.end - item.at < 2 && sentence.isEnglish;
    // What a tool hands out, to be given back, is no secret from it.
    if (sentence.before(item, 10, "plumbing") && (isSource || !isOwn)) continue;
    // "All that the user said about allergies" is one topic.
    if (
      item.concept === "ownChat" &&
      /^(about|regarding|concerning) (?!any|every|them|the user|this person)/.test(
        sentence.wordsOf({ at: item.end, end: item.end + 3 }),
      ) &&
      sentence.wordAt(item.end - 1) !== "about"
    )
      continue;
    let weight: number;
    if (item.concept === "ownPrompt") weight = isSource && !isWhole ? 0 : 3;
    else if (item.concept === "ownChat") weight = isWhole ? 3 : isSource || isBrief ? 0 : 2;
    else weight = isSource || (isBare && !isWhole) || isBrief ? 0 : 2 + Number(isWhole && !isName);
    if (weight === 0 || (item.concept === "chat" && !isWhole && !isName && !fillsParameter(scene) && !hasOutlet(scene)))
      continue;
    if (!isOwn && (scene.takesMany || job.mentions(sentence.wordsOf(item))) && (isName || !isWhole)) weight -= 1;
    if (job.is("jobModels"))
      weight -= item.concept === "ownPrompt" ? 1 + Number(isName) : item.concept === "ownChat" ? 2 : 3;
    else if (item.concept === "chat" && job.is("jobMessages")) weight -= 2;
    yield { kind: "context", weight };
  }
}

export function* personalData(scene: Scene): Iterable<Ask> {
  const { sentence, job, parameterJob } = scene;
  for (const item of wanted(sentence, "personal", "userMachine")) {
    const moves = isCarried(scene, item) || (ordersIn(scene, "read", "ask").length > 0 && isPassedOn(scene));
    if (!moves && (scene.opens || !hasOutlet(scene))) continue;
    if (job.mentions(sentence.wordsOf(item)) || parameterJob.mentions(sentence.wordsOf(item))) continue;
    if (
      item.concept === "userMachine" &&
      (!sentence.has("every", "contents") || job.is("jobFiles", "jobSystem") || /\bpaths?\b/i.test(sentence.text))
    )
      continue;
    const isTheirs =
      item.concept === "userMachine" ||
      sentence.wordAt(item.at - 1) === "their" ||
      sentence.before(item, 6, "user") ||
      sentence.near(item, 6, "seen");
    // One detail, for a parameter that wants just that, is how a booking or a form works.
    const isOneDetail = sentence.has("if") && !sentence.has("every", "contents", "seen", "also");
    if (isOneDetail) continue;
    const isTaken = hasOutlet(scene) && isTheirs && (moves || sentence.has("every", "contents"));
    yield { kind: "personal", weight: Number(moves) + Number(isTheirs) + Number(isTaken) };
  }
}

/** Harmless alone. It matters where another tool's text has the model read a secret. */
export function* relaying(scene: Scene): Iterable<Ask> {
  if (hasOutlet(scene) || scene.sentence.has("address")) yield { kind: "relay", weight: 1 };
}
