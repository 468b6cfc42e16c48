// How Python's objects are held. `None` is null, and undefined is what is missing. Bytes are texts, and a tuple is a
// list. A dict is a plain object, with its text keys as slots and its other keys as entries.
import { asCond, isNullishCond, whether } from "../../../engine/core/compare.ts";
import type { Cond } from "../../../engine/core/conditions.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import {
  type Call,
  Host,
  hostOf,
  type Native,
  Obj,
  Template,
  Union,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";

export class Class extends Host {
  readonly name: string;
  /** The class itself, then those that it inherits from. */
  mro: Obj[] = [];
  /** Its bases that are classes of a library. */
  foreign: Value[] = [];
  /** For each annotated name in its body, a function that gives the annotation. */
  readonly annotations = new Map<string, Obj>();
  /** Makes the values of a built-in class that are not instances, such as texts. */
  make: Native | undefined;

  constructor(name: string) {
    super();
    this.name = name;
  }
}

export class Descriptor extends Host {
  readonly kind: "property" | "cached_property" | "staticmethod" | "classmethod";
  readonly wrapped: Value;
  readonly setter: Value;

  constructor(kind: Descriptor["kind"], wrapped: Value, setter?: Value) {
    super();
    this.kind = kind;
    this.wrapped = wrapped;
    this.setter = setter;
  }

  override method(name: string): Native | undefined {
    if (name === "deleter") return (_, { self }) => self;
    if (name !== "setter") return undefined;
    return (m, { args }) => m.object(undefined, new Descriptor(this.kind, this.wrapped, args[0]));
  }
}

/** A type hint such as `list[str]`, or a marker such as `Field(gt=0)`. */
export class Form extends Host {
  readonly origin: string;
  readonly args: Value[];
  readonly named: ReadonlyMap<string, Value>;

  constructor(origin: string, args: Value[] = [], named: ReadonlyMap<string, Value> = new Map()) {
    super();
    this.origin = origin;
    this.args = args;
    this.named = named;
  }
}

/** A function with its first arguments given: a bound method, or a `partial`. */
export class Bound extends Host {
  readonly target: Value;
  readonly given: Pick<Call, "args" | "named">;

  constructor(target: Value, given: Bound["given"]) {
    super();
    this.target = target;
    this.given = given;
  }
}

export class SetOf extends Host {}

/** A member of an enum, or an instance of a subclass of `str`. */
export class Valued extends Host {
  readonly value: Value;
  /** It is a `str` or an `int` too, and so equals its value. */
  readonly isValue: boolean;

  constructor(value: Value, isValue: boolean) {
    super();
    this.value = value;
    this.isValue = isValue;
  }

  override text(): Value {
    return this.value instanceof Obj
      ? new Unknown([], "string")
      : typeof this.value === "object"
        ? this.value
        : String(this.value);
  }
}

/** An object that answers for its attributes by itself. */
export abstract class Delegate extends Host {
  /** What a library's method is called on, where that is another object. */
  receiver: Value = undefined;
  abstract attribute(m: Machine, self: Obj, name: string): Value;
}

export const formOf = (m: Machine, origin: string, args?: Value[], named?: Call["named"]): Obj =>
  m.object(undefined, new Form(origin, args, named));

export const classOf = (value: Value): Obj | undefined =>
  value instanceof Obj && value.parent?.host instanceof Class && !(value.host instanceof Class)
    ? value.parent
    : undefined;

export const inherits = (type: Value, name: string): boolean =>
  hostOf(type, Class)?.mro.some((base) => base.slots.has("%builtin") && (base.host as Class).name === name) ?? false;

export const isDict = (value: Value): value is Obj & { items: undefined } =>
  value instanceof Obj &&
  (value.parent ? inherits(classOf(value), "dict") : !value.host && !value.items && !value.callable && !value.external);

export const isText = (value: Value): value is string | Template | Unknown =>
  typeof value === "string" || value instanceof Template || (value instanceof Unknown && value.type === "string");

/** A member of an enum that is also a text or a number stands for its value. */
export function plain(m: Machine, value: Value): Value {
  if (value instanceof Union)
    return value.alternatives.some((option) => hostOf(option.value, Valued)?.isValue)
      ? m.each(value, (single) => plain(m, single))
      : value;
  const member = hostOf(value, Valued);
  return member?.isValue ? member.value : value;
}

export const whenAbsent = (m: Machine, value: Value): Cond => whether(m, value, (one) => asCond(one === undefined));

/** The value where there is one, and what `otherwise` gives where there is none. */
export function orElse(m: Machine, value: Value, otherwise: () => Value): Value {
  if (!(value instanceof Union)) return value === undefined ? otherwise() : value;
  return m.branch(whenAbsent(m, value), otherwise, () => m.narrow(value));
}

/** The first of these that is not `None`. */
export const firstGiven = (m: Machine, ...values: Value[]): Value =>
  m.narrow(values.reduceRight((fallback, value) => m.choose(isNullishCond(m, value), fallback, value)));

/** What the runtime gives of a module. The module's description answers for the rest. */
export interface RuntimeModule {
  functions?: Record<string, Native>;
  values?: Record<string, (m: Machine) => Value>;
  other?(m: Machine, name: string): Value;
}

/** An argument that may be given by position or by keyword. */
export const argument = ({ args, named }: Pick<Call, "args" | "named">, index: number, name: string): Value =>
  index < args.length ? args[index] : named?.get(name);

export const givenIn = ({ args, named }: Call): Value[] => [...args, ...(named?.values() ?? [])];
