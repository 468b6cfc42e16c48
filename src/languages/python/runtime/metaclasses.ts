// Metaclasses of the program's own, as they are used for singletons and registries. The class is made before its
// metaclass is asked, and `type.__new__` hands that one back.
import { callFunction } from "../../../engine/core/calls.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { closureOf, hostOf, MISSING, type Obj, type Value } from "../../../engine/core/values.ts";
import { nothing } from "../../table.ts";
import { variablesOf } from "./attributes.ts";
import { construct, findInClass, infoOf } from "./classes.ts";
import { Class } from "./kinds.ts";

const making = (m: Machine) => m.singleton(making, (): { type?: Obj } => ({}));

/** Undefined where the class has no metaclass, or that has no such attribute. */
export function fromMetaclass(m: Machine, type: Obj, name: string): Value {
  const meta = findInClass(m, type, "%metaclass");
  const found = meta !== MISSING && hostOf(meta, Class) ? findInClass(m, meta as Obj, name) : MISSING;
  return found === MISSING ? undefined : found;
}

export function runMetaclass(m: Machine, type: Obj): void {
  const { name, mro } = infoOf(type);
  for (const hook of ["__new__", "__init__"]) {
    const fn = fromMetaclass(m, type, hook);
    if (!closureOf(fn)) continue;
    making(m).type = type;
    const first = hook === "__new__" ? (findInClass(m, type, "%metaclass") as Value) : type;
    callFunction(m, fn, first, name, m.listOf(mro.slice(1, 2)), variablesOf(m, type));
  }
}

/** What `super()` gives inside a metaclass. */
export function ofType(m: Machine, type: Obj, name: string): Value {
  if (name === "__call__") return m.native((_, call) => construct(m, type, call));
  return m.native(name === "__new__" ? () => making(m).type : nothing);
}
