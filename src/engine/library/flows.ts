// Finds where input sits in a text, and how it got there.
import type { Site } from "../../ir/source-file.ts";
import type { Flow } from "../../model/server-map.ts";
import { ALWAYS, type Cond, NEVER } from "../core/conditions.ts";
import type { Frame, Machine } from "../core/machine.ts";
import { type Chain, deepMarks, isInput, type Mark, marksOf, type Trail } from "../core/marks.ts";
import { render } from "../core/text.ts";
import { isConstant, Obj, Template, Union, type Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import type { EffectEvent } from "../server/run.ts";

const CALLS_SHOWN = 4;
const CONTEXT_LENGTH = 2_000;

interface Place {
  when: Cond;
  before: string;
  after: string;
  builds: NonNullable<Template["builds"]>;
}

export function addTextFlows(
  m: Machine,
  event: EffectEvent,
  text: Value,
  role: Flow["role"],
  earlierWords?: string[],
): void {
  const counts = new Map<Chain, number>();
  const wanted = (value: Value) =>
    marksOf(m, value).some((mark) => isInput(mark) && (counts.get(mark.chain) ?? 0) < LIMITS.placesPerMark);
  const visit = (value: Value, place: Place): void => {
    if (isConstant(value) || !wanted(value) || !m.possible(place.when)) return;
    m.tick();
    if (value instanceof Union) {
      for (const option of value.alternatives)
        visit(option.value, { ...place, when: m.logic.and(place.when, option.when) });
    } else if (value instanceof Obj) {
      visit(value.host?.text?.(m, value), place);
    } else if (value instanceof Template) {
      const shown = value.parts.map((part) => render(m, part));
      const builds = [...place.builds, ...(value.builds ?? [])];
      for (const [index, part] of value.parts.entries()) {
        if (typeof part === "string" || !wanted(part)) continue;
        const before = place.before + shown.slice(0, index).join("");
        visit(part, { when: place.when, before, after: shown.slice(index + 1).join("") + place.after, builds });
      }
    } else {
      for (const mark of value.marks) {
        if (isInput(mark) && addFlow(m, event, mark, role, place, earlierWords))
          counts.set(mark.chain, (counts.get(mark.chain) ?? 0) + 1);
      }
    }
  };
  visit(text, { when: ALWAYS, before: "", after: "", builds: [] });
}

export function addDataFlows(m: Machine, event: EffectEvent, values: Value[], role: Flow["role"]): void {
  const seen = new Set<string>();
  for (const mark of deepMarks(m, ...values)) {
    // Nothing is judged of data but that it arrives, so one flow for each argument will do.
    if (!isInput(mark) || seen.has(mark.chain.source.name)) continue;
    if (addFlow(m, event, mark, role, { when: ALWAYS, before: "", after: "", builds: [] }))
      seen.add(mark.chain.source.name);
  }
}

function addFlow(
  m: Machine,
  event: EffectEvent,
  mark: Mark,
  role: Flow["role"],
  place: Place,
  earlierWords?: string[],
): boolean {
  const when = m.logic.and(m.pc, m.logic.and(place.when, mark.when));
  if (when === NEVER) return false;
  const before = place.before.length > CONTEXT_LENGTH * 8 ? place.before.slice(-CONTEXT_LENGTH) : place.before;
  const after = place.after.slice(0, CONTEXT_LENGTH);
  const key = [mark.chain.id, role, before, after, earlierWords].join("\0");
  const same = event.flows.get(key);
  if (same) same.again.add(when);
  else
    event.flows.set(key, {
      chain: mark.chain,
      role,
      before,
      after,
      earlierWords,
      when,
      again: new Set(),
      route: role === "data" ? [] : routeOf(m, mark, place),
    });
  return true;
}

/** The places between the argument's first reading and the effect, in the order that they were passed. */
function routeOf(m: Machine, mark: Mark, place: Place): { site: Site; note: string }[] {
  const stops: { site: Site; time: number; note: string }[] = [];
  for (let trail: Trail | null = mark.trail; trail; trail = trail.earlier) stops.push({ ...trail, note: "is changed" });
  // The first and last changes tell the story; those between are a helper's inner workings.
  stops.splice(1, Math.max(0, stops.length - 2));
  for (const build of place.builds) {
    if (build.marks.some((built) => built.chain.source === mark.chain.source))
      stops.push({ ...build, note: "is put into a text" });
  }
  const calls: Frame[] = [];
  for (let frame: Frame | null = m.frame; frame?.caller?.def; frame = frame.caller)
    if (frame.def?.name) calls.push(frame);
  for (const { calledAt, time, def } of calls.slice(0, CALLS_SHOWN))
    stops.push({ site: calledAt, time, note: `is passed on through ${def?.name}()` });
  return stops.sort((left, right) => left.time - right.time);
}
