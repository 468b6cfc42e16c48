// Promises. Asynchronous code runs at once and in order; a promise only holds how it came out.
import { ALWAYS, type Cond, NEVER, not } from "./conditions.ts";
import type { Machine } from "./machine.ts";
import { anyOf, merge } from "./merge.ts";
import { summarise } from "./summary.ts";
import { type Alternative, Host, hostOf, isConstant, type Obj, Unknown, type Value } from "./values.ts";

export class Outcome extends Host {
  fulfilled: Alternative<Value>[] = [];
  rejected: Alternative<Value>[] = [];
  settled: Cond = NEVER;

  /** Forgets the ways by which it came to be settled, as is done for a call. */
  summarise(m: Machine): void {
    this.rejected =
      this.rejected.length > 1 ? [{ value: this.rejected[0]?.value, when: anyOf(m, this.rejected) }] : this.rejected;
    summarise(m, m.pc, [...this.fulfilled, ...this.rejected], false);
    this.settled = anyOf(m, [...this.fulfilled, ...this.rejected]);
  }

  /** The first outcome on a path is the one that counts. */
  settle(m: Machine, how: "fulfilled" | "rejected", value: Value, when: Cond): void {
    const first = m.logic.and(when, not(this.settled));
    if (first === NEVER) return;
    this.settled = m.logic.or(this.settled, first);
    if (how === "rejected") {
      this.rejected.push({ value, when: first });
      return;
    }
    for (const option of m.options(value)) {
      const here = m.logic.and(first, option.when);
      const inner = hostOf(option.value, Outcome);
      if (!inner) this.fulfilled.push({ value: option.value, when: here });
      else if (inner !== this) {
        const within = (outcome: Alternative<Value>) => ({ ...outcome, when: m.logic.and(here, outcome.when) });
        this.fulfilled.push(...inner.fulfilled.map(within));
        this.rejected.push(...inner.rejected.map(within));
      }
    }
  }
}

export function promiseOf(m: Machine, value: Value, thrown: readonly Alternative<Value>[] = []): Obj {
  const outcome = new Outcome();
  for (const { value: error, when } of thrown) outcome.settle(m, "rejected", error, when);
  outcome.settle(m, "fulfilled", value, ALWAYS);
  return m.object(undefined, outcome);
}

export function awaited(m: Machine, value: Value): Value {
  if (isConstant(value)) return value;
  return m.each(value, (single) => {
    if (single instanceof Unknown) return single.whenAwaited ?? single;
    const outcome = hostOf(single, Outcome);
    if (!outcome) return single;
    const { fulfilled, rejected } = outcome;
    if (fulfilled.length === 0 && m.possible(not(anyOf(m, rejected)))) m.run.unanswered ??= m.site();
    // The code goes on only once something has settled it.
    if (fulfilled.length > 0 && m.possible(outcome.settled)) m.assume(outcome.settled);
    if (rejected.length > 0) m.under(anyOf(m, rejected), () => m.raise(merge(m, rejected)));
    // What settles it elsewhere, later, is not known.
    return fulfilled.length === 0 ? new Unknown() : m.narrow(merge(m, fulfilled));
  });
}
