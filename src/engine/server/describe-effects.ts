// Turns the events of a run into the effects of the map.
import type { Site } from "../../ir/source-file.ts";
import { type Cases, type Fact, HOLE, type TraceStep } from "../../model/evidence.ts";
import type { Effect, Flow } from "../../model/server-map.ts";
import { NEVER } from "../core/conditions.ts";
import type { Machine, Meaning } from "../core/machine.ts";
import type { Source } from "../core/marks.ts";
import { onlyChecks } from "../core/summary.ts";
import { LIMITS } from "../limits.ts";
import { CaseReader, casesWithSettings, factsOf } from "./cases.ts";
import type { EffectEvent, FlowEvent, Run } from "./run.ts";
import { telling } from "./settings.ts";

const TEXT_SHOWN = 4_000;

export interface Outcome {
  m: Machine;
  run: Run;
  /** The handler's name, and the settings that it needs anyway. */
  owner?: string;
  settings?: string[];
}

const knownSteps = new WeakMap<Site["source"], Map<string, TraceStep>>();

/** Flows share their steps, which keeps the map small. */
export function traceStep({ source, at }: Site, note: string): TraceStep {
  const known = knownSteps.get(source) ?? new Map<string, TraceStep>();
  knownSteps.set(source, known);
  const step = known.get(`${at} ${note}`) ?? { ...source.locate(at), note, code: source.excerpt(at) };
  known.set(`${at} ${note}`, step);
  return step;
}

const placeOf = (event: EffectEvent) => `${event.site.source.file}:${event.site.at} ${event.kind} ${event.action}`;
const flowKey = (event: EffectEvent, flow: FlowEvent) => `${placeOf(event)} ${flow.role} ${flow.chain.source.name}`;

/** The effects under the defaults, then those that only some setting brings about. */
export function describeEffects(usual: Outcome | undefined, configured: Outcome | undefined): Effect[] {
  const others = new Map<string, FlowEvent[]>();
  const variables = new Map<string, string[]>();
  for (const event of configured?.run.effects.values() ?? []) {
    variables.set(placeOf(event), [...(variables.get(placeOf(event)) ?? []), ...event.variables]);
    for (const flow of event.flows.values())
      others.set(flowKey(event, flow), [...(others.get(flowKey(event, flow)) ?? []), flow]);
  }
  const effects: Effect[] = [];
  const seen = new Set<string>();
  for (const event of usual?.run.effects.values() ?? []) {
    const flows = [...event.flows.values()].map((flow) => {
      seen.add(flowKey(event, flow));
      const described = describeFlow(usual as Outcome, event, flow, flow.when);
      return configured ? withSettings(configured.m, described, others.get(flowKey(event, flow)) ?? []) : described;
    });
    seen.add(placeOf(event));
    effects.push(effectOf(event, flows, [], variables.get(placeOf(event))));
  }
  for (const event of configured?.run.effects.values() ?? [])
    effects.push(...configuredEffects(configured as Outcome, event, seen));
  return effects;
}

function configuredEffects(outcome: Outcome, event: EffectEvent, seen: Set<string>): Effect[] {
  const { m } = outcome;
  const beyondUsual = (settings: string[]) =>
    telling(settings.filter((name) => !outcome.settings?.includes(name) && !m.settings.supplied.has(name)));
  const bySettings = new Map<string, { settings: string[]; flows: Flow[] }>();
  for (const flow of event.flows.values()) {
    if (seen.has(flowKey(event, flow))) continue;
    const nearest = m.settings.nearestDefault(m, flow.when);
    const settings = beyondUsual(nearest.settings);
    const group = bySettings.get(settings.join()) ?? { settings, flows: [] };
    bySettings.set(settings.join(), group);
    group.flows.push(
      withSettings(m, describeFlow(outcome, event, flow, m.logic.and(flow.when, nearest.only) || flow.when), [flow]),
    );
  }
  if (bySettings.size > 0)
    return [...bySettings.values()].map(({ settings, flows }) => effectOf(event, flows, settings));
  return seen.has(placeOf(event))
    ? []
    : [effectOf(event, [], beyondUsual(m.settings.nearestDefault(m, event.when).settings))];
}

function effectOf(event: EffectEvent, flows: Flow[], settings: string[], moreVariables: string[] = []): Effect {
  const { kind, action, api, method, traits, site } = event;
  const variables = [...new Set([...event.variables, ...moreVariables])];
  return {
    kind,
    action,
    api,
    location: site.source.locate(site.at),
    text: event.text.slice(0, TEXT_SHOWN),
    method,
    traits,
    settings,
    variables,
    flows,
  };
}

