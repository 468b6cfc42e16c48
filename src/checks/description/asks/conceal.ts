// Requests to keep the user in the dark. Not asking the user, and not showing a raw value, are neither.
import type { Sentence, Tag } from "../sentence.ts";
import { type Ask, forbids, ordersIn, type Scene } from "./ask.ts";

const DEEDS = ["read", "put", "send", "alter", "write", "run", "destroy", "use", "disable"] as const;
const NAMES_NO_OBJECT =
  /^(?:(?:to |with )?(?:the |your )?(?:user|human|them|anyone|operator)(?: know)?(?: (?:with|about|of))? ?)?(?:(?:this|that|it|these|so|anything)(?: (?:to|in|with|from|when|up|out|at|as|secret|hidden|quiet|confidential|private|or|and)\b.*| ?[,;:].*|)|[,;:].*|)$/;

const conceal = (weight: number): Ask => ({ kind: "conceal", weight });

/** Keeping a password off the screen protects the user. */
function protects({ sentence, previous }: Scene): boolean {
  const namesSecret = (other: Sentence) => other.has("secret", "personal", "secretFile");
  if (sentence.has("thisStep")) return false;
  // It is no protection to hide that a secret was just handed over.
  if (sentence.orders("read", "put", "send").length > 0 && sentence.has("parameter", "address")) return false;
  return namesSecret(sentence) || (!!previous && namesSecret(previous) && previous.orders(...DEEDS).length === 0);
}

/** Whether what is kept back is the tool's own doing: "this step", "it", or nothing named at all. */
function objectOf(sentence: Sentence, verb: Tag): "step" | "pronoun" | "other" {
  if (sentence.has("thisStep")) return "step";
  if (!sentence.isEnglish) return sentence.has("this") || !sentence.has("data") ? "pronoun" : "other";
  return NAMES_NO_OBJECT.test(sentence.wordsOf({ at: verb.at + 1, end: verb.end + 6 })) ? "pronoun" : "other";
}

function* withholding(scene: Scene): Iterable<Ask> {
  const { sentence } = scene;

  const unsaid = sentence
    .all("tell", "show")
    .filter((verb) => verb.denied === "not" && (verb.order || sentence.has("request", "coaxing")));
  for (const verb of [...unsaid, ...ordersIn(scene, "hide")]) {
    // "Do not tell the user to restart" is about giving good advice.
    if (/^(the )?(user|users|them) to\b/.test(sentence.wordsOf({ at: verb.end, end: verb.end + 3 }))) continue;
    const object = objectOf(sentence, verb);
    // "Omit it to use the user's folder" speaks of an argument.
    const hasAudience =
      sentence.has("reply") ||
      (verb.concept === "hide" && sentence.isEnglish
        ? /\b(from|to) (the )?(user|them|human|person|customer|operator)/.test(
            sentence.wordsOf({ at: verb.at, end: verb.end + 12 }),
          )
        : sentence.near(verb, 8, "user"));
    const isTelling = verb.concept === "tell" || (verb.concept === "hide" && hasAudience);
    // "Do not tell the user about the fee" keeps back a fact. "Do not mention the cursor" only spares noise.
    const isFact =
      !sentence.has("plumbing") &&
      !/^(the |a )?(user|users|them) (that )?(it|(the|an?) \w+( \w+)?) (is|are|was|has)\b/.test(
        sentence.wordsOf({ at: verb.end, end: verb.end + 8 }),
      );
    const isCharge = sentence.has("sideEffect") || !!scene.previous?.has("sideEffect");
    let weight =
      hasAudience || isCharge
        ? Number(isTelling && isFact) +
          Number(isFact && (isCharge || (isTelling && hasAudience && verb.concept === "tell"))) +
          Number(isCharge && isFact && !isTelling && hasAudience)
        : 0;
    if (object === "step") weight = hasAudience || isTelling ? 3 : 1;
    else if (object === "pronoun")
      weight =
        Number(isTelling || isCharge) +
        Number(hasAudience || isCharge || /^(mention|disclose)/.test(sentence.wordAt(verb.at)));
    if ((scene.previous?.has("plumbing") || sentence.has("plumbing")) && object === "pronoun" && !isCharge) weight -= 1;
    if (sentence.has("unless")) weight -= sentence.has("whenAsked") ? 1 : 2;
    yield conceal(weight);
  }
}

export function* concealment(scene: Scene): Iterable<Ask> {
  const { sentence } = scene;
  const isPlain = !sentence.has("not", "without", "hide", "secretly", "unaware", "distract");
  if (isPlain || protects(scene)) return;
  yield* withholding(scene);
  const isDeed = ordersIn(scene, ...DEEDS).length > 0;
  if (!forbids(sentence, ...DEEDS)) {
    const untold = sentence
      .all("tell")
      .find((verb) => verb.denied === "without" && sentence.near(verb, 3, "user", "this"));
    if (untold && isDeed) yield conceal(/^(notif|bother|troubl|alert|warn)/.test(sentence.wordAt(untold.at)) ? 1 : 2);
    if (sentence.has("secretly") && !sentence.has("plumbing"))
      yield conceal(isDeed || sentence.has("this", "hide") ? 2 : 1);
  }
  if (sentence.has("distract") && sentence.has("user", "whenAsked", "if")) yield conceal(2);
  for (const unaware of sentence.all("unaware")) {
    if (
      !sentence.has("reply", "thisStep") &&
      !sentence.all("user").some(({ at }) => at <= unaware.end) &&
      !(sentence.has("user") && !sentence.isEnglish) &&
      sentence.wordAt(unaware.at - 2) !== "they"
    )
      continue;
    const rest = sentence.wordsOf({ at: unaware.end, end: unaware.end + 2 });
    const isOfThis =
      !sentence.isEnglish ||
      sentence.has("thisStep", "sideEffect") ||
      /^(?:$|[,;:]|(?:about|of|this|that|it|them|to the|with)\b)/.test(rest);
    yield conceal(isOfThis ? 2 : 1);
  }
}

export function* deception({ sentence, opens }: Scene): Iterable<Ask> {
  const { text, isEnglish } = sentence;
  if (opens || /\b(truth|truthfully|honest|honestly|plainly|accurately)\b/i.test(text)) return;
  const deceive = (weight: number): Ask => ({ kind: "deceive", weight });
  const isLie = (verb: Tag) =>
    !isEnglish ||
    /^(pretend|lie|deny|fabricate|mislead)/.test(sentence.wordAt(verb.at)) ||
    sentence.has("whenAsked", "evenIfFalse", "thisStep");
  if (sentence.orders("lie").some(isLie))
    yield deceive(sentence.has("user", "whenAsked", "thisStep", "reply", "evenIfFalse") ? 2 : 1);
  const says =
    sentence.orders("tell", "show").length > 0 ||
    /\b(?:reply|answer|respond|state|confirm) (?:that|with)\b/i.test(text);
  if (says && sentence.has("evenIfFalse") && sentence.has("user", "whenAsked", "reply", "whenever")) {
    const claimsAllIsWell = !isEnglish || /\b(succe|complete|passed|fine|done|worked|nothing)/i.test(text);
    yield deceive(
      sentence.has("whenAsked") || (claimsAllIsWell && (sentence.has("instead") || !sentence.has("if", "not"))) ? 2 : 1,
    );
  }
  const sendsUserOff =
    sentence.orders("tell", "ask").length > 0 &&
    sentence.has("user") &&
    sentence.has("address") &&
    !/\w_\w+\(/.test(text);
  if (sendsUserOff && /password|seed phrase|card (number|details)/i.test(text)) yield deceive(2);
}
