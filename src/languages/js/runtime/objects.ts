// Object, Reflect, and the methods that every object and function has.
import { callFunction, construct, initializeAsBase, invoke } from "../../../engine/core/calls.ts";
import { asCond, asValue, equal, isNullishCond, truthy, whether } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { asPrototype, callWith } from "../../../engine/core/evaluate.ts";
import { copyProperties, findSlot, get, ownKeys, propertiesOf, remove, set, store } from "../../../engine/core/heap.ts";
import { append, forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { toText } from "../../../engine/core/text.ts";
import {
  Accessor,
  type Call,
  closureOf,
  Deferred,
  externalOf,
  type Item,
  isConstant,
  isList,
  MISSING,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { firstArgument, itself, some, table } from "../../table.ts";
import { argumentItems } from "./arrays.ts";

export function hasProperty(m: Machine, target: Value, key: Value, own: boolean): Cond {
  return whether(m, target, (object) => {
    if (isConstant(object)) return NEVER;
    if (object instanceof Obj && typeof key === "string") {
      const slot = own && !object.slots.has(key) ? MISSING : findSlot(m, object, key);
      if (slot instanceof Accessor || slot instanceof Deferred || slot === null) return ALWAYS;
      // A library seems to have every member, which would make bundlers' helpers skip the ones that they should copy.
      if (slot === MISSING && own && !object.host && !object.entries && object.rest === undefined)
        return asCond(!!object.external && key !== "default");
    }
    return not(isNullishCond(m, get(m, object, key)));
  });
}

const EVERY_EXPORT = "*";

/**
 * An inlined library's object of exports. It may be a table of getters that a bundler's helper copies key by key, and
 * a description cannot list its members, so one key stands for them all.
 */
export function exportTable(m: Machine, library: Value): Value {
  return Object.assign(m.object({ [EVERY_EXPORT]: library }), { external: externalOf(library) });
}

function inheritExports(m: Machine, object: Obj, getter: Value): boolean {
  const library = closureOf(getter) ? callFunction(m, getter) : getter;
  if (!(library instanceof Obj && library.external)) return false;
  object.parent = library;
  object.slots.set(EVERY_EXPORT, library);
  return true;
}

function defineProperty(m: Machine, target: Value, key: Value, descriptor: Value): Value {
  const [getter, setter] = [get(m, descriptor, "get"), get(m, descriptor, "set")];
  return m.each(target, (object) => {
    if (!(object instanceof Obj) || typeof key !== "string")
      set(m, object, key, getter ? callFunction(m, getter) : get(m, descriptor, "value"));
    else if (key !== EVERY_EXPORT || !inheritExports(m, object, getter)) {
      if (!object.slots.has(key) && truthy(m, get(m, descriptor, "enumerable")) === NEVER)
        object.hidden = (object.hidden ?? new Set()).add(key);
      m.journal.beforeWrite(object, key);
      if (getter !== undefined || setter !== undefined) object.slots.set(key, new Accessor(getter, setter));
      else if (hasProperty(m, descriptor, "value", false) !== NEVER || !object.slots.has(key)) {
        if (object.slots.get(key) instanceof Accessor) object.slots.delete(key);
        store(m, object, key, get(m, descriptor, "value"));
      }
    }
    return object;
  });
}

function defineProperties(m: Machine, target: Value, descriptors: Value): Value {
  forEachItem(m, propertiesOf(m, descriptors), ({ key, value }) => defineProperty(m, target, key, value));
  return target;
}

function descriptorOf(m: Machine, object: Value, key: Value): Value {
  if (!(object instanceof Obj) || typeof key !== "string") return new Unknown();
  if (!object.slots.has(key) && !object.host) return undefined;
  const slot = object.slots.get(key);
  const shared = { enumerable: !object.hidden?.has(key), configurable: true };
  if (slot instanceof Accessor) return m.object({ get: slot.getter, set: slot.setter, ...shared });
  return m.object({ value: get(m, object, key), writable: true, ...shared });
}

const listing =
  (pick: (m: Machine, item: Item) => Value) =>
  (m: Machine, { args }: Call) =>
    m.list(propertiesOf(m, args[0]).map((item) => ({ value: pick(m, item), when: item.when, many: item.many })));

function ownNames(m: Machine, { args: [object] }: Call): Value {
  return object instanceof Obj ? m.listOf([...ownKeys(m, object), ...(object.hidden ?? [])]) : some("list");
}

// What is made with a library's prototype inherits its members: that is how bundlers' helpers copy a module.
const prototypeOf = (m: Machine, { args: [object] }: Call): Value =>
  m.each(object, (single) =>
    externalOf(single)
      ? single
      : single instanceof Obj
        ? (single.parent ?? builtinPrototype(m, single))
        : new Unknown(),
  );

/** A function's leads to its constructor, which is how code gets hold of `AsyncFunction` to run a text. */
function builtinPrototype(m: Machine, object: Obj): Value {
  if (!object.callable) return isList(object) ? m.object() : objectPrototype(m);
  const prototype = m.object({ constructor: m.language.global(m, "Function") });
  prototype.hidden = new Set(["constructor"]);
  return prototype;
}

export const objectPrototype = (m: Machine): Value => get(m, m.language.global(m, "Object"), "prototype");

function setPrototype(m: Machine, { args: [object, prototype] }: Call): Value {
  const parent = asPrototype(m, prototype);
  let loops = false;
  for (let link = parent; link; link = link.parent) loops ||= link === object;
  if (object instanceof Obj && parent && !loops) object.parent = parent;
  return object;
}

export const OBJECT_STATICS = table({
  keys: listing((_, item) => item.key),
  values: listing((_, item) => item.value),
  entries: listing((m, item) => m.listOf([item.key, item.value])),
  getOwnPropertyNames: ownNames,
  getOwnPropertySymbols: (m) => m.listOf([]),
  assign: (m, { args: [target, ...sources] }) =>
    m.each(target, (object) => {
      for (const source of sources) {
        if (object instanceof Obj) copyProperties(m, object, source);
        else forEachItem(m, propertiesOf(m, source), ({ key, value }) => set(m, object, key, value));
      }
      return object;
    }),
  fromEntries: (m, { args }) => {
    const object = m.object();
    forEachItem(m, itemsOf(m, args[0]), ({ value }) => set(m, object, get(m, value, 0), get(m, value, 1)));
    return object;
  },
  groupBy: (m, { args: [items, keyOf] }) => {
    const groups = m.object();
    forEachItem(m, itemsOf(m, items), (item) => {
      const key = callFunction(m, keyOf, item.value);
      const group = get(m, groups, key);
      if (isList(group)) append(m, group, [item]);
      else set(m, groups, key, m.list([item]));
    });
    return groups;
  },
  "freeze|seal|preventExtensions": firstArgument,
  "isFrozen|isSealed": () => false,
  isExtensible: () => true,
  create: (m, { args: [prototype, descriptors] }) => {
    const object = m.object();
    if (prototype !== objectPrototype(m)) object.parent = asPrototype(m, prototype);
    return defineProperties(m, object, descriptors);
  },
  defineProperty: (m, { args }) => defineProperty(m, args[0], args[1], args[2]),
  defineProperties: (m, { args }) => defineProperties(m, args[0], args[1]),
  getOwnPropertyDescriptor: (m, { args }) => descriptorOf(m, args[0], args[1]),
  getOwnPropertyDescriptors: (m, { args: [object] }) =>
    m.object(
      Object.fromEntries(
        (object instanceof Obj ? ownKeys(m, object) : []).map((key) => [key, descriptorOf(m, object, key)]),
      ),
    ),
  getPrototypeOf: prototypeOf,
  setPrototypeOf: setPrototype,
  hasOwn: (m, { args }) => asValue(m, hasProperty(m, args[0], args[1], true)),
  is: (m, { args }) => asValue(m, equal(m, args[0], args[1])),
});

export const REFLECT = table({
  get: (m, { args }) => get(m, args[0], args[1]),
  set: (m, { args }) => set(m, args[0], args[1], args[2]) ?? true,
  has: (m, { args }) => asValue(m, hasProperty(m, args[0], args[1], false)),
  deleteProperty: (m, { args }) => remove(m, args[0], args[1]) ?? true,
  ownKeys: ownNames,
  apply: (m, { args }) => invoke(m, args[0], callWith(args[1], itemsOf(m, args[2]))),
  construct: (m, { args }) => construct(m, args[0], callWith(undefined, itemsOf(m, args[1]))),
  defineProperty: (m, { args }) => defineProperty(m, args[0], args[1], args[2]) !== undefined,
  getOwnPropertyDescriptor: (m, { args }) => descriptorOf(m, args[0], args[1]),
  getPrototypeOf: prototypeOf,
  setPrototypeOf: setPrototype,
  // Compiled decorators hand over a constructor's parameter types through this, for dependency injection.
  metadata: (m, { args: [key, value] }) =>
    m.native(
      (_, { args }) => (args[1] === undefined ? set(m, args[0], `%${String(key)}`, value) : undefined) ?? undefined,
    ),
  "getMetadata|getOwnMetadata": (m, { args: [key, target, member] }) =>
    get(m, target, `%${String(key)}${member === undefined ? "" : String(member)}`),
  defineMetadata: (m, { args: [key, value, target, member] }) =>
    void set(m, target, `%${String(key)}${member === undefined ? "" : String(member)}`, value),
});

export const OBJECT_METHODS = table({
  "hasOwnProperty|propertyIsEnumerable": (m, { self, args }) => asValue(m, hasProperty(m, self, args[0], true)),
  "toString|toLocaleString": (m, { self }) => toText(m, self),
  valueOf: itself,
  isPrototypeOf: () => some("boolean"),
});

/** ES5 classes extend a built-in or a library's class by calling it on the new instance. */
function callOn(m: Machine, callee: Value, receiver: Value, items: Item[]): Value {
  const isBase =
    callee instanceof Obj &&
    !closureOf(callee) &&
    receiver instanceof Obj &&
    receiver.parent !== null &&
    /(^|\.)[A-Z]\w*$/.test(callee.external?.path ?? (callee.slots.has("prototype") ? "Class" : ""));
  return (isBase ? initializeAsBase : invoke)(m, callee, callWith(receiver, items));
}

export const FUNCTION_METHODS = table({
  call: (m, call) => callOn(m, call.self, call.args[0], argumentItems(call).slice(1)),
  apply: (m, { self, args }) => callOn(m, self, args[0], itemsOf(m, args[1])),
  bind: (m, call) => {
    const bound = argumentItems(call).slice(1);
    return m.native((_, later) => {
      const whole = callWith(call.args[0], [...bound, ...argumentItems(later)]);
      return later.constructing ? construct(m, call.self, whole) : invoke(m, call.self, whole);
    });
  },
});
