// The operations that only Go has, by the names that the lowering gives them.

import { asValue } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { deleteEntry, EVERY_KEY, itemsOf, putEntry } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isList, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { table } from "../../table.ts";
import { noteReadingLoop } from "../natives/streams.ts";
import { isBytes, substitute } from "../types.ts";
import { asserted, asText, convert, hasType, inferArgument, instantiate } from "./assertions.ts";
import { copyInto, lose } from "./buffers.ts";
import {
  appendItems,
  appendTo,
  elements,
  index,
  innerElement,
  keyOf,
  length,
  lookUp,
  make,
  makeMap,
  setIndex,
  slice,
  sliceOf,
} from "./collections.ts";
import { close, defer, go, receive, select, send, stop, unwind } from "./concurrency.ts";
import { asError, type ErrorHandling, isTuple, resultsOf, tuple } from "./errors.ts";
import { bind, memberOf, methodExpression, receiverFor } from "./methods.ts";
import { arithmetic, isCharacter, isEqual, plus } from "./operators.ts";
import { programOf, typeAt } from "./packages.ts";
import { addressOf, dereference, innerOf, pointeeOf, pointerTo, storeThrough } from "./pointers.ts";
import { range, rangeBackwards } from "./ranges.ts";
import { copyOf, makeStruct, zeroOf } from "./structs.ts";

type Intrinsic = (m: Machine, operands: Value[]) => Value;

const pairsOf = (values: Value[]) =>
  values.flatMap((key, at): [Value, Value][] => (at % 2 === 0 ? [[key, values[at + 1]]] : []));
const typeIfGiven = (m: Machine, ref: Value) => (typeof ref === "string" ? typeAt(m, ref) : undefined);
const extreme =
  (sign: string): Intrinsic =>
  (m, values) =>
    values.reduce((left, right) => arithmetic(m, sign, left, right), values[0]);

