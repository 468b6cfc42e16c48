// From Go's values to plain data.
import { get, ownKeys } from "../../../engine/core/heap.ts";
import { itemsOf, liveItems, putEntry } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isConstant, isNullish, Obj, type Single, type Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { fieldsOf, type Type } from "../types.ts";
import { propertyOf } from "./decoding.ts";
import { Pointer } from "./pointers.ts";
import { Struct } from "./structs.ts";

export const lowerCamel = (name: string) =>
  name.replace(/^[A-Z]+(?![a-z])|^[A-Z]+(?=[A-Z][a-z])|^[A-Z]/, (head) => head.toLowerCase());

export function encode(m: Machine, value: Value, depth = 0): Value {
  m.tick();
  return m.each(value, (single) => (depth > LIMITS.jsonDepth / 2 ? undefined : encodeSingle(m, single, depth + 1)));
}

function encodeSingle(m: Machine, value: Single, depth: number): Value {
  if (!(value instanceof Obj) || value.callable || value.external) return value;
  const { host } = value;
  if (host instanceof Pointer) return encode(m, host.read(m), depth);
  if (value.items) return m.list(itemsOf(m, value).map((item) => ({ ...item, value: encode(m, item.value, depth) })));
  if (!host || host.text) return value;
  if (host instanceof Struct && host.source && value.slots.size === 0) return host.source;
  const data = Object.assign(m.object(), { rest: value.rest, madeAt: value.madeAt });
  for (const { key, value: held, when } of value.entries ? liveItems(m, value) : []) {
    const encoded = m.choose(
      when,
      encode(m, held, depth),
      isConstant(key) ? (data.slots.get(String(key)) as Value) : undefined,
    );
    if (isConstant(key)) data.slots.set(String(key), encoded);
    else putEntry(m, data, key, encoded);
  }
  if (host instanceof Struct) encodeFields(m, value, host.type, data, depth);
  else {
    for (const key of ownKeys(m, value).filter((name) => get(m, value, name) !== null))
      data.slots.set(lowerCamel(key), encode(m, get(m, value, key), depth));
  }
  return data;
}

function encodeFields(m: Machine, struct: Value, type: Type, data: Obj, depth: number): void {
  for (const described of fieldsOf(type)) {
    const { key, optional } = propertyOf(described);
    if (key === undefined) continue;
    const held = get(m, struct, described.name);
    if (key === "") {
      if (!isNullish(held) && depth < LIMITS.jsonDepth) encodeFields(m, held, described.type, data, depth + 1);
    } else if (!optional || held) data.slots.set(key, encode(m, held, depth));
  }
}
