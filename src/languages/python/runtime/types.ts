// `type` and `isinstance`.
import { asCond, isNullishCond, undecided, whether } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import {
  externalOf,
  filled,
  hostOf,
  isList,
  isNullish,
  Obj,
  type Single,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { builtinClass, infoOf } from "./classes.ts";
import { Class, classOf, Form, isDict, isText, SetOf } from "./kinds.ts";
import { truth } from "./truth.ts";

/** The built-in classes and the abstract ones that each kind of value belongs to. */
const KINDS: Record<string, RegExp> = {
  str: /^(str|Sequence|Iterable|Hashable|Sized|Collection)$/,
  int: /^(int|Number|Hashable)$/,
  float: /^(float|Number|Hashable)$/,
  bool: /^(bool|int|Hashable)$/,
  list: /^(list|tuple|List|Tuple|(Mutable)?Sequence|Iterable|Sized|Collection)$/,
  set: /^(set|frozenset|Set|Iterable|Sized|Collection)$/,
  dict: /^(dict|Dict|(Mutable)?Mapping|Iterable|Sized|Collection)$/,
  type: /^(type|Callable)$/,
  function: /^(Callable|FunctionType|MethodType)$/,
  NoneType: /^NoneType$/,
};
const OF_UNKNOWN = { string: "str", number: "int", boolean: "bool", list: "list", object: "dict" };

function kindOf(value: Single): string | undefined {
  if (isNullish(value)) return "NoneType";
  if (typeof value === "number") return Number.isInteger(value) ? "int" : "float";
  if (typeof value === "boolean") return "bool";
  if (value instanceof Unknown) return value.type && OF_UNKNOWN[value.type];
  if (isText(value)) return "str";
  if (isList(value)) return hostOf(value, SetOf) ? "set" : "list";
  if (hostOf(value, Class)) return "type";
  return (value as Obj).callable && !classOf(value) ? "function" : isDict(value) ? "dict" : undefined;
}

export function typeOf(m: Machine, value: Value): Value {
  return m.each(value, (single) => {
    const kind = kindOf(single);
    if (kind === "NoneType" || kind === "function") return builtinClass(m, kind);
    return classOf(single) ?? (kind ? m.language.global(m, kind) : filled());
  });
}

/** The classes in a class, a tuple of them or a union. */
export function classesIn(m: Machine, types: Value): Single[] {
  return m.options(types).flatMap(({ value }) => {
    const form = hostOf(value, Form);
    const inner = isList(value)
      ? itemsOf(m, value).map((item) => item.value)
      : form?.origin === "Union"
        ? form.args
        : undefined;
    return inner ? inner.flatMap((type) => classesIn(m, type)) : [value];
  });
}

export const isInstanceOfAny = (m: Machine, value: Value, types: Value): Cond =>
  anyOf(
    m,
    classesIn(m, types).map((type) => ({ when: whether(m, value, (single) => isInstance(m, single, type)) })),
  );

export function isSubclass(m: Machine, type: Value, base: Single): Cond {
  const info = hostOf(type, Class);
  if (!info) return type instanceof Unknown || externalOf(type) ? m.logic.atom() : NEVER;
  if (info.mro.includes(base as Obj) || info.foreign.includes(base) || hostOf(base, Class)?.name === "object")
    return ALWAYS;
  return info.foreign.length > 0 && !hostOf(base, Class) ? m.logic.atom() : NEVER;
}

export function isInstance(m: Machine, value: Single, type: Single): Cond {
  const own = classOf(value);
  const isBuiltin = type instanceof Obj && type.slots.has("%builtin");
  const name = type === null ? "NoneType" : (hostOf(type, Form)?.origin ?? (isBuiltin ? infoOf(type).name : ""));
  if (name === "object") return ALWAYS;
  if (own) return hostOf(type, Form) ? m.logic.atom() : isSubclass(m, own, type);
  const kind = kindOf(value);
  if (value instanceof Unknown) return isUnknownInstance(m, value, kind, name, type);
  if (kind || !(value instanceof Obj)) return asCond(KINDS[kind ?? ""]?.test(name) ?? false);
  const asks = value.host?.method?.("%isinstance");
  const path = externalOf(type)?.path;
  if (asks && path) return truth(m, asks(m, { self: value, args: [path] }));
  return path !== undefined || (value.external && !KINDS[name]) ? m.logic.atom() : NEVER;
}

function isUnknownInstance(m: Machine, value: Unknown, kind: string | undefined, name: string, type: Single): Cond {
  if (name === "NoneType") return isNullishCond(m, value);
  const isThere = not(isNullishCond(m, value));
  if (kind === "int" && name === "float") return m.logic.and(isThere, undecided(m, value, "is a float"));
  if (kind) return KINDS[kind]?.test(name) ? isThere : NEVER;
  const isNumber = /^(int|float|bool)$/.test(name);
  const key =
    name === "str"
      ? "typeof string"
      : `instance of ${name || (type instanceof Obj || type instanceof Unknown ? type.id : "")}`;
  return m.logic.and(isThere, undecided(m, value, key, isNumber ? { kind: "is-number" } : undefined));
}
