// Records the command, path, URL, statement or code of an effect, once for each text that it may be.
import type { EffectFields } from "../../libraries/define.ts";
import { HOLE } from "../../model/evidence.ts";
import type { EffectKind } from "../../model/server-map.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { marksOf } from "../core/marks.ts";
import { joinItems, render, toText } from "../core/text.ts";
import { isFunction, isList, isNullish, type Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import type { EffectEvent } from "../server/run.ts";
import { addDataFlows, addTextFlows } from "./flows.ts";
import { noteSaved, scriptsStartedBy } from "./scripts.ts";

/** Notes one effect of the call that is being made. */
export type Open = (
  kind: EffectKind,
  text: string,
  action?: EffectFields["action"],
  words?: Value[],
  trait?: string,
) => EffectEvent;

export const withTrait =
  (open: Open, trait: string | undefined): Open =>
  (kind, text, action, words) =>
    open(kind, text, action, words, trait);

export function recordText(
  m: Machine,
  open: Open,
  kind: EffectKind,
  text: Value,
  action: EffectFields["action"],
  data?: Value,
  directory?: Value,
): void {
  const texts = isList(text) && kind === "file" ? itemsOf(m, text) : m.options(text);
  for (const [index, { value, when }] of texts.entries()) {
    if (isNullish(value) || (index >= LIMITS.concatProduct && marksOf(m, value).length === 0)) continue;
    m.under(when, () => {
      const shown = isFunction(value)
        ? undefined
        : isList(value)
          ? joinItems(m, itemsOf(m, value), "?")
          : toText(m, value);
      const event = open(kind, shown === undefined ? HOLE : render(m, shown), action, [shown]);
      addTextFlows(m, event, shown, "text");
      addDataFlows(m, event, [data], "data");
      addTextFlows(m, event, directory, "directory");
      if (kind === "file" && action === "write") noteSaved(m, event.text, data);
      if (kind === "shell") recordScripts(m, open, event.text);
    });
  }
}

export function recordScripts(m: Machine, open: Open, line: string): void {
  for (const { kind, text } of scriptsStartedBy(m, line)) addTextFlows(m, open(kind, render(m, text)), text, "text");
}
