// Calls each handler with its arguments marked as input: first alone, then on top of what other tools have stored.
import type { Site } from "../../ir/source-file.ts";
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import { store } from "../core/heap.ts";
import { CONTENTS, type Write } from "../core/journal.ts";
import type { Machine } from "../core/machine.ts";
import { deepMarks, exactly, isInput, Source } from "../core/marks.ts";
import { Accessor, Deferred, filled, type Item, type Scope, Unknown, type Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import { bounded } from "./bounded.ts";
import { type Offer, type Offers, rawCaller, rawHandlersFor } from "./offers.ts";
import { Run } from "./run.ts";

export interface Trial {
  offer: Offer;
  run: Run;
  /** The condition that it ran under. */
  floor: Cond;
  /** Every path ended in an error that the code itself threw, so the real work was probably never seen. */
  alwaysThrew: boolean;
  writes: Write[];
  reads: Map<Scope, Set<string>>;
}

function tryOut(m: Machine, offer: Offer, serving: Cond, donors: Trial[] = []): Trial {
  const home = offer.home ?? offer.when;
  const open = m.logic.and(home, serving) || home;
  const floor = offer.pinned ? m.logic.and(open, m.settings.nearestDefault(m, open).only) || open : open;
  const run = new Run("handler");
  m.journal.begin();
  if (m.spent > (m.settings.mode === "unknown" && offer.pinned ? LIMITS.serverSteps / 2 : LIMITS.serverSteps))
    run.stopped = { why: "the step budget for the whole server ran out", site: offer.site };
  else {
    bounded(m, run, floor, LIMITS.handlerSteps, () => {
      for (const donor of donors) m.maybe(() => replay(m, donor.writes));
      const input = exactly(new Source("input", "", offer.name), "object");
      input.known = "filled";
      offer.call?.(input);
    });
  }
  const { reads } = m.journal;
  const alwaysThrew = run.firstThrow !== undefined && m.logic.and(floor, not(run.threw)) === NEVER;
  return { offer, run, floor, alwaysThrew, reads, writes: m.journal.rollBack() };
}

function replay(m: Machine, writes: Write[]): void {
  for (const write of writes) {
    if (!write.contents) {
      if (!(write.slot instanceof Accessor || write.slot instanceof Deferred))
        store(m, write.holder, write.key, write.slot);
      continue;
    }
    const { holder, contents } = write;
    m.journal.beforeChange(holder);
    const joined = (now: Item[] | undefined, then: Item[] | undefined) =>
      then && [
        ...(now ?? []),
        ...then.filter((item) => !now?.includes(item)).map((item) => ({ ...item, when: m.logic.and(m.pc, item.when) })),
      ];
    holder.items = joined(holder.items, contents.items) ?? holder.items;
    holder.entries = joined(holder.entries, contents.entries) ?? holder.entries;
    holder.rest ??= contents.rest;
  }
}

function storedValues(write: Write): Value[] {
  if (write.contents)
    return [...(write.contents.items ?? write.contents.entries ?? []).map((item) => item.value), write.contents.rest];
  return write.slot instanceof Accessor || write.slot instanceof Deferred ? [] : [write.slot];
}

/** It got as far as doing something, and lost sight of nothing in the package's own code. */
export const works = ({ run, alwaysThrew }: Trial): boolean =>
  !run.stopped &&
  !alwaysThrew &&
  run.effects.size + run.gaps.size > 0 &&
  run.lostCalls.size === 0 &&
  ![...run.gaps.values()].some((gap) => gap.kind === "own-code");

/** The `optional` offers are tried only while their share of the budget lasts. */
export function tryAll(m: Machine, offers: readonly Offer[], serving: Cond, optional: readonly Offer[] = []): Trial[] {
  const alone = offers.map((offer) => {
    const trial = tryOut(m, offer, serving);
    if (!offer.pinned || trial.run.stopped || works(trial) || m.spent > LIMITS.patientServerSteps * 2) return trial;
    offer.pinned = false;
    return tryOut(m, offer, serving);
  });
  const limit = m.spent + LIMITS.secondTrialSteps;
  for (const offer of optional) if (m.spent < limit) alone.push(tryOut(m, offer, serving));
  const writers = new Map<Scope, Map<string, { trial: Trial; holdsInput: boolean }[]>>();
  for (const trial of alone) {
    for (const write of trial.writes) {
      const values = storedValues(write);
      // Counters and times are state too, but no tool's reach depends on them.
      if (
        values.every((value) =>
          m
            .options(value)
            .every(({ value }) => typeof value === "number" || (value instanceof Unknown && value.type === "number")),
        )
      )
        continue;
      const keys = writers.get(write.holder) ?? new Map();
      writers.set(write.holder, keys);
      keys.set(write.key, [
        ...(keys.get(write.key) ?? []),
        { trial, holdsInput: deepMarks(m, ...values).some(isInput) },
      ]);
    }
  }
  return alone.map((trial) => {
    const donors = new Set<Trial>();
    for (const [holder, keys] of trial.reads) {
      for (const key of writers.has(holder) ? keys : []) {
        const all = writers.get(holder)?.get(key) ?? [];
        const others = all.filter((writer) => writer.trial !== trial);
        // What a tool sets up by itself on first use, or many tools fill alike, is a cache and not a setting.
        const isCache = others.length < all.length && (others.length > LIMITS.stateDonors || key === CONTENTS);
        const withInput = isCache ? [] : others.filter((writer) => writer.holdsInput);
        const chosen =
          withInput.length > 0 || others.length < all.length || works(trial) ? withInput : others.slice(0, 1);
        for (const writer of chosen) donors.add(writer.trial);
      }
    }
    if (donors.size === 0 || trial.run.stopped || (m.spent > LIMITS.serverSteps / 2 && works(trial))) return trial;
    const shared = tryOut(m, trial.offer, serving, [...donors].slice(0, LIMITS.stateDonors));
    return shared.run.stopped ? trial : shared;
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
  const usual = tryOut(m, offer("", probe), serving).run;
  const doesMore = ({ run }: Trial) =>
    [...run.effects.keys()].some((key) => !usual.effects.has(key)) ||
    [...run.gaps.keys()].some((key) => !usual.gaps.has(key));
  const candidates = [...names.keys()]
    .filter((name) => !known.has(name) && /^[\w.:/-]{1,128}$/.test(name))
    .slice(0, LIMITS.alternatives);
  return candidates.map((name) => tryOut(m, offer(name, name, names.get(name)), serving)).filter(doesMore);
}
