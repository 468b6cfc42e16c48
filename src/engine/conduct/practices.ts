// Records the precautions that a server takes or drops, from the calls and options in the table of conduct.
import {
  ORIGIN_FUNCTIONS,
  ORIGIN_OPTIONS,
  SESSION_ID_OPTIONS,
  TELLING_CALLS,
  TELLING_OPTIONS,
  type TellingCall,
  UNVERIFIED_FIELDS,
  VERIFY_OPTIONS,
} from "../../libraries/conduct.ts";
import type { Member } from "../../libraries/define.ts";
import type { Machine } from "../core/machine.ts";
import { deepMarks, type Mark, marksOf, type Source } from "../core/marks.ts";
import { anyOf } from "../core/merge.ts";
import {
  Accessor,
  type Call,
  Deferred,
  type External,
  externalOf,
  filled,
  isConstant,
  isFunction,
  isList,
  isNullish,
  Obj,
  type Slot,
  Template,
  Union,
  Unknown,
  type Value,
} from "../core/values.ts";
import { runApart } from "../library/callbacks.ts";
import { givenTo } from "../library/select.ts";
import { casesOf } from "../server/cases.ts";
import { isAbout } from "../server/request.ts";
import { noteLog } from "./outputs.ts";
import { notePractice, recordOf } from "./record.ts";

const TELLING_KEYS = new Set([
  ...TELLING_OPTIONS.keys(),
  ...UNVERIFIED_FIELDS.keys(),
  ...VERIFY_OPTIONS,
  ...SESSION_ID_OPTIONS,
  "allow_origins",
]);

const byModule = new Map<string, TellingCall[]>();

function tellingOf({ module, path }: External): TellingCall["tells"] | undefined {
  const known = byModule.get(module) ?? TELLING_CALLS.filter(({ modules }) => modules.test(module));
  byModule.set(module, known);
  return known.find(({ calls }) => calls.test(path))?.tells;
}

const plain = (slot: Slot): Value => (slot instanceof Accessor || slot instanceof Deferred ? undefined : slot);

/** The keywords of a call, and the fields of the objects that it is given. */
const optionsOf = ({ args, named }: Call): ReadonlyMap<string, Slot>[] => [
  ...(named ? [named] : []),
  ...args.filter(hasFields).map(({ slots }) => slots),
];

const hasFields = (value: Value): value is Obj => value instanceof Obj && !value.callable && value.slots.size > 0;

const nestedOptionsOf = (call: Call) =>
  optionsOf({ self: undefined, args: optionsOf(call).flatMap((options) => [...options.values()].map(plain)) });

/** Gives a value where the call's result is a stack trace. */
export function noteLibraryCall(m: Machine, external: External, member: Member | undefined, call: Call): Value {
  const tells = tellingOf(external);
  if (tells === "stack") return stackTrace();
  if (tells === "log") noteLog(m, external.module === "debug" ? "debug" : external.path, givenTo(call));
  else if (tells === "cors") noteOrigins(m, [...optionsOf(call), ...nestedOptionsOf(call)]);
  else if (tells === "own-cors") notePractice(m, { kind: "cors", value: "unknown" });
  else if (tells === "random") recordOf(m.run).draws++;
  else if (tells) notePractice(m, { kind: tells, value: external.module });
  else if (member?.mcp?.role === "connect") noteConnection(m, call.self);
  else for (const options of optionsOf(call)) noteOptions(m, options, call.named, member);
  if (member?.returns?.endsWith("Client#")) noteKeptForTools(m, givenTo(call));
  return undefined;
}

/** Tools are tried apart from the request that leads to them, so they are not seen using what it has kept. */
export function noteKeptForTools(m: Machine, values: Value[]): void {
  if (m.run.phase === "request" && deepMarks(m, ...values).some(({ chain }) => isAbout("credential", chain.source)))
    notePractice(m, { kind: "token-for-tools", value: "" });
}

export function stackTrace(): Value {
  return Object.assign(filled([], "string"), { by: ".stack" });
}

function noteOptions(
  m: Machine,
  options: ReadonlyMap<string, Slot>,
  keywords: Call["named"],
  member: Member | undefined,
): void {
  for (const key of options.keys()) {
    if (!TELLING_KEYS.has(key)) continue;
    const value = plain(options.get(key));
    const kind = TELLING_OPTIONS.get(key);
    if (kind && !isNullish(m.narrow(value))) notePractice(m, { kind, value: key });
    else if (VERIFY_OPTIONS.includes(key) && !member?.verifies) noteUnverified(m, value, false);
    else if (key === "allow_origins") noteOrigins(m, [options]);
    else if (SESSION_ID_OPTIONS.includes(key)) noteSessionIds(m, value);
    else if (UNVERIFIED_FIELDS.has(key) && options === keywords) noteField(m, undefined, key, value);
  }
}

/** A schema is applied to a value. */
export function noteValidation(m: Machine, value: Value): void {
  const isAll = ({ chain }: Mark) => chain.source.kind === "input" && chain.source.name === "";
  if (marksOf(m, value).some(isAll) || (value instanceof Obj && marksOf(m, value.rest).some(isAll)))
    notePractice(m, { kind: "validation", value: "schema" });
}

