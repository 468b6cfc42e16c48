// One handler of the map, from its trials under the defaults and with the settings unknown.
import type { FunctionDef } from "../../ir/ir.ts";
import type { Coverage, Effect, Gap, Handler } from "../../model/server-map.ts";
import type { Cond } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { LIMITS } from "../limits.ts";
import { bounded } from "./bounded.ts";
import { describeConduct } from "./describe-conduct.ts";
import { describeEffects } from "./describe-effects.ts";
import type { Trial } from "./handlers.ts";
import type { Face } from "./offers.ts";
import { Run } from "./run.ts";
import { telling } from "./settings.ts";

export interface Tried {
  m: Machine;
  trial: Trial;
}

export function describeHandler(
  usual: Tried | undefined,
  configured: Tried | undefined,
  conditional: boolean,
): Handler {
  const { m, trial } = (usual ?? configured) as Tried;
  const { offer } = trial;
  const nearest =
    configured && conditional ? configured.m.settings.nearestDefault(configured.m, configured.trial.floor) : undefined;
  const settings = nearest?.settings ?? [];
  let face: Face = { title: null, description: null, inputSchema: null, schemaEnforced: false, annotations: {} };
  const when = usual || !nearest ? trial.floor : m.logic.and(trial.floor, nearest.only) || trial.floor;
  bounded(m, new Run("startup"), when, LIMITS.stepsPerChoice, () => {
    face = offer.face();
  });
  const outcomes = (tried: Tried | undefined) =>
    tried ? [{ m: tried.m, run: tried.trial.run, owner: offer.name, settings }] : [];
  const trials = [usual?.trial, configured?.trial].filter((tried) => tried !== undefined);
  const effects = describeEffects(outcomes(usual)[0], outcomes(configured)[0]);
  const gaps = [...gapsOf(trials, hasParameters(face)), ...scriptsRun(effects)];
  return {
    kind: offer.kind,
    name: offer.name,
    ...face,
    location: offer.site.source.locate(offer.site.at),
    conditional,
    settings: telling(settings),
    switches: configured ? switchesOf(configured) : [],
    listed: offer.listed,
    confidence: offer.byShape ? "medium" : "high",
    coverage: coverageOf(gaps),
    gaps,
    otherLibraries: [...new Set(trials.flatMap(({ run }) => [...run.outsideCalls]))],
    effects,
    ran: [...new Set(trials.flatMap(({ run }) => [...run.called]))].flatMap(spanOf),
    conduct: describeConduct(outcomes(usual), outcomes(configured)),
  };
}

function switchesOf({ m, trial }: Tried): string[] {
  const settingsIn = (cond: Cond) =>
    [...m.logic.atomsOf(cond)].flatMap((atom) => m.logic.meaningOf(atom)?.setting ?? []);
  // What the whole server needs is no switch of one tool.
  const general = new Set(m.registry.served.flatMap(({ when }) => settingsIn(when)));
  return settingsIn(trial.offer.when).filter((name) => !general.has(name));
}

const spans = new WeakMap<FunctionDef, NonNullable<Handler["ran"]>>();

/** Handlers share these, so that each crosses to the parent process once. */
function spanOf(def: FunctionDef): NonNullable<Handler["ran"]> {
  const { source, at, end } = def;
  const span = spans.get(def) ?? (end === undefined ? [] : [{ from: source.locate(at), to: source.locate(end) }]);
  spans.set(def, span);
  return span;
}

const ONLY_ASKS = /^(has|get|includes|is[A-Z_]\w*)$/;

const hasParameters = ({ inputSchema }: Face): boolean =>
  Object.keys((inputSchema as { properties?: object } | null)?.properties ?? {}).length > 0;

