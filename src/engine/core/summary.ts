// Keeps conditions small. How a call came out matters to its caller; which way it took inside mostly does not.
// Forgetting an atom can only add paths, so nothing that the program does is lost, only what was known on the way.
import { LIMITS } from "../limits.ts";
import { ALWAYS, type Cond, NEVER, not } from "./conditions.ts";
import type { Machine, Meaning } from "./machine.ts";
import type { Source } from "./marks.ts";
import type { Alternative, Value } from "./values.ts";

const hasFacts = (meaning: Meaning | undefined) => !!meaning?.definition || (meaning?.facts?.length ?? 0) > 0;

export function isCheck(meaning: Meaning | undefined): boolean {
  return !!meaning?.definition || (meaning?.facts?.some(({ test }) => test.kind !== "empty") ?? false);
}

/** What is kept at each attempt. After the last, nothing is. */
const STAGES: ((meaning: Meaning | undefined) => boolean)[] = [
  (meaning) => hasFacts(meaning) || meaning?.setting !== undefined,
  hasFacts,
  isCheck,
];

interface Shrunk {
  conds: Cond[];
  /** Where checks had to go too: the conditions as they were before that. */
  withChecks?: Cond[];
}

/** Weakens conditions until they are small, keeping the atoms of `base`. Returns undefined if they already are. */
function shrink(m: Machine, base: Cond, conds: Cond[], allowed: number): Shrunk | undefined {
  const { logic } = m;
  if (!logic.isLarger(conds, base, allowed)) return undefined;
  const given = logic.atomsOf(base);
  let current = conds;
  for (const [stage, keeps] of STAGES.entries()) {
    if (stage === 0 && m.settings.atoms.size === 0) continue;
    // `if (x) check(x)` is no check at all without its first test.
    const checked = keeps === isCheck ? checkedIn(m, current) : undefined;
    const drops = (atom: number, meaning: Meaning | undefined): boolean =>
      !given.has(atom) && !keeps(meaning) && !meaning?.facts?.some(({ chain }) => checked?.has(chain.source));
    current = current.map(logic.forgetter(drops, base));
    const size = (keeps === isCheck ? LIMITS.checksSize : LIMITS.conditionSize) + 4 * current.length;
    if (!logic.isLarger(current, base, size)) return { conds: current };
  }
  const dropsAll = (atom: number, meaning: Meaning | undefined): boolean => {
    if (!given.has(atom)) noteForgotten(m, meaning);
    return !given.has(atom);
  };
  return { conds: current.map(logic.forgetter(dropsAll, base)), withChecks: current };
}

function checkedIn({ logic }: Machine, conds: Cond[]): Set<Source> {
  const checks = [...logic.atomsOf(conds)].map((atom) => logic.meaningOf(atom)).filter(isCheck);
  return new Set(checks.flatMap((meaning) => meaning?.facts?.map(({ chain }) => chain.source) ?? []));
}

/** A finding about this input can no longer be sure that a check is absent. */
function noteForgotten(m: Machine, meaning: Meaning | undefined): void {
  if (!meaning?.facts || !isCheck(meaning)) return;
  const { blurred } = m.run;
  for (const { chain } of meaning.facts)
    blurred.set(chain.source, (blurred.get(chain.source) ?? new Set()).add(meaning));
}

export function noteApproximations(m: Machine): void {
  const conds = m.logic.approximated.splice(0);
  if (m.run.effects.size + m.run.reaches.length > 0)
    for (const atom of m.logic.atomsOf(conds)) noteForgotten(m, m.logic.meaningOf(atom));
}

/**
 * The paths that parted at `start` and come together here. Where that is too much work, they are some of those at
 * `start`, so that what was tested before they parted still holds.
 */
