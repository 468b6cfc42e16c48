// Library objects that hand back later what they are given: caches on disk, shelves, queues and pipes.
import { anyOfValues } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { mix } from "../../../engine/core/text.ts";
import { type Call, type External, Host, type Native, type Obj, Unknown } from "../../../engine/core/values.ts";
import { instanceOf } from "../../../engine/library/externals.ts";
import { some, table } from "../../table.ts";
import { channel } from "../runtime/concurrency.ts";
import { putValue, valueAt } from "../runtime/dicts.ts";
import { orElse } from "../runtime/kinds.ts";
import { given, memberOf, type Natives, record } from "./support.ts";

const KEPT = "%kept";
const keptBy = ({ self }: Call) => (self as Obj).slots.get(KEPT) as Obj;

const STORE_METHODS = table<Native>({
  "set|add|setdefault|__setitem__": (m, call) => {
    putValue(m, keptBy(call), given(m, call, 0, "key"), given(m, call, 1, "value"));
    return given(m, call, 1, "value");
  },
  // An earlier run may have left anything there.
  "get|pop|__getitem__": (m, call) => {
    const kept = valueAt(m, keptBy(call), given(m, call, 0, "key"));
    return orElse(m, kept, () => anyOfValues(m, [new Unknown(), given(m, call, 1, "default") ?? null]));
  },
  "__contains__|exists": () => some("boolean"),
  "keys|iterkeys|values|items|__iter__": (m, call) => mix(m, [keptBy(call)], undefined, "list"),
});

class Store extends Host {
  override method(name: string): Native | undefined {
    return STORE_METHODS.get(name);
  }
}

function openStore(m: Machine, call: Call, external: External): Obj {
  if (memberOf(external).effect) record(m, call, external);
  const store = instanceOf(m, external, "Store#", { call, by: external });
  store.host = new Store();
  store.slots.set(KEPT, m.object());
  return store;
}

export const STORE_NATIVES: Natives = {
  "open-store": openStore,
  channel: (m, call) => channel(m, call),
  "both-ends": (m, call) => m.listOf(Array(2).fill(channel(m, call))),
};
