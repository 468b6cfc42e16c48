// Type assertions, conversions, and the types that generic functions are called with.
import { invoke } from "../../../engine/core/calls.ts";
import { asCond, isNullishCond, undecided, whether } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { readVariable } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { joinItems, toText } from "../../../engine/core/text.ts";
import {
  closureOf,
  externalOf,
  hostOf,
  isNullish,
  Obj,
  type Single,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import {
  ANY,
  type FunctionType,
  infer,
  isBytes,
  methodNames,
  pointee,
  substitute,
  type Type,
  underlying,
} from "../types.ts";
import { Mapping } from "./collections.ts";
import { decodeUnknown } from "./decoding.ts";
import { Failure } from "./errors.ts";
import { Foreign } from "./foreign.ts";
import { boundMethods, hasMethod, kindOfUnknown } from "./methods.ts";
import { programOf, typeAt } from "./packages.ts";
import { Pointer } from "./pointers.ts";
import { copyOf, declaredTypes, pathToLibrary, Struct, zeroOf } from "./structs.ts";

export function hasType(m: Machine, value: Value, type: Type): Cond {
  return whether(m, value, (single) => {
    const shape = underlying(pointee(type));
    if (isNullish(single)) return NEVER;
    if (single instanceof Unknown) return unknownHasType(m, single, type);
    if (shape.kind === "any" || shape.kind === "parameter") return ALWAYS;
    if (single instanceof Obj) return objectHasType(m, single, type);
    return asCond(type.kind !== "pointer" && shape.kind === (single instanceof Template ? "string" : typeof single));
  });
}

function unknownHasType(m: Machine, value: Unknown, type: Type): Cond {
  const { kind } = underlying(type);
  const own = kindOfUnknown(value);
  if (own)
    return asCond(own === kind || kind === "parameter" || kind === "any" || (own === "map" && kind === "foreign"));
  if (kind === "string") return undecided(m, value, "typeof string");
  const present = not(isNullishCond(m, value));
  if (kind === "any") return present;
  // JSON gives nothing but texts, numbers, truths, lists and maps.
  if (value.exactly && !/^(?:number|boolean|slice|map|parameter|foreign)$/.test(kind)) return NEVER;
  return m.logic.and(present, undecided(m, value, `is ${value.exactly ? kind : programOf(m).types.refOf(type)}`));
}

function objectHasType(m: Machine, value: Obj, type: Type): Cond {
  const wanted = pointee(type);
  const shape = underlying(wanted);
  const struct = hostOf(value, Struct)?.type;
  const failure = hostOf(value, Failure);
  const ofLibrary = value.external ?? hostOf(value, Foreign) ?? (failure?.kind === "own" ? undefined : failure);
  if (shape.kind === "interface" || shape.kind === "error") {
    if (methodNames(wanted).every((name) => hasMethod(value, name) || (name === "Error" && failure))) return ALWAYS;
    return ofLibrary || (struct && pathToLibrary(struct)) ? m.logic.atom() : NEVER;
  }
  if (shape.kind === "foreign") {
    const name = hostOf(value, Foreign)?.name ?? value.external?.path.slice(0, -1);
    if (name?.replace(/Raw$/, "") === shape.name.replace(/Raw$/, "")) return ALWAYS;
    // A library's type that is not written as a pointer may be an interface.
    const mayBe =
      type.kind === "pointer" ? value.external || failure?.kind === "outside" : !(value.host instanceof Foreign);
    return mayBe ? m.logic.atom() : NEVER;
  }
  if (shape.kind === "struct")
    return asCond(struct?.kind === "named" ? wanted.kind === "named" && wanted.declared === struct.declared : !!struct);
  if (value.host instanceof Pointer) return type.kind === "pointer" ? hasType(m, value.host.read(m), wanted) : NEVER;
  const [held, asked] = [
    value.host instanceof Mapping ? value.host.element : elementOf(declaredTypes.get(value)),
    elementOf(shape),
  ];
  if (held && asked && held.kind !== asked.kind && held.kind !== "parameter" && asked.kind !== "parameter")
    return NEVER;
  return asCond(shape.kind === (value.callable ? "function" : value.items ? "slice" : value.entries ? "map" : ""));
}

function elementOf(type: Type | undefined): Type | undefined {
  const shape = type && underlying(type);
  return shape && "element" in shape ? shape.element : undefined;
}

/** The value as this type, or the type's zero value. An unknown that is not of it is no worse known for that. */
export function asserted(m: Machine, value: Value, type: Type): Value {
  return m.each(value, (single) => {
    if (!(single instanceof Unknown)) return hasType(m, single, type) === NEVER ? zeroOf(m, type) : single;
    if (single.type && unknownHasType(m, single, type) === NEVER) return zeroOf(m, type);
    if (underlying(type).kind === "interface") declaredTypes.set(single, type);
    return decodeUnknown(m, single, pointee(type));
  });
}

export function convert(m: Machine, value: Value, type: Type): Value {
  const shape = underlying(type);
  return m.each(value, (single) => {
    if (shape.kind === "string" || isBytes(type)) return asText(m, single);
    if (shape.kind === "number") {
      if (typeof single === "number") return shape.name.startsWith("float") ? single : Math.trunc(single);
      const isCharacter = /^(?:rune|byte)$/.test(shape.name);
      return single instanceof Unknown && !isCharacter ? decodeUnknown(m, single, shape) : (single ?? 0);
    }
    if (!(single instanceof Obj) || type.kind !== "named" || shape.kind === "interface") return single;
    const struct = hostOf(single, Struct);
    if (struct) return Object.assign(copyOf(m, single, false) as Obj, { host: new Struct(type, struct.source) });
    declaredTypes.set(single, type);
    return single;
  });
}

/** As `string(value)` converts. */
export function asText(m: Machine, value: Single): Value {
  if (isNullish(value)) return "";
  if (typeof value === "number")
    return value >= 0 && value <= 0x10ffff ? String.fromCodePoint(Math.trunc(value)) : "\ufffd";
  if (!(value instanceof Obj)) return value;
  if (!value.items) return toText(m, value);
  return joinItems(
    m,
    itemsOf(m, value).map((item) => ({
      ...item,
      value: m.each(item.value, (one) => (one instanceof Obj ? toText(m, one) : asText(m, one))),
    })),
    "",
  );
}

/** What a function takes and gives, with the type parameters around it filled in. */
export function signatureOf(m: Machine, value: Value): FunctionType | undefined {
  const closure = closureOf(value);
  const def = closure?.def ?? (value instanceof Obj ? boundMethods.get(value)?.def : undefined);
  const signature = def && programOf(m).signatures.get(def)?.();
  if (!signature || !closure) return signature;
  return substitute(signature, (name) => {
    const ref = readVariable(m, closure.scope, `%${name}`);
    return typeof ref === "string" ? typeAt(m, ref) : undefined;
  }) as FunctionType;
}

export function typeOfValue(m: Machine, value: Value, depth = 0): Type | undefined {
  const single = m.options(value).find((option) => !isNullish(option.value))?.value;
  const kind = single instanceof Template ? "string" : single instanceof Unknown ? single.type : typeof single;
  if (kind === "string" || kind === "boolean") return { kind };
  if (kind === "number") return { kind, name: "float64" };
  if (!(single instanceof Obj) || depth > 2) return undefined;
  const { host } = single;
  if (host instanceof Struct) return host.type;
  if (host instanceof Foreign) return { kind: "foreign", module: host.module, name: host.name };
  if (host instanceof Pointer)
    return { kind: "pointer", element: host.type ?? typeOfValue(m, host.read(m), depth + 1) ?? ANY };
  const declared = signatureOf(m, single) ?? declaredTypes.get(single);
  if (declared) return declared;
  if (host instanceof Mapping) return { kind: "map", element: host.element };
  return single.items && { kind: "slice", element: typeOfValue(m, single.items[0]?.value, depth + 1) ?? ANY };
}

/** A type parameter's type: the one written at the call, or else the one that the arguments show. */
export function inferArgument(m: Machine, written: Value, name: string, clues: Value[]): Value {
  if (typeof written === "string") return written;
  for (let index = 0; index < clues.length; index += 2) {
    const actual = typeOfValue(m, clues[index + 1]);
    const found = actual && infer(name, typeAt(m, clues[index]), actual);
    if (found && found.kind !== "parameter") return programOf(m).types.refOf(found);
  }
  return undefined;
}

export const TYPE_ARGUMENT = "%argument 0";

export function instantiate(m: Machine, generic: Value, types: Value[]): Value {
  const closure = closureOf(generic);
  const given = new Map(types.map((type, index) => [`%argument ${index}`, type]));
  if (!closure)
    return externalOf(generic) ? m.native((_, call) => invoke(m, generic, { ...call, named: given })) : generic;
  const scope = m.scope(closure.scope);
  for (const [name, type] of given) scope.slots.set(name, type);
  return Object.assign(m.object(), { callable: { def: closure.def, scope } });
}
