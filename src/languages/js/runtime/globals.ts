// The global names of JavaScript and Node. Those that only need describing are in the `globalThis` library.
import { callFunction } from "../../../engine/core/calls.ts";
import { asCond, asValue, isNullishCond, testOpen, truthy, undecided, whether } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER, not } from "../../../engine/core/conditions.ts";
import { get, readVariable, store } from "../../../engine/core/heap.ts";
import { forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { marksOf } from "../../../engine/core/marks.ts";
import { concat, derive, mapText, mix, toText } from "../../../engine/core/text.ts";
import {
  type Call,
  Host,
  type Item,
  isConstant,
  isFunction,
  isList,
  isOpen,
  MISSING,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { externalMember, importLibrary } from "../../../engine/library/externals.ts";
import { exactJson, fromJson, INEXACT } from "../../../engine/library/json.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { isSpelledOut } from "../../../libraries/lookup.ts";
import { argumentItems, arrayMethod } from "./arrays.ts";
import { collectionConstructor } from "./collections.ts";
import { emitterConstructor } from "./events.ts";
import { builtinMethod } from "./methods.ts";
import { OBJECT_METHODS, OBJECT_STATICS, REFLECT } from "./objects.ts";
import { processObject } from "./process.ts";
import { PROMISE_STATICS, promiseConstructor } from "./promises.ts";
import { regexConstructor } from "./regexes.ts";
import { stringMethod } from "./strings.ts";
import { firstArgument, isCallback, some, table, withMembers } from "./table.ts";
import { pairsConstructor, urlConstructor, urlEncode } from "./urls.ts";

/** Names that other runtimes have, and that code tests for. */
const ABSENT =
  /^(window|document|self|define|Deno|Bun|EdgeRuntime|navigator|XMLHttpRequest|importScripts|WorkerGlobalScope|jest|__\w+__)$/;

export function globalValue(m: Machine, name: string): Value {
  const make = GLOBALS.get(name);
  if (make) return m.singleton(`global ${name}`, () => make(m, name));
  const described = importLibrary(m, "globalThis");
  if (isSpelledOut(described.external?.library, name)) return externalMember(m, described, name);
  return ABSENT.test(name) ? undefined : new Unknown();
}

class GlobalObject extends Host {
  override get(m: Machine, _self: Obj, key: string): Value {
    const isKnown = m.globals.slots.has(key) || GLOBALS.has(key) || isSpelledOut(m.language.library("globalThis"), key);
    return isKnown ? readVariable(m, m.globals, key) : undefined;
  }

  override set(m: Machine, _self: Obj, key: string, value: Value): boolean {
    // A polyfill does what the built-in does, and the built-in is the one that is described.
    if (!GLOBALS.has(key) && !isSpelledOut(m.language.library("globalThis"), key)) store(m, m.globals, key, value);
    return true;
  }
}

export const globalObject = (m: Machine): Obj =>
  m.singleton(globalObject, () => m.object(undefined, new GlobalObject()));

/** A built-in prototype, for code that borrows its methods. */
class Prototype extends Host {
  readonly #find: (name: string) => Native | undefined;

  constructor(find: (name: string) => Native | undefined) {
    super();
    this.#find = find;
  }

  override get(m: Machine, _self: Obj, key: string): Value | typeof MISSING {
    const method = this.#find(key);
    return method ? m.native(method) : MISSING;
  }
}

const viaReceiver = (name: string): Native | undefined =>
  /^(get|set|has|add|delete|clear|keys|values|entries|forEach|then|catch|call|apply|bind|test|exec|on|once|off|emit|append|addListener|removeListener)$/.test(
    name,
  )
    ? (m, call) =>
        m.each(
          call.self,
          (self) =>
            (self instanceof Obj ? self.host?.method?.(name) : undefined)?.(m, call) ??
            builtinMethod(m, self, name, call)?.(m, { ...call, self }),
        )
    : undefined;

export function builtinClass(construct: Native, statics: Map<string, Native> = new Map(), methods = viaReceiver) {
  return (m: Machine, name: string): Obj => {
    const type = withMembers(m, m.native(construct), statics);
    const prototype = m.object({ constructor: type }, new Prototype(methods));
    prototype.hidden = new Set(["constructor"]);
    type.slots.set("prototype", prototype);
    type.slots.set("name", name);
    return type;
  };
}

const plain = (native: Native) => (m: Machine) => m.native(native);
const namespace = (members: Map<string, Native>) => (m: Machine) => withMembers(m, m.object(), members);

/** The host's own function where all is known, else a number that says nothing of the text it came from. */
function numeric(real: (...args: never[]) => unknown, type: "number" | "boolean" = "number"): Native {
  const apply: Native = (m, { args }) => {
    const [first, ...others] = args;
    return m.each(first, (single) => {
      if (isConstant(single) && others.every(isConstant))
        return Reflect.apply(real, undefined, args.length > 0 ? [single, ...others] : []);
      return isOpen(single) && others.every(isConstant)
        ? derive(m, single, `${real.name} ${others}`, { kind: "inert" }, type)
        : mix(m, args, { kind: "inert" }, type);
    });
  };
  return apply;
}

const numberTest =
  (real: (value: never) => boolean, holdsOfNumbers: boolean): Native =>
  (m, { args }) => {
    const isNumber = testOpen(m, args[0], { kind: "is-number" }, (value) =>
      asCond(real(value as never) === holdsOfNumbers),
    );
    return asValue(m, holdsOfNumbers ? isNumber : not(isNumber));
  };

function errorClass(m: Machine, name: string): Obj {
  const construct: Native = (_, { args: [message, options] }) => {
    const error = m.object({
      message: toText(m, message ?? ""),
      stack: some("string"),
      cause: get(m, options, "cause"),
    });
    error.hidden = new Set(error.slots.keys());
    error.parent = prototype;
    return error;
  };
  const type = builtinClass(construct, table({ captureStackTrace: () => undefined }))(m, name);
  const prototype = type.slots.get("prototype") as Obj;
  prototype.slots.set("name", name);
  prototype.hidden?.add("name");
  if (name !== "Error") prototype.parent = get(m, globalValue(m, "Error"), "prototype") as Obj;
  return type;
}

function parseJson(m: Machine, { args: [given] }: Call): Value {
  return m.each(toText(m, given), (text) => {
    if (isOpen(text)) {
      if (marksOf(m, text).some((mark) => mark.chain.source.kind === "wire")) return m.run.message ?? new Unknown();
      if (text.derived?.has("parsed")) return text.derived.get("parsed");
      m.mayThrow();
      return derive(m, text, "JSON.parse", { kind: "decode" });
    }
    try {
      return fromJson(m, JSON.parse(String(text)));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      return void m.raise(new Unknown());
    }
  });
}

function stringify(m: Machine, { args: [value, replacer, indent] }: Call): Value {
  m.run.noteReply(m, value);
  const exact = isFunction(replacer) || m.run.phase === "request" ? INEXACT : exactJson(m, value);
  if (exact !== INEXACT) return JSON.stringify(exact, null, isConstant(indent) ? Number(indent) : 0);
  const text = mix(m, [value], { kind: "json" }, "string");
  text.known = "filled";
  // `JSON.parse(JSON.stringify(x))` is a copy.
  text.derived = new Map([["parsed", value]]);
  return text;
}

function arrayFrom(m: Machine, { args: [source, mapper] }: Call): Value {
  const length = source instanceof Obj && !source.items && !source.host ? get(m, source, "length") : undefined;
  const items = length === undefined ? itemsOf(m, source) : blankItems(m, length);
  const mapped: Item[] = [];
  forEachItem(m, items, (item, index) =>
    mapped.push({ ...item, value: isCallback(mapper) ? callFunction(m, mapper, item.value, index) : item.value }),
  );
  return m.list(mapped);
}

function blankItems(m: Machine, length: Value): Item[] {
  const isSmall = typeof length === "number" && length <= LIMITS.alternatives;
  return isSmall
    ? Array.from({ length }, () => ({ value: undefined, when: ALWAYS }))
    : [{ value: undefined, when: m.logic.atom(), many: true }];
}

const isArray: Native = (m, { args }) =>
  asValue(
    m,
    whether(m, args[0], (value) => {
      if (!(value instanceof Unknown)) return asCond(isList(value));
      return value.type && value.type !== "object"
        ? asCond(value.type === "list")
        : value.type
          ? NEVER
          : m.logic.and(not(isNullishCond(m, value)), undecided(m, value, "is a list"));
    }),
  );

function symbols(m: Machine): Obj {
  let count = 0;
  const make = m.native((_, { args }) => `%symbol ${count++} ${isConstant(args[0]) ? args[0] : ""}`);
  make.slots.set(
    "for",
    m.native((_, { args }) => `%symbol ${isConstant(args[0]) ? args[0] : ""}`),
  );
  for (const name of [
    "iterator",
    "asyncIterator",
    "toStringTag",
    "hasInstance",
    "toPrimitive",
    "dispose",
    "asyncDispose",
    "species",
  ])
    make.slots.set(name, `%${name}`);
  return make;
}

function math(m: Machine): Obj {
  const object = m.object({ PI: Math.PI, E: Math.E, random: m.native(() => some("number")) });
  for (const name of Object.getOwnPropertyNames(Math)) {
    const real: unknown = Reflect.get(Math, name);
    if (typeof real === "function" && name !== "random")
      object.slots.set(name, m.native(numeric(real as () => number)));
  }
  return object;
}

function numberClass(m: Machine): Obj {
  const statics = table({
    parseInt: numeric(Number.parseInt),
    parseFloat: numeric(Number.parseFloat),
    isNaN: numberTest(Number.isNaN, false),
    isInteger: numberTest(Number.isInteger, true),
    isSafeInteger: numberTest(Number.isSafeInteger, true),
    isFinite: numberTest(Number.isFinite, true),
  });
  const type = builtinClass(numeric(Number), statics)(m, "Number");
  for (const name of [
    "MAX_SAFE_INTEGER",
    "MIN_SAFE_INTEGER",
    "MAX_VALUE",
    "POSITIVE_INFINITY",
    "NEGATIVE_INFINITY",
    "EPSILON",
  ] as const)
    type.slots.set(name, Number[name]);
  return type;
}

const timer: Native = (m, { args: [callback, , ...args] }) => {
  if (isCallback(callback)) callLater(m, callback, { self: undefined, args });
  return get(m, importLibrary(m, "globalThis"), "Timeout#");
};

const decode: Native = (m, { args }) => mapText(m, toText(m, args[0]), "decode", { kind: "decode" }, (text) => text);
const proxy: Native = (m, { args: [target, handler] }) => {
  const trap = get(m, handler, "get");
  if (!isFunction(trap)) return target;
  const host: Host = { get: (_, self, key) => callFunction(m, trap, target, key, self) };
  return Object.assign(m.object(undefined, host), { callable: target instanceof Obj ? target.callable : undefined });
};

const rawText: Native = (m, { args: [strings, ...values] }) =>
  concat(
    m,
    itemsOf(m, get(m, strings, "raw") ?? strings).flatMap((item, index) => [
      item.value,
      ...values.slice(index, index + 1),
    ]),
  );

export const templateTag: Native = (m, call) =>
  isList(call.args[0])
    ? rawText(m, { ...call, args: [m.list(itemsOf(m, call.args[0])), ...call.args.slice(1)] })
    : call.args[0];

const GLOBALS = table<(m: Machine, name: string) => Value>({
  "globalThis|global": globalObject,
  process: processObject,
  NaN: () => Number.NaN,
  Infinity: () => Number.POSITIVE_INFINITY,
  Object: builtinClass(
    (m, { args }) => args[0] ?? m.object(),
    OBJECT_STATICS,
    (name) => (name === "toString" ? () => some("string") : OBJECT_METHODS.get(name)),
  ),
  Array: builtinClass(
    (m, call) =>
      m.list(
        call.args.length === 1 && (typeof call.args[0] === "number" || call.args[0] instanceof Unknown)
          ? blankItems(m, call.args[0])
          : argumentItems(call),
      ),
    table({ isArray, "from|fromAsync": arrayFrom, of: (m, call) => m.list(argumentItems(call)) }),
    arrayMethod,
  ),
  String: builtinClass(
    (m, { args }) => (args.length > 0 ? toText(m, args[0]) : ""),
    table({
      raw: rawText,
      "fromCharCode|fromCodePoint": (_, { args }) =>
        args.every((code) => typeof code === "number") ? String.fromCharCode(...args) : some("string"),
    }),
    stringMethod,
  ),
  Number: numberClass,
  Boolean: builtinClass((m, { args }) => asValue(m, truthy(m, args[0]))),
  BigInt: plain(numeric(Number)),
  Symbol: symbols,
  RegExp: builtinClass(regexConstructor),
  "Map|WeakMap": builtinClass(collectionConstructor(false)),
  "Set|WeakSet": builtinClass(collectionConstructor(true)),
  WeakRef: builtinClass((m, { args }) => m.object({ deref: m.native(() => args[0]) })),
  Promise: builtinClass(promiseConstructor, PROMISE_STATICS),
  Proxy: builtinClass(proxy),
  EventTarget: builtinClass(emitterConstructor),
  "Error|TypeError|RangeError|SyntaxError|ReferenceError|EvalError|URIError|AggregateError|DOMException": errorClass,
  URL: builtinClass(
    urlConstructor,
    table({
      parse: urlConstructor,
      canParse: (_, { args }) => (typeof args[0] === "string" ? URL.canParse(args[0]) : some("boolean")),
    }),
  ),
  URLSearchParams: builtinClass(pairsConstructor("query")),
  Headers: builtinClass(pairsConstructor("headers")),
  FormData: builtinClass(pairsConstructor("form")),
  JSON: namespace(table({ parse: parseJson, stringify })),
  Reflect: namespace(REFLECT),
  Math: math,
  parseInt: plain(numeric(Number.parseInt)),
  parseFloat: plain(numeric(Number.parseFloat)),
  isNaN: plain(numberTest((value) => Number.isNaN(Number(value)), false)),
  isFinite: plain(numberTest((value) => Number.isFinite(Number(value)), true)),
  "encodeURIComponent|escape": plain((m, { args }) => urlEncode(m, args[0])),
  encodeURI: plain((m, { args }) =>
    mapText(
      m,
      toText(m, args[0]),
      "encodeURI",
      { kind: "replace", pattern: '[\\s"<>\\\\^`{|}%]', flags: "g", all: true, replacement: "%00" },
      (text) => text,
    ),
  ),
  "decodeURIComponent|decodeURI|unescape": plain(decode),
  structuredClone: plain(firstArgument),
  "setTimeout|setInterval|setImmediate|queueMicrotask": plain(timer),
});
