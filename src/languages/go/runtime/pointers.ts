// Pointers to variables and fields that do not hold a struct.
import { get, readVariable, set, store, writeVariable } from "../../../engine/core/heap.ts";
import { itemsOf, replaceItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { toText } from "../../../engine/core/text.ts";
import {
  closureOf,
  Host,
  hostOf,
  isList,
  MISSING,
  Obj,
  type Scope,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { Type } from "../types.ts";
import { Foreign, foreign } from "./foreign.ts";
import { declaredTypeOf } from "./packages.ts";
import { copyOf, fieldType, isStruct, pointedAt, Struct } from "./structs.ts";

export class Pointer extends Host {
  readonly holder: Scope;
  readonly key: string;
  /** Of what it points to, where that is known. */
  readonly type: Type | undefined;

  constructor(holder: Scope, key: string, type?: Type) {
    super();
    this.holder = holder;
    this.key = key;
    this.type = type;
  }

  read(m: Machine): Value {
    return this.holder instanceof Obj ? get(m, this.holder, this.key) : readVariable(m, this.holder, this.key);
  }

  write(m: Machine, value: Value): void {
    if (this.holder instanceof Obj) set(m, this.holder, this.key, value);
    else writeVariable(m, this.holder, this.key, value);
  }

  /** What it points to may be a library's struct, whose fields are reached through the pointer. */
  override get(m: Machine, _: Obj, key: string): Value | typeof MISSING {
    const held = key[0] === "%" ? undefined : this.read(m);
    return held === undefined || m.options(held).some(({ value }) => hostOf(value, Pointer))
      ? MISSING
      : get(m, held, key);
  }

  /** This is how the marks of what it points to are found. */
  override text(m: Machine): Value {
    const held = this.read(m);
    return m.options(held).some(({ value }) => hostOf(value, Pointer) === this) ? "" : toText(m, held ?? "");
  }
}

/** The scope that has this variable, given a function made where the variable is seen. Any other holder is itself. */
export function holderOf(given: Obj, key: string): Scope {
  let scope: Scope | null | undefined = closureOf(given)?.scope;
  while (scope && !scope.slots.has(key)) scope = scope.parent;
  return scope ?? given;
}

export function pointerTo(m: Machine, value: Value, type?: Type): Value {
  if (!m.options(value).some((option) => isStruct(option.value)))
    return m.object(undefined, new Pointer(m.object({ "%target": value }), "%target", type));
  for (const { value: struct } of m.options(value)) {
    if (struct instanceof Obj) pointedAt.add(struct);
    if (struct instanceof Obj && struct.host instanceof Foreign) struct.host.blank = false;
  }
  return value;
}

export function addressOf(m: Machine, owner: Value, key: string, written: Type | undefined): Value {
  return m.each(owner, (single) => {
    if (!(single instanceof Obj)) return pointerTo(m, get(m, single, key));
    const holder = holderOf(single, key);
    const struct = hostOf(single, Struct);
    const declared = () => (holder instanceof Obj ? declaredTypeOf(m, holder, key) : undefined);
    const type = written ?? (struct ? fieldType(struct.type, key) : declared());
    const pointer = new Pointer(holder, key, type);
    const held = pointer.read(m);
    const holdsStruct = type?.kind !== "pointer" && m.options(held).every(({ value }) => isStruct(value));
    return holdsStruct ? pointerTo(m, held) : m.object(undefined, pointer);
  });
}

/** What a pointer points to, shared. */
export const pointeeOf = (m: Machine, pointer: Value): Value =>
  m.each(pointer, (single) => {
    const host = hostOf(single, Pointer);
    return host ? host.read(m) : (single ?? undefined);
  });

export const dereference = (m: Machine, pointer: Value): Value =>
  m.each(pointer, (single) => (isStruct(single) ? copyOf(m, single, false) : pointeeOf(m, single)));

export function storeThrough(m: Machine, pointer: Value, value: Value): undefined {
  m.each(pointer, (single) => {
    if (single instanceof Unknown) set(m, single, new Unknown(), value);
    if (!(single instanceof Obj)) return;
    if (single.host instanceof Pointer) single.host.write(m, value);
    else if (isList(single)) replaceItems(m, single, itemsOf(m, value));
    else {
      const given = m
        .options(value)
        .flatMap((option) => (option.value instanceof Obj ? [...option.value.slots.keys()] : []));
      for (const key of new Set([...(single as Obj).slots.keys(), ...given])) store(m, single, key, get(m, value, key));
    }
  });
}

/** A field that is about to be written into. In a library's struct it is made if it is not there. */
export function innerOf(m: Machine, owner: Value, key: string): Value {
  return m.each(owner, (single) => {
    const host = hostOf(single, Foreign);
    const held = get(m, single, key);
    const isUnset = held === undefined || (held instanceof Unknown && held.external?.owner === single);
    if (!host || !(single instanceof Obj) || !isUnset) return held;
    const made = foreign(m, host.module, key);
    store(m, single, key, made);
    return made;
  });
}
