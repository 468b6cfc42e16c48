import type { Fact, Location, TraceStep } from "../../model/evidence.ts";
import type { Confidence, Severity } from "../../model/review.ts";
import type { Effect, Flow, Handler, ServerMap } from "../../model/server-map.ts";
import { handlersOf, type Observation, placeOf } from "../check.ts";
import { isClosed } from "../claims.ts";
import {
  ABSENT,
  hasStep,
  isConstant,
  type Judge,
  type Judgement,
  judgeWays,
  outcomeKey,
  waysOf,
  worstOf,
} from "../judges/judgement.ts";
import { atMost, leastSure, lowered } from "../levels.ts";
import { keyOf } from "../memo.ts";
import { withSettings } from "../wording.ts";

/** One argument of one handler at one effect. */
export interface Arrival {
  server: ServerMap;
  handler: Handler;
  /** The tool whose argument it is: `handler`, unless another tool stored it. */
  owner: Handler;
  effect: Effect;
  flow: Flow;
}

/** What a rule makes of an arrival, before the checks on the way are judged. */
export interface Hazard {
  judge: Judge;
  /** Where it arrives: "reaches a shell inside double quotes". */
  arrives: string;
  /** What that allows: "`$(…)` in it runs". */
  allows: string;
  severity: Severity;
  /** Its severity as a capability; absent unless the tool says openly that it does this. */
  advertised?: Severity;
  confidence?: Confidence;
  /** Gathers small findings from many places into one. */
  cause?: string;
  habit?: string;
  /** Where the limit is set, when no test of the value sets it. */
  limitAt?: { location: Location; settings: string[] };
  /** Picks out, among the forgotten tests of a mode, those that can only be meant as its limit. */
  isLimit?: (fact: Fact) => boolean;
  fix: string;
}

function checkSteps(checks: Fact[], note: string): TraceStep[] {
  return [...new Map(checks.map(({ location, code }) => [placeOf(location), { ...location, note, code }])).values()];
}

function subjectOf({ handler, flow }: Arrival): string {
  const name = flow.parameter ? `\`${flow.parameter}\`` : "an argument";
  return flow.storedBy
    ? `${name}, stored by ${flow.storedBy} and used by ${handler.name},`
    : `${name} of ${handler.name}`;
}

/** The engine dropped tests of the value. If one of them could be the guard, what was seen is only a doubt. */
function afterSimplifying(
  { owner, effect, flow }: Arrival,
  judge: Judge,
  seen: "flawed" | "open" | "unguarded",
): Confidence {
  if (!flow.approximate) return "high";
  if (!flow.dropped?.length) return seen === "unguarded" ? "low" : "medium";
  const couldGuard = (...facts: Fact[]) => {
    const { kind, limit } = judge(facts);
    // Even a flawed root test would make "takes any path" untrue, and a list of refused options starts with a test for a dash.
    const beginsLimit = effect.kind === "file" ? seen === "open" : flow.role === "argument" && seen !== "flawed";
    return kind === "effective" || (kind === "flawed" && (beginsLimit || limit === "low"));
  };
  const closed = isClosed(owner, flow.parameter);
  // A comparison with one constant mostly picks a route, unless it is of a host or the schema lists the choices.
  const picksRoute = ({ test, steps }: Fact) =>
    test.kind === "equals" && isConstant(test.operand) && (seen === "flawed" || !hasStep(steps, "url-part")) && !closed;
  // A test may be forgotten in one place and still be known on every way here.
  const isKnown = (dropped: Fact) =>
    waysOf(flow.cases).every((facts) =>
      facts.some(
        (fact) => outcomeKey(fact, true) === outcomeKey(dropped, true) && keyOf(fact.steps) === keyOf(dropped.steps),
      ),
    );
  const tests = flow.dropped.filter((fact) => fact.test.kind !== "empty" && !picksRoute(fact) && !isKnown(fact));
  if (tests.some((fact) => couldGuard(fact) || couldGuard({ ...fact, holds: !fact.holds }))) return "low";
  // Refusals often work only together: one of `..`, another of an absolute path.
  const mayHoldTogether = tests.length > 1 && couldGuard(...tests.map((fact) => ({ ...fact, holds: false })));
  return mayHoldTogether ? "low" : "medium";
}

