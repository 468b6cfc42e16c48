// Every abstract value. Constants are plain host values.
import type { Constant, FunctionDef } from "../../ir/ir.ts";
import type { Site } from "../../ir/source-file.ts";
import type { Library } from "../../libraries/define.ts";
import type { Cond } from "./conditions.ts";
import type { Machine } from "./machine.ts";
import type { Mark, Source } from "./marks.ts";

export type Value = Constant | Unknown | Template | Obj | Union;
/** A value that is not a union. */
export type Single = Exclude<Value, Union>;
export type ValueType = "string" | "number" | "boolean" | "list" | "object";

let nextId = 0;

/** Whatever is made from now on has a higher id than this. */
export const now = (): number => nextId++;

/** What unknowns and templates remember, so that asking the same thing twice gives the same answer. */
abstract class Open {
  readonly id = nextId++;
  derived: Map<string, Value> | undefined = undefined;
  tests: Map<string, Cond> | undefined = undefined;
  /** It equals none of the constants that it has been compared with. */
  unmatched: Cond = 1;
}

/** A value that is not known, with the marks of whatever went into it. */
export class Unknown extends Open {
  marks: readonly Mark[];
  type: ValueType | undefined;
  /** Set where this is exactly an argument or a header, so that its fields are sources of their own. */
  exactly: Source | undefined = undefined;
  external: External | undefined = undefined;
  /** `present`: never null or missing. `filled`: not empty either. */
  known: "present" | "filled" | undefined = undefined;
  /** A path that is known to start at the root. */
  absolute = false;
  lengthOf: Value = undefined;
  /** Set where this is the position that a loop has reached in a list. */
  indexOf: { list: Value; item: Value } | undefined = undefined;
  /** Set where this stands for every key of that unknown object. */
  keyOf: Unknown | undefined = undefined;
  /** For the result of an undescribed call: once awaited it is an answer from outside, with no marks of input. */
  whenAwaited: Unknown | undefined = undefined;
  /** For a search's result: the condition that it found something, and that it did so at the start. */
  position: { found: Cond; atStart(): Cond } | undefined = undefined;
  /** What it was made from, and by which operation, where that is known. */
  from: readonly Value[] | undefined = undefined;
  by: string | undefined = undefined;
  /** Takes over comparisons with constants: the command line's words, or a probe for tool names. */
  compare: ((constant: string) => Cond) | undefined = undefined;

  constructor(marks: readonly Mark[] = [], type?: ValueType) {
    super();
    this.marks = marks;
    this.type = type;
  }
}

export type Part = string | Unknown | Union;

/** A text with holes. */
export class Template extends Open {
  readonly parts: readonly Part[];
  marks: readonly Mark[] | undefined = undefined;
  /** Where input was put into it, for the trace. */
  builds: readonly { site: Site; time: number; marks: readonly Mark[] }[] | undefined = undefined;

  constructor(parts: readonly Part[]) {
    super();
    this.parts = parts;
  }
}

export interface Alternative<Kind = Single> {
  value: Kind;
  when: Cond;
}

/** One of several values, each with the condition under which it is the one. The conditions exclude each other. */
export class Union {
  readonly id = nextId++;
  readonly alternatives: readonly Alternative[];
  marks: readonly Mark[] | undefined = undefined;
  narrowedAt: Cond = -1;
  narrowed: Value = undefined;

  constructor(alternatives: readonly Alternative[]) {
    this.alternatives = alternatives;
  }
}

/** An element of a list or an entry of a map. It is there only under `when`, and stands for any number if `many`. */
export interface Item {
  value: Value;
  when: Cond;
  many?: boolean;
  key?: Value;
}

export class Accessor {
  readonly getter: Value;
  readonly setter: Value;

  constructor(getter: Value, setter: Value) {
    this.getter = getter;
    this.setter = setter;
  }
}

/** A slot whose value is worked out when it is read. */
export class Deferred {
  readonly read: () => Value;

  /** It gives the same value at every read. */
  readonly once: boolean;

  constructor(read: () => Value, once = false) {
    this.read = read;
    this.once = once;
  }
}

export type Slot = Value | Accessor | Deferred;

/** Anything with named slots. A write under the condition that it was born under needs no guard. */
export class Scope {
  readonly id = nextId++;
  readonly slots = new Map<string, Slot>();
  parent: Scope | null;
  readonly born: Cond;
  /** The handler run that made it; 0 for start-up. */
  readonly epoch: number;

