// Calls that are not worth running: recursion on the unknown, and work that has led nowhere several times already.
import type { FunctionDef } from "../../ir/ir.ts";
import { skipsLogger } from "../conduct/outputs.ts";
import { BudgetSpent, LIMITS } from "../limits.ts";
import type { EffectEvent, Run } from "../server/run.ts";
import type { Cond } from "./conditions.ts";
import { anyOfValues } from "./heap.ts";
import type { Frame, Machine } from "./machine.ts";
import { deepMarks, isJudgedMark, marksOf } from "./marks.ts";
import { leaveOut, standIn } from "./stand-ins.ts";
import { mix } from "./text.ts";
import {
  type Call,
  type Closure,
  closureOf,
  externalOf,
  holdsCode,
  identity,
  isConstant,
  isOpen,
  MISSING,
  Obj,
  type Scope,
  type Slot,
  Template,
  Union,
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
  /** Some call changed what outlasts the run. */
  changesState: boolean;
  /** The last call threw on every path, and so gave nothing that could stand for another. */
  threw: boolean;
  /** The steps of the dearest call. */
  cost: number;
  /** The latest dear call that did nothing outside, and when it came back. */
  last?: { run: Run; call: Call; result: Value; cameBack: Cond };
  /** How often it could not be shown that it only computes. */
  unproven: number;
  result: Value;
  /** The last result for each `keyOf` the arguments. */
  byArguments: Map<string, Value>;
}

/** What an error says changes nothing that the code goes on to do. */
const MAKES_ERROR = /^(?!is|has|handle|on)\w*Error(\$?\d+)?$/;
const LOGGING = /^(log\w*|debug|trace|verbose|info|notice|warn(ing)?|error|crit|fatal)$/;

/** What a call gives without being run, or `MISSING` if it has to run. */
export function shortcut(m: Machine, closure: Closure, call: Call): Value | typeof MISSING {
  const { def, scope } = closure;
  // Each session gets a server of its own from the same factory. One is enough.
  if (m.run.phase === "request" && m.registry.factories.has(def)) return m.registry.factories.get(def);
  if (m.frame.depth >= LIMITS.callDepth) throw new BudgetSpent(m.site());
  if (recursesOnUnknown(m, def, call)) return mix(m, call.args);
  const repeated = repeatedResult(m, def, scope, call);
  if (repeated !== MISSING) return repeated;
  const proven = (m.language.standIn ?? standIn)(m, closure, call);
  if (proven !== MISSING) return proven;
  const again = isShortOfSteps(m) ? justAsBefore(m, def, call) : MISSING;
  if (again !== MISSING) return again;
  const passed = isShortOfSteps(m) ? passedOver(m, def, scope, call) : MISSING;
  return passed === MISSING ? leftOut(m, closure, call) : passed;
}

/** A parser or a converter can cost more than all the rest of a tool. */
function leftOut(m: Machine, closure: Closure, call: Call): Value | typeof MISSING {
  const { def } = closure;
  if (!m.run.thrifty || call.constructing) return MISSING;
  if (!m.overran.has(def) && (m.history.get(def)?.cost ?? 0) < LIMITS.dearCall) return MISSING;
  const proven = (m.language.leaveOut ?? leaveOut)(m, closure, call);
  const result = proven === MISSING ? likeEarlierCalls(m, closure, call) : proven;
  if (result !== MISSING) m.run.leftOut.set(def.name, m.site());
  return result;
}

/** For a function that, in every tool so far, did nothing but return plain data. */
function likeEarlierCalls(m: Machine, { def, scope }: Closure, { self, args }: Call): Value | typeof MISSING {
  const past = m.history.get(def);
  if (!past || past.count < 2 || past.effects.length > 0 || past.losesInput || past.stirs) return MISSING;
  // Cheap calls of a function that is dear now took another way through it, as in a dispatcher.
  if (past.cost < LIMITS.dearCall) return MISSING;
  if (def.async || def.end === undefined || scope.epoch !== 0 || args.some(holdsCode)) return MISSING;
  if (!m.options(past.result).every(({ value }) => isPlainData(value, 0))) return MISSING;
  return past.result === undefined ? undefined : mix(m, [self, ...args], { kind: "unknown-call", name: def.name });
}

