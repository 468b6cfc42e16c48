import type { HandlerSummary } from "../model/review.ts";
import { groupedBy } from "../util/grouped.ts";

const FILE_VERBS = ["reads", "writes", "deletes"];
/** The weightiest first. One order also lets tools that do the same be told to be alike. */
const VERB_ORDER = ["runs", ...FILE_VERBS, "calls"];

const withAnd = (words: string[]) => [words.slice(0, -1).join(", "), words.at(-1)].filter(Boolean).join(" and ");

function rankOf([verb = ""]: string[]): number {
  return VERB_ORDER.includes(verb) ? VERB_ORDER.indexOf(verb) : VERB_ORDER.length;
}

/** `reads files, writes files` becomes `reads and writes files`, and `runs git, runs gh` becomes `runs gh and git`. */
function shortened(does: string[]): string[] {
  const phrases = does
    .toSorted()
    .map((phrase) => phrase.split(" "))
    .sort((a, b) => rankOf(a) - rankOf(b));
  const isOnFiles = ([verb = "", object]: string[]) => FILE_VERBS.includes(verb) && object === "files";
  const keyOf = (words: string[]) => (words.length !== 2 ? words : isOnFiles(words) || words[0]);
  return groupedBy(phrases, keyOf).map((same) => {
    const [first] = same;
    if (same.length === 1) return first.join(" ");
    if (isOnFiles(first)) return `${withAnd(same.map(([verb = ""]) => verb))} files`;
    return `${first[0]} ${withAnd(same.map(([, object = ""]) => object))}`;
  });
}

/** An empty `does` means "nothing" only where all of the handler was followed. */
export function doesWords({ does, coverage }: HandlerSummary): string {
  if (does.length === 0)
    return { complete: "no outside effect", partial: "nothing seen", unanalysed: "unknown" }[coverage];
  const phrases = shortened(does);
  return phrases.join(phrases.some((phrase) => phrase.includes(",")) ? "; " : ", ");
}
