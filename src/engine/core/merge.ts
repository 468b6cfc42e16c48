// Joins values from different paths, and keeps the result small.
import { LIMITS } from "../limits.ts";
import { type Cond, NEVER, not } from "./conditions.ts";
import type { Machine } from "./machine.ts";
import { combine, deepMarks, guard, signature } from "./marks.ts";
import { type Alternative, type Part, type Single, Template, Union, Unknown, type Value } from "./values.ts";

/** Later alternatives are the likelier to be read again, so earlier ones are given up first. */
export function merge(m: Machine, choices: readonly Alternative<Value>[]): Value {
  if (choices.length <= 1) return choices[0]?.value;
  const conditions = new Map<Single, Cond>();
  const add = (value: Single, when: Cond): void => {
    if (when === NEVER) return;
    const earlier = conditions.get(value);
    if (earlier !== undefined) conditions.delete(value);
    conditions.set(value, earlier === undefined ? when : m.logic.or(earlier, when));
  };
  for (const { value, when } of choices) {
    if (!(value instanceof Union)) add(value, when);
    else for (const option of value.alternatives) add(option.value, m.logic.and(when, option.when));
  }
  m.steps += conditions.size;
  let options: Alternative[] = [];
  for (const [value, when] of conditions) options.push({ value, when });
  if (options.length > LIMITS.openTexts) options = widen(m, options);
  return options.length <= 1 ? options[0]?.value : new Union(options);
}

const isPlainUnknown = (value: Single): value is Unknown =>
  value instanceof Unknown && !value.external && !value.exactly && !value.compare;
const isOpenText = (value: Single) => value instanceof Template || (value instanceof Unknown && value.type === "string");

function widen(m: Machine, all: Alternative[]): Alternative[] {
  let options = joinAlikeUnknowns(m, all);
  const box = (group: Alternative[]) => new Template([new Union(group)]);
  options = fold(m, options, isOpenText, LIMITS.openTexts, box);
  options = fold(m, options, (value) => typeof value === "string", LIMITS.constants, box);
  options = fold(m, options, (value) => typeof value === "number", LIMITS.openTexts, () => new Unknown([], "number"));
  return fold(m, options, () => true, LIMITS.alternatives, (group) => new Unknown(deepMarks(m, new Union(group))));
}

/** Where more than `limit` alternatives are of a kind, makes one value of all but the latest. */
function fold(
  m: Machine,
  options: Alternative[],
  isOfKind: (value: Single) => boolean,
  limit: number,
  join: (group: Alternative[]) => Single,
): Alternative[] {
  if (options.length <= limit) return options;
  const group = options.filter((option) => isOfKind(option.value));
  if (group.length <= limit) return options;
  group.pop();
  const folded = new Set(group);
  return [{ value: join(group), when: anyOf(m, group) }, ...options.filter((option) => !folded.has(option))];
}

function joinAlikeUnknowns(m: Machine, options: Alternative[]): Alternative[] {
  const groups = new Map<string | Alternative, Alternative[]>();
  for (const option of options) {
    const { value } = option;
    const key = isPlainUnknown(value) ? `${value.type} ${value.known} ${signature(value.marks)}` : option;
    const group = groups.get(key);
    if (group) group.push(option);
    else groups.set(key, [option]);
  }
  return [...groups.values()].map((group) => {
    const first = group[0] as Alternative;
    if (group.length === 1 || !(first.value instanceof Unknown)) return first;
    const marks = group.map(({ value, when }) => guard(m, (value as Unknown).marks, when));
    const joined = new Unknown(combine(m, marks), first.value.type);
    joined.known = first.value.known;
    return { value: joined, when: anyOf(m, group) };
  });
}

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
  if (typeof end === "string" && typeof same === "string" && same.startsWith(end)) return [same.slice(end.length), ...rest];
}
