// All that a call could touch, found by the names in its text and without running it.
import { isGivenSecret } from "../../../engine/conduct/contents.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Mark, marksOf } from "../../../engine/core/marks.ts";
import {
  type Closure,
  closureOf,
  type External,
  hostOf,
  isConstant,
  isOpen,
  Obj,
  type Scope,
  type Slot,
  Template,
  Union,
  Unknown,
} from "../../../engine/core/values.ts";
import type { Library, Member } from "../../../libraries/define.ts";
import { loaderOf, Module } from "../loader.ts";
import { ON_DISK } from "../natives/pathlib.ts";
import { Textual } from "../natives/support.ts";
import { Bound, Class, classOf, Descriptor, Form, inherits, isDict, Valued } from "./kinds.ts";
import { COMPUTES, mentionsOf } from "./mentions.ts";
import { onlyComputes } from "./modules.ts";
import { fieldsOf } from "./records.ts";
import { isPattern } from "./regexes.ts";

const QUIET_NATIVE =
  /^(new-path|path-(?!exists|is-link|real).*|parse-or-raise|same-text|matches-glob|add-to-list|string-template|keep-function|parse-document|memory-file)$/;
const FULLY_DESCRIBED = /^(pathlib|os|os\.path|posixpath|io|zipfile)$/;
const OF_PROCESS = /^(environ|getenv|putenv|_exit|abort|l?exists|is(file|dir|link)|get(size|[mca]time)|realpath)$/;
const CLIENT_CALL =
  /^(post|put|patch|delete|request|fetch|send|run|exec|call|invoke|query|open|read|write|save|load)(?![a-z])|^execute/;
/** The runtime gives members of these that their descriptions do not show. */
const RUNTIME_ACTS =
  /^(sys|inspect|operator|types|queue|contextvars|concurrent\.futures|mcp|fastmcp|importlib.*|runpy)$/;

const acts = ({ effect, mcp, web, forwards, native, is, module }: Member) =>
  Boolean(
    effect ||
      mcp ||
      web ||
      forwards ||
      (is && is !== "*") ||
      (is === "" && module !== "os.path") ||
      (native && !QUIET_NATIVE.test(native)),
  );

const actingNames = new WeakMap<Library, RegExp>();