export const INTRINSICS = table<Intrinsic>({
  type: (m, [ref, ...bindings]) => {
    const given = new Map(pairsOf(bindings));
    return programOf(m).types.refOf(substitute(typeAt(m, ref), (name) => typeIfGiven(m, given.get(name))));
  },
  infer: (m, [written, name, ...clues]) => inferArgument(m, written, String(name), clues),
  instantiate: (m, [generic, ...types]) => instantiate(m, generic, types),
  zero: (m, [type]) => zeroOf(m, typeAt(m, type)),
  make: (m, [type, size]) => make(m, typeAt(m, type), size),
  convert: (m, [value, type]) => convert(m, value, typeAt(m, type)),
  assert: (m, [value, type]) => asserted(m, value, typeAt(m, type)),
  "assert-ok": (m, [value, type]) =>
    tuple(m, asserted(m, value, typeAt(m, type)), asValue(m, hasType(m, value, typeAt(m, type)))),
  typed: (m, [value, type]) => (value instanceof Unknown ? asserted(m, value, typeAt(m, type)) : value),
  "has-type": (m, [value, type]) => asValue(m, hasType(m, value, typeAt(m, type))),

  "struct-of": (m, [type, ...fields]) => makeStruct(m, typeAt(m, type), new Map(pairsOf(fields) as [string, Value][])),
  "slice-of": (m, [type, list]) =>
    isBytes(typeAt(m, type)) ? asText(m, list as Obj) : sliceOf(typeAt(m, type), list as Obj),
  "map-of": (m, [type, ...entries]) => {
    const map = Object.assign(makeMap(m, typeAt(m, type)), { madeAt: m.site() });
    for (const [key, value] of pairsOf(entries)) {
      if (typeof key === "string") map.entries?.push({ key, value, when: ALWAYS });
      else putEntry(m, map, keyOf(m, key), value);
    }
    return map;
  },
  "copy-of": (m, [value]) => copyOf(m, value, true),
  address: (m, [owner, key, type]) => addressOf(m, owner, String(key), typeIfGiven(m, type)),
  "pointer-to": (m, [value, type]) => pointerTo(m, value, typeIfGiven(m, type)),
  pointee: (m, [pointer]) => pointeeOf(m, pointer),
  dereference: (m, [pointer]) => dereference(m, pointer),
  store: (m, [pointer, value]) => storeThrough(m, pointer, value),
  inner: (m, [owner, key]) => innerOf(m, owner, String(key)),
  member: (m, [owner, name]) => memberOf(m, owner, String(name)),
  receiver: (m, [owner, name, type]) => receiverFor(m, owner, String(name), typeIfGiven(m, type)),
  bind: (m, [owner, name]) => bind(m, owner, String(name)),
  "method-expression": (m, [name]) => methodExpression(m, String(name)),

  index: (m, [target, key]) => index(m, target, key),
  "inner-element": (m, [target, key]) => innerElement(m, target, key),
  "index-ok": (m, [target, key]) => {
    let there = NEVER;
    const isOne = m.options(target).length === 1;
    const value = m.each(target, (single) => {
      const [found, when] = lookUp(m, single, key, true);
      there = m.logic.or(there, isOne ? when : m.logic.and(m.pc, when));
      return found;
    });
    return tuple(m, value, asValue(m, there));
  },
  "set-index": (m, [target, key, value]) => setIndex(m, target, key, value),
  slice: (m, [value, from, to]) => slice(m, value, from, to),
  "len|cap": (m, [value]) => length(m, value),
  elements: (m, [value]) => elements(m, value),
  append: (m, [list, added]) => appendItems(m, list, itemsOf(m, added)),
  "append-to": (m, [owner, key, added]) => appendTo(m, owner, String(key), itemsOf(m, added)),
  copy: (m, [target, source, start]) => copyInto(m, target, source, start ?? 0),
  "delete|clear": (m, [map, ...keys]) =>
    m.each(
      map,
      (single) =>
        void (single instanceof Obj && deleteEntry(m, single, keys.length > 0 ? keyOf(m, keys[0]) : EVERY_KEY)),
    ),
  range: (m, [value, probe]) => m.list(range(m, value, probe)),
  "range-backwards": (m, [value, probe]) => m.list(rangeBackwards(m, value, probe)),
  iterate: (m, [value]) =>
    value instanceof Obj && (value.entries || value.external) ? m.list(range(m, value)) : value,

  equal: (m, [left, right]) => asValue(m, isEqual(m, left, right)),
  "is-character": (m, [value, code]) => asValue(m, isCharacter(m, value, Number(code))),
  add: (m, [left, right]) => plus(m, left, right),
  arithmetic: (m, [sign, left, right]) => arithmetic(m, String(sign), left, right),
  min: extreme("min"),
  max: extreme("max"),

  tuple: (m, values) => tuple(m, ...values),
  results: (m, [value, count, error]) => resultsOf(m, value, Number(count), error as ErrorHandling | false),
  "spread-results": (m, [value]) => {
    const several = m.options(value).find((option) => isTuple(option.value))?.value;
    return m.listOf(isList(several) ? several.items.map((_, at) => get(m, value, at)) : [value]);
  },
  error: (m, [value, handling]) => asError(m, value, handling as ErrorHandling),

  go: (m, [callee, args]) => go(m, callee, itemsOf(m, args)),
  defer: (m, [deferred, callee, args]) => defer(m, deferred, callee, args),
  unwind: (m, [deferred]) => unwind(m, deferred),
  send: (m, [channel, value]) => send(m, channel, value),
  receive: (m, [channel]) => receive(m, channel),
  "receive-ok": (m, [channel]) => tuple(m, receive(m, channel), asValue(m, m.logic.atom())),
  "receive-chosen": (m, [channel]) => tuple(m, receive(m, channel, true), asValue(m, m.logic.atom())),
  close: (m, [channel]) => close(m, channel),
  select: (m, [hasDefault, ...channels]) => select(m, hasDefault === true, channels),
  "end-path": stop,
  "reading-loop": (m, [loop]) => noteReadingLoop(m, loop),
  unread: (m, [given]) => lose(m, "code that could not be read", given),
});
