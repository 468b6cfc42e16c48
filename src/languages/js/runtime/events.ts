// EventEmitter and AsyncLocalStorage, which carry values between parts of the program.

import { noteKeptForTools } from "../../../engine/conduct/practices.ts";
import { invoke } from "../../../engine/core/calls.ts";
import { equal } from "../../../engine/core/compare.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { get, store } from "../../../engine/core/heap.ts";
import { append, forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isInput, marksOf } from "../../../engine/core/marks.ts";
import { Host, isList, type Native, Obj, type Value } from "../../../engine/core/values.ts";
import { itself, some, table } from "../../table.ts";

export class Emitter extends Host {
  override method(name: string): Native | undefined {
    return EMITTER_METHODS.get(name);
  }
}

const listenersOf = (m: Machine, emitter: Value, event: Value) =>
  get(m, emitter, `%on ${typeof event === "string" ? event : ""}`);

function emit(m: Machine, self: Value, event: Value, args: Value[]): Value {
  const notify = (name: Value) =>
    forEachItem(m, itemsOf(m, listenersOf(m, self, name)), ({ value }) => invoke(m, value, { self, args }));
  m.each(event, (name) => {
    notify(name);
    // An event that the caller names may be any that has a listener.
    if (self instanceof Obj && marksOf(m, name).some(isInput))
      for (const key of [...self.slots.keys()])
        if (/^%on ./.test(key)) m.under(equal(m, name, key.slice(4)), () => notify(key.slice(4)));
    return undefined;
  });
  return some("boolean");
}

const EMITTER_METHODS = table({
  "on|once|addListener|prependListener|addEventListener": (m, { self, args: [event, listener] }) => {
    const listeners = listenersOf(m, self, event);
    if (isList(listeners)) append(m, listeners, [{ value: listener, when: ALWAYS }]);
    else if (self instanceof Obj)
      store(
        m,
        self,
        `%on ${typeof event === "string" ? event : ""}`,
        m.list([...itemsOf(m, listeners), { value: listener, when: ALWAYS }]),
      );
    return self;
  },
  emit: (m, { self, args: [event, ...args] }) => emit(m, self, event, args),
  "off|removeListener|removeAllListeners|removeEventListener|setMaxListeners": itself,
  "listenerCount|getMaxListeners": () => some("number"),
  listeners: (m, { self, args }) => m.list(itemsOf(m, listenersOf(m, self, args[0]))),
  dispatchEvent: (m, { self, args }) => emit(m, self, get(m, args[0], "type"), args),
});

export const emitterConstructor: Native = (m) => m.object(undefined, new Emitter());

export const asyncStorageConstructor: Native = (m) => {
  const storage = m.object();
  const enter: Native = (_, { args: [kept] }) => {
    noteKeptForTools(m, [kept]);
    return void store(m, storage, "%store", kept);
  };
  const run: Native = (_, call) => {
    enter(m, call);
    return invoke(m, call.args[1], { self: undefined, args: call.args.slice(2) });
  };
  for (const [name, native] of table({
    run,
    enterWith: enter,
    getStore: () => get(m, storage, "%store"),
    disable: () => undefined,
  })) {
    storage.slots.set(name, m.native(native));
  }
  return storage;
};