/** Matches the last name on the way to each member of the library that does something. */
function actingIn(library: Library): RegExp {
  const names = () =>
    Object.entries(library.members)
      .filter(([, member]) => acts(member))
      .map(([key]) =>
        key
          .slice(key.lastIndexOf(".") + 1)
          .replace(/[()#]/g, "")
          .replace(/\*+/g, ".*"),
      );
  const pattern = actingNames.get(library) ?? new RegExp(`^(${["(?!)", ...names()].join("|")})$`);
  actingNames.set(library, pattern);
  return pattern;
}

export class Reach {
  /** The containers and instances that it met, with the name that held each. An argument's is "". */
  readonly holders = new Map<Obj, string>();
  readonly changed = new Set<string>();
  /** Of all the values that it met. */
  readonly marks: Mark[] = [];
  /** The functions that it could run. */
  readonly defs: Closure["def"][] = [];
  raises = false;
  /** It met the value of a secret that the user gave. */
  meetsSecret = false;
  readonly #m: Machine;
  readonly #seen = new Set<unknown>();
  readonly #attributes = new Set<string>();
  /** Attributes that nothing has named so far. */
  readonly #unread = new Map<string, Slot[]>();
  readonly #acting = new Set<RegExp>([ON_DISK]);
  readonly #waiting: [Slot, string][] = [];

  constructor(m: Machine) {
    this.#m = m;
  }

  /** Whether the call can reach nothing but plain data and code that works over it. */
  isQuiet(closure: Closure, args: Slot[]): boolean {
    if (!this.#enter(closure)) return false;
    for (const value of args) this.#add(value, "");
    for (let next = this.#waiting.pop(); next; next = this.#waiting.pop()) if (!this.#visit(...next)) return false;
    const names = [...this.#attributes];
    return ![...this.#acting].some((pattern) => names.some((name) => pattern.test(name)));
  }

  /** Whether an object that it could hand back has an attribute of this name which may do something. */
  withholds(name: string): boolean {
    return (
      this.#unread.has(name) ||
      [...this.#acting].some((pattern) => pattern !== ON_DISK && pattern !== CLIENT_CALL && pattern.test(name))
    );
  }

  #add(value: Slot, name: string): void {
    this.meetsSecret ||= isGivenSecret(this.#m, value);
    if (isConstant(value) || this.#seen.has(value)) return;
    this.#seen.add(value);
    if (isOpen(value)) this.marks.push(...marksOf(this.#m, value));
    if (!(value instanceof Template)) this.#waiting.push([value, name]);
  }

  #enter({ def, scope }: Closure): boolean {
    const { variables, attributes, changed, raises, reachesOut } = mentionsOf(def);
    if (reachesOut || hostOf(loaderOf(this.#m).scopeOf(def.source), Module)?.stars.length) return false;
    this.defs.push(def);
    this.raises ||= raises;
    for (const name of changed) this.changed.add(name);
    for (const name of attributes) {
      this.#attributes.add(name);
      for (const slot of this.#unread.get(name) ?? []) this.#add(slot, name);
      this.#unread.delete(name);
    }
    for (const name of variables) {
      let home: Scope | null = scope;
      while (home && !home.slots.has(name)) home = home.parent;
      this.#add(home?.slots.get(name), name);
    }
    return true;
  }

  #visit(value: Slot, name: string): boolean {
    if (value instanceof Union) {
      for (const option of value.alternatives) this.#add(option.value, name);
      return true;
    }
    if (value instanceof Unknown) return value.external ? this.#library(value.external) : this.#unknown(value);
    if (!(value instanceof Obj)) return false;
    if (onlyComputes(value) || isPattern(value)) return true;
    this.#m.tick();
    const { host } = value;
    if (value.external && !this.#library(value.external)) return false;
    if (value.external && !value.parent) return !host || host instanceof Textual || value.external.path === "";
    if (host instanceof Class) return this.#class(value, host, true);
    const inner = partsOf(value);
    for (const part of inner ?? []) this.#add(part, name);
    if (inner) return true;
    const closure = closureOf(value);
    if (closure) return this.#enter(closure);
    const type = classOf(value);
    if (!type && (value.callable || (host && !value.items && !(host instanceof Module)))) return false;
    this.holders.set(value, name);
    for (const item of [...(value.items ?? []), ...(value.entries ?? [])])
      for (const part of [item.key, item.value]) this.#add(part, name);
    this.#add(value.rest, name);
    this.#slots(value, isDict(value) || host instanceof Valued, name);
    return !type || this.#class(type, type.host as Class, false);
  }

  #slots(owner: Obj, all: boolean, holder?: string): void {
    for (const [key, slot] of owner.slots) {
      this.meetsSecret ||= isGivenSecret(this.#m, slot);
      if (isConstant(slot) || key === "%module" || key === "model_fields") continue;
      if (all || this.#attributes.has(key) || key.startsWith("__")) this.#add(slot, all ? (holder ?? key) : key);
      else if (!(slot instanceof Template || (slot instanceof Unknown && !slot.external)))
        this.#unread.set(key, [...(this.#unread.get(key) ?? []), slot]);
    }
  }

  /** An instance that the call makes is lost with it, so no method at all of a class that it `names` may do anything. */
  #class(type: Obj, { mro, foreign }: Class, names: boolean): boolean {
    const isModel = inherits(type, "BaseModel");
    if (!names && this.#seen.has(mro)) return true;
    this.#seen.add(mro);
    for (const base of foreign) this.#add(base, "");
    for (const base of mro) {
      if (!base.slots.has("%builtin")) this.#slots(base, names || isModel);
      else if (!onlyComputes(base) && !inherits(base, "BaseException") && !isBasic(base.host as Class)) return false;
    }
    // A model runs the validators in its annotations.
    if (isModel) for (const field of fieldsOf(this.#m, type)) this.#add(field.annotation, field.name);
    return true;
  }

  /** What has no type and came from nowhere may be a client that was not resolved. */
  #unknown({ type, marks }: Unknown): true {
    const isData = type || marks.some(({ chain }) => chain.source.kind === "input" || chain.source.kind === "response");
    if (!isData) this.#acting.add(CLIENT_CALL);
    return true;
  }

  #library({ module, library, path }: External): boolean {
    if (COMPUTES.test(module)) return true;
    if (!library || RUNTIME_ACTS.test(module) || !(library.members["**"] || FULLY_DESCRIBED.test(module))) return false;
    const acting = actingIn(library);
    this.#acting.add(acting);
    if (module === "os") this.#acting.add(OF_PROCESS);
    return /[)#]$/.test(path) || !acting.test(path.slice(path.lastIndexOf(".") + 1));
  }
}

const isBasic = ({ make, name }: Class) => make !== undefined || name === "object";

/** What the runtime's own wrappers hold. Undefined for any other object. */
function partsOf({ host, slots }: Obj): Slot[] | undefined {
  if (host instanceof Form) return [...host.args, ...host.named.values()];
  if (host instanceof Descriptor) return [host.wrapped, host.setter];
  if (host instanceof Bound) return [host.target, ...host.given.args, ...(host.given.named?.values() ?? [])];
  return slots.has("%binds") ? [] : undefined;
}