  constructor(parent: Scope | null, born: Cond, epoch: number) {
    this.parent = parent;
    this.born = born;
    this.epoch = epoch;
  }
}

/** An object, list, map, function or library handle. `parent` is its prototype. */
export class Obj extends Scope {
  declare parent: Obj | null;
  /** A list's elements. */
  items: Item[] | undefined = undefined;
  /** A map's or a set's entries, or what was stored in an object under keys that are not known. */
  entries: Item[] | undefined = undefined;
  /** An unknown object that was spread into this one, and may hold any other key. */
  rest: Value = undefined;
  callable: Closure | Native | undefined = undefined;
  external: External | undefined = undefined;
  host: Host | undefined = undefined;
  /** Keys that listing leaves out. */
  hidden: Set<string> | undefined = undefined;
  madeAt: Site | undefined = undefined;
}

export const MISSING = Symbol("missing");

/** The inner state and behaviour of a built-in object: a promise, a URL, a schema. */
export abstract class Host {
  /** It stands for all the environment variables. */
  declare readonly isEnvironment?: true;
  /** It holds work that is done later, with values that nothing in it shows. */
  declare readonly isDeferredWork?: true;
  get?(m: Machine, self: Obj, key: string): Value | typeof MISSING;
  /** Returns false to have it stored as an ordinary property. */
  set?(m: Machine, self: Obj, key: string, value: Value): boolean;
  method?(name: string): Native | undefined;
  text?(m: Machine, self: Obj): Value;
  keys?(m: Machine): string[];
  /** What reading it under an unknown key gives. */
  any?(m: Machine): Value;
}

export interface Closure {
  def: FunctionDef;
  scope: Scope;
  /** Puts a call's arguments in the order of the parameters, in a language with keywords, defaults and bound methods. */
  arrange?(m: Machine, call: Call): Call;
}

export interface Call {
  self: Value;
  args: Value[];
  /** The arguments again, where a spread made some of them optional. */
  items?: Item[];
  named?: Map<string, Value>;
  /** The class being instantiated. */
  constructing?: Obj;
  /** A missing callee is expected, and no gap. */
  optional?: boolean;
  /** What the code calls the callee, for the report if it cannot be resolved. */
  name?: string;
}

export type Native = (m: Machine, call: Call) => Value;

/** An access path into a library, such as `Pool#.query` in `pg`. */
export interface External {
  module: string;
  library: Library | undefined;
  path: string;
  /** The call that made the object that this is, or is a member of. */
  made?: { call: Call; by: External };
  /** The object that this is a member of, as an application is of its `fetch`. */
  owner?: Value;
  members?: Map<string, Value>;
}

export const isConstant = (value: Slot): value is Constant => value === null || typeof value !== "object";
export const isNullish = (value: Slot): value is null | undefined => value === null || value === undefined;
export const isOpen = (value: Slot): value is Unknown | Template => value instanceof Open;
export const isList = (value: Slot): value is Obj & { items: Item[] } => value instanceof Obj && !!value.items;
export const isFunction = (value: Slot): value is Obj => value instanceof Obj && value.callable !== undefined;

export function closureOf(value: Slot): Closure | undefined {
  return value instanceof Obj && typeof value.callable === "object" ? value.callable : undefined;
}

/** A closure, or something else that may hold input out of sight. */
export const holdsCode = (value: Slot): boolean =>
  closureOf(value) !== undefined || (value instanceof Obj && value.host?.isDeferredWork === true);

export function externalOf(value: Slot): External | undefined {
  return value instanceof Obj || value instanceof Unknown ? value.external : undefined;
}

export function hostOf<Kind extends Host>(
  value: Slot,
  kind: abstract new (...args: never[]) => Kind,
): Kind | undefined {
  return value instanceof Obj && value.host instanceof kind ? value.host : undefined;
}

/** An unknown that is never null or empty. */
export function filled(marks: readonly Mark[] = [], type?: ValueType): Unknown {
  const value = new Unknown(marks, type);
  value.known = "filled";
  return value;
}

/** A key that is equal for values that are certainly the same. */
export function identity(value: Value): string {
  if (isConstant(value)) return typeof value === "string" ? `"${value}` : String(value);
  return value instanceof Template ? value.parts.map(identity).join("\0") : `#${value.id}`;
}
