// Classes: their order of inheritance, making instances, and `super()`.

import { initializeAsBase, invoke } from "../../../engine/core/calls.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import {
  type Call,
  closureOf,
  externalOf,
  hostOf,
  MISSING,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { nothing, table } from "../../table.ts";
import { attribute, builtinMember, callMethod } from "./attributes.ts";
import { binds, nativeMethod, withArguments } from "./functions.ts";
import { Class, classOf, Delegate, Descriptor, inherits, SetOf, Valued } from "./kinds.ts";
import { fromMetaclass, ofType, runMetaclass } from "./metaclasses.ts";

export const infoOf = (type: Obj): Class => type.host as Class;

export function makeClass(m: Machine, name: string, given: Value[]): Obj {
  const info = new Class(name);
  const type = m.object({ __name__: name, __qualname__: name }, info);
  type.hidden = new Set(["__name__", "__qualname__", "__doc__"]);
  type.callable = (_, call) => instantiate(m, type, call);
  const options = given.map(
    (base) => m.options(base).findLast(({ value }) => typeof value === "object" && value)?.value,
  );
  const bases = options.filter((base): base is Obj => hostOf(base, Class) !== undefined && !isRoot(base));
  const foreign = options.filter((base) => base instanceof Unknown || externalOf(base));
  info.mro = [type, ...linearised([...bases.map((base) => infoOf(base).mro), bases])];
  info.foreign = [...bases.flatMap((base) => infoOf(base).foreign), ...foreign];
  type.parent = bases[0] ?? null;
  return type;
}

const isRoot = (type: Value) => hostOf(type, Class)?.name === "object";

/** Python's C3 order. */
function linearised(given: Obj[][]): Obj[] {
  const order: Obj[] = [];
  for (let lists = given.filter((list) => list.length > 0); lists.length > 0; ) {
    const heads = lists.map(([head]) => head as Obj);
    const next = heads.find((head) => lists.every((list) => list.indexOf(head) < 1)) ?? (heads[0] as Obj);
    order.push(next);
    lists = lists.map((list) => list.filter((type) => type !== next)).filter((list) => list.length > 0);
  }
  return order;
}

export interface BuiltinClass {
  bases?: Value[];
  make?: Native;
  methods?: Record<string, Parameters<typeof nativeMethod>[1]>;
  properties?: Record<string, (m: Machine, self: Obj) => Value>;
  classMethods?: Record<string, Parameters<typeof nativeMethod>[1]>;
}

/** A class that the runtime gives. Reviewed code can inherit from it and override its methods. */
export function builtinClass(m: Machine, name: string, describe: () => BuiltinClass = () => ({})): Obj {
  return m.singleton(`class ${name}`, () => {
    const { bases = [], make, methods = {}, properties = {}, classMethods = {} } = describe();
    const type = makeClass(m, name, bases);
    const wrap = (kind: Descriptor["kind"], fn: Obj) => m.object(undefined, new Descriptor(kind, fn));
    infoOf(type).make = make;
    type.slots.set("%builtin", true);
    for (const [key, method] of table(methods)) type.slots.set(key, nativeMethod(m, method));
    for (const [key, read] of table(properties)) type.slots.set(key, wrap("cached_property", nativeMethod(m, read)));
    for (const [key, method] of table(classMethods)) type.slots.set(key, wrap("classmethod", nativeMethod(m, method)));
    type.hidden = new Set(type.slots.keys());
    return type;
  });
}

export function findInClasses(m: Machine, classes: readonly Obj[], name: string): Value | typeof MISSING {
  for (const type of classes) if (type.slots.has(name)) return get(m, type, name);
  return MISSING;
}

export const findInClass = (m: Machine, type: Obj, name: string) => findInClasses(m, infoOf(type).mro, name);

/** What a class's attribute is when it is read from an instance, or with no `self` from the class. */
export function bindMember(m: Machine, member: Value, type: Obj, self?: Obj): Value {
  return m.each(member, (single) => {
    const descriptor = hostOf(single, Descriptor);
    if (descriptor?.kind === "staticmethod") return descriptor.wrapped;
    if (descriptor?.kind === "classmethod") return withArguments(m, descriptor.wrapped, { args: [type] });
    if (descriptor && self) return invoke(m, descriptor.wrapped, { self: undefined, args: [self] });
    const kind = classOf(single);
    if (kind && findInClass(m, kind, "__get__") !== MISSING)
      return callMethod(m, single, "__get__", [self ?? null, type]);
    return self && binds(single) ? withArguments(m, single, { args: [self] }) : single;
  });
}

