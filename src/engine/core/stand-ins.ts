// Formatting an answer can cost more than all the rest of a tool. A call that provably only computes need not be run.
import { MAY_BE_SECRET } from "../conduct/contents.ts";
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
}

/** A call that was not run although it was given input. */
export interface StoodIn {
  sources: Source[];
  /** How many effects had happened by then. */
  after: number;
}

const distinct = (m: Machine, marks: readonly Mark[]) =>
  combine(
    m,
    marks.map((mark) => [mark]),
  );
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
  if (run.phase !== "handler" || !m.language.footprintOf || m.spent + m.steps < LIMITS.busySteps) return MISSING;
  const past = m.history.get(def);
  if (def.end === undefined || def.generator || call.constructing || call.args.every(isConstant)) return MISSING;
  if (
    past
      ? past.cost < LIMITS.dearCall / 4 || past.unproven > LIMITS.quietCalls
      : def.end - def.at < LIMITS.shortFunction
  )
    return MISSING;
  // Until something has come back from outside, there is no answer to work over.
  if (run.log.length === 0 && run.activity === 0 && run.outsideCalls.size === 0) return MISSING;
  if (!call.args.some((value) => holdsAnswer(m, value))) return MISSING;
  const footprint = m.language.footprintOf(m, closure, call);
  if (!footprint && past) past.unproven++;
  if (!footprint || footprint.marks.some(mayBeSecret)) return MISSING;
  const input = footprint.marks.filter(isInput);
  if (input.length > 0 && run.followsAllInput) return MISSING;
  if (input.length > 0) run.stoodIn.push({ sources: input.map(({ chain }) => chain.source), after: run.log.length });
  for (const text of footprint.texts) run.unreadTexts.add(text);
  if (footprint.throws) m.mayThrow();
  const answers = footprint.marks.filter(isAnswer);
  return new Unknown(distinct(m, [...answers, ...advance(m, input, { kind: "unknown-call", name: def.name })]));
}

/** The same for any call that only computes, in a handler that has run out of steps. Its verdict on input is not known. */
export function leaveOut(m: Machine, closure: Closure, call: Call): Value | typeof MISSING {
  const { def } = closure;
  const footprint = def.end === undefined || def.generator ? undefined : m.language.footprintOf?.(m, closure, call);
  if (!footprint) return MISSING;
  // Whether a path, URL or command is refused is just what has to be found out.
  if (footprint.throws && footprint.marks.some((mark) => isInput(mark) && isPowerful(mark))) return MISSING;
  if (footprint.throws) assumeVerified(m, call.args, def.name);
  return new Unknown(advance(m, distinct(m, footprint.marks), { kind: "unknown-call", name: def.name }));
}

const holdsAnswer = (m: Machine, value: Value) => deepMarks(m, value).some(isAnswer);

/** Whether input that such a call was given went on to be a command, path, URL or statement, so that the call mattered. */
export function stoodInTooSoon({ stoodIn, log, gaps }: Run): boolean {
  const isWithin = (inner: string, outer: string) =>
    outer === "" || inner === outer || inner.startsWith(`${outer}.`) || inner.startsWith(`${outer}[`);
  return stoodIn.some(({ sources, after }) => {
    const flows = log.slice(after).flatMap((effect) => [...effect.flows.values()]);
    const used = [
      ...flows.filter(({ role }) => role !== "data").map(({ chain }) => chain.source.name),
      ...[...gaps.values()].filter(({ kind }) => kind === "own-code").flatMap(({ parameters }) => parameters),
    ];
    return used.some((name) => sources.some((source) => isWithin(name, source.name)));
  });
}
