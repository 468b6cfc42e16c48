// `flag` and pflag. A flag has its default until its set is parsed.

import { callFunction, invokeMethod } from "../../../engine/core/calls.ts";
import { isNullishCond } from "../../../engine/core/compare.ts";
import { type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { get, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isFunction, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import { type Flag, flagValue, positionals } from "../../../engine/library/flags.ts";
import { lose } from "../runtime/buffers.ts";
import { index, length } from "../runtime/collections.ts";
import { succeeds } from "../runtime/errors.ts";
import { byMember, foreign, isForeign, type MemberNative, memberName } from "../runtime/foreign.ts";
import { pointeeOf, pointerTo, storeThrough } from "../runtime/pointers.ts";
import type { Type } from "../types.ts";
import { cast, typeNamedIn } from "./containers.ts";

const DEFINES = /^(String|Bool|U?[Ii]nt\d*|Float\d+|Duration|Count|StringToString|IP|Text)(Slice|Array)?(Var)?(P)?$/;

export interface Defined {
  flag: Flag;
  type: Type;
  /** The `Flag` struct, which holds whether it was changed and a pointer to its value. */
  object: Obj;
  /** Takes the value in place of the pointer. */
  take?(value: Value): void;
}

interface FlagSet {
  flags: Map<string, Defined>;
  parsed: boolean;
}

const sets = new WeakMap<Obj, FlagSet>();
export const commandLineSet = (m: Machine): Obj => m.singleton(commandLineSet, () => newSet(m));
export const newSet = (m: Machine): Obj => foreign(m, "github.com/spf13/pflag", "FlagSet");

export function setOf(m: Machine, holder: Value): FlagSet {
  const object = m.options(holder).find(({ value }) => isForeign(value, "FlagSet"))?.value;
  const key = object instanceof Obj ? object : commandLineSet(m);
  const known = sets.get(key) ?? { flags: new Map(), parsed: false };
  sets.set(key, known);
  return known;
}

export function define(
  m: Machine,
  holder: Value,
  flag: Omit<Flag, "type">,
  type: Type,
  pointer: Value,
  take?: Defined["take"],
): void {
  const kind =
    type.kind === "slice" ? "list" : type.kind === "boolean" || type.kind === "number" ? type.kind : "string";
  const object = foreign(m, "github.com/spf13/pflag", "Flag", { Name: flag.name, Changed: false, "%pointer": pointer });
  object.slots.set("Value", object);
  const [owner, defined] = [setOf(m, holder), { flag: { ...flag, type: kind }, type, object, take } as const];
  owner.flags.set(flag.name, defined);
  storeThrough(m, pointer, flag.fallback);
  if (owner.parsed) apply(m, defined);
}

function apply(m: Machine, { flag, type, object, take }: Defined): void {
  const changed: Cond = not(isNullishCond(m, flagValue(m, { ...flag, required: false, fallback: undefined })));
  if (changed === NEVER && !flag.required) return;
  const value = flagValue(m, flag.required ? { ...flag, fallback: undefined } : flag);
  m.under(changed, () => {
    set(m, object, "Changed", true);
    if (take) take(m.narrow(value));
    else storeThrough(m, get(m, object, "%pointer"), cast(m, value, type));
  });
}

export function parse(m: Machine, holder: Value): null {
  const owner = setOf(m, holder);
  if (!owner.parsed) for (const defined of owner.flags.values()) apply(m, defined);
  owner.parsed = true;
  return null;
}

export const flagValueOf = (m: Machine, flag: Value): Value => pointeeOf(m, get(m, flag, "%pointer"));
export const lookUp = (m: Machine, holder: Value, name: Value): Value =>
  m.each(name, (one) => setOf(m, holder).flags.get(String(one))?.object ?? null);

const defines: MemberNative = (m, args, { self }, external) => {
  const name = memberName(external);
  const [, kind, , hasTarget, hasShort] = DEFINES.exec(name) ?? [];
  if (!kind)
    return name.startsWith("Get")
      ? succeeds(m, cast(m, flagValueOf(m, lookUp(m, self, args[0])), typeNamedIn(name)))
      : MISSING;
  const pointer = hasTarget ? args[0] : pointerTo(m, undefined);
  const [flag, ...others] = args.slice(hasTarget ? 1 : 0);
  const fallback = kind === "Count" ? 0 : others[hasShort ? 1 : 0];
  define(
    m,
    self,
    { name: String(flag), aliases: hasShort && others[0] ? [String(others[0])] : [], fallback },
    typeNamedIn(name),
    pointer,
  );
  return pointer;
};

const custom =
  (take: (m: Machine, args: Value[], value: Value) => Value, nameAt: number): MemberNative =>
  (m, args, { self }) =>
    void define(
      m,
      self,
      { name: String(args[nameAt]), aliases: [], fallback: undefined },
      { kind: "string" },
      undefined,
      (value) => take(m, args, value),
    );

const SET_MEMBERS: Record<string, MemberNative> = {
  Parse: (m, [given], { self }) => {
    if (m.run.phase === "handler") lose(m, "a command line that a flag set parses", given);
    return parse(m, self);
  },
  Args: (m) => positionals(m),
  NArg: (m) => length(m, positionals(m)),
  Arg: (m, [at]) => m.each(index(m, positionals(m), at), (word) => word ?? ""),
  Lookup: (m, [name], { self }) => lookUp(m, self, name),
  Changed: (m, [name], { self }) => get(m, lookUp(m, self, name), "Changed") ?? false,
  "Var|VarP": custom((m, [target], value) => invokeMethod(m, target, "Set", { self: target, args: [value] }), 1),
  "Func|BoolFunc": custom((m, args, value) => callFunction(m, args.at(-1), value), 0),
  "Visit|VisitAll": (m, [visit], { self }, { path }) => {
    for (const { object } of setOf(m, self).flags.values())
      m.each(path.endsWith("All") || get(m, object, "Changed"), (isVisited) =>
        isVisited && isFunction(visit) ? callFunction(m, visit, object) : undefined,
      );
    return undefined;
  },
  Set: (m, [name, value], { self }) => {
    const defined = setOf(m, self).flags.get(String(name));
    if (defined) storeThrough(m, get(m, defined.object, "%pointer"), cast(m, value, defined.type));
    return null;
  },
  "AddFlagSet|AddGoFlagSet": (m, [other], { self }) => {
    for (const [name, defined] of setOf(m, other).flags) setOf(m, self).flags.set(name, defined);
    return undefined;
  },
};

export const FLAGS = byMember(
  {
    ...SET_MEMBERS,
    ...Object.fromEntries(Object.entries(SET_MEMBERS).map(([names, native]) => [`FlagSet#.${names}`, native])),
    NewFlagSet: newSet,
    "Flag#.String": (m, _, { self }) => cast(m, flagValueOf(m, self), { kind: "string" }),
    "Flag#.Get": (m, _, { self }) => flagValueOf(m, self),
  },
  defines,
);
