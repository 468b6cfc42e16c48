// Runs an async function that TypeScript has compiled to an ES5 state machine. Its body is called again and again
// with a label, and answers with an instruction: await, jump, return or end of a `finally`.
import { NEVER } from "../../../engine/core/conditions.ts";
import { catching } from "../../../engine/core/execute.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf, merge } from "../../../engine/core/merge.ts";
import { awaited } from "../../../engine/core/promises.ts";
import { rejoined } from "../../../engine/core/summary.ts";
import type { Alternative, Obj, Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";

const [RETURN, JUMP, AWAIT, DELEGATE] = [2, 3, 4, 5];

export function runStateMachine(m: Machine, step: (state: Obj) => Value): Value {
  const start = m.pc;
  const pending = new Map<number, Alternative<Value>[]>([[0, [{ value: undefined, when: m.pc }]]]);
  const visits = new Map<number, number>();
  const results: Alternative<Value>[] = [];
  /** For each `try` met so far: its first label, its `catch`, its `finally` and the label after it. */
  const regions: Value[][] = [];
  const goTo = (label: Value, value: Value): void => {
    if (typeof label === "number" && m.pc !== NEVER)
      pending.set(label, [...(pending.get(label) ?? []), { value, when: m.pc }]);
  };
  while (pending.size > 0) {
    const label = Math.min(...pending.keys());
    const arrivals = pending.get(label) ?? [];
    pending.delete(label);
    visits.set(label, (visits.get(label) ?? 0) + 1);
    if ((visits.get(label) ?? 0) > LIMITS.constants) continue;
    m.enter(anyOf(m, arrivals));
    const trys = m.object({
      push: m.native((_, { args }) => regions.push(itemsOf(m, args[0]).map((item) => item.value))),
    });
    const state = m.object({ label, trys, sent: m.native(() => merge(m, arrivals)) });
    const enclosing = (at: Value) =>
      regions.findLast(([start, caught, last]) => Number(start) <= Number(at) && Number(at) < Number(caught ?? last));
    const thrown = catching(m, true, () => {
      m.each(step(state), (instruction) =>
        m.each(get(m, state, "label"), (now) => {
          const [code, operand] = [get(m, instruction, 0), get(m, instruction, 1)];
          if (code === RETURN) results.push({ value: operand, when: m.pc });
          else if (code === JUMP) goTo(operand, undefined);
          else if (code === AWAIT || code === DELEGATE) {
            const value = awaited(m, operand);
            goTo(Number(now) + 1, value);
          } else goTo(regions.findLast((region) => Number(region[2]) <= Number(now))?.[3], undefined);
          return undefined;
        }),
      );
    });
    const caught = enclosing(label)?.[1];
    for (const { value, when } of thrown) {
      m.pc = when;
      if (caught === undefined) m.raise(value);
      else goTo(caught, value);
    }
  }
  m.pc = rejoined(
    m,
    start,
    results.map(({ when }) => when),
  );
  m.escapes++;
  return merge(m, results);
}
