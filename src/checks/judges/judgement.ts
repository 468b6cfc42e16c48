import { type Cases, type Fact, HOLE, type Operand, type Step } from "../../model/evidence.ts";
import type { Confidence, Severity } from "../../model/review.ts";
import { placeOf } from "../check.ts";
import { severityRank } from "../levels.ts";
import { keyOf, perObject } from "../memo.ts";
import { withCharactersJoined } from "./characters.ts";
import { withPiecesJoined } from "./pieces.ts";

/** What the checks on one way through the code add up to. */
export interface Judgement {
  kind: "effective" | "flawed" | "unrecognised" | "absent";
  /** How a flawed check fails, as a clause; the name of an unrecognised one. */
  how?: string;
  /** The tests that the judgement rests on. */
  checks: Fact[];
  /** The most that this failure can weigh. */
  limit?: Severity;
  confidence?: Confidence;
}

export type Judge = (facts: Fact[]) => Judgement;

export const EFFECTIVE: Judgement = { kind: "effective", checks: [] };
export const ABSENT: Judgement = { kind: "absent", checks: [] };

export function flawed(how: string, checks: Fact[], weight: Pick<Judgement, "limit" | "confidence"> = {}): Judgement {
  return { kind: "flawed", how, checks, ...weight };
}

function badness({ kind, limit = "critical" }: Judgement): number {
  if (kind === "flawed") return limit === "low" ? 1 : 3 + severityRank(limit);
  return { effective: 0, unrecognised: 2, absent: 10 }[kind];
}

export function worstOf(judgements: Judgement[]): Judgement {
  return judgements.reduce((worst, next) => (badness(next) > badness(worst) ? next : worst), EFFECTIVE);
}

/** No case at all must not read as "every case is safe". */
export const waysOf = (cases: Cases): Cases => (cases.length ? withPiecesJoined(withCharactersJoined(cases)) : [[]]);

export const hasStep = (steps: Step[], ...kinds: Step["kind"][]) => steps.some(({ kind }) => kinds.includes(kind));
export const operandOf = ({ test }: Fact): Operand | null => ("operand" in test ? test.operand : null);
export const isConstant = (operand: Operand) => !operand.text.includes(HOLE);
export const isCallers = (operand: Operand) =>
  operand.origins.some(({ kind }) => kind === "input" || kind === "request");

/** Names one outcome of one test, so that the opposite outcome can be looked up. */
export function outcomeKey(fact: Fact, holds = fact.holds): string {
  return `${placeOf(fact.location)} ${holds} ${keyOf(fact.test)}`;
}

/** What was done to the tested value and not to the used one. */
export function ownSteps(fact: Fact, used: Step[]): Step[] {
  const fork = fact.steps.findIndex((step, index) => {
    const other = used[index];
    return step !== other && (step.kind !== other?.kind || keyOf(step) !== keyOf(other));
  });
  return fork < 0 ? [] : fact.steps.slice(fork);
}

const LOSSLESS: Step["kind"][] = [
  "path-join",
  "path-append",
  "path-resolve",
  "path-normalize",
  "path-real",
  "path-relative",
  "json",
  "decode",
  "url-parse",
  "url-encode",
];

/** The test saw all of the value that is used, and not a piece of it. */
export function seesAll(fact: Fact, used: Step[]): boolean {
  return ownSteps(fact, used).every(({ kind }) => LOSSLESS.includes(kind));
}

/** The test leaves the caller a choice among values that the server fixed. */
export function pins(fact: Fact): boolean {
  const { test } = fact;
  return fact.holds && (test.kind === "member" || (test.kind === "equals" && !isCallers(test.operand)));
}

/** Nothing of the caller's own making is left in the value. */
export const isHarmless = (facts: Fact[], used: Step[]): boolean => harmlessAfter(used)(facts);

/** The flows of one argument share their steps and their ways, and several rules ask of each. */
const harmlessAfter = perObject((used: Step[]) => perObject((facts: Fact[]) => leavesNothing(facts, used)));

function leavesNothing(facts: Fact[], used: Step[]): boolean {
  if (used.findLast(({ kind }) => kind === "inert" || kind === "decode")?.kind === "inert") return true;
  return facts.some((fact) => {
    if (!fact.holds) return false;
    if (fact.test.kind === "is-number") return ownSteps(fact, used).every(({ kind }) => kind === "inert");
    return (pins(fact) || fact.test.kind === "empty") && seesAll(fact, used);
  });
}

function unreadableName({ test, steps }: Fact): string | undefined {
  // A test of a length or a hash says nothing of what the text holds.
  if (hasStep(steps, "inert")) return undefined;
  return test.kind === "unrecognised" ? test.name : steps.find((step) => step.kind === "unknown-call")?.name;
}

/** A check that could not be read may be the one that holds, so it softens any judgement but "effective". */
export function unlessUnrecognised(judgement: Judgement, facts: Fact[], used: Step[]): Judgement {
  if (judgement.kind === "effective" || judgement.limit === "low") return judgement;
  const checks = facts.filter(unreadableName);
  const how = checks[0] ? unreadableName(checks[0]) : used.find((step) => step.kind === "unknown-call")?.name;
  return how === undefined ? judgement : { kind: "unrecognised", how, checks, limit: judgement.limit };
}

/** Judges each way. An unreadable test that lets both of its outcomes through, with nothing else to go on, guards nothing. */
export function judgeWays(cases: Cases, judge: Judge): { facts: Fact[]; judgement: Judgement }[] {
  const ways = waysOf(cases).map((facts) => ({ facts, judgement: judge(facts) }));
  if (!ways.some(({ judgement }) => judgement.kind === "unrecognised")) return ways;
  const loneCheck = ({ kind, checks }: Judgement) => (kind === "unrecognised" && checks.length === 1 ? checks : []);
  const outcomes = new Set(ways.flatMap(({ judgement }) => loneCheck(judgement)).map((fact) => outcomeKey(fact)));
  return ways.map((way) => {
    const [check] = loneCheck(way.judgement);
    if (!check || !outcomes.has(outcomeKey(check, !check.holds))) return way;
    return { facts: way.facts, judgement: judge(way.facts.filter((fact) => fact !== check)) };
  });
}
