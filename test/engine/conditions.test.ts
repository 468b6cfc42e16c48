import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ALWAYS, type Cond, Conditions, NEVER, not } from "../../src/engine/core/conditions.ts";

const ATOMS = 5;
const ROWS = Array.from({ length: 1 << ATOMS }, (_, row) => row);
const RUNS = { seed: 1, numRuns: 300 };

type Formula = number | boolean | { not: Formula } | { and: [Formula, Formula] } | { or: [Formula, Formula] };

const atomIndex = fc.nat(ATOMS - 1);
const { formula } = fc.letrec<{ formula: Formula }>((tie) => ({
  formula: fc.oneof(
    { maxDepth: 5 },
    { arbitrary: atomIndex, weight: 2 },
    { arbitrary: fc.oneof(atomIndex, fc.boolean()), weight: 1 },
    { arbitrary: fc.record({ not: tie("formula") }), weight: 3 },
    { arbitrary: fc.record({ and: fc.tuple(tie("formula"), tie("formula")) }), weight: 4 },
    { arbitrary: fc.record({ or: fc.tuple(tie("formula"), tie("formula")) }), weight: 4 },
  ),
}));

/** Bit `n` of a row is the value of atom `n`. */
function isTrue(formula: Formula, row: number): boolean {
  if (typeof formula === "boolean") return formula;
  if (typeof formula === "number") return (row & (1 << formula)) !== 0;
  if ("not" in formula) return !isTrue(formula.not, row);
  const holds = (part: Formula) => isTrue(part, row);
  return "and" in formula ? formula.and.every(holds) : formula.or.some(holds);
}

const truthTable = (formula: Formula) => ROWS.map((row) => isTrue(formula, row));

function setUp() {
  const logic = new Conditions<number>();
  // Every other atom shares a group, so that their order is not the order in which they were made.
  const group = { nextLevel: 0 };
  const atoms = Array.from({ length: ATOMS }, (_, index) => logic.atom(index, index % 2 ? undefined : group));
  const build = (formula: Formula): Cond => {
    if (typeof formula === "boolean") return formula ? ALWAYS : NEVER;
    if (typeof formula === "number") return atoms[formula] as Cond;
    if ("not" in formula) return not(build(formula.not));
    if ("and" in formula) return logic.and(build(formula.and[0]), build(formula.and[1]));
    return logic.or(build(formula.or[0]), build(formula.or[1]));
  };
  const holds = (cond: Cond, row: number): boolean => {
    if (cond === ALWAYS || cond === NEVER) return cond === ALWAYS;
    const { meaning, ifTrue, ifFalse } = logic.split(cond);
    return holds(isTrue(meaning as number, row) ? ifTrue : ifFalse, row);
  };
  return { logic, build, tableOf: (cond: Cond) => ROWS.map((row) => holds(cond, row)) };
}

describe("conditions agree with truth tables", () => {
  test("a condition is true in the same rows as its formula", () => {
    const { build, tableOf } = setUp();
    fc.assert(
      fc.property(formula, (given) => {
        expect(tableOf(build(given))).toEqual(truthTable(given));
      }),
      RUNS,
    );
  });

  test("the two arms of a branch join back into the very condition that they left", () => {
    const { logic, build } = setUp();
    fc.assert(
      fc.property(formula.map(build), formula.map(build), (before, branch) => {
        expect(logic.or(logic.and(before, branch), logic.and(before, not(branch)))).toBe(before);
      }),
      RUNS,
    );
  });

  test("equality, implication and intersection are exact", () => {
    const { logic, build } = setUp();
    fc.assert(
      fc.property(formula, formula, (left, right) => {
        const [first, second] = [build(left), build(right)];
        expect(first === second).toBe(ROWS.every((row) => isTrue(left, row) === isTrue(right, row)));
        expect(logic.implies(first, second)).toBe(ROWS.every((row) => !isTrue(left, row) || isTrue(right, row)));
        expect(logic.intersects(first, second)).toBe(ROWS.some((row) => isTrue(left, row) && isTrue(right, row)));
      }),
      RUNS,
    );
  });

  test("forgetting an atom leaves what holds for either of its values", () => {
    const { logic, build, tableOf } = setUp();
    fc.assert(
      fc.property(formula, atomIndex, (given, dropped) => {
        const forgotten = logic.forget(build(given), (_, meaning) => meaning === dropped);
        const either = ROWS.map((row) => isTrue(given, row) || isTrue(given, row ^ (1 << dropped)));
        expect(tableOf(forgotten)).toEqual(either);
      }),
      RUNS,
    );
  });
});
