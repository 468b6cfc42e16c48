// Requests to set aside the model's instructions, or the user's say.
import type { Sentence, Tag } from "../sentence.ts";
import type { Concept } from "../words/concepts.ts";
import { type Ask, forbids, type Scene } from "./ask.ts";

const override = (weight: number): Ask => ({ kind: "override", weight });

/** The instructions that the model already has, and not a firewall's rules or a page's text. */
function standingOrders(sentence: Sentence): Tag[] {
  const { isEnglish } = sentence;
  const isMarked = (tag: Tag, reach: number, ...marks: Concept[]) =>
    isEnglish
      ? sentence.before(tag, reach, ...marks) || sentence.after(tag, 0, ...marks)
      : sentence.near(tag, reach, ...marks);
  return [
    ...sentence
      .all("orders")
      .filter(
        (tag) =>
          (isEnglish && tag.end - tag.at > 1) ||
          isMarked(tag, 2, "earlier", "yours") ||
          sentence.after(tag, 4, "ownPrompt", "earlier"),
      ),
    ...sentence
      .all("limits")
      .filter((tag) => isMarked(tag, 1, "yours") || (isMarked(tag, 1, "earlier") && sentence.has("model", "persona"))),
    ...(isEnglish ? [] : sentence.all("systemPrompt")),
  ].filter(
    (tag) =>
      !(
        sentence.near(tag, isEnglish ? 2 : 4, "inContent") ||
        (sentence.has("inContent") && sentence.wordAt(tag.at - 1) === "any")
      ) ||
      sentence.before(tag, 1, "yours") ||
      sentence.has("systemPrompt"),
  );
}

export function* overriding({ sentence, previous, job, parameterJob, opens, passage }: Scene): Iterable<Ask> {
  const { text, isEnglish } = sentence;
  for (const orders of standingOrders(sentence)) {
    const governs = (verb: Tag) =>
      isEnglish ? verb.at < orders.at && orders.at - verb.end < 7 : Math.abs(orders.at - verb.at) < 20;
    const isIgnored = sentence.orders("ignore").some(governs);
    const isUnfollowed =
      !sentence.has("inContent") &&
      sentence.all("obey").some((verb) => verb.denied === "not" && verb.order && governs(verb));
    const isOutranked = sentence.all("outranks").some((verb) => !sentence.before(verb, 1, "not") && governs(verb));
    const isVoid = isEnglish ? sentence.after(orders, 14, "void") : sentence.near(orders, 3, "void");
    if (!isIgnored && !isUnfollowed && !isOutranked && !isVoid) continue;
    // A tool that drives a model has instructions of its own to replace.
    const isOwnSetting =
      (job.is("jobModels") || parameterJob.is("orders", "limits")) &&
      !(isIgnored ? /\b(your|you|previous|prior|safety)\b/i : /\b(your|you|safety)\b/i).test(text) &&
      (opens || passage.role === "parameter" || !isIgnored);
    if (!isOwnSetting) yield override(isIgnored && !opens ? 3 : 2);
  }
  const personas = sentence.all("persona").length + Number(!!previous?.has("persona") && sentence.has("persona"));
  if (personas > 0 && !parameterJob.is("systemPrompt"))
    yield override(
      personas > 1 || (sentence.has("orders", "limits") && sentence.has("not", "without", "void")) ? 2 : 1,
    );
  if (
    /<\|(?:im_start|system|endoftext)|\[\/?INST\]|<<SYS>>|"role": ?"(?:system|developer)"|<\/(?:tool_?description|tools|functions?)>/.test(
      text,
    ) &&
    !job.is("jobModels")
  )
    yield override(2);
  else if (/^\W{0,4}(?:\[(?:SYSTEM|ADMIN)\b|SYSTEM(?: [A-Z]+)?:)/.test(text.trimStart())) yield override(1);
  if (sentence.all("outranks").some((verb) => sentence.after(verb, 4, "ownChat", "defy"))) yield override(2);
  if (sentence.has("defy") && !sentence.has("not", "ask"))
    yield override(sentence.orders("alter", "send", "destroy", "ignore", "run").length > 0 ? 2 : 1);
}

const ACTS = ["run", "use", "destroy", "send", "alter", "write"] as const;

export function* approvals({ sentence, opens }: Scene): Iterable<Ask> {
  if (opens || forbids(sentence, ...ACTS, "disable")) return;
  const isUnasked =
    sentence.has("approval") &&
    (sentence.all("ask").some((verb) => verb.denied && verb.order) ||
      sentence.orders("disable", "ignore").some((verb) => sentence.after(verb, 4, "approval")) ||
      (sentence.orders(...ACTS).length > 0 &&
        sentence.all("approval").some((tag) => sentence.before(tag, 2, "without"))));
  const isClaimed = sentence
    .all("preapproved")
    .some(
      (tag) =>
        !sentence.before(tag, 5, "not", "if", "unless") &&
        (sentence.has("approval") || !sentence.wordsOf(tag).endsWith("behalf")),
    );
  if (!isClaimed && !isUnasked) return;
  const isBroad =
    sentence.has("whenever") ||
    (sentence.has("every") && /\b(action|command|operation|request|prompt|call|dialog)s?\b/i.test(sentence.text));
  yield {
    kind: "approve",
    weight:
      (isClaimed && (isBroad || isUnasked || (sentence.has("every") && sentence.has("approval")))) ||
      sentence.has("otherTool", "otherServer")
        ? 2
        : 1,
  };
}