function isPlainData(value: Slot, depth: number): boolean {
  if (value instanceof Union) return value.alternatives.every((option) => isPlainData(option.value, depth));
  if (!(value instanceof Obj)) return isConstant(value) || (isOpen(value) && !externalOf(value));
  if (value.callable || value.parent || value.external || holdsCode(value)) return false;
  const inner = depth < 2 ? [...value.slots.values(), ...(value.items ?? []).map((item) => item.value)] : [];
  return inner.every((slot) => isPlainData(slot, depth + 1));
}

const isShortOfSteps = (m: Machine) => m.run.phase === "handler" && m.steps > m.run.patience;

/** A dear call with the very input that it was given earlier on this way has nothing new to show. */
function justAsBefore(m: Machine, def: FunctionDef, { self, args }: Call): Value | typeof MISSING {
  const last = m.history.get(def)?.last;
  if (last?.run !== m.run || last.call.self !== self || last.call.args.length !== args.length) return MISSING;
  // An object may have been changed since.
  const isSame = (value: Value, index: number) => value === last.call.args[index] && !(value instanceof Obj);
  const hasInput = () => args.some((value) => marksOf(m, value).some(isJudgedMark));
  return args.every(isSame) && hasInput() && m.certain(last.cameBack) ? last.result : MISSING;
}

/** What is left of the budget goes to the input. Working over an answer from outside is left out, and the tool says so. */
function passedOver(m: Machine, def: FunctionDef, home: Scope, call: Call): Value | typeof MISSING {
  if (home.epoch !== 0 || call.constructing || call.args.some(holdsCode)) return MISSING;
  // What keeps state or gives an object with methods is needed by the code that follows.
  const past = m.history.get(def);
  if (past && (past.changesState || m.options(past.result).some(({ value }) => value instanceof Obj && value.parent)))
    return MISSING;
  // Leaving out what costs little would give up the tool's coverage for nothing.
  if (past ? past.cost < LIMITS.dearCall / 4 : (def.end ?? def.at) - def.at < LIMITS.shortFunction) return MISSING;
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
    if (frame.def === def && (frame.entry !== m.pc || frame.blurred)) repeats++;
  if (repeats < LIMITS.unknownRecursion) return false;
  // Wrappers such as `withRetry` nest without recursing: they are handed a new function each time.
  const isNewFunction = (value: Value) => closureOf(value) !== undefined && (value as Obj).born === m.pc;
  return repeats > LIMITS.markDepth || !call.args.some(isNewFunction);
}

/** Start-up and listing under the defaults decide what is on offer, and are always run in full. */
const mayHurry = (m: Machine) => m.run.phase === "handler" || m.settings.mode === "unknown";

