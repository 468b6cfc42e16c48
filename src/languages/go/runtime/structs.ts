// Structs and zero values. A pointer to a struct is the struct itself, so a struct is copied only where that shows.

import { findSlot, get, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Host, hostOf, MISSING, type Native, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { some } from "../../table.ts";
import { type Field, fieldsOf, isBytes, pointee, promotion, type Type, underlying } from "../types.ts";
import { makeMap, nilSlice, sliceOf } from "./collections.ts";
import { decodeField, decodeUnknown } from "./decoding.ts";
import { Foreign } from "./foreign.ts";
import { structMethod } from "./methods.ts";

const NESTING = 10;
const ARRAY_LENGTH = 16;
/** What a library's type is, as far as its name tells. */
const NIL_TYPE =
  /^(?:Context|Handler|\w*Func|\w*(?:Read|Writ|Clos)er|Interface|RoundTripper|Listener|Conn|RawMessage|IP)$/;
const NUMBER_TYPE = /^(?:Duration|FileMode|Level|Month|Weekday)$/;
const MAP_TYPE = /^(?:Values|Header|H|M|Map[A-Z]\w*|Fields|Set|Labels)$/;

/** The structs that a pointer has been taken to. */
export const pointedAt = new WeakSet<Obj>();
/** The declared type of a value that does not show it: a function, a slice, a map or an unknown. */
export const declaredTypes = new WeakMap<Obj | Unknown, Type>();

export class Struct extends Host {
  readonly type: Type;
  /** What its fields are decoded from, when each is first used. */
  readonly source: Unknown | undefined;

  constructor(type: Type, source?: Unknown) {
    super();
    this.type = type;
    this.source = source;
  }

  override get(m: Machine, self: Obj, key: string): Value | typeof MISSING {
    if (this.#decode(m, self, key)) return m.narrow(self.slots.get(key) as Value);
    const holder = this.#holderOf(m, self, key);
    return holder === undefined ? MISSING : get(m, holder, key);
  }

  override set(m: Machine, self: Obj, key: string, value: Value): boolean {
    if (self.slots.has(key) || this.#decode(m, self, key)) return false;
    const holder = this.#holderOf(m, self, key);
    if (holder !== undefined) set(m, holder, key, value);
    return holder !== undefined;
  }

  override method(name: string): Native | undefined {
    return this.source && fieldsOf(this.type).some((field) => field.name === name)
      ? undefined
      : structMethod(this.type, name);
  }

  #decode(m: Machine, self: Obj, key: string): boolean {
    const field = this.source && fieldsOf(this.type).find(({ name }) => name === key);
    if (field && this.source) self.slots.set(key, decodeField(m, this.source, field, this.type));
    return field !== undefined;
  }

  /** The embedded struct that a field is promoted from. */
  #holderOf(m: Machine, self: Obj, key: string): Value {
    if (key[0] === "%") return undefined;
    const path = pathToField(this.type, key) ?? pathToLibrary(this.type);
    return path && follow(m, self, path);
  }
}

export const pathToField = (type: Type, key: string) =>
  promotion(type, (inner) => fieldsOf(inner).some(({ name }) => name === key));

export const follow = (m: Machine, start: Value, path: string[]): Value =>
  path.reduce((owner, name) => get(m, owner, name), start);

/** The packages whose types are often embedded beside another, with all the methods that they have. */
const FEW_METHODS: Record<string, RegExp> = {
  sync: /^(?:R?Unlock|R?Lock|TryR?Lock|Wait|Add|Done|Do|Load|Store|Range|Delete|LoadOrStore)$/,
  context: /^(?:Done|Err|Value|Deadline)$/,
};

function mayHave(type: Type, member: string, surely: boolean, depth = 0): boolean {
  const shape = underlying(type);
  if (shape.kind === "interface")
    return depth < NESTING && shape.embedded.some((inner) => mayHave(inner, member, surely, depth + 1));
  if (shape.kind !== "foreign") return false;
  return Object.hasOwn(FEW_METHODS, shape.module) ? (FEW_METHODS[shape.module]?.test(member) ?? false) : !surely;
}

/** The way to an embedded type of a library, which has whatever the package's own types lack. */
export const pathToLibrary = (type: Type, member = ""): string[] | undefined =>
  promotion(type, (inner) => mayHave(inner, member, true)) ?? promotion(type, (inner) => mayHave(inner, member, false));

export function zeroOf(m: Machine, type: Type, depth = 0): Value {
  const shape = underlying(type);
  switch (shape.kind) {
    case "string":
      return "";
    case "number":
      return 0;
    case "boolean":
      return false;
    case "struct":
      return depth > NESTING ? null : makeStruct(m, type, new Map(), depth);
    case "slice":
      if (isBytes(shape)) return shape.length === undefined ? null : some("string");
      if (shape.length && shape.length <= ARRAY_LENGTH)
        return m.listOf(Array.from({ length: shape.length }, () => zeroOf(m, shape.element, depth + 1)));
      // Its methods may add to it through a pointer, so it has to be there already.
      return type.kind === "named" || shape.length !== undefined ? sliceOf(type, nilSlice(m)) : null;
    case "foreign":
      if (NIL_TYPE.test(shape.name)) return null;
      if (NUMBER_TYPE.test(shape.name)) return 0;
      return m.object(undefined, Object.assign(new Foreign(shape.module, shape.name), { blank: true }));
    case "parameter":
      return undefined;
    default:
      return null;
  }
}

export function makeStruct(m: Machine, type: Type, given: Map<string, Value>, depth = 0): Obj {
  const shape = underlying(type);
  if (shape.kind === "foreign" && MAP_TYPE.test(shape.name) && given.size === 0) return makeMap(m, type);
  const struct = m.object(
    undefined,
    shape.kind === "foreign" ? new Foreign(shape.module, shape.name) : new Struct(type),
  );
  struct.madeAt = m.site();
  const fields = fieldsOf(type);
  m.steps += fields.length >> 2;
  for (const { name, type: held } of fields)
    struct.slots.set(name, given.has(name) ? undefined : zeroOf(m, held, depth + 1));
  for (const [name, value] of given) {
    const declared = value instanceof Unknown && fieldType(type, name);
    const isOfLibrary = declared && pointee(declared).kind === "foreign";
    struct.slots.set(name, isOfLibrary ? decodeUnknown(m, value, pointee(declared)) : value);
  }
  // In a WebSocket's options, `InsecureSkipVerify` is about Origin and not about certificates.
  if (shape.kind === "foreign" && shape.name !== "AcceptOptions") m.registry.noteObject(m, struct);
  return struct;
}

export const isStruct = (value: Value): boolean =>
  value instanceof Obj && (value.host instanceof Struct || (value.host instanceof Foreign && !value.entries));

/** A struct of its own, with its own inner structs. With `unlessPointer`, one that is pointed at is shared. */
export function copyOf(m: Machine, value: Value, unlessPointer: boolean, depth = 0): Value {
  return m.each(value, (single) => {
    if (!(single instanceof Obj) || !isStruct(single) || depth > NESTING) return single;
    const type = hostOf(single, Struct)?.type;
    // The structs that the library itself makes are nearly always pointers.
    if (unlessPointer && (pointedAt.has(single) || (!type && !single.madeAt))) return single;
    const copy = Object.assign(m.object(undefined, single.host), { rest: single.rest, madeAt: single.madeAt });
    const holdsValue = (field: Field | undefined) => !field || /^(?:struct|foreign)$/.test(underlying(field.type).kind);
    for (const key of single.slots.keys()) {
      const held = m.narrow(findSlot(m, single, key) as Value);
      const field = type && fieldsOf(type).find(({ name }) => name === key);
      copy.slots.set(key, holdsValue(field) ? copyOf(m, held, true, depth + 1) : held);
    }
    return copy;
  });
}

/** The declared type of a struct's field, its own or promoted. */
export function fieldType(type: Type, key: string): Type | undefined {
  const typeIn = (owner: Type | undefined, wanted: string) =>
    owner && fieldsOf(owner).find(({ name }) => name === wanted)?.type;
  return typeIn(type, key) ?? [...(pathToField(pointee(type), key) ?? []), key].reduce(typeIn, type);
}
