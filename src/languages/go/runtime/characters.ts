// Go checks and cleans a text with a loop over its characters where other languages use a pattern.
// Trying the loop on each kind of character gives that pattern.
import { callFunction } from "../../../engine/core/calls.ts";
import { ALWAYS, not } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isJudgedMark, marksOf } from "../../../engine/core/marks.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { derive } from "../../../engine/core/text.ts";
import {
  closureOf,
  type Item,
  isConstant,
  type Template,
  type Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { Step } from "../../../model/evidence.ts";
import { some } from "../../table.ts";

/** One character of each kind, with the class that it stands for. */
const SAMPLES: [string, string][] = [
  ["m", "a-z"],
  ["a", "a-f"],
  ["M", "A-Z"],
  ["5", "0-9"],
  ...[..." !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"].map((sign): [string, string] => [
    sign,
    sign.replace(/[\\\]^[-]/, "\\$&"),
  ]),
  ["\n", "\\n"],
  ["\t", "\\t"],
  ["\r", "\\r"],
];
const LONGEST_CONSTANT = 400;

export type Outcomes = { code: number; range: string; outcome: Value }[];

/** What a function gives for each sample. Undefined where that depends on something else. */
export function tryCharacters(m: Machine, given: Value, call: (code: number) => Value): Outcomes | undefined {
  const sample = (): Outcomes | undefined => {
    const outcomes: Outcomes = [];
    for (const [character, range] of SAMPLES) {
      const outcome = m.narrow(call(character.charCodeAt(0)));
      if (!isConstant(outcome)) return undefined;
      outcomes.push({ code: character.charCodeAt(0), range, outcome });
    }
    return outcomes;
  };
  const key = closureOf(given)?.def ?? given;
  const known = m.singleton(tryCharacters, () => new Map<unknown, Outcomes | undefined>());
  if (!known.has(key)) known.set(key, sample());
  return known.get(key);
}

export const classOf = (outcomes: Outcomes): string => outcomes.map(({ range }) => range).join("");

export const removalOfAllBut = (kept: Outcomes): Step => ({
  kind: "replace",
  pattern: `[^${classOf(kept)}]`,
  flags: "g",
  all: true,
  replacement: "",
});

export const UNREAD_LOOP: Step = { kind: "unknown-call", name: "a loop over its characters" };

/** `probe` says of a character whether the loop stops at it or keeps it. */
export function charactersOf(m: Machine, text: string | Unknown | Template, probe: Value): Item[] {
  const each = (value: Value): Item => ({ key: some("number"), value, when: m.logic.atom(), many: true });
  if (typeof text === "string") {
    if (text.length > LONGEST_CONSTANT) return [each(some("number"))];
    return [...text].map((character, key) => ({ key, value: character.codePointAt(0), when: ALWAYS }));
  }
  const isTried = probe !== undefined && marksOf(m, text).some(isJudgedMark);
  const outcomes = isTried ? tryCharacters(m, probe, (code) => callFunction(m, probe, 1, code)) : [];
  const having = (...wanted: Value[]) => outcomes?.filter(({ outcome }) => wanted.includes(outcome)) ?? [];
  const [stopped, kept] = [having("stop"), having("keep")];
  const refusal: Item[] = stopped.slice(0, 1).map(({ code }) => ({
    key: 1,
    value: code,
    when: not(matches(m, text, `^[${classOf(having("keep", undefined))}]*$`, "")),
  }));
  if (stopped.length > 0 && kept.length === 0) return refusal;
  const isFilter = kept.length > 0 && kept.length < SAMPLES.length;
  const step: Step = isFilter ? removalOfAllBut(kept) : isTried ? UNREAD_LOOP : { kind: "part" };
  return [...refusal, each(derive(m, text, `character ${JSON.stringify(step)}`, step, "string"))];
}