export function rejoined(m: Machine, start: Cond, ends: Cond[]): Cond {
  const { logic } = m;
  const exact = logic.exactlyAny(ends, LIMITS.joinWork);
  if (exact !== undefined) return exact;
  const weaker = shrink(m, start, ends, 0)?.conds ?? ends;
  const rough = logic.exactlyAny(weaker, LIMITS.joinWork);
  if (rough === undefined) {
    const given = logic.atomsOf(start);
    for (const atom of logic.atomsOf(weaker)) if (!given.has(atom)) noteForgotten(m, logic.meaningOf(atom));
  }
  m.frame.blurred = true;
  m.escapes++;
  return logic.and(logic.and(start, rough ?? ALWAYS), logic.atomFor(ends));
}

/** Call after call, or round after round, each adding little, can still add up. */
export function keepSmall(m: Machine, start: Cond): void {
  if (m.pc === start || m.pc === NEVER) return;
  const shrunk = shrink(m, start, [m.pc], LIMITS.conditionSize);
  if (!shrunk) return;
  const { conds, withChecks = [ALWAYS] } = shrunk;
  const smaller = conds[0] as Cond;
  // The paths that have left are among the weaker condition's, and what is written from here on is not certain for them.
  m.pc = m.logic.and(start, m.run.phase === "handler" ? m.logic.and(smaller, m.logic.atomFor(withChecks)) : smaller);
  m.frame.blurred = true;
  m.escapes++;
}

/** Left to the end of a run, since an approximation in a hurry would lose every test on the way. */
export function joinArrivals(m: Machine): void {
  const { logic } = m;
  const telling = logic.forgetter((_, meaning) => !hasFacts(meaning) && meaning?.setting === undefined);
  for (const { flows } of m.run.effects.values()) {
    for (const flow of flows.values()) {
      const all = [flow.when, ...flow.again];
      const isMany = all.length > LIMITS.placesPerMark || flow.role === "data";
      if (all.length > 1) flow.when = all.reduce((any, when) => logic.or(any, isMany ? telling(when) : when), NEVER);
      flow.again.clear();
    }
  }
}

export function onlyChecks(m: Machine, cond: Cond): Cond {
  m.withoutIdleAtoms ??= m.logic.forgetter((_, meaning) => !hasFacts(meaning));
  return m.withoutIdleAtoms(cond);
}

/** For the condition that an item is there. What is forgotten of it must not make the item certain. */
export function trimmed(m: Machine, cond: Cond): Cond {
  const shrunk = cond <= ALWAYS ? undefined : shrink(m, m.pc, [cond], LIMITS.conditionSize / 3);
  const weaker = shrunk?.conds[0] ?? cond;
  return weaker === cond ? cond : m.logic.and(weaker, m.logic.atomFor(shrunk?.withChecks ?? [ALWAYS]));
}

/** Gives the outcomes of a call small conditions that exclude each other, in place. */
export function summarise(
  m: Machine,
  entry: Cond,
  outcomes: Alternative<Value>[],
  overlapping: boolean,
  stored = false,
): void {
  const { logic } = m;
  const exact = outcomes.map((outcome) => outcome.when);
  const allowed = stored ? LIMITS.conditionSize / 2 + 4 * exact.length : LIMITS.exactSummarySize;
  const shrunk = shrink(m, entry, exact, allowed);
  const conds = shrunk?.conds ?? (overlapping ? exact : undefined);
  if (!conds) return;
  const later: Cond[] = [];
  for (let index = conds.length - 1, any = NEVER; index >= 0; index--) {
    later[index] = any;
    any = logic.or(any, conds[index] as Cond);
  }
  const withChecks = shrunk?.withChecks;
  const choiceAt = (index: number) =>
    withChecks ? logic.atomFor(withChecks.slice(index, index + 1), withChecks.slice(index + 1)) : logic.atom();
  let untaken = ALWAYS;
  for (const [index, outcome] of outcomes.entries()) {
    const open = logic.and(conds[index] as Cond, untaken);
    const rivals = later[index] as Cond;
    outcome.when = logic.intersects(open, rivals) ? logic.and(open, logic.or(not(rivals), choiceAt(index))) : open;
    untaken = logic.and(untaken, not(outcome.when));
  }
}