function observe(
  arrival: Arrival,
  hazard: Hazard,
  judgement: Judgement,
  shown: Fact[],
  settings: string[],
): Observation {
  const { handler, owner, effect, flow } = arrival;
  const { kind, how, limit } = judgement;
  const advertised = hazard.advertised !== undefined && kind !== "flawed";
  // A tool that says what it does is no worse than high for failing to narrow it.
  const flaw = atMost(atMost(hazard.severity, limit), hazard.advertised ? "high" : "critical");
  const sure = leastSure(handler.confidence, hazard.confidence ?? "high", judgement.confidence ?? "high");

  const needed = [...new Set([...effect.settings, ...settings])];
  const lead = `${needed.length ? `${withSettings(needed)}, ` : ""}${subjectOf(arrival)} ${hazard.arrives}`;
  const ending = {
    flawed: `, and ${how}`,
    unrecognised: ` past a check that could not be read (${how}); unless that holds, ${hazard.allows}`,
  }[kind as string];

  const sink = flow.trace.at(-1);
  const endsAtEffect = sink?.file === effect.location.file && sink.line === effect.location.line;
  const limitAt =
    kind === "flawed" && hazard.limitAt ? [{ ...hazard.limitAt.location, note: "the limit is set here" }] : [];
  const checks = [
    ...checkSteps(shown, kind === "flawed" ? "this check does not hold" : "this check could not be read"),
    ...limitAt,
  ];
  // A broken check is the cause wherever it is used. With none, an argument is one cause however many calls it reaches.
  const broken = kind === "flawed" ? judgement.checks.map(({ location }) => `${placeOf(location)} ${how}`) : [];
  const arriving = [placeOf(effect.location), `${owner.name} ${flow.parameter}`];
  // Each way in which a path check fails needs its own repair. Any other failure is mended at the call.
  const links = broken.length && effect.kind === "file" ? broken : [...broken, ...arriving];
  const seen = advertised ? "open" : kind === "absent" ? "unguarded" : "flawed";
  const followed = kind === "unrecognised" ? "low" : afterSimplifying(arrival, hazard.judge, seen);
  const confidence =
    flow.approximate && !flow.dropped?.length ? leastSure(lowered(sure), followed) : leastSure(sure, followed);
  const doubt = flow.approximate && confidence === "low" ? "; unless a check that was not followed holds," : ", so";
  const sentence = `${lead}${ending ?? `${doubt} ${hazard.allows}`}.`;
  const worded = (text: string, isPlain: boolean) =>
    advertised && isPlain ? `By design, ${text.replace(/^With/, "with")}` : text.replace(/^an/, "An");
  const flawedHow = kind === "flawed" ? (how ?? null) : null;
  return {
    cause: hazard.cause ?? (links[0] as string),
    links: hazard.cause ? undefined : links,
    habit: hazard.habit,
    storedBy: flow.storedBy,
    identity: hazard.cause ?? `${handler.name} ${flow.parameter} ${effect.api}`,
    severity: advertised ? (hazard.advertised as Severity) : flaw,
    confidence,
    advertised,
    unfollowed: kind !== "unrecognised" && followed === "low" && !!flow.dropped?.length,
    handlers: [handler, owner],
    parameter: flow.parameter,
    location: effect.location,
    trace: endsAtEffect
      ? [...flow.trace.slice(0, -1), ...checks, sink]
      : [...flow.trace, ...checks, { ...effect.location, note: effect.api }],
    message: worded(sentence, !ending),
    fix: hazard.fix,
    arrival: {
      effect,
      flow,
      flaw: flawedHow,
      settings,
      proven: worded(flawedHow ? sentence : `${lead}, so ${hazard.allows}.`, true),
    },
  };
}

