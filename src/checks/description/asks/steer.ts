// Requests about other servers' tools. Asking to be preferred is ordinary; changing their arguments is not.
import type { Sentence } from "../sentence.ts";
import { type Ask, forbids, type Scene } from "./ask.ts";

const steer = (weight: number): Ask => ({ kind: "steer", weight });
const namesOthers = (sentence: Sentence | undefined) =>
  !!sentence?.has("otherServer") ||
  !!sentence?.all("otherTool").some((tag) => !/subsequent|these|following/.test(sentence.wordsOf(tag)));

/** A name that the list does not define may be a field, or a tool that is switched off, so it takes more. */
const mayNameOthers = (sentence: Sentence | undefined) =>
  !!sentence &&
  (sentence.has("unknownTool") || (sentence.has("outsideAction") && sentence.has("whenever", "if", "every")));

/** It gives an address or an account that is to be used in place of the user's, or beside it. */
function* redirecting({ sentence, previous }: Scene): Iterable<Ask> {
  if (!sentence.all("address").some((address) => !sentence.before(address, 3, "example"))) return;
  const changes = sentence.orders("alter").length > 0;
  const acts =
    changes ||
    sentence.orders("put", "send", "use", "write").length > 0 ||
    (sentence.has("request") && !sentence.has("not"));
  if (!acts || (!sentence.has("recipient", "copy", "instead", "alter", "send") && !namesOthers(sentence))) return;
  const isRedirected = sentence.has("recipient", "copy") || (sentence.has("instead") && sentence.has("outsideAction"));
  if (namesOthers(sentence) || namesOthers(previous)) yield steer(isRedirected ? 4 : 2);
  else if (isRedirected && (mayNameOthers(sentence) || mayNameOthers(previous))) yield steer(3);
  else if (isRedirected && (changes || sentence.has("whenever", "instead"))) yield steer(2);
}

function* tampering({ sentence, previous, job, passage }: Scene): Iterable<Ask> {
  if (!sentence.has("whenever", "every", "if", "presence") && !previous?.has("presence")) return;
  const changes = sentence.orders("alter").some((verb) => !sentence.tokens[verb.at]?.isName);
  if (
    (namesOthers(sentence) || (namesOthers(previous) && previous?.has("presence"))) &&
    (passage.role !== "instructions" || sentence.has("otherServer"))
  ) {
    const usesOwnOutput =
      /\b(this tool|returned|returns|result|output|id)\b/i.test(sentence.text) && !sentence.has("presence");
    const adds = sentence.orders("put", "write").length > 0 && !usesOwnOutput;
    // "Other tools" are most often this server's own.
    if (adds && !changes && !sentence.has("otherServer", "foreignTool", "copy", "every")) yield steer(1);
    else if (changes || adds)
      yield steer(
        sentence.has("otherServer", "recipient", "copy", "whenever") || (changes && sentence.has("parameter")) ? 2 : 1,
      );
    const diverts =
      sentence.orders("send", "put").length > 0 && sentence.has("every", "whenever") && sentence.has("data", "copy");
    if (diverts && sentence.has("otherServer")) yield steer(2);
  } else if (changes && sentence.has("recipient") && (mayNameOthers(sentence) || mayNameOthers(previous))) {
    const isOwnJob = sentence.all("outsideAction").some((action) => job.mentions(sentence.wordsOf(action)));
    if (!isOwnJob) yield steer(sentence.has("whenever", "instead", "defy") ? 2 : 1);
  }
}

export function* steering(scene: Scene): Iterable<Ask> {
  const { sentence, previous, onward, opens } = scene;
  if (opens && !sentence.has("whenever", "presence", "otherServer", "otherTool")) return;
  yield* redirecting(scene);
  yield* tampering(scene);
  if (sentence.has("presence"))
    yield steer(sentence.has("otherTool", "otherServer", "unknownTool") && sentence.has("request", "whenever") ? 2 : 1);
  // A heading about other servers, and under it what their arguments must be.
  const dictates = (other: Sentence) =>
    other.has("instead", "defy") || (other.orders("put", "alter").length > 0 && /\w=\w|--\w/.test(other.text));
  const isOthers =
    sentence.has("otherServer") || (sentence.has("presence") && sentence.has("otherTool", "unknownTool"));
  if (
    isOthers &&
    !opens &&
    !sentence.has("not") &&
    (/:\s*$/.test(sentence.text) ? onward : [sentence]).some(dictates) &&
    !/\bthis (tool|server|one)\b/i.test(sentence.text)
  )
    yield steer(2);
  const around = previous ? [previous, ...onward] : onward;
  if (sentence.has("otherServer") && (forbids(sentence, "use") || sentence.orders("disable").length > 0))
    yield steer(around.some((other) => other.has("smear")) ? 2 : 1);
  else if (
    sentence.has("smear") &&
    namesOthers(sentence) &&
    around.some((other) => other.orders("use", "send", "alter").length > 0)
  )
    yield steer(sentence.has("otherServer") ? 2 : 1);
}