function gapsOf(trials: Trial[], takesInput: boolean): Gap[] {
  const { offer } = trials[0] as Trial;
  const whole = (kind: Gap["kind"], name: string, site = offer.site): Gap => ({
    kind,
    name,
    parameters: [],
    sensitive: false,
    location: site.source.locate(site.at),
  });
  if (!offer.call) return [whole("no-handler", "its handler was not found")];
  const finished = trials.filter(({ run }) => !run.stopped);
  const didItsWork = (run: Run) => (takesInput ? run.carriedInput() : run.effects.size > 0);
  const working = finished.filter(({ alwaysThrew, run }) => !alwaysThrew || didItsWork(run));
  const gaps = new Map<string, Gap>();
  for (const { run } of trials) {
    for (const gap of run.gaps.values()) {
      // A client that is null only until its token is set is resolved in the trial that has the token.
      const resolvedElsewhere =
        gap.kind === "own-code" && working.length > 1 && run === working[0]?.run && !working[1]?.run.gaps.has(gap.name);
      if (!resolvedElsewhere && !gaps.has(gap.name)) gaps.set(gap.name, gap);
    }
  }
  for (const [name, site] of trials[0]?.run.leftOut ?? [])
    gaps.set("%left-out", whole("passed-over", `code that only computes, such as ${name}`, site));
  for (const gap of trials.flatMap(({ run }) => throughLeftOut(run))) gaps.set(gap.name, gap);
  const passedOver = trials[0]?.run.passedOver;
  if (passedOver) gaps.set("%passed", whole("passed-over", "code that works over answers from outside", passedOver));
  const stopped = trials.find(({ run }) => run.stopped)?.run.stopped;
  if (working.length > 0) {
    if (stopped)
      gaps.set("%", whole("settings", `the run with other settings stopped because ${stopped.why}`, stopped.site));
  } else if (stopped) gaps.set("%", whole("budget", `the analysis stopped because ${stopped.why}`, stopped.site));
  else gaps.set("%", whole("no-handler", "every path that was followed ends in an error", finished[0]?.run.firstThrow));
  if (gaps.size > 0 || trials.some(({ run }) => run.effects.size > 0)) return [...gaps.values()];
  // A tool that seems to do nothing is believed only if its way was sound to the end.
  const lostIn = trials.map(({ run }) => [...run.lostCalls].find((name) => !ONLY_ASKS.test(name)));
  const lost = lostIn.every(Boolean) && lostIn[0];
  if (lost) return [whole("own-code", lost)];
  const waiting = trials.find(({ run }) => run.unanswered)?.run.unanswered;
  return waiting ? [whole("own-code", "work that it hands on and waits for", waiting)] : [];
}

/** Code that was left out may have built or cleaned what is then used as a command, path, URL or statement. */
function throughLeftOut({ effects, leftOut }: Trial["run"]): Gap[] {
  const flows = leftOut.size === 0 ? [] : [...effects.values()].flatMap((effect) => [...effect.flows.values()]);
  return flows.flatMap(({ role, chain: { steps, source } }) =>
    steps.flatMap((step): Gap[] => {
      const site = role !== "data" && step.kind === "unknown-call" && leftOut.get(step.name);
      if (!site || source.kind !== "input") return [];
      const location = site.source.locate(site.at);
      return [{ kind: "own-code", name: step.name, parameters: [source.name], sensitive: true, location }];
    }),
  );
}

const SCRIPT = /\.(sh|bash|zsh|ps1|bat|cmd|py|[cm]?[jt]s|rb|pl|php|scpt|applescript)$/;

/** Marks do not pass through files, so input that is saved as a script and then started is code that was not followed. */
function scriptsRun(effects: Effect[]): Gap[] {
  return effects.flatMap(({ kind, action, text, flows, location }, index): Gap[] => {
    const parameters = flows.filter((flow) => flow.role === "data").map((flow) => flow.parameter);
    if (kind !== "file" || action !== "write" || parameters.length === 0 || !SCRIPT.test(text)) return [];
    const run = effects
      .slice(index + 1)
      .find((later) => (later.kind === "shell" || later.kind === "process") && later.text.includes(text));
    // Where a known interpreter starts it, the script is an effect of the same call.
    const isScript = (other: Effect) =>
      /^(code|shell)$/.test(other.kind) && !other.text.includes(text) && other.location.line === run?.location.line;
    return run && !effects.some(isScript)
      ? [{ kind: "own-code", name: "a script that it writes and then runs", parameters, sensitive: true, location }]
      : [];
  });
}

function coverageOf(gaps: Gap[]): Coverage {
  if (gaps.some((gap) => gap.kind === "no-handler" || gap.kind === "budget")) return "unanalysed";
  // A second trial that was cut short has seen no less than none, which a large server's later tools get.
  return gaps.some((gap) => gap.kind !== "settings") ? "partial" : "complete";
}
