// The names that every module can use.
import { noteLog } from "../../../engine/conduct/outputs.ts";
import { asCond, asValue, isNullishCond, whether } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { get, remove } from "../../../engine/core/heap.ts";
import { forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { derive, mix } from "../../../engine/core/text.ts";
import {
  externalOf,
  isConstant,
  isFunction,
  isOpen,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { importLibrary } from "../../../engine/library/externals.ts";
import { isSpelledOut } from "../../../libraries/lookup.ts";
import { some, table } from "../../table.ts";
import { writeTo } from "../natives/streams.ts";
import { isCallers, raiseUnless } from "../natives/support.ts";
import { attributeNamed, namesOf, setAttribute, variablesOf } from "./attributes.ts";
import { type BuiltinClass, blankInstance, builtinClass, finishClass, makeClass, Super } from "./classes.ts";
import { makeDict, putValue, update } from "./dicts.ts";
import { errorClass, isErrorName, raise } from "./errors.ts";
import { length } from "./items.ts";
import { ITERATING } from "./iteration.ts";
import { argument, Descriptor, firstGiven, formOf, givenIn, orElse, plain, whenAbsent } from "./kinds.ts";
import { lacksMarker } from "./library-objects.ts";
import { makeSet } from "./lists.ts";
import { exit, readLine } from "./process.ts";
import { translation } from "./strings.ts";
import { formatted, repr, str } from "./text.ts";
import { truth } from "./truth.ts";
import { classesIn, isInstanceOfAny, isSubclass, typeOf } from "./types.ts";

const toNumber =
  (whole: boolean): Native =>
  (m, { args: [given = 0, base] }) =>
    m.each(plain(m, given), (value) => {
      if (isOpen(value)) {
        if (value instanceof Unknown && value.type === "number") return value;
        if (base === undefined && value instanceof Unknown && value.type === "string" && isCallers(m, value))
          raiseUnless(m, matches(m, value, whole ? "^[-+]?\\d+$" : "^[-+]?[\\d.]+$", ""), "ValueError");
        else m.mayThrow();
        return derive(m, value, "number", { kind: "inert" }, "number");
      }
      if (!isConstant(value) || base !== undefined || value === null)
        return mix(m, [value], { kind: "inert" }, "number");
      const number = Number(
        typeof value === "string" ? value.replace(/^([-+]?)inf$/i, "$1Infinity").trim() || "?" : value,
      );
      if (Number.isNaN(number) && m.catcher?.allowance) return raise(m, "ValueError");
      return Number.isNaN(number) ? some("number") : whole ? Math.trunc(number) : number;
    });

const inert =
  (type: "number" | "string", ofNumber?: (number: number) => number): Native =>
  (m, { args }) =>
    ofNumber && args.length === 1 && typeof args[0] === "number"
      ? ofNumber(args[0])
      : mix(m, args, { kind: "inert" }, type);

const characterBehind = (code: Value) => (code instanceof Unknown && code.by === "ord" ? code.from?.[0] : code);

const asList: Native = (m, { args }) => m.list([...itemsOf(m, args[0])]);
const asSet: Native = (m, { args }) => makeSet(m, itemsOf(m, args[0]));
const describes =
  (kind: Descriptor["kind"]): Native =>
  (m, call) =>
    m.object(undefined, new Descriptor(kind, argument(call, 0, "fget"), argument(call, 1, "fset")));

export const cachedProperty = describes("cached_property");

const CLASSES = table<BuiltinClass>({
  str: {
    make: (m, { args: [value = ""] }) => str(m, value),
    classMethods: { maketrans: (m, _, { args }) => translation(m, args) },
  },
  "bytes|bytearray": { make: (m, { args: [value = ""] }) => (value instanceof Obj ? mix(m, [value]) : value) },
  int: { make: toNumber(true) },
  "float|complex": { make: toNumber(false) },
  bool: { make: (m, { args }) => asValue(m, truth(m, args[0])) },
  "list|tuple": { make: asList },
  "set|frozenset": { make: asSet },
  dict: {
    make: (m, call) => makeDict(m, call),
    classMethods: {
      fromkeys: (m, _, { args: [keys, value] }) => {
        const dict = m.object();
        forEachItem(m, itemsOf(m, keys), (item) => putValue(m, dict, item.value, value));
        return dict;
      },
    },
  },
  object: {
    methods: {
      __new__: (m, type) => blankInstance(m, type),
      __setattr__: (m, self, { args }) => setAttribute(m, self, args[0], args[1]),
      __getattribute__: (m, self, { args }) => get(m, self, args[0]),
      __init__: () => undefined,
    },
  },
  type: {
    make: (m, { args: [name, bases, members] }) => {
      if (members === undefined) return typeOf(m, name);
      const type = makeClass(
        m,
        String(name),
        itemsOf(m, bases).map((item) => item.value),
      );
      return update(m, type, members) ?? finishClass(m, type, undefined);
    },
  },
});

/** A library's object seems to have every attribute, so whether it really has one is open. */
function lacks(m: Machine, value: Value) {
  return whether(m, value, (single) => {
    if (single instanceof Unknown && (single.external?.owner || single.exactly)) return isNullishCond(m, single);
    return whenAbsent(m, single);
  });
}

function ownAttribute(m: Machine, owner: Value, name: Value): Value {
  const value = attributeNamed(m, owner, name);
  return lacksMarker(m, value, name) ? undefined : value;
}

const FUNCTIONS = (): Record<string, Native> => ({
  ...ITERATING,
  "len|%len": (m, { args }) => length(m, args[0]),
  "isinstance|%isinstance": (m, { args }) => asValue(m, isInstanceOfAny(m, args[0], args[1])),
  issubclass: (m, { args: [type, bases] }) =>
    asValue(
      m,
      anyOf(
        m,
        classesIn(m, bases).map((base) => ({ when: whether(m, type, (one) => isSubclass(m, one, base)) })),
      ),
    ),
  callable: (m, { args }) =>
    asValue(
      m,
      whether(m, args[0], (one) =>
        one instanceof Unknown ? not(isNullishCond(m, one)) : asCond(isFunction(one) || !!externalOf(one)),
      ),
    ),
  getattr: (m, { args: [owner, name, fallback] }) => {
    const value = ownAttribute(m, owner, name);
    if (value instanceof Unknown && value.exactly && fallback) return firstGiven(m, value, fallback);
    const isMissing = whenAbsent(m, value);
    if (fallback === undefined && !m.certain(isMissing)) m.under(isMissing, () => raise(m, "AttributeError"));
    return orElse(m, value, () => fallback);
  },
  hasattr: (m, { args: [owner, name] }) => asValue(m, not(lacks(m, ownAttribute(m, owner, name)))),
  setattr: (m, { args: [owner, name, value] }) => m.each(plain(m, name), (key) => setAttribute(m, owner, key, value)),
  delattr: (m, { args }) => void remove(m, args[0], args[1]),
  vars: (m, { args }) => m.each(args[0], (owner) => variablesOf(m, owner)),
  dir: (m, { args }) =>
    m.each(args[0], (owner) => (owner instanceof Obj ? m.listOf(namesOf(m, owner).sort()) : some("list"))),
  super: (m, { args }) => m.object(undefined, new Super(args[0], args[1])),
  property: describes("property"),
  staticmethod: describes("staticmethod"),
  classmethod: describes("classmethod"),
  "repr|ascii": (m, { args }) => repr(m, args[0]),
  format: (m, { args: [value, format] }) => formatted(m, value, "", typeof format === "string" ? format : ""),
  abs: inert("number", Math.abs),
  round: inert("number", Math.round),
  "pow|hash|id": inert("number"),
  ord: (m, { args: [character] }) =>
    typeof character === "string"
      ? character.codePointAt(0)
      : Object.assign(mix(m, [character], { kind: "inert" }, "number"), { from: [character], by: "ord" }),
  chr: (m, call) =>
    typeof call.args[0] === "number" && call.args[0] >= 0 && call.args[0] <= 0x10ffff
      ? String.fromCodePoint(Math.trunc(call.args[0]))
      : mix(m, call.args.map(characterBehind), undefined, "string"),
  "hex|oct|bin": inert("string"),
  divmod: (m, call) => m.listOf([inert("number")(m, call), inert("number")(m, call)]),
  memoryview: (_, { args }) => args[0],
  print: (m, { args, named }) => {
    const isSaved = named?.has("file") && writeTo(m, named.get("file"), mix(m, args, undefined, "string"));
    return isSaved ? undefined : void noteLog(m, "print", args);
  },
  input: (m, call) => (givenIn(call).length === 0 ? readLine(m) : some("string")),
  "exit|quit": exit,
  __import__: (m, call) => m.language.importModule(m, call.args[0], argument(call, 3, "fromlist") ? "computed" : "top"),
});

let functions: Map<string, Native> | undefined;

export function builtin(m: Machine, name: string): Value {
  return m.singleton(`builtin ${name}`, () => {
    functions ??= table(FUNCTIONS());
    const [native, type] = [functions.get(name), CLASSES.get(name)];
    if (native) return m.native(native);
    if (type) return builtinClass(m, name, () => type);
    if (isErrorName(name)) return errorClass(m, name);
    if (name === "Ellipsis" || name === "NotImplemented") return formOf(m, name);
    if (name === "__debug__") return true;
    const library = importLibrary(m, "builtins");
    return isSpelledOut(library.external?.library, name) ? get(m, library, name) : new Unknown();
  });
}
