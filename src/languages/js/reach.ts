// All that a call could touch, found from the names in its code and without running it.
import { isGivenSecret } from "../../engine/conduct/contents.ts";
import { isLogger } from "../../engine/conduct/outputs.ts";
import type { Machine } from "../../engine/core/machine.ts";
import { type Mark, marksOf } from "../../engine/core/marks.ts";
import { Outcome } from "../../engine/core/promises.ts";
import type { Footprint } from "../../engine/core/stand-ins.ts";
import {
  Accessor,
  type Call,
  type Closure,
  closureOf,
  Deferred,
  type External,
  isConstant,
  Obj,
  type Scope,
  type Slot,
  Union,
  Unknown,
} from "../../engine/core/values.ts";
import { type Mentions, mentionsOf, OWN } from "../../ir/mentions.ts";
import { Namespace } from "./loader.ts";
import { Collection } from "./runtime/collections.ts";
import { globalValue } from "./runtime/globals.ts";
import { Regex } from "./runtime/regexes.ts";
import { Pairs, Url } from "./runtime/urls.ts";

const COMPUTING_GLOBAL =
  /^(undefined|NaN|Infinity|Object|Array|String|Number|Boolean|BigInt|Symbol|RegExp|(Weak)?(Map|Set)|Promise|\w*Error|URL(SearchParams)?|JSON|Math|Date|Intl|Buffer|Text(En|De)coder|Uint8Array|atob|btoa|parse(Int|Float)|is(NaN|Finite)|(en|de)codeURI(Component)?|structuredClone|console)$/;
/** Through these, any value leads to `Function`, or to what no name shows. A stack trace has to be followed. */
const REFLECTS = ["constructor", "__proto__", "getPrototypeOf", "stack"];
/** The methods of texts, lists, numbers and dates, and of the globals above. None is what a client does its work by. */
const OF_DATA =
  /^(to[A-Z]\w*|is[A-Z]\w*|get(UTC)?(Time\w*|FullYear|Month|Date|Day|Hours|Minutes|Seconds)|trim\w*|pad\w+|(starts|ends)With|includes|(lastI|i)ndexOf|slice|substr(ing)?|split|replace(All)?|repeat|match(All)?|test|char\w*At|codePointAt|at|localeCompare|normalize|concat|join|map|flat(Map)?|filter|forEach|reduce(Right)?|some|every|find(Index|Last\w*)|sort|reverse|push|pop|(un)?shift|splice|keys|values|entries|from(Entries|CharCode)?|has(Own\w*)?|assign|freeze|stringify|parse(Int|Float)?|min|max|abs|round|floor|ceil|trunc|pow|sqrt|now|byteLength|format|log|warn|error|debug|info)$/;
const MOST_VALUES = 600;

/** Undefined unless the call can reach nothing but plain data, and code that works over it. */
export function footprintOf(m: Machine, closure: Closure, { self, args }: Call): Footprint | undefined {
  const reach = new Reach(m);
  return reach.onlyComputes(closure, self, args) ? reach.footprint() : undefined;
}

const isCode = (slot: Slot) =>
  slot instanceof Deferred || slot instanceof Accessor || (slot instanceof Obj && !!slot.callable);

const isComputing = (external: External | undefined) =>
  external?.module === "globalThis" && COMPUTING_GLOBAL.test(/^\w*/.exec(external.path)?.[0] ?? "");

/** A built-in class, such as the `Error` that a class of the package extends. */
function isComputingClass(m: Machine, type: Slot): boolean {
  const name = type instanceof Obj ? type.slots.get("name") : undefined;
  return typeof name === "string" && COMPUTING_GLOBAL.test(name) && globalValue(m, name) === type;
}

class Reach {
  readonly #m: Machine;
  readonly #code: Mentions[] = [];
  readonly #marks: Mark[] = [];
  readonly #seen = new Set<Slot>();
  /** `isGiven`: it came by the arguments, and not by a name outside the function. */
  readonly #waiting: { slot: Slot; isGiven: boolean }[] = [];
  /** Instances and modules, of which only the fields that some code names are in reach. */
  readonly #owners: { owner: Obj; isGiven: boolean }[] = [];
  readonly #fields = new Set(["toString", "toJSON", "valueOf", "then", "%iterator", "%asyncIterator"]);
  #meetsLibrary = false;
  #meetsShared = false;
  #meetsSecret = false;

  constructor(m: Machine) {
    this.#m = m;
  }

