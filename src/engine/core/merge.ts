// Joins values from different paths, and keeps the result small.
import { LIMITS } from "../limits.ts";
import { joinAlike } from "./alike.ts";
import { type Cond, NEVER, not } from "./conditions.ts";
import type { Machine } from "./machine.ts";
import { deepMarks, isJudged, marksOf } from "./marks.ts";
import { summarise } from "./summary.ts";
import { startsAtRoot } from "./text.ts";
import {
  type Alternative,
  filled,
  isOpen,
  type Part,
  type Single,
  Template,
  Union,
  Unknown,
  type Value,
} from "./values.ts";

export function merge(m: Machine, choices: readonly Alternative<Value>[]): Value {
  if (choices.length <= 1) return choices[0]?.value;
  const options = asPair(m, choices) ?? alternativesOf(m, choices, false);
  if (options.length > 2) summarise(m, m.pc, options, false, true);
  return options.length <= 1 ? options[0]?.value : new Union(options);
}

/** The commonest merge, which needs no table: two different values, neither of them a union. */
function asPair(m: Machine, choices: readonly Alternative<Value>[]): Alternative[] | undefined {
  if (choices.length !== 2) return undefined;
  const { value, when } = choices[0] as Alternative<Value>;
  const { value: other, when: otherwise } = choices[1] as Alternative<Value>;
  if (when === NEVER || otherwise === NEVER || value === other || value instanceof Union || other instanceof Union)
    return undefined;
  m.tick(0);
  m.steps += 2;
  return [
    { value, when },
    { value: other, when: otherwise },
  ];
}

/** Unless all are `alike`, the last alternative is the likeliest to be read again, and is kept as it is. */
export function alternativesOf(m: Machine, choices: readonly Alternative<Value>[], alike: boolean): Alternative[] {
  const conditions = new Map<Single, Cond>();
  const add = (value: Single, when: Cond): void => {
    if (when === NEVER) return;
    const earlier = conditions.get(value);
    if (earlier !== undefined) conditions.delete(value);
    conditions.set(value, earlier === undefined ? when : m.logic.or(earlier, when));
  };
  for (const { value, when } of choices) {
    m.tick(0);
    if (!(value instanceof Union)) add(value, when);
    else for (const option of value.alternatives) add(option.value, m.logic.and(when, option.when));
  }
  m.steps += conditions.size;
  const options: Alternative[] = [];
  conditions.forEach((when, value) => void options.push({ value, when }));
  return options.length > (alike ? 1 : 2) ? widen(m, options, alike) : options;
}

const isOpenText = (value: Single) =>
  value instanceof Template || (value instanceof Unknown && value.type === "string");

const holdsOpen = ({ value }: Alternative) => isOpen(value);

function widen(m: Machine, all: Alternative[], alike: boolean): Alternative[] {
  if (all.length <= LIMITS.numbers && all.filter(holdsOpen).length < 2) return all;
  /** Where more than `limit` alternatives are of a kind, makes one value of them. */
  const fold = (
    options: Alternative[],
    isOfKind: (value: Single) => boolean,
    limit: number,
    join: (group: Alternative[]) => Single,
  ) => {
    const group = options.length <= limit ? [] : options.filter((option) => isOfKind(option.value));
    if (group.length <= limit) return options;
    if (!alike) group.pop();
    const folded = new Set(group);
    return [{ value: join(group), when: anyOf(m, group) }, ...options.filter((option) => !folded.has(option))];
  };
  const box = (group: Alternative[]) => new Template([new Union(group)]);
  let options = joinAlike(m, all);
  // Whether its links were resolved is what a path is judged by, so those two kinds stay apart.
  for (const real of [true, false])
    options = fold(
      options,
      (value) => isPath(m, value) && isReal(m, value) === real,
      1,
      (group) => joinPaths(m, group),
    );
  options = fold(options, isOpenText, LIMITS.openTexts, box);
  options = fold(options, (value) => typeof value === "string", LIMITS.constants, box);
  options = fold(
    options,
    (value) => typeof value === "number",
    LIMITS.numbers,
    () => new Unknown([], "number"),
  );
  return fold(
    options,
    () => true,
    LIMITS.alternatives,
    (group) => new Unknown(deepMarks(m, new Union(group))),
  );
}

/** A path that has been resolved is judged by its steps, so its text can go. */
function isPath(m: Machine, value: Single): boolean {
  return (
    isOpen(value) &&
    startsAtRoot(value) &&
    marksOf(m, value).every(
      ({ chain }) => !isJudged(chain.source) || chain.steps.some((step) => step.kind.startsWith("path-")),
    )
  );
}

const isReal = (m: Machine, value: Single) =>
  marksOf(m, value).some(({ chain }) => chain.steps.at(-1)?.kind === "path-real");

function joinPaths(m: Machine, group: Alternative[]): Unknown {
  return Object.assign(filled(marksOf(m, new Union(group)), "string"), { absolute: true });
}

export const conditionsOf = (options: readonly { when: Cond }[]): Cond[] => options.map(({ when }) => when);

export function anyOf(m: Machine, options: readonly { when: Cond }[]): Cond {
  let any = NEVER;
  for (const { when } of options) any = m.logic.or(any, when);
  return any;
}

/** The value of a slot that held `old` and is given `value` where `when` holds. */
export function overlay(m: Machine, when: Cond, value: Value, old: Value): Value {
  if (value === old) return value;
  const added = value instanceof Template ? suffixAfter(value, old) : undefined;
  if (!added) return m.choose(when, value, old);
  // Seven conditional appends make one text with seven optional parts, not 128 texts.
  const tail = added.length === 1 && !(added[0] instanceof Union) ? added[0] : new Template(added);
  const optional = new Union([
    { value: "", when: not(when) },
    { value: tail, when },
  ]);
  return new Template([...partsOf(old), optional]);
}

function partsOf(value: Value): readonly Part[] {
  return value instanceof Template ? value.parts : [value as Part];
}

function suffixAfter(text: Template, start: Value): Part[] | undefined {
  if (start === "" || (typeof start !== "string" && !(start instanceof Template) && !(start instanceof Union))) return;
  const head = partsOf(start);
  const last = head.length - 1;
  for (let index = 0; index < last; index++) if (head[index] !== text.parts[index]) return;
  const [end, same] = [head[last], text.parts[last]];
  const rest = text.parts.slice(head.length);
  if (end === same) return rest.length > 0 ? rest : undefined;
  if (typeof end === "string" && typeof same === "string" && same.startsWith(end))
    return [same.slice(end.length), ...rest];
}
