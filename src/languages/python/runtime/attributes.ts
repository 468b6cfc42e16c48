// Reading and writing attributes, and calling methods.

import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { equal } from "../../../engine/core/compare.ts";
import { ALWAYS, not } from "../../../engine/core/conditions.ts";
import { copyProperties, get, ownKeys, set, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { merge } from "../../../engine/core/merge.ts";
import {
  type Alternative,
  type Call,
  externalOf,
  filled,
  hostOf,
  isNullish,
  isOpen,
  MISSING,
  Obj,
  type Single,
  Union,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { externalMember } from "../../../engine/library/externals.ts";
import { isSpelledOut } from "../../../libraries/lookup.ts";
import { pathProperty } from "../natives/pathlib.ts";
import { bindMember, blankInstance, findInClass, infoOf, initializeForeign, subclassesOf } from "./classes.ts";
import { functionAttribute } from "./functions.ts";
import { noteHandedBack } from "./holders.ts";
import { Bound, Class, classOf, Delegate, Descriptor, isDict, orElse, plain } from "./kinds.ts";
import { noteWithheld } from "./leaving-out.ts";
import { byConvention, driveHooks, fieldGiven, keepArguments, keepIn, withErrors } from "./library-objects.ts";
import { fromMetaclass } from "./metaclasses.ts";
import { builtinMethod } from "./methods.ts";
import { libraryAttribute } from "./modules.ts";
import { typeOf } from "./types.ts";

/** Undefined where there is no such attribute. */
export function attribute(m: Machine, owner: Value, name: string): Value {
  if (owner instanceof Union) return m.each(owner, (single) => attribute(m, single, name));
  if (isNullish(owner)) return undefined;
  if (name === "__class__") return typeOf(m, owner);
  if (!(owner instanceof Obj)) return attributeOfValue(m, owner, name);
  const { host } = owner;
  if (host instanceof Delegate) return host.attribute(m, owner, name);
  if (host instanceof Class) return attributeOfClass(m, owner, name);
  const type = classOf(owner);
  if (type) return attributeOfInstance(m, owner, type, name);
  if (owner.external?.path === "") return libraryAttribute(m, owner, name);
  if (isDict(owner))
    return name === "__dict__"
      ? owner
      : isOwnMethod(owner, name)
        ? get(m, owner, name)
        : (builtinMember(m, owner, name) ?? get(m, owner, name));
  if (owner.slots.has(name)) return get(m, owner, name);
  if (host instanceof Bound) return attributeOfBound(m, host, name);
  return functionAttribute(m, owner, name) ?? builtinMember(m, owner, name) ?? get(m, owner, name);
}

/** The runtime's own plain objects have methods, which may be named like those of a dict. */
function isOwnMethod(owner: Obj, name: string): boolean {
  const slot = owner.slots.get(name);
  return slot instanceof Obj && typeof slot.callable === "function" && !slot.host && !slot.parent && !owner.madeAt;
}

function attributeOfValue(m: Machine, owner: Single, name: string): Value {
  if (owner instanceof Unknown && owner.type !== "string") {
    noteWithheld(m, owner, name);
    // Input and answers from outside are data, unless a model or an enum was to be made of them.
    return name === "__dict__" ? owner : (fieldGiven(owner, name) ?? withErrors(get(m, owner, name), name));
  }
  const ofPath = isOpen(owner) && !externalOf(owner) ? pathProperty(m, owner, name) : MISSING;
  if (ofPath !== MISSING) return ofPath;
  return builtinMember(m, owner, name) ?? (owner instanceof Unknown ? get(m, owner, name) : undefined);
}

function attributeOfBound(m: Machine, { target, given }: Bound, name: string): Value {
  if (name === "func" || name === "__func__") return target;
  return name === "__self__" ? given.args[0] : attribute(m, target, name);
}

/** A method that the language or a library gives, bound to its receiver. */
export function builtinMember(m: Machine, owner: Single, name: string): Value {
  const native = (owner instanceof Obj ? owner.host?.method?.(name) : undefined) ?? builtinMethod(m, owner, name);
  if (native) return m.native((_, call) => native(m, { ...call, self: owner, name }));
  const type = classOf(owner);
  if (!type || !(owner instanceof Obj)) return undefined;
  const given = owner.host?.get ? owner.host.get(m, owner, name) : MISSING;
  if (given !== MISSING) return given;
  if (name.startsWith("__")) return undefined;
  const [base] = infoOf(type).foreign;
  if (owner.external) return externalMember(m, owner, name);
  return externalOf(base) ? get(m, get(m, base, "prototype"), name) : base === undefined ? undefined : new Unknown();
}

function attributeOfClass(m: Machine, type: Obj, name: string): Value {
  const found = findInClass(m, type, name);
  if (found !== MISSING) return bindMember(m, found, type);
  const ofMetaclass = fromMetaclass(m, type, name);
  if (ofMetaclass !== undefined) return bindMember(m, ofMetaclass, type, type);
  if (name === "__mro__") return m.listOf(infoOf(type).mro);
  if (name === "__subclasses__") return m.native(() => m.listOf(subclassesOf(m, type)));
  if (name === "__dict__") return variablesOf(m, type);
  if (name === "__new__")
    return m.native((_, { args: [made] }) => blankInstance(m, hostOf(made, Class) ? (made as Obj) : type));
  const [base] = infoOf(type).foreign;
  if (base !== undefined && name === "__init__")
    return m.native((_, { args: [self, ...args], named }) =>
      self instanceof Obj ? initializeForeign(m, base, self, { self, args, named }) : undefined,
    );
  if (base !== undefined) return attribute(m, base, name);
  if (name === "__module__") return filled([], "string");
  // `str.lower`, as a key or for `map`.
  if (!infoOf(type).make) return undefined;
  return m.native((_, { args: [self, ...args], named }) => callMethod(m, self, name, args, named));
}

function attributeOfInstance(m: Machine, self: Obj, type: Obj, name: string): Value {
  if (name === "__dict__") return variablesOf(m, self);
  m.journal.read(self, name);
  return orElse(m, self.slots.has(name) ? get(m, self, name) : undefined, () => {
    const found = findInClass(m, type, name);
    if (found !== MISSING) {
      const value = bindMember(m, found, type, self);
      if (hostOf(found, Descriptor)?.kind === "cached_property") store(m, self, name, value);
      return value;
    }
    const fallback = name.startsWith("__") ? MISSING : findInClass(m, type, "__getattr__");
    if (fallback !== MISSING) return callFunction(m, fallback, self, name);
    return builtinMember(m, self, name) ?? (self.rest === undefined && !self.entries ? undefined : get(m, self, name));
  });
}

/** A copy of an object's attributes, as a dict. */
export function variablesOf(m: Machine, owner: Value): Value {
  if (!(owner instanceof Obj)) return owner;
  const dict = m.object();
  copyProperties(m, dict, owner);
  dict.slots.set("%owner", owner);
  return dict;
}

/** `getattr` with a name that is not constant may give any attribute. */
export function attributeNamed(m: Machine, owner: Value, given: Value): Value {
  return m.each(plain(m, given), (name) =>
    typeof name === "string"
      ? attribute(m, owner, name)
      : m.each(owner, (single) => {
          if (!(single instanceof Obj) || (single.external && !single.parent)) return get(m, single, name);
          const matches: Alternative<Value>[] = [];
          let unmatched = ALWAYS;
          for (const key of namesOf(m, single).filter((known) => !known.startsWith("__"))) {
            const when = m.logic.and(unmatched, equal(m, name, key));
            m.under(when, () => matches.push({ value: attribute(m, single, key), when }));
            unmatched = m.logic.and(unmatched, not(when));
          }
          const other = single.external ? externalMember(m, single, "*") : get(m, single.rest, name);
          return merge(m, [{ value: other, when: unmatched }, ...matches]);
        }),
  );
}

/** What `dir` lists, without what every object has. */
export function namesOf(m: Machine, owner: Obj): string[] {
  const classes = hostOf(classOf(owner) ?? owner, Class)?.mro ?? [];
  return [...new Set([owner, ...classes].flatMap((holder) => ownKeys(m, holder)))];
}

export function setAttribute(m: Machine, owner: Value, name: Value, value: Value): undefined {
  m.each(owner, (single) => {
    const type = classOf(single);
    keepIn(m, single, [value]);
    if (!type || !(single instanceof Obj) || typeof name !== "string") return void set(m, single, name, value ?? null);
    const found = findInClass(m, type, name);
    const descriptor = found === MISSING ? undefined : hostOf(found, Descriptor);
    if (descriptor?.setter) return callFunction(m, descriptor.setter, single, value);
    return void set(m, single, name, value ?? null);
  });
}

export function invokeAttribute(m: Machine, owner: Value, name: string, given: Call): Value {
  if (owner instanceof Union) {
    // Where the receiver is `None` the call fails, which hides nothing.
    const optional = m.options(owner).some(({ value }) => !isNullish(value));
    // So it does on an instance of another class, which a variable that is used twice may seem to hold.
    const isKnown = m.options(owner).some(({ value }) => classOf(value) && hasSpecial(m, value, name));
    const { source, at } = m;
    return m.each(owner, (single) => {
      Object.assign(m, { source, at });
      const mayLack = isNullish(single) ? optional : isKnown && classOf(single) !== undefined;
      return invokeAttribute(m, single, name, mayLack ? { ...given, optional: true } : given);
    });
  }
  const standard = byConvention(m, owner, name);
  if (standard !== owner) return invokeAttribute(m, standard, name, given);
  const call = { ...given, self: owner, name };
  if (owner instanceof Unknown && !owner.type) noteWithheld(m, owner, name);
  keepArguments(m, owner, name, call);
  const native = owner instanceof Obj || isNullish(owner) ? undefined : builtinMethod(m, owner, name, call);
  if (native) return native(m, call);
  // A caller's JSON has only the built-in methods, so this is a model whose class was lost sight of.
  if (owner instanceof Unknown && owner.exactly?.kind === "input") {
    const parameters = [owner.exactly.name];
    m.run.noteGap({ kind: "own-code", name, parameters, sensitive: false, location: m.source.locate(m.at) });
  }
  if (owner instanceof Unknown) noteHandedBack(m, owner, name, call);
  const callee = attribute(m, owner, name);
  const type = classOf(owner);
  if (type && externalOf(callee)) driveHooks(m, owner as Obj, type, name, call);
  const isBound = owner instanceof Obj && (type || owner.host instanceof Delegate) && !externalOf(callee);
  if (isBound) return invoke(m, callee, { ...call, self: undefined });
  return invoke(m, callee, { ...call, self: hostOf(owner, Delegate)?.receiver ?? owner });
}

export const callMethod = (m: Machine, owner: Value, name: string, args: Value[] = [], named?: Call["named"]): Value =>
  invokeAttribute(m, owner, name, { self: owner, args, named });

/** Whether an object takes part in an operator or a protocol by a method such as `__eq__`. */
export function hasSpecial(m: Machine, owner: Value, name: string): boolean {
  const type = classOf(owner);
  if (type && findInClass(m, type, name) !== MISSING) return true;
  if (owner instanceof Obj && owner.host?.method?.(name)) return true;
  const external = externalOf(owner);
  return external !== undefined && isSpelledOut(external.library, `${external.path}.${name}`);
}
