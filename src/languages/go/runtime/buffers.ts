// Writes into a slice that is there already. Bytes are texts, so a buffer is an unknown text that takes on marks.
import { itemsOf, replaceItems } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { combine, deepMarks, marksOf } from "../../../engine/core/marks.ts";
import { isList, isNullish, Unknown, type Value } from "../../../engine/core/values.ts";
import { callUnresolved } from "../../../engine/library/unresolved.ts";
import { some } from "../../table.ts";

/** Records that input goes where it cannot be followed. */
export const lose = (m: Machine, name: string, ...args: Value[]): Value =>
  callUnresolved(m, new Unknown(), { self: undefined, args, name });

/** Gives the number of bytes that were written. */
export function fillBytes(m: Machine, target: Value, text: Value): Value {
  m.each(target, (buffer) => {
    const held = new Set(marksOf(m, buffer).map(({ chain }) => chain.source));
    const added = deepMarks(m, text).filter(({ chain }) => !held.has(chain.source));
    if (added.length === 0 || isNullish(buffer)) return;
    // A change to an unknown is not undone, so one that outlives this run has to stay as it is.
    if (!(buffer instanceof Unknown) || buffer.id <= m.run.startedAt) return void lose(m, "a write into bytes", text);
    buffer.marks = combine(m, [buffer.marks, added]);
    buffer.derived?.clear();
  });
  return some("number");
}

/** `copy(target[start:], source)`. */
export function copyInto(m: Machine, target: Value, source: Value, start: Value): Value {
  m.each(target, (single) => {
    if (!isList(single)) return void fillBytes(m, single, source);
    const kept = itemsOf(m, single).slice(0, typeof start === "number" ? start : undefined);
    return void replaceItems(m, single, [...kept, ...itemsOf(m, source)]);
  });
  return some("number");
}
