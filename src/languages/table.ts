import type { Machine } from "../engine/core/machine.ts";
import {
  externalOf,
  isFunction,
  type Native,
  type Obj,
  Union,
  Unknown,
  type Value,
  type ValueType,
} from "../engine/core/values.ts";

/** A table of built-ins by name. `a|b` gives one to several names. */
export function table<Entry = Native>(entries: Record<string, Entry>): Map<string, Entry> {
  return new Map(
    Object.entries(entries).flatMap(([names, entry]) => names.split("|").map((name) => [name, entry] as const)),
  );
}

/** A function, or a plain object, with these as its members. */
export function withMembers(m: Machine, owner: Obj, members: Map<string, Native>): Obj {
  for (const [name, native] of members) owner.slots.set(name, m.native(native));
  return owner;
}

export function some(type?: ValueType): Unknown {
  const value = new Unknown([], type);
  value.known = "present";
  return value;
}

/** Whether a value given where a callback may go is one. A library's member, such as `console.error`, is taken to be. */
export const isCallback = (value: Value): boolean =>
  value instanceof Union
    ? value.alternatives.some((option) => isCallback(option.value))
    : isFunction(value) || externalOf(value) !== undefined;

export const nothing: Native = () => undefined;
export const itself: Native = (_, { self }) => self;
export const firstArgument: Native = (_, { args }) => args[0];