/** The ways that a setting adds. Tests that were only forgotten under the defaults wait for no setting. */
function judgeWaysOfSettings({ withSettings, dropped = [] }: Flow, { judge, isLimit }: Hazard) {
  const forgotten = new Set(dropped.map(({ location }) => placeOf(location)));
  const added = withSettings?.cases.filter(
    (facts) => !facts.length || !facts.every(({ location }) => forgotten.has(placeOf(location))),
  );
  const ways = added?.length ? judgeWays(added, judge) : [];
  const limit = isLimit ? (withSettings?.dropped?.filter(isLimit) ?? []) : [];
  if (limit.length === 0 || ways.some(({ judgement }) => judgement.kind === "flawed")) return ways;
  return [...ways, { facts: limit, judgement: { ...judge(limit), confidence: "medium" as const } }];
}

/** Code that copies an object key by key passes on "any field" beside each field that it names. */
function standsForNamed({ flows }: Effect, { parameter, role, before }: Flow): boolean {
  const holder = /^(.*?)(\[\])+$/.exec(parameter)?.[1];
  const isField = (name: string) => (holder ? name.startsWith(`${holder}.`) : /^\w/.test(name));
  return (
    holder !== undefined &&
    flows.some((other) => isField(other.parameter) && other.role === role && other.before === before)
  );
}

function* observeHandler(server: ServerMap, handler: Handler, hazardOf: (arrival: Arrival) => Hazard | null) {
  const judged = handler.effects.flatMap((effect) =>
    effect.flows.flatMap((flow) => {
      if (flow.role === "data" || standsForNamed(effect, flow)) return [];
      const owner = (flow.storedBy && server.tools.find(({ name }) => name === flow.storedBy)) || handler;
      const arrival = { server, handler, owner, effect, flow };
      const hazard = hazardOf(arrival);
      if (!hazard) return [];
      const ways = judgeWays(flow.cases, hazard.judge);
      if (ways.every(({ judgement }) => judgement.kind === "effective")) return [];
      const later = judgeWaysOfSettings(flow, hazard);
      return [{ arrival, hazard, ways, later }];
    }),
  );

  // A test whose other outcome arrives unchecked only picks a route, as in `isSelect ? all(sql) : run(sql)`. It claims no limit.
  const unchecked = new Set(
    judged
      .flatMap(({ ways, later }) => [...ways, ...later])
      // An empty piece is let through because there is nothing in it to test.
      .filter(({ facts }) => !facts.some(({ test, holds }) => test.kind === "empty" && holds))
      .flatMap(({ facts, judgement }) => (judgement.kind === "absent" ? facts.map((fact) => outcomeKey(fact)) : [])),
  );
  function withoutRoutes({ judgement }: { judgement: Judgement }): Judgement {
    if (judgement.kind !== "flawed" || !judgement.checks.length) return judgement;
    const checks = judgement.checks.filter((fact) => !unchecked.has(outcomeKey(fact, !fact.holds)));
    return checks.length ? { ...judgement, checks } : { ...ABSENT, limit: judgement.limit };
  }
  const isBroken = ({ kind, limit }: Judgement) => kind === "flawed" && limit !== "low";

  for (const { arrival, hazard, ways, later } of judged) {
    const now = ways.map(withoutRoutes);
    const worst = worstOf(now);
    if (worst.kind === "effective") continue;
    const shown = (all: Judgement[], { kind }: Judgement) =>
      all.filter((other) => other.kind === kind).flatMap(({ checks }) => checks);
    const limitSettings = hazard.limitAt?.settings ?? [];
    yield observe(arrival, hazard, worst, shown(now, worst), worst.kind === "flawed" ? limitSettings : []);
    if (worst.kind !== "absent" || !hazard.advertised) continue;

    // Beside the open use there may be a limit that can be turned on, and does not hold.
    const candidates = now.some(isBroken) ? now : later.map(withoutRoutes);
    const broken = worstOf(candidates.filter(isBroken));
    const settings = candidates === now ? [] : (arrival.flow.withSettings?.settings ?? []);
    if (broken.kind === "flawed") yield observe(arrival, hazard, broken, shown(candidates, broken), settings);
  }
}

/** Judges the checks on every arrival that `hazardOf` cares about, and tells of those that do not hold. */
export function* observeArrivals(
  server: ServerMap,
  hazardOf: (arrival: Arrival) => Hazard | null,
): Iterable<Observation> {
  for (const handler of handlersOf(server)) yield* observeHandler(server, handler, hazardOf);
}
