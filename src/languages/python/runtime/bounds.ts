// Side work at start-up, such as a background task, must not use up the steps that finding the tools needs.
import type { Machine } from "../../../engine/core/machine.ts";
import type { Value } from "../../../engine/core/values.ts";
import { BudgetSpent, LIMITS } from "../../../engine/limits.ts";
import { programOf } from "../program.ts";

const nesting = (m: Machine) => m.singleton(nesting, () => ({ depth: 0 }));

export const isInSideWork = (m: Machine): boolean => nesting(m).depth > 0;

/** Gives `otherwise` if the work is cut short, and says under "not checked" that it was. */
export function asSideWork(
  m: Machine,
  what: string,
  work: () => Value,
  otherwise: () => Value,
  steps: number = LIMITS.stepsPerChoice,
): Value {
  if (m.run.phase === "handler") return work();
  const { pc, frame, catcher, source, at, unknownLoops, forkedAt, budget } = m;
  m.budget = Math.min(budget, m.steps + steps);
  nesting(m).depth++;
  try {
    return work();
  } catch (error) {
    // A module that is loaded meanwhile has a budget of its own, and its running out is not this work's doing.
    if (!(error instanceof BudgetSpent) || m.steps > budget || m.steps <= m.budget) throw error;
    Object.assign(m, { pc, frame, catcher, source, at, unknownLoops, forkedAt, budget });
    programOf(m).miss(
      `The end of ${what} at ${source.file}:${source.locate(at).line}`,
      "its step budget ran out",
      false,
    );
    return otherwise();
  } finally {
    nesting(m).depth--;
    m.budget = budget;
  }
}
