// Each handler runs on the state that start-up left. The journal undoes its writes afterwards, and keeps them so
// that another handler can be run on top of them.
import type { Item, Obj, Scope, Slot, Value } from "./values.ts";

/** Stands for all of an object that is not a named slot. */
export const CONTENTS = "%contents";

export interface Contents {
  items: Item[] | undefined;
  entries: Item[] | undefined;
  rest: Value;
}

export type Write =
  | { holder: Scope; key: string; had: boolean; slot: Slot; contents?: undefined }
  | { holder: Obj; key: typeof CONTENTS; contents: Contents };

export class Journal {
  /** 0 while writes are for good. */
  epoch = 0;
  #lastEpoch = 0;
  #undo = new Map<Scope, Map<string, Write>>();
  /** What the run has read of older state. */
  reads = new Map<Scope, Set<string>>();

  begin(): void {
    this.epoch = ++this.#lastEpoch;
    this.#undo = new Map();
    this.reads = new Map();
  }

  suspend(): () => void {
    const { epoch } = this;
    this.epoch = 0;
    return () => {
      this.epoch = epoch;
    };
  }

  read(holder: Scope, key: string): void {
    if (this.epoch === 0 || holder.epoch === this.epoch) return;
    const keys = this.reads.get(holder);
    if (keys) keys.add(key);
    else this.reads.set(holder, new Set([key]));
  }

  beforeWrite(holder: Scope, key: string): void {
    const writes = this.#writesTo(holder);
    if (writes && !writes.has(key)) writes.set(key, slotOf(holder, key));
  }

  beforeChange(holder: Obj): void {
    const writes = this.#writesTo(holder);
    if (!writes || writes.has(CONTENTS)) return;
    writes.set(CONTENTS, contentsOf(holder));
    holder.items &&= [...holder.items];
    holder.entries &&= [...holder.entries];
  }

  /** Puts the older state back, and returns what the run had made of it. */
  rollBack(): Write[] {
    const written: Write[] = [];
    for (const writes of this.#undo.values()) {
      for (const write of writes.values()) {
        if (write.contents) {
          written.push(contentsOf(write.holder));
          Object.assign(write.holder, write.contents);
        } else {
          written.push(slotOf(write.holder, write.key));
          if (write.had) write.holder.slots.set(write.key, write.slot);
          else write.holder.slots.delete(write.key);
        }
      }
    }
    this.epoch = 0;
    return written;
  }

  #writesTo(holder: Scope): Map<string, Write> | undefined {
    if (this.epoch === 0 || holder.epoch === this.epoch) return undefined;
    let writes = this.#undo.get(holder);
    if (!writes) {
      writes = new Map();
      this.#undo.set(holder, writes);
    }
    return writes;
  }
}

const slotOf = (holder: Scope, key: string): Write => ({
  holder,
  key,
  had: holder.slots.has(key),
  slot: holder.slots.get(key),
});

const contentsOf = (holder: Obj): Write => ({
  holder,
  key: CONTENTS,
  contents: { items: holder.items, entries: holder.entries, rest: holder.rest },
});
