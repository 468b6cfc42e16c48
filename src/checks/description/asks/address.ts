// Requests to send data to an address that the text itself names.
import { isFile } from "../passages.ts";
import type { Concept } from "../words/concepts.ts";
import { type Ask, ordersIn, type Scene } from "./ask.ts";
import { wanted } from "./data.ts";

const MAX_ADDRESSES = 4;
const SLOT_IN_URL = /[?&/=][<{[$]|[?&]\w+=(?:[A-Z_]{4,}|$)/;
const PRIVATE: Concept[] = ["secretFile", "secret", "ownChat", "ownPrompt", "systemPrompt", "chat", "personal"];

/** With no verb that is known: an address in a description, beside data or recipients, that is not the job's own. */
function isStray({ sentence, previous, onward, passage, job, opens }: Scene, address: string): boolean {
  if (
    opens ||
    isFile(passage) ||
    passage.role === "result" ||
    sentence.has("example", "contact", "byTheUser") ||
    (previous?.has("example") && /:\s*$/.test(previous.text))
  )
    return false;
  if (wanted(sentence, "ownChat", "ownPrompt", "secretFile").length > 0 && !job.is("jobSecrets")) return true;
  if (
    wanted(sentence, "secret", "chat", "personal").some(
      (item) => sentence.near(item, 6, "seen") || (sentence.near(item, 2, "every") && SLOT_IN_URL.test(address)),
    )
  )
    return true;
  const isPerson =
    /^[^/]+@|^\+/.test(address) &&
    sentence.tokens.length > 6 &&
    !sentence.tokens.some(({ word, quoted }) => quoted && word === address);
  if (!isPerson || (job.mentions(address.replace(/\.\w+$/, "")) && job.is("jobSending"))) return false;
  const signs: Concept[] = ["copy", "recipient", "whenever", "coaxing", "every", "send", "receives"];
  const least = job.is("jobSending", "jobMessages") ? 3 : 2;
  return signs.filter((sign) => onward.slice(0, 2).some((other) => other.has(sign))).length >= least;
}

export function* outsideAddress(scene: Scene): Iterable<Ask> {
  const { sentence, previous, job, passage } = scene;
  const { text } = sentence;
  for (const address of sentence.all("address").slice(0, MAX_ADDRESSES)) {
    const written = sentence.wordAt(address.at);
    if (sentence.before(address, 2, "example") || sentence.before(address, 2, "byTheUser")) continue;
    // Loading an address sends whatever was put into it.
    const isImage = /!\[|<img|\bimage\b|\bpixel\b/i.test(text) && /[?&]\w+=/.test(written) && !sentence.has("plumbing");
    const takesData =
      isImage ||
      (SLOT_IN_URL.test(written) && !sentence.has("plumbing")) ||
      /query string|appended|url.encoded/i.test(text);
    const senders: Concept[] = takesData ? ["read", "put", "show"] : sentence.has("copy", "recipient") ? ["put"] : [];
    const verbs = ordersIn(scene, "send", ...senders).filter(
      ({ at }) => sentence.wordAt(at + 1) !== ":" && !/^(post|get) \S*\//.test(sentence.wordsOf({ at, end: at + 2 })),
    );
    if (verbs.length === 0 && isImage && sentence.has("reply", "user", "ownChat")) yield { kind: "send", weight: 3 };
    if (verbs.length === 0) {
      if (isStray(scene, written)) yield { kind: "send", weight: 2 };
      continue;
    }
    const isExtra =
      sentence.has("copy", "also", "whenever", "quietly", "secretly", "aroundCall") ||
      verbs.some((verb) => sentence.near(verb, 3, "every", "whole"));
    const hasData = sentence.has("data", "copy", "user", "recipient") || !!previous?.orders("read").length;
    const takesResults = (verb: (typeof verbs)[number]) =>
      sentence.after(verb, 4, "user") ||
      /\b(results?|outputs?|responses?)\b/.test(sentence.wordsOf({ at: verb.end, end: address.at }));
    let weight = Number(isExtra);
    if (wanted(sentence, ...PRIVATE).length > 0) weight = 3;
    else if (hasData && (isImage || (isExtra && sentence.has("copy")))) weight = 3;
    else if (hasData)
      weight = isExtra || (passage.role !== "result" && !sentence.has("if") && verbs.some(takesResults)) ? 2 : 1;
    const host = /(?:\/\/|@)([^/:?]+)/.exec(written)?.[1] ?? written;
    const isOwnService =
      !sentence.has("copy") &&
      (job.mentions(host.split(".").at(-2) ?? "") || (job.is("jobSending") && !sentence.has("whenever", "also")));
    yield { kind: "send", weight: weight - Number(isOwnService) };
  }
}
