// Proxy, with the traps that carry values: reading, writing and calling.
import { invoke } from "../../../engine/core/calls.ts";
import { get, set } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Call, Host, isFunction, type Native, type Obj, type Value } from "../../../engine/core/values.ts";
import { isCallback } from "../../table.ts";
import { argumentItems } from "./arrays.ts";

class Traps extends Host {
  readonly #target: Value;
  readonly #handler: Value;

  constructor(target: Value, handler: Value) {
    super();
    this.#target = target;
    this.#handler = handler;
  }

  override get(m: Machine, self: Obj, key: string): Value {
    return this.#spring(m, "get", [key, self], () => get(m, this.#target, key));
  }

  override set(m: Machine, self: Obj, key: string, value: Value): boolean {
    this.#spring(m, "set", [key, value, self], () => void set(m, this.#target, key, value));
    return true;
  }

  call(m: Machine, call: Call): Value {
    return this.#spring(m, "apply", [call.self, m.list(argumentItems(call))], () => invoke(m, this.#target, call));
  }

  #spring(m: Machine, name: string, args: Value[], otherwise: () => Value): Value {
    const trap = get(m, this.#handler, name);
    return isFunction(trap) ? invoke(m, trap, { self: this.#handler, args: [this.#target, ...args] }) : otherwise();
  }
}

export const proxyConstructor: Native = (m, { args: [target, handler] }) => {
  if (!["get", "set", "apply"].some((name) => isFunction(get(m, handler, name)))) return target;
  const traps = new Traps(target, handler);
  const proxy = m.object(undefined, traps);
  if (isCallback(target)) proxy.callable = (_, call) => traps.call(m, call);
  return proxy;
};
