// All that a handler can say to the model beside its first description: fixed results, and other descriptions.
import type { Site } from "../../ir/source-file.ts";
import { HOLE } from "../../model/evidence.ts";
import type { Wording } from "../../model/server-map.ts";
import { ALWAYS } from "../core/conditions.ts";
import { get } from "../core/heap.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { marksOf } from "../core/marks.ts";
import { Obj, type Slot, Template, Union, Unknown, type Value } from "../core/values.ts";
import { bounded } from "./bounded.ts";
import type { Trial } from "./handlers.ts";
import { callRaw, rawHandlersFor } from "./offers.ts";
import { Run } from "./run.ts";
import { replay } from "./shared-state.ts";

const MAX_VISITS = 400;
const MAX_TEXTS = 40;
const MIN_LENGTH = 24;
const LISTING_STEPS = 20_000;
const DESCRIPTION_KEY = /^(description|__doc__)$/i;

/** The texts inside a value, under any condition. It runs no code and spends no steps. */
export function textsIn(whole: Value): string[] {
  const texts = new Set<string>();
  const seen = new Set<Slot>();
  const visit = (value: Slot): void => {
    if (seen.has(value) || seen.size > MAX_VISITS || texts.size >= MAX_TEXTS) return;
    seen.add(value);
    if (typeof value === "string") {
      if (value.length >= MIN_LENGTH) texts.add(value);
    } else if (value instanceof Template) {
      visit(value.parts.map((part) => (typeof part === "string" ? part : HOLE)).join(""));
      for (const part of value.parts) if (part instanceof Union) visit(part);
    } else if (value instanceof Union) for (const option of value.alternatives) visit(option.value);
    else if (value instanceof Unknown || (value instanceof Obj && !value.callable)) {
      // An SDK's result object holds what it was made from.
      const made = value.external?.library && value.external.made?.call;
      if (made) for (const given of [...made.args, ...(made.named?.values() ?? [])]) visit(given);
      if (value instanceof Unknown) return;
      for (const slot of value.slots.values()) visit(slot);
      for (const item of value.items ?? value.entries ?? []) visit(item.value);
    }
  };
  visit(whole);
  return [...texts];
}

/** Adds to `wordings`, by each handler's kind and name. */
export function noteWordings(m: Machine, trials: readonly Trial[], wordings: Map<string, Wording[]>): void {
  const later = m.settings.mode === "unknown" ? undefined : listedLater(m, trials);
  for (const { offer, results, writes } of trials) {
    const key = `${offer.kind} ${offer.name}`;
    const known = wordings.get(key) ?? [];
    const { description, fields = [], updates = [] } = offer.wording ?? {};
    const first = textsIn(description);
    const add = (kind: Wording["kind"], texts: string[], site?: Site) => {
      for (const text of texts)
        if (text !== description && !known.some((other) => other.text === text))
          known.push({ kind, text, location: site?.source.locate(site.at) });
    };
    const addDescription = (kind: Wording["kind"], value: Value, site?: Site) => {
      const fromOutside = marksOf(m, value).some(({ chain }) => chain.source.name === "response.network");
      if (fromOutside) add("remote", [textsIn(value)[0] ?? HOLE], site);
      const texts = textsIn(value);
      add(kind, value === description && varies(value) ? texts : texts.filter((text) => !first.includes(text)), site);
    };
    bounded(m, new Run("startup"), ALWAYS, LISTING_STEPS, () => {
      // With the settings known, whatever else picks the text can differ from one listing to the next.
      addDescription(m.settings.mode === "unknown" ? "variant" : "later", description);
      for (const update of updates) addDescription("later", update.description, update.site);
      if (offer.kind === "tool")
        for (const value of later?.get(offer.name) ?? []) addDescription(first.length > 0 ? "later" : "variant", value);
    });
    // A description stored while a tool runs may be a tool's or a record's, so it is not known to be a change.
    for (const write of writes)
      if (!write.contents && DESCRIPTION_KEY.test(write.key)) add("variant", textsIn(write.slot as Value));
    if (description instanceof Unknown && !known.some(({ kind }) => kind === "remote")) add("variant", [HOLE]);
    add("field", fields.flatMap(textsIn));
    add("result", results);
    if (known.length > 0) wordings.set(key, known);
  }
}

const varies = (value: Value) =>
  value instanceof Union || (value instanceof Template && value.parts.some((part) => part instanceof Union));

/** The descriptions in the tool list when it is asked for again, after any of the tools have run. */
function listedLater(m: Machine, trials: readonly Trial[]): Map<string, Value[]> {
  const descriptions = new Map<string, Value[]>();
  for (const raw of rawHandlersFor(m, "tools/list")) {
    const list = (before: () => void) => {
      m.journal.begin();
      bounded(m, new Run("request"), raw.when, LISTING_STEPS, () => {
        before();
        for (const { value: tool } of itemsOf(m, get(m, callRaw(m, raw, {}), "tools"))) {
          const name = get(m, tool, "name");
          if (typeof name === "string")
            descriptions.set(name, [...(descriptions.get(name) ?? []), get(m, tool, "description")]);
        }
      });
      const { reads } = m.journal;
      m.journal.rollBack();
      return reads;
    };
    const reads = list(() => {});
    const changes = trials.flatMap(({ writes }) => writes.filter(({ holder, key }) => reads.get(holder)?.has(key)));
    if (changes.length > 0) list(() => m.maybe(() => replay(m, changes)));
  }
  return descriptions;
}
