// What a `range` goes over, as items with keys.
import { callFunction } from "../../../engine/core/calls.ts";
import { ALWAYS } from "../../../engine/core/conditions.ts";
import { element, hasContent, propertiesOf } from "../../../engine/core/heap.ts";
import { isExact, liveItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks } from "../../../engine/core/marks.ts";
import { derive } from "../../../engine/core/text.ts";
import {
  externalOf,
  hostOf,
  type Item,
  isFunction,
  isOpen,
  Obj,
  type Single,
  Template,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import { some } from "../../table.ts";
import { charactersOf } from "./characters.ts";
import { SPELLED_OUT } from "./collections.ts";
import { Channel, drain } from "./concurrency.ts";
import { Foreign } from "./foreign.ts";
import { Pointer } from "./pointers.ts";
import { Struct } from "./structs.ts";

const FEW_ITEMS = 3;

export function range(m: Machine, value: Value, probe?: Value): Item[] {
  return m.options(value).flatMap(({ value: single, when }) => {
    let items: Item[] = [];
    m.under(when, () => {
      items = rangeOver(m, single, probe);
    });
    return when === ALWAYS ? items : items.map((item) => ({ ...item, when: m.logic.and(when, item.when) }));
  });
}

export function rangeBackwards(m: Machine, value: Value, probe?: Value): Item[] {
  const items = range(m, value, probe);
  const isCounted = items.every(isExact);
  return items.map((item, at) => ({ ...item, key: item.key ?? (isCounted ? at : some("number")) })).reverse();
}

function rangeOver(m: Machine, value: Single, probe: Value): Item[] {
  if (typeof value === "number" && value <= SPELLED_OUT)
    return Array.from({ length: Math.max(0, value) }, (_, key) => ({ key, value: key, when: ALWAYS }));
  if (typeof value === "number" || (value instanceof Unknown && value.type === "number"))
    return [
      { key: some("number"), value: undefined, when: typeof value === "number" ? ALWAYS : m.logic.atom(), many: true },
    ];
  if (typeof value === "string" || value instanceof Template) return charactersOf(m, value, probe);
  if (value instanceof Unknown) {
    if (value.type === "string") return charactersOf(m, value, probe);
    if (value.exactly && value.type !== "list") return propertiesOf(m, value);
    const key = value.type === "list" ? some("number") : derive(m, value, "%key", { kind: "part" });
    return [{ key, value: element(m, value), when: hasContent(m, value), many: true }];
  }
  if (!(value instanceof Obj)) return [];
  if (value.host instanceof Channel) return drain(m, value).map((item) => ({ ...item, key: item.value }));
  if (value.host instanceof Pointer) return range(m, value.host.read(m));
  if (value.items) return withoutRepeats(m, liveItems(m, value));
  if (value.external) return rangeOver(m, Object.assign(new Unknown(), { external: value.external }), probe);
  const spare = value.rest === undefined ? [] : range(m, value.rest);
  const entries = liveItems(m, value).map((item) => (isOpen(item.key) ? { ...item, many: true } : item));
  return isFunction(value) ? yielded(m, value) : [...entries, ...spare];
}

/** What an unknown record from outside is one of. Undefined for any other item. */
function kindOfRecord(m: Machine, { value, many }: Item): unknown {
  const type = hostOf(value, Struct)?.type;
  const kind = type?.kind === "named" ? type.declared : (hostOf(value, Foreign)?.name ?? externalOf(value)?.module);
  if (!many || kind === undefined) return undefined;
  const marks = deepMarks(m, value);
  return marks.length > 0 && marks.every(({ chain }) => chain.source.kind === "response") ? kind : undefined;
}

/** Page after page and source after source add records that nothing tells apart. The first of a kind stands for all. */
function withoutRepeats(m: Machine, items: Item[]): Item[] {
  if (items.length <= FEW_ITEMS) return items;
  const firsts = new Map<unknown, Item>();
  return items.flatMap((item) => {
    const kind = kindOfRecord(m, item);
    if (kind === undefined) return [item];
    const [first, copy] = [firsts.get(kind), { ...item }];
    if (first) first.when = m.logic.or(first.when, item.when);
    else firsts.set(kind, copy);
    return first ? [] : [copy];
  });
}

function yielded(m: Machine, iterator: Obj): Item[] {
  const [items, { pc, unknownLoops }] = [[] as Item[], m];
  const collect = m.native((_, { args: [key, value] }) => {
    items.push({ key, value, when: m.pc === pc ? ALWAYS : m.pc, many: m.unknownLoops > unknownLoops });
    return true;
  });
  callFunction(m, iterator, collect);
  return items;
}
