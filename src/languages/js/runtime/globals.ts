// The global names of JavaScript and Node. Those that only need describing are in the `globalThis` library.
import { stackTrace } from "../../../engine/conduct/practices.ts";
import { asValue, truthy } from "../../../engine/core/compare.ts";
import { get, readVariable, store } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { derive, mapText, mix, toText } from "../../../engine/core/text.ts";
import { Host, isConstant, type Native, type Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { callLater } from "../../../engine/library/callbacks.ts";
import { externalMember, importLibrary } from "../../../engine/library/externals.ts";
import { isSpelledOut } from "../../../libraries/lookup.ts";
import { firstArgument, isCallback, some, table, withMembers } from "../../table.ts";
import { arrayClass } from "./array-class.ts";
import { collectionConstructor } from "./collections.ts";
import { emitterConstructor } from "./events.ts";
import { JSON_FUNCTIONS } from "./json.ts";
import { math, numberClass, numberTest, numeric } from "./numbers.ts";
import { OBJECT_METHODS, OBJECT_STATICS, REFLECT } from "./objects.ts";
import { processObject } from "./process.ts";
import { PROMISE_STATICS, promiseConstructor } from "./promises.ts";
import { builtinClass } from "./prototypes.ts";
import { proxyConstructor } from "./proxies.ts";
import { regexConstructor } from "./regexes.ts";
import { stringMethod } from "./strings.ts";
import { rawText } from "./template-tags.ts";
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

const plain = (native: Native) => (m: Machine) => m.native(native);
const namespace = (members: Map<string, Native>) => (m: Machine) => withMembers(m, m.object(), members);

function errorClass(m: Machine, name: string): Obj {
  const construct: Native = (_, { args: [message, options] }) => {
    const error = m.object({
      message: toText(m, message ?? ""),
      stack: stackTrace(),
      cause: get(m, options, "cause"),
    });
    error.hidden = new Set(error.slots.keys());
    error.parent = prototype;
    error.madeAt = m.site();
    return error;
  };
  const type = builtinClass(construct, table({ captureStackTrace: () => undefined }))(m, name);
  const prototype = type.slots.get("prototype") as Obj;
  prototype.slots.set("name", name);
  prototype.hidden?.add("name");
  if (name !== "Error") prototype.parent = get(m, globalValue(m, "Error"), "prototype") as Obj;
  return type;
}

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

const timer: Native = (m, { args: [callback, , ...args] }) => {
  if (isCallback(callback)) callLater(m, callback, { self: undefined, args });
  return get(m, importLibrary(m, "globalThis"), "Timeout#");
};

const decode: Native = (m, { args }) => mapText(m, toText(m, args[0]), "decode", { kind: "decode" }, (text) => text);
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
  Array: arrayClass,
  String: builtinClass(
    (m, { args }) => (args.length > 0 ? m.each(toText(m, args[0]), (text) => asPlainText(m, text)) : ""),
    table({
      raw: rawText,
      "fromCharCode|fromCodePoint": (m, { args }) =>
        args.every((code) => typeof code === "number")
          ? String.fromCharCode(...args)
          : mix(m, args, { kind: "decode" }, "string"),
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
  Proxy: builtinClass(proxyConstructor),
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
  JSON: namespace(JSON_FUNCTIONS),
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

/** A library's value that has been made a text is no longer a member of the library. */
function asPlainText(m: Machine, text: Value): Value {
  return text instanceof Unknown && text.external ? derive(m, text, "text", undefined, "string") : text;
}
