// Template tags that only join their parts.
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import { concat } from "../../../engine/core/text.ts";
import { isList, type Native } from "../../../engine/core/values.ts";

export const rawText: Native = (m, { args: [strings, ...values] }) =>
  concat(
    m,
    itemsOf(m, get(m, strings, "raw") ?? strings).flatMap((item, index) => [
      item.value,
      ...values.slice(index, index + 1),
    ]),
  );

export const templateTag: Native = (m, call) =>
  isList(call.args[0])
    ? rawText(m, { ...call, args: [m.list(itemsOf(m, call.args[0])), ...call.args.slice(1)] })
    : call.args[0];
