// The first piece of a split is a value of its own, so a test of every piece shows as a test of the first and, on the
// ways where there are more, as one of the others.
import type { Cases, Fact } from "../../model/evidence.ts";
import { placeOf } from "../check.ts";
import { keyOf, perObject } from "../memo.ts";

const testOf = ({ location, test, holds }: Fact) => `${placeOf(location)} ${holds} ${keyOf(test)}`;
const isOf = (kind: string) => (fact: Fact) => fact.steps.some((step) => step.kind === kind);

export const withPiecesJoined = perObject((cases: Cases): Cases => {
  const ofOthers = new Map(cases.flatMap((facts) => facts.filter(isOf("split"))).map((fact) => [testOf(fact), fact]));
  if (ofOthers.size === 0) return cases;
  return cases.map((facts) => {
    const isOnePiece = facts.some((fact) => fact.test.kind === "empty" && isOf("split")(fact));
    const implied = isOnePiece ? facts.filter(isOf("first")).flatMap((fact) => ofOthers.get(testOf(fact)) ?? []) : [];
    return implied.length > 0 ? [...facts, ...implied] : facts;
  });
});
