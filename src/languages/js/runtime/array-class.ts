// The Array constructor and its static functions.
import { callFunction } from "../../../engine/core/calls.ts";
import { asCond, asValue, isNullishCond, undecided, whether } from "../../../engine/core/compare.ts";
import { ALWAYS, NEVER, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { forEachItem, itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { type Call, type Item, isList, type Native, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { isCallback, table } from "../../table.ts";
import { argumentItems, arrayMethod } from "./arrays.ts";
import { builtinClass } from "./prototypes.ts";

function arrayFrom(m: Machine, { args: [source, mapper] }: Call): Value {
  const length = source instanceof Obj && !source.items && !source.host ? get(m, source, "length") : undefined;
  const items = length === undefined ? itemsOf(m, source) : blankItems(m, length);
  const mapped: Item[] = [];
  forEachItem(m, items, (item, index) =>
    mapped.push({ ...item, value: isCallback(mapper) ? callFunction(m, mapper, item.value, index) : item.value }),
  );
  return m.list(mapped);
}

function blankItems(m: Machine, length: Value): Item[] {
  const isSmall = typeof length === "number" && length <= LIMITS.alternatives;
  return isSmall
    ? Array.from({ length }, () => ({ value: undefined, when: ALWAYS }))
    : [{ value: undefined, when: m.logic.atom(), many: true }];
}

const isArray: Native = (m, { args }) =>
  asValue(
    m,
    whether(m, args[0], (value) => {
      if (!(value instanceof Unknown)) return asCond(isList(value));
      return value.type && value.type !== "object"
        ? asCond(value.type === "list")
        : value.type
          ? NEVER
          : m.logic.and(not(isNullishCond(m, value)), undecided(m, value, "is a list"));
    }),
  );

export const arrayClass = builtinClass(
  (m, call) =>
    m.list(
      call.args.length === 1 && (typeof call.args[0] === "number" || call.args[0] instanceof Unknown)
        ? blankItems(m, call.args[0])
        : argumentItems(call),
    ),
  table({ isArray, "from|fromAsync": arrayFrom, of: (m, call) => m.list(argumentItems(call)) }),
  arrayMethod,
);