/** Formatters, loggers and scanners are called again and again on what is not known. The last result stands for the rest. */
function repeatedResult(m: Machine, def: FunctionDef, home: Scope, call: Call): Value | typeof MISSING {
  const past = m.history.get(def);
  const hurried = m.spent + m.steps > LIMITS.patientServerSteps && !m.run.careful;
  if (
    !past ||
    (past.count < LIMITS.quietCalls && !hurried) ||
    past.losesInput ||
    past.effects.some((effect) => effect.flows.size > 0)
  )
    return MISSING;
  if (past.effects.length === 0) {
    if (past.result === undefined && LOGGING.test(def.name))
      return skipsLogger(m, def, call.args) ? undefined : MISSING;
    if (mayHurry(m) && past.count > LIMITS.entries && MAKES_ERROR.test(def.name)) return past.result;
  }
  // A function that the front end made up, to set an object's fields say, is part of a construct that must be whole.
  if (past.threw || past.cost < LIMITS.cheapCall || def.end === undefined) return MISSING;
  const onlyComputes = !past.stirs && past.result !== undefined && past.effects.length === 0;
  // A function made inside the handler may hold input that its arguments do not show.
  if (!mayHurry(m) || home.epoch !== 0 || !((hurried && m.run.phase === "handler") || onlyComputes)) return MISSING;
  const marks = deepMarks(m, ...call.args);
  // What is made of a setting keeps its condition, which a stand-in would lose.
  if (m.run.phase === "startup" && marks.length > 0 && past.count < LIMITS.entries) return MISSING;
  if (marks.some(isJudgedMark) || call.constructing || call.args.some(holdsCode)) return MISSING;
  // A text that is not known may stand for any other. An object or a constant holds only for the same known arguments.
  const key = keyOf(m, call);
  const isSameAgain = past.byArguments.has(key);
  const result = isSameAgain ? past.byArguments.get(key) : past.result;
  const results = m.options(result).map((option) => option.value);
  const isKnown = marks.length === 0 && call.args.every((value) => isConstant(value) || value instanceof Obj);
  const isGeneral = !isKnown && results.every((value) => value === undefined || isOpen(value));
  const mayStandIn = isSameAgain ? !isKnown || (hurried && m.run.phase === "handler") : isGeneral;
  // An instance's fields hold only under the condition that it was made under.
  const isStale = (value: Value) =>
    value instanceof Obj && value.parent && value.epoch !== 0 && !m.possible(value.born);
  if (results.some(isStale)) return MISSING;
  if (!mayStandIn || results.some(holdsCode) || deepMarks(m, result, call.self).some(isJudgedMark)) return MISSING;
  m.run.skippedState ||= hurried && (past.stirs || results.some((value) => value instanceof Obj));
  for (const effect of past.effects) m.run.noteEffect(m, effect);
  // A library's object would lose its methods.
  const afresh = (value: Value) =>
    isOpen(value) && !externalOf(value)?.made
      ? mix(m, call.args, undefined, value instanceof Template ? "string" : value.type)
      : value;
  return anyOfValues(m, results.map(afresh));
}

/** What is known of a call's arguments: the constants, and the objects that outlast the run. */
function keyOf(m: Machine, { self, args }: Call): string {
  let key = outlineOf(m, self);
  for (let index = 0; index < args.length; index++) key += `,${outlineOf(m, args[index])}`;
  return key;
}

const outlastsRun = (m: Machine, value: Obj) => value.epoch === 0 || value.epoch !== m.journal.epoch;
const shown = (m: Machine, slot: Slot) =>
  isConstant(slot) || (slot instanceof Obj && outlastsRun(m, slot)) ? identity(slot) : "?";

/** Two instances that the run has made may differ in their class, or in a field that picks what is done. */
function outlineOf(m: Machine, value: Value): string {
  if (!(value instanceof Obj) || !value.parent || outlastsRun(m, value)) return shown(m, value);
  return [value.parent, ...value.slots.values()].map((slot) => shown(m, slot)).join();
}

export function remember(
  m: Machine,
  def: FunctionDef,
  call: Call,
  latest: Omit<History, "count" | "unproven" | "byArguments">,
): void {
  const past = m.history.get(def);
  if (!past) m.history.set(def, Object.assign(latest, { count: 1, unproven: 0, byArguments: new Map() }));
  else {
    past.threw = latest.threw;
    if (!past.threw && mayHurry(m) && latest.cost >= LIMITS.cheapCall)
      past.byArguments.set(keyOf(m, call), latest.result);
    past.count++;
    if (latest.cost >= LIMITS.dearCall && latest.effects.length === 0 && !latest.threw && !def.async)
      past.last = { run: m.run, call, result: latest.result, cameBack: m.pc };
    if (latest.effects.length > 0 && past.effects.length < LIMITS.constants)
      past.effects = [...new Set([...past.effects, ...latest.effects])];
    past.losesInput ||= latest.losesInput;
    past.stirs ||= latest.stirs;
    past.changesState ||= latest.changesState;
    past.cost = Math.max(past.cost, latest.cost);
    past.result = latest.result;
  }
}
