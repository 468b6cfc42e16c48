// Errors, and calls with several results.
import { invokeMethod } from "../../../engine/core/calls.ts";
import { equal } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Frame, Machine } from "../../../engine/core/machine.ts";
import { advance, combine, marksOf } from "../../../engine/core/marks.ts";
import {
  externalOf,
  filled,
  Host,
  hostOf,
  identity,
  isConstant,
  isNullish,
  type Native,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { Run } from "../../../engine/server/run.ts";
import { memberName } from "./foreign.ts";
import { hasMethod } from "./methods.ts";

const WRAPS = 8;
/** A library's call that makes an error, as opposed to one that may fail. */
const MAKES_ERROR = /^(?:New\w*Err\w*|\w*Errorf?|\w+Err|Err[A-Z]\w*|Wrap\w*|Fail\w*)$/;
const MISSING_FILE = /^(?:ErrNotExist|ENOENT)$/;

export class Failure extends Host {
  /** `missing`: a file is not there. `outside`: a library failed, in any of its ways. */
  readonly kind: "own" | "missing" | "outside";
  /** The innermost error that it wraps, which is all that code tells errors apart by. */
  readonly cause: Value;

  constructor(kind: Failure["kind"], cause?: Value) {
    super();
    this.kind = kind;
    this.cause = cause;
  }

  override method(name: string): Native | undefined {
    if (name === "Unwrap") return () => this.cause ?? null;
    return (m, { self }) => (name === "Error" ? get(m, self, "message") : new Unknown());
  }
}

/** Each different error or list of results is an alternative to keep apart, so those that are alike are one for a run. */
const alike = new WeakMap<Run, Map<string, Obj>>();

function shared(m: Machine, key: string, make: () => Obj): Obj {
  if (m.journal.epoch === 0) return make();
  const known = alike.get(m.run) ?? new Map<string, Obj>();
  alike.set(m.run, known);
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Obj;
}

export const outsideFailure = (m: Machine, kind: "missing" | "outside" = "outside"): Obj =>
  m.singleton(`failure ${kind}`, () => m.object({ message: filled([], "string") }, new Failure(kind)));

export function makeError(m: Machine, message: Value, wrapped?: Value): Value {
  // What a server says when it will not start is often written far from where it exits.
  if (m.run.phase === "startup" && m.frame.def && isNullish(wrapped)) m.run.refusal = m.site();
  return m.each(wrapped, (inner) => {
    const [cause, marks] = [hostOf(inner, Failure)?.cause ?? inner, marksOf(m, message)];
    const make = () => m.object({ message }, new Failure("own", cause));
    if (marks.some(({ chain }) => chain.source.kind === "env" || chain.source.kind === "flag")) return make();
    const error = shared(m, identity(cause), make);
    const said = error.slots.get("message") as Value;
    if (said !== message)
      error.slots.set("message", filled(combine(m, [marksOf(m, said), advance(m, marks, { kind: "part" })]), "string"));
    return error;
  });
}

/** The error of an outside call. Start-up is taken to succeed. */
export const mayFail = (m: Machine): Value =>
  m.run.phase === "startup" ? null : m.choose(m.logic.atom(), outsideFailure(m), null);

export type ErrorHandling = "handled" | "passed on" | "ends a loop";
const failedCalls = new WeakSet<Frame>();

/** To its caller, all the failures that a function only passes on are alike, so the first stands for the rest. */
function failure(m: Machine, handling: ErrorHandling): Value {
  if (handling === "ends a loop") return m.choose(m.logic.atom(), outsideFailure(m), null);
  if (handling === "handled") return mayFail(m);
  const isFirst = !failedCalls.has(m.frame);
  failedCalls.add(m.frame);
  return isFirst ? mayFail(m) : null;
}

/** The result of a call that is known to give an error. */
export function asError(m: Machine, value: Value, handling: ErrorHandling = "handled"): Value {
  return m.each(value, (single) => {
    const external = externalOf(single);
    if (!external)
      return single instanceof Unknown && single.known !== "filled" ? failure(m, handling) : (single ?? null);
    if (!external.made) return single;
    const { by, call } = external.made;
    const isMade = MAKES_ERROR.test(memberName(by)) || (/err\w*$/.test(by.module) && /^[A-Z]\w*$/.test(by.path));
    const wrapped = call.args.find((one) => hostOf(one, Failure));
    return isMade ? makeError(m, filled(marksOf(m, single), "string"), wrapped) : failure(m, handling);
  });
}

export function errorIs(m: Machine, error: Value, target: Value, depth = 0): Cond {
  let holds = NEVER;
  const ofLibrary = externalOf(target);
  for (const { value, when } of m.options(error)) {
    const failure = hostOf(value, Failure);
    let here = value === target ? ALWAYS : NEVER;
    if (failure?.kind === "missing") here = MISSING_FILE.test(ofLibrary?.path ?? "") ? ALWAYS : NEVER;
    else if (failure?.kind === "outside") here = ofLibrary ? m.logic.atom() : NEVER;
    else if (value instanceof Unknown) here = equal(m, value, target);
    else if (here === NEVER && depth < WRAPS && !isConstant(value))
      here = errorIs(m, unwrap(m, value), target, depth + 1);
    holds = m.logic.or(holds, m.logic.and(when, here));
  }
  return holds;
}

export const unwrap = (m: Machine, error: Value): Value =>
  m.each(error, (single) =>
    hostOf(single, Failure) || hasMethod(single, "Unwrap")
      ? invokeMethod(m, single, "Unwrap", { self: single, args: [] })
      : null,
  );

class Tuple extends Host {}
const TUPLE = new Tuple();

export const isTuple = (value: Value): boolean => value instanceof Obj && value.host === TUPLE;

export function tuple(m: Machine, ...values: Value[]): Obj {
  const make = () => Object.assign(m.listOf(values), { host: TUPLE });
  const isCommon = values.every((value) => isConstant(value) || hostOf(value, Failure));
  return isCommon ? shared(m, `results ${JSON.stringify(values.map(identity))}`, make) : make();
}

/** A value with the error of a call that cannot fail. */
export const succeeds = (m: Machine, value: Value): Obj => tuple(m, value, null);

/** A library's call is described by its first result. The others are as unknown as that one. */
export function resultsOf(m: Machine, value: Value, count: number, error: ErrorHandling | false): Value {
  const complete = (first: Value) => {
    const another = () => Object.assign(new Unknown(marksOf(m, first)), { external: externalOf(first) });
    return tuple(m, first, ...Array.from({ length: count - 2 }, another), error ? failure(m, error) : another());
  };
  if (!m.options(value).some((option) => isTuple(option.value))) return complete(value);
  return m.options(value).every((option) => isTuple(option.value))
    ? value
    : m.each(value, (single) => (isTuple(single) ? single : complete(single)));
}
