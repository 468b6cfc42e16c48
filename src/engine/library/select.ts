// Finds values in a call, as a library's description says.
import type { ArgumentType, Selector } from "../../libraries/define.ts";
import { isNullishCond } from "../core/compare.ts";
import { ALWAYS } from "../core/conditions.ts";
import { get } from "../core/heap.ts";
import type { Machine } from "../core/machine.ts";
import { isJudgedMark, marksOf } from "../core/marks.ts";
import {
  type Call,
  type External,
  externalOf,
  isList,
  isNullish,
  Obj,
  type Single,
  Unknown,
  type Value,
} from "../core/values.ts";
import { fromJson } from "./json.ts";
import { definitionOf } from "./schema.ts";

export type Select = (selector: Selector | undefined) => Value;

/** The arguments of a call, by position and by keyword. */
export const givenTo = (call: Call): Value[] => (call.named ? [...call.args, ...call.named.values()] : call.args);

/** A keyword argument. One that is not written out may be in a spread of the caller's own keys, kept under `**`. */
export function keyword(m: Machine, call: Call, name: string): Value {
  if (call.named?.has(name)) return call.named.get(name);
  const spread = call.named?.get("**");
  return marksOf(m, spread).some(isJudgedMark) ? get(m, spread, name) : undefined;
}

export function selecting(m: Machine, call: Call, external: External | undefined): Select {
  return (selector) => selector && m.narrow(select(m, selector, call, external));
}

function select(m: Machine, selector: Selector, call: Call, external: External | undefined): Value {
  const within = (start: Value, path: string[]) => path.reduce((owner, key) => fieldOf(m, owner, key), start);
  switch (selector.from) {
    case "argument": {
      const byName = selector.name !== undefined && selector.index >= call.args.length;
      const value = byName ? keyword(m, call, selector.name as string) : call.args.at(selector.index);
      return selector.type && !isOfType(m, value, selector.type) ? undefined : within(value, selector.path);
    }
    case "search":
      return within(
        call.args.slice(selector.start).find((value) => isOfType(m, value, selector.type)),
        selector.path,
      );
    case "rest":
      return m.list((call.items ?? call.args.map((value) => ({ value, when: ALWAYS }))).slice(selector.start));
    case "all":
      return m.listOf(givenTo(call));
    case "list":
      return m.listOf(selector.selectors.map((one) => select(m, one, call, external)));
    case "named":
      return within(call.named?.get(selector.name), selector.path);
    case "option": {
      const [name = "", ...inner] = selector.path;
      if (call.named?.has(name)) return within(call.named.get(name), inner);
      const holders = call.args.filter(
        (value) => isOfType(m, value, "object") && !(value instanceof Obj && value.host),
      );
      return holders.map((holder) => within(holder, selector.path)).find((value) => value !== undefined);
    }
    case "maker":
      for (let made = external?.made; made; made = made.by.made) {
        const found = select(m, selector.selector, made.call, undefined);
        if (found !== undefined) return found;
      }
      return undefined;
    case "made":
      return m.each(select(m, selector.value, call, external), (value) => {
        const made = externalOf(value)?.made;
        return made && select(m, selector.selector, made.call, undefined);
      });
    case "receiver":
      return within(call.self, selector.path ?? []);
    case "variable":
      return m.settings.variable(m, selector.name);
    case "literal":
      return fromJson(m, selector.value);
    case "first":
      return selector.selectors.reduce((found: Value, next) => {
        const missing = isNullishCond(m, found);
        return m.possible(missing)
          ? m.narrow(m.choose(m.certain(missing) ? ALWAYS : missing, select(m, next, call, external), found))
          : found;
      }, undefined);
  }
}

/** An option is read only from what is known to be an object: a text has no `cwd`, and an unknown is not taken to. */
function fieldOf(m: Machine, owner: Value, key: string): Value {
  return m.each(owner, (single) => {
    if (!(single instanceof Obj)) return undefined;
    const value = get(m, single, key);
    const guessed = !single.slots.has(key) && value instanceof Unknown && !marksOf(m, value).some(isJudgedMark);
    return guessed && single.rest !== undefined ? undefined : value;
  });
}

export function isOfType(m: Machine, value: Value, type: ArgumentType): boolean {
  if (type === "paths") return isList(value) && value.items.every((item) => typeof item.value === "string");
  const wanted = type === "options" ? "object" : type;
  return m
    .options(value)
    .some(
      (option) =>
        !isNullish(option.value) && typeOf(m, option.value, type === "schema" || type === "options") === wanted,
    );
}

function typeOf(m: Machine, value: Single, asSchema: boolean): ArgumentType {
  if (value instanceof Unknown && value.type === "list") return "list";
  if (!(value instanceof Obj) || value.host?.text) return "text";
  if (value.callable || (value.external && value.host)) return "function";
  if (value.items) return "list";
  return asSchema && definitionOf(m, value) ? "schema" : "object";
}
