// What the tests on the way ask of a value.
import { hasStep, isConstant, operandOf, waysOf } from "../../checks/judges/judgement.ts";
import { matches } from "../../checks/judges/pattern-language.ts";
import { simulate } from "../../checks/judges/simulate.ts";
import type { Fact, Step } from "../../model/evidence.ts";
import type { Flow } from "../../model/server-map.ts";

/** The steps that `simulate` carries out as the server would. */
const EXACT: Step["kind"][] = ["replace", "decode", "json", "url-encode"];

function constantOf(fact: Fact): string | null {
  const operand = operandOf(fact);
  return operand && isConstant(operand) && operand.text ? operand.text : null;
}

/** Null where it cannot be told. */
function outcomeOf(fact: Fact, value: string): boolean | null {
  if (!fact.steps.every(({ kind }) => EXACT.includes(kind))) return null;
  const { pieces, unsure } = simulate(fact.steps, value);
  const [text = "", constant] = [pieces[0], constantOf(fact)];
  const { test } = fact;
  if (unsure) return null;
  if (test.kind === "matches") return matches(test.pattern, test.flags, text);
  if (test.kind === "is-absolute") return text.startsWith("/");
  if (test.kind === "empty") return text === "";
  if (constant === null) return null;
  if (test.kind === "equals") return text === constant;
  if (test.kind === "starts-with") return text.startsWith(constant);
  return test.kind === "ends-with" ? text.endsWith(constant) : text.includes(constant);
}

/** On some way through the code, no test is known to refuse it. */
export const mayPass = ({ cases }: Flow, value: string): boolean =>
  waysOf(cases).some((facts) => facts.every((fact) => outcomeOf(fact, value) !== !fact.holds));

/** The tests that came out true on some way. */
export const passedTests = ({ cases }: Flow): Fact[] => cases.flat().filter(({ holds }) => holds);

/** What `demand` finds among the passed tests, unless some way asks for nothing of the kind. */
function demanded({ cases }: Flow, demand: (fact: Fact) => string | null | undefined): string | null {
  const each = waysOf(cases).map((facts) => facts.flatMap((fact) => (fact.holds && demand(fact)) || [])[0]);
  return each.includes(undefined) ? null : (each[0] ?? null);
}

/** The one value that is accepted, or the first of several. */
export const fixedValue = (flow: Flow): string | null =>
  demanded(flow, (fact) => (fact.test.kind === "equals" && !fact.steps.length ? constantOf(fact) : null));

/** What the value has to start with: a prefix, or an allowed first word. */
export const neededStart = (flow: Flow): string | null =>
  demanded(flow, (fact) => {
    const [{ test, steps }, constant] = [fact, constantOf(fact)];
    if (constant === null || hasStep(steps, "url-part", "path-name")) return null;
    if (test.kind === "equals") return steps.at(-1)?.kind === "first" ? `${constant} ` : null;
    return test.kind === "starts-with" ? constant : null;
  });

/** What the value has to end with, which is mostly an extension. */
export const neededEnd = (flow: Flow): string =>
  demanded(flow, (fact) => {
    const { test, steps } = fact;
    if (test.kind === "matches") return /\\(\.)\(?(?:\?:)?(\w+)[^.]*\$$/.exec(test.pattern)?.slice(1).join("");
    const isEnd = test.kind === "ends-with" || (test.kind === "equals" && steps.at(-1)?.kind === "path-extension");
    return isEnd && !hasStep(steps, "url-part") ? constantOf(fact) : null;
  }) ?? "";

/** The file name that is allowed, whatever folder it is in. */
export const neededName = (flow: Flow): string | null =>
  demanded(flow, (fact) =>
    fact.test.kind === "equals" && fact.steps.at(-1)?.kind === "path-name" ? constantOf(fact) : null,
  );

export const mustExist = (flow: Flow): boolean =>
  demanded(flow, ({ test, steps }) => (test.kind === "exists" && !hasStep(steps, "path-parent") ? "yes" : null)) !==
  null;

/** What has become of the value when it arrives. */
export const onArrival = ({ steps }: Flow, value: string): string[] => simulate(steps, value).pieces;

/** For a server that decodes the value after it has tested it. */
export const percentEncoded = (text: string): string =>
  text.replace(/[^\w\u0080-\uffff]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`);
