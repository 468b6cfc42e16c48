// What one tool leaves behind, another may use: a connection, a default, a switch, a job in a queue.
import { store } from "../core/heap.ts";
import { CONTENTS, type Write } from "../core/journal.ts";
import type { Machine } from "../core/machine.ts";
import { deepMarks, isInput } from "../core/marks.ts";
import { Accessor, Deferred, type Item, type Scope, type Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import type { Trial } from "./handlers.ts";

interface Writer {
  trial: Trial;
  /** It stores input or throws a switch, either of which can change what a working tool does. */
  steers: boolean;
}

export class SharedState {
  readonly #writers = new Map<Scope, Map<string, Writer[]>>();
  readonly #storingInput = new Set<Trial>();

  constructor(m: Machine, trials: readonly Trial[]) {
    for (const trial of trials) {
      for (const write of trial.writes) {
        const values = storedValues(write);
        const holdsInput = deepMarks(m, ...values).some(isInput);
        const isSwitch = !write.contents && m.options(values[0]).every(({ value }) => typeof value === "boolean");
        const keys = this.#writers.get(write.holder) ?? new Map<string, Writer[]>();
        this.#writers.set(write.holder, keys);
        keys.set(write.key, [...(keys.get(write.key) ?? []), { trial, steers: holdsInput || isSwitch }]);
        if (holdsInput) this.#storingInput.add(trial);
      }
    }
  }

  storesInput(trial: Trial): boolean {
    return this.#storingInput.has(trial);
  }

  /** The trials to run this one on top of. One that did nothing alone may need any of them, or an earlier call of itself. */
  donorsFor(trial: Trial, works: boolean): Trial[] {
    const donors = new Set<Trial>();
    for (const [holder, keys] of trial.reads) {
      for (const key of this.#writers.has(holder) ? keys : []) {
        const all = this.#writers.get(holder)?.get(key) ?? [];
        const others = all.filter((writer) => writer.trial !== trial);
        // What many tools fill alike, this one among them, is a cache and not a setting.
        const isCache = others.length < all.length && (others.length > LIMITS.stateDonors || key === CONTENTS);
        const steering = isCache ? [] : others.filter((writer) => writer.steers);
        const chosen =
          steering.length > 0 || works
            ? steering
            : (others.length < all.length ? all.filter((writer) => writer.trial === trial) : others).slice(0, 1);
        for (const writer of chosen) donors.add(writer.trial);
      }
    }
    return [...donors].slice(0, LIMITS.stateDonors);
  }
}

export function replay(m: Machine, writes: Write[]): void {
  for (const write of writes) {
    if (!write.contents) {
      if (!(write.slot instanceof Accessor || write.slot instanceof Deferred))
        store(m, write.holder, write.key, write.slot);
      continue;
    }
    const { holder, contents } = write;
    m.journal.beforeChange(holder);
    const joined = (now: Item[] | undefined, then: Item[] | undefined) =>
      then && [
        ...(now ?? []),
        ...then.filter((item) => !now?.includes(item)).map((item) => ({ ...item, when: m.logic.and(m.pc, item.when) })),
      ];
    holder.items = joined(holder.items, contents.items) ?? holder.items;
    holder.entries = joined(holder.entries, contents.entries) ?? holder.entries;
    holder.rest ??= contents.rest;
  }
}

function storedValues(write: Write): Value[] {
  if (write.contents)
    return [...(write.contents.items ?? write.contents.entries ?? []).map((item) => item.value), write.contents.rest];
  return write.slot instanceof Accessor || write.slot instanceof Deferred ? [] : [write.slot];
}
