// Code that tests a text one character at a time takes a different way for each kind of character that it accepts.
// Together the ways say what one pattern would.
import type { Cases, Fact, Step } from "../../model/evidence.ts";
import { perObject } from "../memo.ts";
import { matches } from "./pattern-language.ts";

const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

export const isEachCharacter = (step: Step | undefined): boolean => step?.kind === "split" && step.separator === "";
const testsCharacter = ({ steps }: Fact) => isEachCharacter(steps.at(-1));

function allows({ test, holds }: Fact, character: string): boolean {
  if (test.kind === "matches") return matches(test.pattern, test.flags, character) !== !holds;
  return test.kind !== "equals" || test.operand.origins.length > 0 || (test.operand.text === character) === holds;
}

export const withCharactersJoined = perObject((cases: Cases): Cases => {
  const isEmpty = (facts: Fact[]) => facts.some(({ test, holds }) => test.kind === "empty" && holds);
  const tested = cases
    .map((facts) => (isEmpty(facts) ? [] : facts.filter(testsCharacter)))
    .filter((facts) => facts.length > 0);
  const first = tested[0]?.[0];
  if (!first) return cases;
  const accepted = ASCII.filter((character) => tested.some((facts) => facts.every((fact) => allows(fact, character))));
  const listed = accepted.map((character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`).join("");
  const whole: Fact = {
    test: { kind: "matches", pattern: `^[${listed}]*$`, flags: "" },
    holds: true,
    steps: first.steps.slice(0, -1),
    location: first.location,
  };
  return cases.map((facts) =>
    facts.some(testsCharacter) ? [...facts.filter((fact) => !testsCharacter(fact)), whole] : facts,
  );
});
