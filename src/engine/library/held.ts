// A library that only passes values along may pass them to a function of the program's own: one that it was given
// earlier, as a stream or a composition is. Which it calls, and with what, is not described, so each may get any.
import { describe } from "../../libraries/lookup.ts";
import { findSlot } from "../core/heap.ts";
import type { Machine } from "../core/machine.ts";
import { deepMarks, isInput } from "../core/marks.ts";
import { mix } from "../core/text.ts";
import { type Call, closureOf, type External, Obj, type Slot, type Value } from "../core/values.ts";
import { callLater } from "./callbacks.ts";
import { givenTo } from "./select.ts";

/** The methods that a subclass gives its library base to call. */
const HOOKS = ["_write", "_transform"];

/** The functions that an object was given after it was made, by the call that made it. */
const listeners = new WeakMap<Call, Set<Obj>>();

export function feedHeldFunctions(m: Machine, external: External, call: Call): void {
  if (!external.made || !describe(external.library, external.path)?.mixes) return;
  const known = listeners.get(external.made.call) ?? new Set();
  const held = new Set(known);
  for (const given of call.args.filter(isOwnFunction)) listeners.set(external.made.call, known.add(given));
  if (m.run.phase !== "handler") return;
  for (let made: External["made"] = external.made; made; made = made.by.made)
    for (const given of givenTo(made.call).flatMap(functionsIn)) held.add(given);
  const { self } = call;
  const hooks = self instanceof Obj ? HOOKS.map((name) => findSlot(m, self, name)).filter(isOwnFunction) : [];
  if (held.size + hooks.length === 0 || !deepMarks(m, ...givenTo(call)).some(isInput)) return;
  const passed = mix(m, givenTo(call));
  // A stream's third argument is the function that it calls when it is done.
  const args = [passed, passed, m.native(() => undefined)];
  for (const callee of [...held, ...hooks]) callLater(m, callee, { self, args });
}

const isOwnFunction = (value: Slot | symbol): value is Obj => value instanceof Obj && closureOf(value) !== undefined;

/** An argument that is a function, or the functions in a list or an options object. */
function functionsIn(value: Value): Obj[] {
  if (!(value instanceof Obj) || value.parent || value.external) return [];
  const inner = value.callable ? [value] : [...value.slots.values(), ...(value.items ?? []).map((item) => item.value)];
  return inner.filter(isOwnFunction);
}
