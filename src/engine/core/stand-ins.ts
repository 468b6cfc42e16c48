// Formatting an answer can cost more than all the rest of a tool. A call that provably only computes need not be run.
import { HTML_TAG, MAY_BE_SECRET } from "../conduct/contents.ts";
import { assumeVerified, isPowerful } from "../library/unresolved.ts";
import { LIMITS } from "../limits.ts";
import type { Run } from "../server/run.ts";
import type { Machine } from "./machine.ts";
import { advance, combine, deepMarks, isInput, type Mark, type Source } from "./marks.ts";
import { type Call, type Closure, isConstant, MISSING, Unknown, type Value } from "./values.ts";

/** What a call that only computes has in reach. */
export interface Footprint {
  marks: readonly Mark[];
  /** The constant texts in its code. */
  texts: string[];
  throws: boolean;
  /** Whether an object that it could hand back has a member of this name, which was not looked at. */
  withholds(name: string): boolean;
}

/** A call that was not run. */
export interface StoodIn extends Pick<Footprint, "withholds"> {
  /** The input that it was given, and how many effects had happened by then. */
  sources: Source[];
  after: number;
}

const isAnswer = ({ chain }: Mark) => chain.source.kind === "response";
/** Where a secret goes has to be followed exactly. */
const mayBeSecret = ({ chain: { source } }: Mark) =>
  source.kind === "response"
    ? !source.name.startsWith("response")
    : source.kind === "request" || source.kind === "wire" || source.name === "(any)" || MAY_BE_SECRET.test(source.name);

/** What a call gives without being run, or `MISSING` if it has to run. */
export function standIn(m: Machine, closure: Closure, call: Call): Value | typeof MISSING {
  const { run } = m;
  const { def } = closure;
  if (run.phase !== "handler" || m.spent + m.steps < LIMITS.busySteps) return MISSING;
  const past = m.history.get(def);
  const isCheap = past ? past.cost < LIMITS.dearCall / 4 : (def.end ?? def.at) - def.at < LIMITS.shortFunction;
  if (isCheap || (past?.unproven ?? 0) > LIMITS.quietCalls || call.args.every(isConstant)) return MISSING;
  // Until something has come back from outside, there is no answer to work over.
  if (run.log.length === 0 && run.activity === 0 && run.outsideCalls.size === 0) return MISSING;
  if (!call.args.some((value) => deepMarks(m, value).some(isAnswer))) return MISSING;
  const footprint = footprintOf(m, closure, call);
  if (!footprint && past) past.unproven++;
  if (!footprint || footprint.marks.some(mayBeSecret) || footprint.texts.some((text) => HTML_TAG.test(text)))
    return MISSING;
  const input = footprint.marks.filter(isInput);
  const sources = input.map(({ chain }) => chain.source);
  run.stoodIn.push({ sources, after: run.log.length, withholds: footprint.withholds });
  for (const text of footprint.texts) run.unreadTexts.add(text);
  if (footprint.throws) m.mayThrow();
  return resultOf(m, def.name, [...footprint.marks.filter(isAnswer), ...input]);
}

/** The same for any call that only computes, in a handler that has run out of steps. Its verdict on input is not known. */
export function leaveOut(m: Machine, closure: Closure, call: Call): Value | typeof MISSING {
  const footprint = footprintOf(m, closure, call);
  // Whether a path, URL or command is refused is just what has to be found out.
  if (!footprint || (footprint.throws && footprint.marks.some((mark) => isInput(mark) && isPowerful(mark))))
    return MISSING;
  if (footprint.throws) assumeVerified(m, call.args, closure.def.name);
  m.run.stoodIn.push({ sources: [], after: m.run.log.length, withholds: footprint.withholds });
  return resultOf(m, closure.def.name, footprint.marks);
}

function footprintOf(m: Machine, closure: Closure, call: Call): Footprint | undefined {
  const { end, generator } = closure.def;
  const mustRun = m.run.withoutStandIns || end === undefined || generator || call.constructing;
  return mustRun ? undefined : m.language.footprintOf?.(m, closure, call);
}

function resultOf(m: Machine, name: string, marks: readonly Mark[]): Unknown {
  const lists = marks.map((mark) => [mark]);
  return new Unknown(advance(m, combine(m, lists), { kind: "unknown-call", name }));
}

/** A member of something unknown is asked for. It may be of an object that a call which was not run handed back. */
export function noteMember({ run }: Machine, owner: Unknown, name: string): void {
  if (run.stoodIn.length > 0 && !owner.external && !owner.exactly)
    run.missedMember ||= run.stoodIn.some(({ withholds }) => withholds(name));
}

const isWithin = (inner: string, outer: string) =>
  outer === "" || inner === outer || inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);

/** Whether a call that was not run mattered: for what it handed back, or for input that went on to be more than data. */
export function stoodInTooSoon({ stoodIn, missedMember, log, gaps }: Run): boolean {
  const lost = [...gaps.values()].filter(({ kind }) => kind === "own-code").flatMap(({ parameters }) => parameters);
  const wentOn = ({ sources, after }: StoodIn) => {
    const flows = log.slice(after).flatMap((effect) => [...effect.flows.values()]);
    const used = flows.filter(({ role }) => role !== "data").map(({ chain }) => chain.source.name);
    return [...used, ...lost].some((name) => sources.some((source) => isWithin(name, source.name)));
  };
  return missedMember || stoodIn.some(wentOn);
}
