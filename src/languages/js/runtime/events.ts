// EventEmitter and AsyncLocalStorage, which carry values between parts of the program.
import { invoke } from "../../../engine/core/calls.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { get, store } from "../../../engine/core/heap.ts";
import { append, forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Host, isList, type Native, Obj, type Value } from "../../../engine/core/values.ts";
import { itself, some, table } from "./table.ts";

export class Emitter extends Host {
  override method(name: string): Native | undefined {
    return EMITTER_METHODS.get(name);
  }
}

const listenersOf = (m: Machine, emitter: Value, event: Value) =>
  get(m, emitter, `%on ${typeof event === "string" ? event : ""}`);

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
  emit: (m, { self, args: [event, ...args] }) => {
    forEachItem(m, itemsOf(m, listenersOf(m, self, event)), ({ value }) => invoke(m, value, { self, args }));
    return some("boolean");
  },
  "off|removeListener|removeAllListeners|removeEventListener|setMaxListeners": itself,
  "listenerCount|getMaxListeners": () => some("number"),
  listeners: (m, { self, args }) => m.list(itemsOf(m, listenersOf(m, self, args[0]))),
  dispatchEvent: () => some("boolean"),
});

export const emitterConstructor: Native = (m) => m.object(undefined, new Emitter());

export const asyncStorageConstructor: Native = (m) => {
  const storage = m.object();
  const enter: Native = (_, { args }) => void store(m, storage, "%store", args[0]);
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
