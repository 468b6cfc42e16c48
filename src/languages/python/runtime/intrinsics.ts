// The operations that lowering leaves to the runtime.

import { callFunction } from "../../../engine/core/calls.ts";
import { asValue } from "../../../engine/core/compare.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { awaited } from "../../../engine/core/promises.ts";
import { hostOf, Obj, type Value } from "../../../engine/core/values.ts";
import { table } from "../../table.ts";
import { importAll, importName } from "../loader.ts";
import { attribute, callMethod, invokeAttribute, setAttribute, variablesOf } from "./attributes.ts";
import { finishClass, infoOf, makeClass } from "./classes.ts";
import { inBackground } from "./concurrency.ts";
import { enter, exit, stillOpen, suspends } from "./contexts.ts";
import { update } from "./dicts.ts";
import { asError, catches } from "./errors.ts";
import { decorate, makeFunction, spreading } from "./functions.ts";
import { deleteItem, getItem, iterate, setItem, setSlice, slice, unpack } from "./items.ts";
import { anyRound, scan } from "./iteration.ts";
import { Class } from "./kinds.ts";
import { extend, makeSet, one } from "./lists.ts";
import { binary, inPlace } from "./operators.ts";
import { loopReader } from "./process.ts";
import { standIn } from "./purity.ts";
import { fieldsOf } from "./records.ts";
import { formatted } from "./text.ts";
import { compare, truth } from "./truth.ts";

export const INTRINSICS = table<(m: Machine, operands: Value[]) => Value>({
  attribute: (m, [owner, name]) => attribute(m, owner, String(name)),
  "set-attribute": (m, [owner, name, value]) => setAttribute(m, owner, name, value),
  method: (m, [owner, name]) => m.native((_, call) => invokeAttribute(m, m.narrow(owner), String(name), call)),
  spreading: (m, [callee]) => spreading(m, callee),
  truth: (m, [value]) => asValue(m, truth(m, value)),
  compare: (m, [symbol, left, right]) => asValue(m, compare(m, symbol, left, right)),
  binary: (m, [symbol, left, right]) => binary(m, String(symbol), left, right),
  "in-place": (m, [symbol, left, right]) => inPlace(m, String(symbol), left, right),
  format: (m, [value, conversion, format]) => formatted(m, value, conversion, String(format)),
  item: (m, [owner, key]) => getItem(m, owner, key),
  "set-item": (m, [owner, key, value]) => setItem(m, owner, key, value),
  "delete-item": (m, [owner, key]) => deleteItem(m, owner, key),
  slice: (m, [owner, ...bounds]) => slice(m, owner, bounds),
  "set-slice": (m, [owner, start, stop, , value]) => setSlice(m, owner, [start, stop], value),
  unpack: (m, [value, count, star]) => unpack(m, value, Number(count), Number(star)),
  iterate: (m, [owner]) => iterate(m, owner as Obj),
  "any-round": (m, [counted]) => anyRound(m, counted),
  scan: (m, [text]) => scan(m, text),
  next: (m, [iterator, name]) => awaited(m, callMethod(m, iterator, String(name))),
  append: (m, [list, value]) => extend(m, list, [one(value)]),
  update: (m, [dict, source]) => update(m, dict as Obj, source),
  set: (m, [list]) => makeSet(m, itemsOf(m, list)),
  variables: (m, [module]) => variablesOf(m, module),
  function: (m, [fn, ...defaults]) => makeFunction(m, fn as Obj, defaults),
  decorate: (m, [decorator, target, written]) => decorate(m, decorator, target, String(written)),
  class: (m, [name, bases, doc]) => {
    const type = makeClass(
      m,
      String(name),
      itemsOf(m, bases).map((item) => item.value),
    );
    type.slots.set("__doc__", doc);
    return type;
  },
  annotate: (_, [type, name, read]) => void infoOf(type as Obj).annotations.set(String(name), read as Obj),
  "finish-class": (m, [type, keywords]) => finishClass(m, type as Obj, keywords),
  "match-field": (m, [subject, type, index]) => {
    if (!(type instanceof Obj) || hostOf(type, Class)?.make) return subject;
    const name = get(m, attribute(m, type, "__match_args__"), index) ?? fieldsOf(m, type)[Number(index)]?.name;
    return attribute(m, subject, String(name));
  },
  error: (m, [value]) => asError(m, value),
  catches: (m, [error, types]) => asValue(m, catches(m, error, types)),
  "pass-on": (m, [error]) => void m.raise(error),
  enter: (m, [manager]) => enter(m, manager),
  exit: (m, [manager]) => exit(m, manager),
  suspends: (m, [rest]) => suspends(m, rest),
  "still-open": (m) => asValue(m, stillOpen(m)),
  task: (m, [start, isUpkeep]) => inBackground(m, () => callFunction(m, start), isUpkeep === true),
  "stand-in": (m, args) => standIn(m, args),
  reader: (m) => loopReader(m),
  "import-name": (m, [module, name]) => importName(m, module, String(name)),
  "import-all": (m, [target, module]) => importAll(m, target as Obj, module),
});
