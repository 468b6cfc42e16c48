// Built-in classes as values, with prototypes whose methods can be borrowed.
import type { Machine } from "../../../engine/core/machine.ts";
import { Host, MISSING, type Native, Obj, type Value } from "../../../engine/core/values.ts";
import { withMembers } from "../../table.ts";
import { builtinMethod } from "./methods.ts";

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
