// Finds the method that a call means. Only a struct carries its type, so for other values it has to be inferred.

import { invoke, invokeMethod } from "../../../engine/core/calls.ts";
import { anyOfValues, get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  externalOf,
  hostOf,
  isFunction,
  isNullish,
  type Native,
  Obj,
  type Single,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { isDescribed } from "../../../libraries/go/index.ts";
import { type Method, methodNames, pointee, promotion, type Type, underlying } from "../types.ts";
import { decodeUnknown, unknownStruct } from "./decoding.ts";
import { Foreign } from "./foreign.ts";
import { functionOf, programOf } from "./packages.ts";
import { Pointer } from "./pointers.ts";
import { declaredTypes, fieldType, follow, pathToField, pathToLibrary, pointedAt, Struct } from "./structs.ts";

const CANDIDATES = 6;

function ownMethod(type: Type | undefined, name: string): Method | undefined {
  const named = type && pointee(type);
  return named?.kind === "named" ? named.declared.methods.get(name) : undefined;
}

function calling(method: Method, self?: (given: Value) => Value): Native {
  return (m, call) => {
    if (method.byPointer && call.self instanceof Obj) pointedAt.add(call.self);
    return invoke(m, functionOf(m, method.def, method.pkg), self ? { ...call, self: self(call.self) } : call);
  };
}

const declares = (name: string) => (type: Type) => !!ownMethod(type, name) || methodNames(type).includes(name);

const promoted = new WeakMap<Type, Map<string, string[] | undefined>>();

export function structMethod(type: Type, name: string): Native | undefined {
  const own = ownMethod(type, name);
  if (own) return calling(own);
  const known = promoted.get(type) ?? new Map<string, string[] | undefined>();
  promoted.set(type, known);
  if (!known.has(name))
    known.set(name, promotion(type, declares(name)) ?? pathToField(type, name) ?? pathToLibrary(type, name));
  const path = known.get(name);
  return path && ((m, call) => invokeMethod(m, receiverFor(m, follow(m, call.self, path), name), name, call));
}

export function hasMethod(value: Value, name: string): boolean {
  const type = hostOf(value, Struct)?.type ?? (value instanceof Obj ? declaredTypes.get(value) : undefined);
  return type !== undefined && (!!ownMethod(type, name) || !!promotion(type, declares(name)));
}

export const kindOfUnknown = ({ type }: Unknown) => (type === "list" ? "slice" : type === "object" ? "map" : type);

function kindsOf(value: Single): string[] {
  if (isNullish(value)) return ["slice", "map"];
  if (value instanceof Template) return ["string"];
  if (value instanceof Obj) return [value.callable ? "function" : value.items ? "slice" : "map"];
  if (!(value instanceof Unknown)) return [typeof value, "foreign"];
  return [kindOfUnknown(value) ?? (value.marks.length === 0 && !value.external ? "struct" : "")];
}

const typeOwning = ({ owner }: Method): Type => ({ kind: "named", declared: owner, args: [] });
const shapeOf = (method: Method) => underlying(typeOwning(method)).kind;

/** A method of one of the package's own types, for a receiver that is no struct. */
export function inferredMethod(m: Machine, receiver: Single, name: string, written?: Type): Native | undefined {
  const namesakes = programOf(m).methods.get(name);
  const pointer = hostOf(receiver, Pointer);
  if (pointer) {
    const own = ownMethod(pointer.type, name);
    return own?.byPointer ? calling(own) : (_, call) => invokeMethod(m, pointer.read(m), name, call);
  }
  if (!namesakes || (receiver instanceof Obj && (receiver.external || receiver.host instanceof Foreign)))
    return undefined;
  const type =
    (receiver instanceof Obj || receiver instanceof Unknown ? declaredTypes.get(receiver) : undefined) ?? written;
  const own = ownMethod(type, name);
  const onReceiver = (method: Method) =>
    calling(method, (self) =>
      self instanceof Unknown && shapeOf(method) === "struct" ? unknownStruct(m, typeOwning(method), self) : self,
    );
  if (own) return !isNullish(receiver) || own.takesNil || shapeOf(own) !== "struct" ? onReceiver(own) : undefined;
  if (type && pointee(type).kind === "foreign") return undefined;
  const required = type ? methodNames(type) : [];
  const kinds =
    required.length > 0 && receiver instanceof Unknown && !receiver.external ? ["struct"] : kindsOf(receiver);
  const fitting = namesakes.filter(
    (method) =>
      (kinds.includes(shapeOf(method)) || (isNullish(receiver) && method.takesNil)) &&
      required.filter((other) => method.owner.methods.has(other)).length * 2 >= required.length,
  );
  const near = fitting.filter(({ pkg }) => pkg.files.some(({ source }) => source === m.source));
  const candidates = near.length > 0 && !kinds.includes("struct") ? near : fitting;
  if (candidates.length === 0 || candidates.length > CANDIDATES) return undefined;
  return (_, call) =>
    invoke(
      m,
      anyOfValues(
        m,
        candidates.map((method) => m.native(onReceiver(method))),
      ),
      call,
    );
}

/** The receiver of a call, or a stand-in where the engine would not find the method by itself. */
export function receiverFor(m: Machine, value: Value, name: string, written?: Type): Value {
  const needsHelp = (single: Single) =>
    isNullish(single) ||
    (written !== undefined && !(single instanceof Obj && single.host) && !isDescribed(externalOf(single)?.library));
  if (!m.options(value).some((option) => needsHelp(option.value))) return value;
  return m.each(value, (single) => {
    if (single instanceof Unknown && written && pointee(written).kind === "foreign")
      return decodeUnknown(m, single, pointee(written));
    const method = needsHelp(single) ? inferredMethod(m, single, name, written) : undefined;
    return method ? m.object({ [name]: m.native((_, call) => method(m, { ...call, self: single })) }) : single;
  });
}

/** The method behind a method value, for those who need its signature or its code. */
export const boundMethods = new WeakMap<Obj, Method>();

export function bind(m: Machine, receiver: Value, name: string): Obj {
  const bound = m.native((_, call) => invokeMethod(m, receiver, name, call));
  const type = hostOf(m.narrow(receiver), Struct)?.type;
  const path = type && !ownMethod(type, name) ? promotion(type, declares(name)) : undefined;
  const method = ownMethod(
    path?.reduce((outer: Type | undefined, key) => outer && fieldType(outer, key), type) ?? type,
    name,
  );
  if (method) boundMethods.set(bound, method);
  return bound;
}

/** `x.name` where that is not called: a field, or a method value. */
export function memberOf(m: Machine, owner: Value, name: string): Value {
  return m.each(owner, (single) => {
    const isMethod =
      single instanceof Obj && !single.slots.has(name) && (hasMethod(single, name) || name === "ServeHTTP");
    return isMethod ? bind(m, single, name) : get(m, single, name);
  });
}

export const methodExpression = (m: Machine, name: string): Obj =>
  m.native((_, { args: [self, ...args] }) => invokeMethod(m, self, name, { self, args }));

/** The methods that any function, number or unknown may have. */
export function commonMethod(receiver: Single, name: string): Native | undefined {
  if (name === "ServeHTTP" && isFunction(receiver)) return (m, call) => invoke(m, receiver, call);
  if (receiver instanceof Obj || (receiver instanceof Unknown && receiver.external)) return undefined;
  if (name === "Error" || name === "String")
    return (m) => (typeof receiver === "string" ? receiver : mix(m, [receiver], undefined, "string"));
  const isNumber = typeof receiver === "number" || (receiver instanceof Unknown && receiver.type === "number");
  return isNumber ? (m) => mix(m, [receiver], { kind: "inert" }) : undefined;
}