  onlyComputes(closure: Closure, self: Slot, args: Slot[]): boolean {
    if (!this.#enter(closure)) return false;
    for (const slot of args) this.#add(slot, true);
    if (mentionsOf(closure.def).usesReceiver) this.#add(self, false);
    while (this.#waiting.length > 0) {
      for (let next = this.#waiting.pop(); next; next = this.#waiting.pop())
        if (this.#seen.size > MOST_VALUES || !this.#visit(next.slot, next.isGiven)) return false;
      for (const { owner, isGiven } of this.#owners) this.#addFields(owner, isGiven);
    }
    const code = this.#code;
    if (this.#meetsSecret) return false;
    if (this.#meetsShared && code.some(({ changed }) => changed.has(OWN))) return false;
    return !this.#meetsLibrary || code.every((it) => !it.callsAnything && [...it.methods].every(this.#isHarmless));
  }

  footprint(): Footprint {
    const texts = this.#code.flatMap((mentions) => [...mentions.texts]);
    const withholds = (name: string) =>
      !this.#fields.has(name) && this.#owners.some(({ owner }) => owner.slots.has(name));
    return { marks: this.#marks, texts, throws: this.#code.some(({ throws }) => throws), withholds };
  }

  /** A name of several words, which the package's own code gives a function, is not a library's too. */
  readonly #isHarmless = (method: string): boolean =>
    OF_DATA.test(method) || (/[a-z][A-Z_]/.test(method) && this.#owners.some(({ owner }) => owner.slots.has(method)));

  #add(slot: Slot, isGiven: boolean): void {
    this.#meetsSecret ||= isGivenSecret(this.#m, slot);
    if (isConstant(slot) || this.#seen.has(slot)) return;
    this.#seen.add(slot);
    this.#waiting.push({ slot, isGiven });
  }

  #enter({ def, scope }: Closure): boolean {
    const mentions = mentionsOf(def);
    this.#m.tick(mentions.variables.size);
    if (mentions.reachesOut || REFLECTS.some((field) => mentions.fields.has(field))) return false;
    if ([...mentions.changed].some((name) => name !== OWN)) return false;
    this.#code.push(mentions);
    for (const field of mentions.fields) this.#fields.add(field);
    for (const name of mentions.variables) {
      let home: Scope | null = scope;
      while (home && !home.slots.has(name)) home = home.parent;
      if (home) this.#add(home.slots.get(name), false);
      else if (!COMPUTING_GLOBAL.test(name)) return false;
    }
    return true;
  }

  #visit(slot: Slot, isGiven: boolean): boolean {
    const m = this.#m;
    if (slot instanceof Deferred) this.#add(slot.read(), isGiven);
    else if (slot instanceof Accessor) for (const part of [slot.getter, slot.setter]) this.#add(part, isGiven);
    else if (slot instanceof Union) for (const { value } of slot.alternatives) this.#add(value, isGiven);
    else if (slot instanceof Obj) return this.#visitObject(slot, isGiven);
    else {
      const marks = marksOf(m, slot);
      this.#marks.push(...marks);
      if (!(slot instanceof Unknown) || isComputing(slot.external)) return true;
      // What a library has handed back may be data. Its exports, and what is kept of it, are not.
      if (slot.external && !(isGiven && slot.external.made)) return false;
      this.#meetsLibrary ||= slot.external !== undefined || (!slot.type && marks.length === 0);
    }
    return true;
  }

  #visitObject(object: Obj, isGiven: boolean): boolean {
    const m = this.#m;
    const { host, external, callable } = object;
    if (external) return isComputing(external);
    const closure = closureOf(object);
    if (closure && isLogger(m, closure.def)) return true;
    if (closure ? !this.#enter(closure) : callable) return !closure && isComputingClass(m, object);
    if (host instanceof Url || host instanceof Pairs) this.#marks.push(...marksOf(m, object));
    else if (host instanceof Outcome) for (const { value } of host.fulfilled) this.#add(value, isGiven);
    else if (host && !(host instanceof Collection || host instanceof Regex || host instanceof Namespace))
      return isComputingClass(m, object.slots.get("constructor"));
    this.#meetsShared ||= !closure && !(host instanceof Namespace);
    m.steps += 1 + (object.slots.size >> 3);
    for (const { key, value } of object.items ?? object.entries ?? [])
      for (const part of [key, value]) this.#add(part, isGiven);
    for (const part of [object.rest, object.parent, object.slots.get("prototype")]) this.#add(part, isGiven);
    // A record may be printed or copied whole.
    const isRecord = !object.parent && !host && !closure && ![...object.slots.values()].some(isCode);
    if (isRecord) for (const slot of object.slots.values()) this.#add(slot, isGiven);
    else this.#owners.push({ owner: object, isGiven });
    return true;
  }

  #addFields(owner: Obj, isGiven: boolean): void {
    const { slots, host } = owner;
    const readsAny = this.#code.some(({ readsAnyField }) => readsAnyField);
    const callsAny = readsAny && this.#code.some(({ callsAnything }) => callsAnything);
    for (const [key, slot] of slots)
      if (this.#fields.has(key) || (isCode(slot) ? callsAny : readsAny)) this.#add(slot, isGiven);
    if (host instanceof Namespace) for (const star of host.stars) this.#add(star, isGiven);
  }
}