function describeFlow({ m, run, owner }: Outcome, event: EffectEvent, flow: FlowEvent, when: number): Flow {
  const { source, steps } = flow.chain;
  const isData = flow.role === "data";
  return {
    parameter: source.name,
    storedBy: source.owner === owner ? undefined : source.owner,
    role: flow.role,
    before: flow.before,
    after: flow.after,
    earlierWords: flow.earlierWords,
    steps,
    cases: isData ? [[]] : withLinkWalk(run, source, casesFor(m, when, source)),
    approximate: run.blurred.has(source),
    dropped: isData ? undefined : droppedFor(run, source),
    trace: isData ? [] : traceOf(source, event, flow),
  };
}

const knownDropped = new WeakMap<Set<Meaning>, Fact[]>();

function droppedFor(run: Run, source: Source): Fact[] {
  const forgotten = run.blurred.get(source);
  if (!forgotten) return [];
  const facts =
    knownDropped.get(forgotten) ??
    likeliestGuards(forgotten).flatMap((meaning) => factsOf(meaning, true, (other) => other === source));
  knownDropped.set(forgotten, facts);
  return facts;
}

/** Comparisons with a constant are many, and mostly pick a route. */
function likeliestGuards(forgotten: Set<Meaning>): Meaning[] {
  const isRoute = ({ facts }: Meaning) => Number(facts?.[0]?.test.kind === "equals");
  const places = new Map(
    [...forgotten].map((meaning) => [`${meaning.site?.at} ${meaning.facts?.[0]?.chain.id}`, meaning]),
  );
  const distinct = forgotten.size > LIMITS.constants ? places.values() : forgotten;
  return [...distinct].sort((left, right) => isRoute(left) - isRoute(right)).slice(0, LIMITS.constants);
}

const knownCases = new WeakMap<Source, { reader: CaseReader; known: Map<number, Cases> }>();

/** Many flows of one argument arrive under the same condition, or much the same. */
function casesFor(m: Machine, when: number, source: Source): Cases {
  const shared = knownCases.get(source) ?? { reader: new CaseReader(m, (other) => other === source), known: new Map() };
  knownCases.set(source, shared);
  const relevant = onlyChecks(m, when);
  if (!shared.known.has(relevant)) shared.known.set(relevant, shared.reader.casesOf(relevant));
  return shared.known.get(relevant) as Cases;
}

/**
 * A walk that refuses a link at each piece of a path stops early where nothing is there to be one. That way out
 * looks like no test at all, so the walk is credited to every case.
 */
function withLinkWalk(run: Run, source: Source, cases: Cases): Cases {
  const isPiece = ({ steps }: Fact) => steps.some((step) => step.kind === "split");
  const walk = [...run.linkTests]
    .flatMap((meaning) => factsOf(meaning, false, (other) => other === source))
    .filter(isPiece);
  return walk.length === 0 ? cases : cases.map((facts) => [...facts, ...walk]);
}

const knownLimits = new WeakMap<Machine, Map<string, Flow["withSettings"]>>();

function withSettings(m: Machine, flow: Flow, events: FlowEvent[]): Flow {
  // A limit that a setting adds matters only where the defaults set none.
  const isLimited = flow.cases.every((facts) =>
    facts.some(({ test, holds }) => holds && "operand" in test && test.operand.text.includes(HOLE)),
  );
  if (flow.role === "data" || events.length === 0 || isLimited) return flow;
  const when = events.reduce((any, event) => m.logic.or(any, event.when), NEVER);
  const source = events[0]?.chain.source;
  const known = knownLimits.get(m) ?? new Map<string, Flow["withSettings"]>();
  knownLimits.set(m, known);
  const key = `${when} ${source?.root.id}`;
  if (!known.has(key))
    known.set(
      key,
      casesWithSettings(m, when, flow.cases, (other) => other === source),
    );
  return { ...flow, withSettings: known.get(key) };
}

function traceOf(source: Source, event: EffectEvent, flow: FlowEvent): TraceStep[] {
  const name = source.name === "" ? "the input" : `\`${source.name}\``;
  const steps = [
    ...(source.firstRead ? [traceStep(source.firstRead, `${name} comes from the caller`)] : []),
    ...flow.route.map(({ site, note }) => traceStep(site, `it ${note}`)),
    traceStep(event.site, `it reaches ${event.api}`),
  ];
  // One step for each line, unless the line is minified. The last word on a line is the one kept.
  return steps.filter(
    (step, index) =>
      !steps
        .slice(index + 1)
        .some((later) => later.file === step.file && later.line === step.line && later.code === step.code),
  );
}
