// Calls each handler with its arguments marked as input: first alone, then on top of what other tools have stored.
import type { Site } from "../../ir/source-file.ts";
import { answering, noteOffered } from "../conduct/outputs.ts";
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import type { Write } from "../core/journal.ts";
import type { Machine } from "../core/machine.ts";
import { exactly, Source } from "../core/marks.ts";
import { stoodInTooSoon } from "../core/stand-ins.ts";
import { filled, type Scope, type Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import { bounded } from "./bounded.ts";
import { type Offer, type Offers, rawCaller, rawHandlersFor } from "./offers.ts";
import { MESSAGE_LENGTH, Run } from "./run.ts";
import { replay, SharedState } from "./shared-state.ts";
import { textsIn } from "./wording.ts";

export interface Trial {
  offer: Offer;
  run: Run;
  /** The condition that it ran under. */
  floor: Cond;
  /** Every path ended in an error that the code itself threw, so the real work was probably never seen. */
  alwaysThrew: boolean;
  /** The constant texts in what it returned. */
  results: string[];
  steps: number;
  writes: Write[];
  reads: Map<Scope, Set<string>>;
}

/** The steps for all first trials. A server with many handlers has more. */
const stepsOfServer = (m: Machine) =>
  Math.min(Math.max(LIMITS.serverSteps, m.offered * LIMITS.stepsPerHandler), LIMITS.largestServerSteps);

/** The steps for a handler, of which `left` are yet to be tried. The first must not use up what the later ones need. */
function shareOfBudget(m: Machine, isFirstTrial: boolean, left = Number.POSITIVE_INFINITY): number {
  const all = stepsOfServer(m);
  if (m.spent > (isFirstTrial ? all : LIMITS.serverSteps / 2)) return 0;
  const usual = m.spent > (isFirstTrial ? all : LIMITS.serverSteps) / 4 ? LIMITS.handlerSteps / 4 : LIMITS.handlerSteps;
  const fair = Math.min((2 * (all - m.spent)) / (left + 2), LIMITS.fewHandlersSteps);
  return isFirstTrial ? Math.max(usual, fair) : usual;
}

interface Manner {
  /** The tools whose stored state it runs on top of. */
  donors?: Trial[];
  withBackground?: boolean;
  thrifty?: boolean;
  careful?: boolean;
  withoutStandIns?: boolean;
}

/** A failure before input arrives anywhere is believed only if no shortcut can have caused it. */
export function tryOut(m: Machine, offer: Offer, serving: Cond, steps: number, manner: Manner = {}): Trial {
  const trial = tryOnce(m, offer, serving, steps, manner);
  const { run } = trial;
  if (stoodInTooSoon(run)) return tryOut(m, offer, serving, steps, { ...manner, withoutStandIns: true });
  const isDoubtful = run.missedState && !run.carriedInput() && !run.stopped;
  return isDoubtful && !manner.careful ? tryOut(m, offer, serving, steps, { ...manner, careful: true }) : trial;
}

function tryOnce(m: Machine, offer: Offer, serving: Cond, steps: number, manner: Manner): Trial {
  const { donors = [], withBackground = false, thrifty = false, careful = offer.careful ?? false } = manner;
  const home = offer.home ?? offer.when;
  const open = m.logic.and(home, serving) || home;
  const floor = offer.pinned ? m.logic.and(open, m.settings.nearestDefault(m, open).only) || open : open;
  const run = new Run("handler");
  run.thrifty = thrifty;
  run.careful = careful;
  run.withoutStandIns = manner.withoutStandIns ?? false;
  const isPressed = thrifty || m.spent > stepsOfServer(m) * 0.75;
  run.patience = isPressed ? LIMITS.patientSteps : Math.min(steps, LIMITS.handlerSteps) / 2;
  let results: string[] = [];
  const { spent } = m;
  m.journal.begin();
  if (steps === 0) run.stopped = { why: "the step budget for the whole server ran out", site: offer.site };
  else {
    bounded(m, run, floor, steps, () => {
      for (const donor of donors) m.maybe(() => replay(m, donor.writes));
      noteOffered(m, offer.site, offer.wording?.description, offer.wording?.schema);
      const input = exactly(new Source("input", "", offer.name), "object");
      input.known = "filled";
      results = textsIn(answering(m, offer.site, () => offer.call?.(input)));
      results.push(...[...run.unreadTexts].flatMap(textsIn));
      for (const action of withBackground ? m.registry.background : []) m.maybe(action);
    });
  }
  const { reads } = m.journal;
  const alwaysThrew =
    run.firstThrow !== undefined &&
    m.logic.and(floor, not(run.threw)) === NEVER &&
    !refusesToWrite(m, run) &&
    !isRetired(run);
  return { offer, run, floor, alwaysThrew, results, steps: m.spent - spent, reads, writes: m.journal.rollBack() };
}

const RETIRED = /deprecated|no longer|has been (removed|retired|replaced)|\buse \S+ instead/i;
const messageOf = ({ firstThrow: site }: Run) => site?.source.text.slice(site.at, site.at + MESSAGE_LENGTH) ?? "";

/** All of its code is the error that says so. A stub that something unseen overrides says something else. */
function isRetired(run: Run): boolean {
  const [handler] = run.called;
  const [first] = handler?.lower().body.filter(({ kind }) => kind !== "declare") ?? [];
  return first?.kind === "throw" && run.called.size <= 2 && RETIRED.test(messageOf(run));
}

const READ_ONLY = /read.?only/i;

/** The user asked for a read-only mode, and the tool says that this is why it fails. */
function refusesToWrite({ settings: { launch } }: Machine, run: Run): boolean {
  return (
    READ_ONLY.test(messageOf(run)) && [...launch.args, ...Object.keys(launch.env)].some((word) => READ_ONLY.test(word))
  );
}

/** It got as far as doing something, and lost sight of nothing in the package's own code. */
export const works = ({ run, alwaysThrew }: Trial): boolean =>
  !run.stopped &&
  !alwaysThrew &&
  run.effects.size + run.gaps.size > 0 &&
  run.lostCalls.size === 0 &&
  ![...run.gaps.values()].some((gap) => gap.kind === "own-code");

/** The `fresh` offers have had no trial in another start-up. The `optional` ones are tried only while their share of the budget lasts. */
export function tryAll(
  m: Machine,
  offers: readonly Offer[],
  serving: Cond,
  fresh: ReadonlySet<Offer> = new Set(offers),
  optional: readonly Offer[] = [],
): Trial[] {
  m.offered = fresh.size;
  const alone = offers.map((offer, index) => {
    const attempt = () => tryOut(m, offer, serving, shareOfBudget(m, fresh.has(offer), offers.length - index));
    const trial = attempt();
    if (!offer.pinned || trial.run.stopped || works(trial) || m.spent > LIMITS.patientServerSteps * 2) return trial;
    offer.pinned = false;
    return attempt();
  });
  const limit = m.spent + LIMITS.secondTrialSteps;
  for (const offer of optional) if (m.spent < limit) alone.push(tryOut(m, offer, serving, shareOfBudget(m, false)));
  const state = new SharedState(m, alone);
  const unfinished = new Map<Trial, (steps: number) => Trial>();
  const trials = alone.map((trial) => {
    const donors = state.donorsFor(trial, works(trial));
    const withBackground = state.storesInput(trial) && m.registry.background.length > 0;
    const manner = { donors, withBackground };
    const again = (steps: number) => tryOut(m, trial.offer, serving, steps, { ...manner, thrifty: true });
    if (trial.run.stopped && fresh.has(trial.offer)) unfinished.set(trial, again);
    const hasTime = m.spent < LIMITS.serverSteps / 2 || !works(trial);
    if ((donors.length === 0 && !withBackground) || trial.run.stopped || !hasTime) return trial;
    const shared = tryOut(m, trial.offer, serving, shareOfBudget(m, fresh.has(trial.offer)), manner);
    // A trial that did nothing for want of that state says nothing of the tool.
    const didSomething = trial.run.effects.size + trial.run.gaps.size > 0;
    if (shared.run.stopped && !trial.alwaysThrew && didSomething) return trial;
    if (shared.run.stopped && fresh.has(trial.offer)) unfinished.set(shared, again);
    return shared;
  });
  return finishing(m, trials, unfinished);
}

/** Handlers that ran out of steps get another trial, without the dear calls that only compute. */
function finishing(m: Machine, trials: Trial[], unfinished: Map<Trial, (steps: number) => Trial>): Trial[] {
  const limit = m.spent + LIMITS.retrySteps;
  return trials.map((trial) => {
    const again = unfinished.get(trial);
    while (again && m.spent < limit) {
      const known = m.overran.size;
      const next = again(
        Math.min(
          limit - m.spent,
          Math.max(LIMITS.retrySteps / unfinished.size, LIMITS.handlerSteps / 2),
          LIMITS.retrySteps / 3,
        ),
      );
      // What was left out may have been all of its work.
      if (!next.run.stopped)
        return next.run.effects.size + next.run.gaps.size > 0 || m.language.footprintOf ? next : trial;
      if (m.overran.size === known) break;
    }
    return trial;
  });
}

/** Finds the tools that answer a call although they are not listed, by seeing what the name is compared with. */
export function findUnlisted(m: Machine, offers: Offers, known: ReadonlySet<string>, serving: Cond): Trial[] {
  const [raw] = rawHandlersFor(m, "tools/call");
  if (!raw) return [];
  const offer = (name: string, given: Value, site = raw.site): Offer => ({
    kind: "tool",
    name,
    site,
    when: raw.when,
    byShape: false,
    listed: offers.blindSpots.length > 0,
    face: () => ({ title: null, description: null, inputSchema: null, schemaEnforced: false, annotations: {} }),
    call: rawCaller(m, "tool", given, ALWAYS),
  });
  const names = new Map<string, Site>();
  const probe = filled([], "string");
  probe.compare = (name) => {
    names.set(name, m.site());
    return NEVER;
  };
  const usual = tryOut(m, offer("", probe), serving, shareOfBudget(m, true)).run;
  const doesMore = ({ run }: Trial) =>
    [...run.effects.keys()].some((key) => !usual.effects.has(key)) ||
    [...run.gaps.keys()].some((key) => !usual.gaps.has(key));
  const candidates = [...names.keys()]
    .filter((name) => !known.has(name) && /^[\w.:/-]{1,128}$/.test(name))
    .slice(0, LIMITS.alternatives);
  return candidates
    .map((name) => tryOut(m, offer(name, name, names.get(name)), serving, shareOfBudget(m, true)))
    .filter(doesMore);
}
