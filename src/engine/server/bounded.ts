import type { Cond } from "../core/conditions.ts";
import { ALWAYS } from "../core/conditions.ts";
import type { Frame, Machine } from "../core/machine.ts";
import { joinArrivals, noteApproximations } from "../core/summary.ts";
import { BudgetSpent, LIMITS } from "../limits.ts";
import type { Run } from "./run.ts";

/** Runs reviewed code from a clean stack, within a budget. Whatever stops it early is recorded, never thrown on. */
export function bounded(m: Machine, run: Run, when: Cond, steps: number, action: () => void): Run {
  m.run = run;
  m.enter(when);
  // Only a handler's writes are undone afterwards, so only it may take its condition for granted.
  m.floor = run.phase === "handler" ? when : ALWAYS;
  m.outer = ALWAYS;
  m.frame = m.newFrame(null, null);
  m.catcher = null;
  m.unknownLoops = 0;
  m.steps = 0;
  m.logicSteps = 0;
  m.logic.effort = LIMITS.conditionWork;
  m.budget = steps;
  try {
    action();
  } catch (error) {
    const isLimit = error instanceof BudgetSpent || error instanceof RangeError;
    run.stopped = {
      why: isLimit ? "its step budget ran out" : `of a fault in mcpassay (${String(error)})`,
      site: error instanceof BudgetSpent ? error.site : m.site(),
    };
    if (!isLimit) m.faults.push(error);
    else if (run.phase === "handler")
      for (let frame: Frame | null = m.frame; frame?.def; frame = frame.caller) m.overran.add(frame.def);
  }
  m.spent += m.steps;
  m.steps = m.logicSteps = 0;
  m.logic.effort = LIMITS.finalConditionWork;
  m.budget = Number.POSITIVE_INFINITY;
  joinArrivals(m);
  noteApproximations(m);
  // That work is no part of the next run's.
  m.steps = m.logicSteps = m.logic.work = 0;
  m.pc = m.floor = ALWAYS;
  return run;
}
