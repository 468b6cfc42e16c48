// Library objects that keep the program's own objects and hand them back: caches, weak references, thread-locals.
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isInput } from "../../../engine/core/marks.ts";
import {
  type Call,
  closureOf,
  type External,
  MISSING,
  Obj,
  type Slot,
  Union,
  type Unknown,
} from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { firstArgument, nothing, some } from "../../table.ts";
import { builtin } from "./builtins.ts";
import { builtinClass, findInClass } from "./classes.ts";
import { makeDict } from "./dicts.ts";
import { classOf, givenIn, type RuntimeModule } from "./kinds.ts";
import { makeSet } from "./lists.ts";
import { isBuiltinName } from "./methods.ts";

const cache = (m: Machine) =>
  builtinClass(m, "Cache", () => ({
    bases: [builtin(m, "dict")],
    methods: { "__init__|expire": () => undefined },
    properties: { "maxsize|currsize|ttl": () => some("number") },
  }));

export const CACHETOOLS: RuntimeModule = {
  values: { "Cache|TTLCache|TLRUCache|LRUCache|LFUCache|FIFOCache|RRCache": cache },
};

export const THREADING: RuntimeModule = { values: { local: (m) => builtinClass(m, "local") } };

export const WEAKREF: RuntimeModule = {
  functions: {
    "WeakValueDictionary|WeakKeyDictionary": (m, call) => makeDict(m, call),
    WeakSet: (m, { args }) => makeSet(m, itemsOf(m, args[0])),
    "ref|WeakMethod": (m, { args: [target] }) => m.native(() => target),
    proxy: firstArgument,
    finalize: nothing,
  },
};

/** What a member of these gives, where the runtime does not follow it, may be an object of the package. */
const PASSES_OBJECTS = /^(collections|contextlib|copy|dataclasses|functools|inspect|itertools|operator|types)$/;
const NESTING = 3;

/** Whether this is, or holds, an instance of the package that has the method. */
function holdsMethod(m: Machine, value: Slot, name: string, depth = 0): boolean {
  if (value instanceof Union) return value.alternatives.some((one) => holdsMethod(m, one.value, name, depth));
  if (!(value instanceof Obj) || value.callable) return false;
  const type = classOf(value);
  const method = type ? findInClass(m, type, name) : MISSING;
  if (method !== MISSING) return closureOf(method) !== undefined;
  if (type || value.external || depth === NESTING) return false;
  const held = [...(value.items ?? value.entries ?? []).map((item) => item.value), ...value.slots.values()];
  return held.slice(0, LIMITS.constants).some((inner) => holdsMethod(m, inner, name, depth + 1));
}

function mayBeOwn(m: Machine, { made }: External, name: string): boolean {
  if (PASSES_OBJECTS.test(made?.by.module ?? "") && !isBuiltinName(name)) return true;
  for (let link = made; link; link = link.by.made)
    if (givenIn(link.call).some((value) => holdsMethod(m, value, name))) return true;
  return false;
}

/** A library that is not followed may have handed back what it was given, and the method then be the package's own. */
export function noteHandedBack(m: Machine, { external }: Unknown, name: string, call: Call): void {
  if (!external?.made || m.run.phase !== "handler" || !mayBeOwn(m, external, name)) return;
  const input = deepMarks(m, ...givenIn(call)).filter(isInput);
  const parameters = input.map(({ chain }) => chain.source.name);
  if (parameters.length > 0)
    m.run.noteGap({ kind: "own-code", name, parameters, sensitive: false, location: m.source.locate(m.at) });
}
