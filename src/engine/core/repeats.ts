// Calls that are not worth running: recursion on the unknown, and work that has led nowhere several times already.
import type { FunctionDef } from "../../ir/ir.ts";
import { skipsLogger } from "../conduct/outputs.ts";
import { BudgetSpent, LIMITS } from "../limits.ts";
import type { EffectEvent } from "../server/run.ts";
import { anyOfValues } from "./heap.ts";
import type { Frame, Machine } from "./machine.ts";
import { deepMarks, isJudgedMark } from "./marks.ts";
import { mix } from "./text.ts";
import {
  type Call,
  type Closure,
  closureOf,
  identity,
  isConstant,
  isOpen,
  MISSING,
  Obj,
  type Scope,
  Template,
  type Value,
} from "./values.ts";

/** What has come of a function's calls so far. */
export interface History {
  count: number;
  /** What the calls did, each effect once. */
  effects: EffectEvent[];
  /** Some call left a gap. */
  losesInput: boolean;
  /** Some call threw, or changed what was there before it. */
  stirs: boolean;
  result: Value;
  /** The last result for each list of constant arguments. */
  byArguments: Map<string, Value>;
}

/** What an error says changes nothing that the code goes on to do. */
const MAKES_ERROR = /^(?!is|has|handle|on)\w*Error(\$?\d+)?$/;
const LOGGING = /^(log\w*|debug|trace|verbose|info|notice|warn(ing)?|error|crit|fatal)$/;

/** What a call gives without being run, or `MISSING` if it has to run. */
export function shortcut(m: Machine, { def, scope }: Closure, call: Call): Value | typeof MISSING {
  // Each session gets a server of its own from the same factory. One is enough.
  if (m.run.phase === "request" && m.registry.factories.has(def)) return m.registry.factories.get(def);
  if (m.frame.depth >= LIMITS.callDepth) throw new BudgetSpent(m.site());
  if (recursesOnUnknown(m, def, call)) return mix(m, call.args);
  const repeated = repeatedResult(m, def, scope, call);
  return repeated === MISSING && isShortOfSteps(m) ? passedOver(m, scope, call) : repeated;
}

const isShortOfSteps = (m: Machine) =>
  m.run.phase === "handler" &&
  m.steps > (m.spent > LIMITS.patientServerSteps * 2 ? LIMITS.patientSteps / 2 : m.budget / 4);

/** What is left of the budget goes to the input. Working over an answer from outside is left out, and the tool says so. */
function passedOver(m: Machine, home: Scope, call: Call): Value | typeof MISSING {
  if (home.epoch !== 0 || call.constructing || call.args.some(closureOf)) return MISSING;
  const marks = deepMarks(m, ...call.args);
  if (
    !marks.some((mark) => mark.chain.source.kind === "response") ||
    marks.some(isJudgedMark) ||
    deepMarks(m, call.self).some(isJudgedMark)
  )
    return MISSING;
  m.run.passedOver ??= m.site();
  return mix(m, call.args);
}

function recursesOnUnknown(m: Machine, def: FunctionDef, call: Call): boolean {
  let repeats = 0;
  for (let frame: Frame | null = m.frame; frame; frame = frame.caller)
    if (frame.def === def && frame.entry !== m.pc) repeats++;
  if (repeats < LIMITS.unknownRecursion) return false;
  // Wrappers such as `withRetry` nest without recursing: they are handed a new function each time.
  const isNewFunction = (value: Value) => closureOf(value) !== undefined && (value as Obj).born === m.pc;
  return repeats > LIMITS.markDepth || !call.args.some(isNewFunction);
}

/** Formatters, loggers and scanners are called again and again on what is not known. The last result stands for the rest. */
function repeatedResult(m: Machine, def: FunctionDef, home: Scope, call: Call): Value | typeof MISSING {
  const past = m.history.get(def);
  const hurried = m.spent + m.steps > LIMITS.patientServerSteps;
  if (
    !past ||
    (past.count < LIMITS.quietCalls && !hurried) ||
    past.losesInput ||
    past.effects.some((effect) => effect.flows.size > 0)
  )
    return MISSING;
  // Start-up under the defaults decides what is on offer, and is always run in full.
  const mayHurry = m.run.phase !== "startup" || m.settings.mode === "unknown";
  if (past.effects.length === 0) {
    if (past.result === undefined && LOGGING.test(def.name))
      return skipsLogger(m, def, call.args) ? undefined : MISSING;
    if (mayHurry && past.count > LIMITS.entries && MAKES_ERROR.test(def.name)) return past.result;
  }
  const onlyComputes = !past.stirs && past.result !== undefined && past.effects.length === 0;
  // A function made inside the handler may hold input that its arguments do not show.
  if (!mayHurry || home.epoch !== 0 || !((hurried && m.run.phase === "handler") || onlyComputes)) return MISSING;
  const marks = deepMarks(m, ...call.args);
  // What is made of a setting keeps its condition, which a stand-in would lose.
  if (m.run.phase === "startup" && marks.length > 0 && past.count < LIMITS.entries) return MISSING;
  if (marks.some(isJudgedMark) || call.constructing || call.args.some(closureOf)) return MISSING;
  const isKnown =
    marks.length === 0 &&
    call.args.every((value) => isConstant(value) || (value instanceof Obj && (!hurried || m.run.phase !== "handler")));
  const key = keyOf(call.args);
  const isSameAgain = hurried && m.run.phase === "handler" && key !== undefined && past.byArguments.has(key);
  const result = isSameAgain ? past.byArguments.get(key) : past.result;
  const results = m.options(result).map((option) => option.value);
  if ((isKnown && !isSameAgain) || results.some(closureOf) || deepMarks(m, result, call.self).some(isJudgedMark))
    return MISSING;
  for (const effect of past.effects) m.run.noteEffect(m, effect);
  const afresh = (value: Value) =>
    isOpen(value) ? mix(m, call.args, undefined, value instanceof Template ? "string" : value.type) : value;
  return anyOfValues(m, results.map(afresh));
}

const keyOf = (args: Value[]) => (args.every(isConstant) ? args.map(identity).join() : undefined);

export function remember(
  m: Machine,
  def: FunctionDef,
  args: Value[],
  latest: Omit<History, "count" | "byArguments">,
): void {
  const past = m.history.get(def);
  const key = past && m.run.phase === "handler" ? keyOf(args) : undefined;
  if (key !== undefined) past?.byArguments.set(key, latest.result);
  if (!past) m.history.set(def, { count: 1, byArguments: new Map(), ...latest });
  else {
    past.count++;
    if (latest.effects.length > 0 && past.effects.length < LIMITS.constants)
      past.effects = [...new Set([...past.effects, ...latest.effects])];
    past.losesInput ||= latest.losesInput;
    past.stirs ||= latest.stirs;
    past.result = latest.result;
  }
}