/** A field that is set on any object, by assignment or in a literal. */
export function noteField(m: Machine, holder: Value, key: string, value: Value): void {
  const off = UNVERIFIED_FIELDS.get(key) ?? (key === "verify" && externalOf(holder) ? false : undefined);
  if (off !== undefined) noteUnverified(m, value, off);
}

export function noteLiteral(m: Machine, { slots, madeAt }: Obj): void {
  if (slots.has("rejectUnauthorized")) noteUnverified(m, plain(slots.get("rejectUnauthorized")), false, madeAt);
  if (slots.has("InsecureSkipVerify")) noteUnverified(m, plain(slots.get("InsecureSkipVerify")), true, madeAt);
}

function noteUnverified(m: Machine, value: Value, off: boolean | string, site = m.site()): void {
  const options = m.options(value);
  const turnedOff = options.filter(
    (option) => typeof option.value !== "object" && String(option.value) === String(off),
  );
  if (turnedOff.length === 0) return;
  const { entry, caller } = m.frame;
  const isUnconditional = options.length === 1 && m.pc === entry && (!caller?.def || caller.entry === entry);
  const when = () => m.logic.and(m.reached(), anyOf(m, turnedOff));
  notePractice(m, { kind: "unverified-tls", value: isUnconditional ? "always" : "sometimes" }, site, when);
}

function noteOrigins(m: Machine, options: ReadonlyMap<string, Slot>[]): void {
  const given = (names: string[]) =>
    options.flatMap((one) => names.map((name) => plain(one.get(name)))).find((value) => !isNullish(value));
  const origins = given(ORIGIN_FUNCTIONS) ? filled() : (given(ORIGIN_OPTIONS) ?? "*");
  for (const { value, when } of m.options(origins)) {
    const all = isList(value) ? value.items.flatMap((item) => m.options(item.value).map((one) => one.value)) : [value];
    const isFixed = (one: Value) => typeof one !== "object" || marksOf(m, one).length > 0;
    const reach = all.some((one) => one === "*" || one === true) ? "any" : all.every(isFixed) ? "listed" : "unknown";
    notePractice(m, { kind: "cors", value: reach }, m.site(), () => m.logic.and(m.reached(), when));
  }
}

const ALLOW_ORIGIN = /^access-control-allow-origin$/i;

/** The arguments of a call that may set headers of a reply: a name and a value, or a table of them. */
export function noteReplyHeaders(m: Machine, args: Value[]): void {
  const pairs: [Value, Slot][] = args.flatMap((one) =>
    one instanceof Obj && !one.callable
      ? [...one.slots, ...(one.entries ?? []).map(({ key, value }): [Value, Slot] => [key, value])]
      : [],
  );
  for (const [name, slot] of [[args[0], args[1]], ...pairs]) {
    if (typeof name !== "string" || !ALLOW_ORIGIN.test(name)) continue;
    for (const { value, when } of m.options(plain(slot))) {
      const here = m.logic.and(m.pc, when);
      const isOrigin = (source: Source) => isAbout("origin", source);
      if (marksOf(m, value).some(({ chain }) => isOrigin(chain.source)))
        notePractice(m, { kind: "cors", value: "reflected", cases: casesOf(m, here, isOrigin) }, m.site(), () => here);
      else notePractice(m, { kind: "cors", value: value === "*" ? "any" : "listed" }, m.site(), () => here);
    }
  }
}

/** Calls the generator, to see whether it asks a library for randomness. */
function noteSessionIds(m: Machine, given: Value): void {
  const site = m.site();
  for (const { value: generator, when } of m.options(given)) {
    let value: "random" | "guessable" | "none" | "unknown" = isNullish(generator) ? "none" : "unknown";
    const library = externalOf(generator);
    if (library && tellingOf(library) === "random") value = "random";
    else if (isFunction(generator) && !library) {
      const record = recordOf(m.run);
      const { draws } = record;
      const id = m.narrow(runApart(m, generator, { self: undefined, args: [] }));
      if (record.draws > draws) value = "random";
      else if (isNullish(id) || id === "") value = "none";
      else if (isGuessable(id)) value = "guessable";
    }
    notePractice(m, { kind: "session-id", value }, site, () => m.logic.and(m.reached(), when));
  }
}

/** It is made of nothing but constants, counters, the time and a generator of plain numbers. */
function isGuessable(id: Value): boolean {
  if (isConstant(id)) return true;
  if (id instanceof Template) return id.parts.every(isGuessable);
  if (id instanceof Union) return id.alternatives.every(({ value }) => isGuessable(value));
  if (id.external) return /^(globalThis Date|time |math\/rand )/.test(`${id.external.module} ${id.external.path}`);
  return id instanceof Unknown && (id.from ? id.from.every(isGuessable) : id.type === "number");
}

function noteConnection(m: Machine, server: Value): void {
  // A server from a factory is new for each caller, although the analysis makes it only once.
  if (m.run.phase !== "request" || !(server instanceof Obj) || [...m.registry.factories.values()].includes(server))
    return;
  if (server.id < m.run.startedAt) notePractice(m, { kind: "shared-server", value: "connect" });
}