export function finishClass(m: Machine, type: Obj, keywords: Value): Obj {
  const named = new Map(itemsOf(m, keywords).map(({ value }) => [String(get(m, value, 0)), get(m, value, 1)]));
  const [, ...bases] = infoOf(type).mro;
  if (named.has("metaclass")) type.slots.set("%metaclass", named.get("metaclass"));
  named.delete("metaclass");
  for (const base of bases.filter((other) => other === type.parent)) subclassesOf(m, base).push(type);
  runMetaclass(m, type);
  for (const hook of ["%prepare", "__init_subclass__"]) {
    const found = findInClasses(m, bases, hook);
    if (found !== MISSING)
      invoke(m, hostOf(found, Descriptor)?.wrapped ?? found, { self: undefined, args: [type], named });
  }
  return type;
}

export const subclassesOf = (m: Machine, type: Obj): Obj[] => m.singleton(type.host, () => []);

export function blankInstance(m: Machine, type: Obj): Obj {
  const instance = m.object();
  instance.parent = type;
  instance.madeAt = m.site();
  if (inherits(type, "list") || inherits(type, "set")) instance.items = [];
  if (inherits(type, "set")) instance.host = new SetOf();
  if (findInClass(m, type, "__call__") !== MISSING)
    instance.callable = (_, call) => invoke(m, attribute(m, instance, "__call__"), { ...call, self: undefined });
  return instance;
}

function instantiate(m: Machine, type: Obj, call: Call): Value {
  const custom = fromMetaclass(m, type, "__call__");
  return closureOf(custom) ? invoke(m, withArguments(m, custom, { args: [type] }), call) : construct(m, type, call);
}

export function construct(m: Machine, type: Obj, given: Call): Value {
  const call = { ...given, self: undefined };
  const { make } = infoOf(type);
  if (make) return make(m, call);
  const special = findInClass(m, type, "%new");
  const allocate = special === MISSING ? findInClass(m, type, "__new__") : special;
  const made =
    allocate === MISSING
      ? blankInstance(m, type)
      : invoke(m, withArguments(m, hostOf(allocate, Descriptor)?.wrapped ?? allocate, { args: [type] }), call);
  if (special !== MISSING) return made;
  return m.each(made, (instance) => {
    if (!(instance instanceof Obj) || !classOf(instance)) return instance;
    if (inherits(type, "str") && !instance.host) instance.host = new Valued(call.args[0] ?? "", true);
    invoke(m, inherited(m, infoOf(type).mro, instance, "__init__"), call);
    m.registry.noteObject(m, instance);
    return instance;
  });
}

/** An attribute of `self`, looked for in these classes and then in the bases that a library gives. */
function inherited(m: Machine, classes: Obj[], self: Obj, name: string): Value {
  const type = classOf(self) ?? self;
  const found = findInClasses(m, classes, name);
  if (found !== MISSING) return bindMember(m, found, type, type === self ? undefined : self);
  const [base] = infoOf(type).foreign;
  if (name === "__new__")
    return m.native((_, { args }) => blankInstance(m, hostOf(args[0], Class) ? (args[0] as Obj) : type));
  if (name === "__init__" && base !== undefined) return m.native((_, call) => initializeForeign(m, base, self, call));
  if (name === "__init__" && (self.items || inherits(type, "dict")))
    return builtinMember(m, self, self.items ? "extend" : "update");
  return builtinMember(m, self, name) ?? (name.startsWith("__") ? m.native(nothing) : undefined);
}

/** The library's object takes the instance's place, apart from the attributes that the class itself has. */
export function initializeForeign(m: Machine, base: Value, self: Obj, call: Call): Value {
  return void initializeAsBase(m, base, { ...call, self });
}

export class Super extends Delegate {
  readonly #after: Value;

  constructor(after: Value, self: Value) {
    super();
    this.#after = after;
    this.receiver = self;
  }

  attribute(m: Machine, _: Obj, name: string): Value {
    return m.each(this.receiver, (self) => {
      const type = classOf(self) ?? self;
      if (!(self instanceof Obj) || !(type instanceof Obj) || !hostOf(type, Class)) return new Unknown();
      if (inherits(this.#after, "type") || inherits(this.#after, "ABCMeta")) return ofType(m, self, name);
      const { mro } = infoOf(type);
      return inherited(m, mro.slice(mro.indexOf(this.#after as Obj) + 1), self, name);
    });
  }
}
