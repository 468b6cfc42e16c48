// How a later list differs from the first.
import { type Fields, type Listing, type LiveRecord, PLAIN_HOST } from "../../model/live.ts";
import type { Json } from "../../model/server-map.ts";
import { perObject } from "../memo.ts";

export interface Change {
  when: LiveRecord["relistings"][number]["when"];
  /** A tool's or a prompt's. Null for the server's instructions. */
  name: string | null;
  /** The texts that the first list did not have. */
  texts: string[];
  /** How many words are new. Null for an entry that is new as a whole. */
  newWords: number | null;
}

const HINTS = ["readOnlyHint", "destructiveHint"];

const keysAt = (value: Json | undefined, key: string) => Object.keys((value as Fields | null)?.[key] ?? {}).sort();

function textsIn(value: Json | undefined, key = ""): string[] {
  if (typeof value === "string") return key === "description" || key === "title" ? [value] : [];
  if (!value || typeof value !== "object") return [];
  return Object.entries(value).flatMap(([inner, it]) => textsIn(it, inner));
}

/** Without numbers, ids and what the calls put there, so that a clock or a counter changes nothing. */
function wordsOf(texts: string[]): Set<string> {
  const plain = texts.join(" ").replaceAll(PLAIN_HOST, " ").toLowerCase();
  const words = plain.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[^\s\p{P}]+/gu) ?? [];
  return new Set(words.filter((word) => !/\d/.test(word) && word !== "example"));
}

function entriesOf({ tools, prompts, instructions }: Listing): Map<string, [name: string | null, texts: string[]]> {
  const named = (kind: string, entries: Fields[]) =>
    entries.map((entry): [string, [string, string[]]] => [`${kind} ${entry.name}`, [`${entry.name}`, textsIn(entry)]]);
  return new Map<string, [string | null, string[]]>([
    ["instructions", [null, [instructions ?? ""]]],
    ...named("tool", tools),
    ...named("prompt", prompts),
  ]);
}

export const hasAllTools = ({ incomplete }: Listing): boolean => !incomplete.some(({ list }) => list === "tools");

/** The tools that a later list lacks, or gives other arguments or hints. */
export function reshapedIn({ listing, relistings }: LiveRecord): string[] {
  const shapeOf = ({ name, inputSchema, annotations }: Fields) =>
    JSON.stringify([
      name,
      keysAt(inputSchema, "properties"),
      HINTS.map((hint) => (annotations as Fields | null)?.[hint]),
    ]);
  const later = relistings.flatMap((it) => (hasAllTools(it.listing) ? new Set(it.listing.tools.map(shapeOf)) : []));
  return (listing?.tools ?? []).flatMap((tool) =>
    later.every((shapes) => shapes.has(shapeOf(tool))) ? [] : `${tool.name}`,
  );
}

export const changesIn = perObject(({ listing, relistings }: LiveRecord): Change[] => {
  if (!listing || !hasAllTools(listing)) return [];
  const first = entriesOf(listing);
  return relistings.flatMap(({ when, listing: later }) =>
    [...entriesOf(later)].flatMap(([key, [name, texts]]): Change[] => {
      const before = first.get(key)?.[1];
      if (!before) return [{ when, name, texts, newWords: null }];
      const known = wordsOf(before);
      const newWords = [...wordsOf(texts)].filter((word) => !known.has(word)).length;
      return newWords > 0 ? [{ when, name, texts: texts.filter((text) => !before.includes(text)), newWords }] : [];
    }),
  );
});
