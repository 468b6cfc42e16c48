// Which flows are probed, and in what order.
import { type CheckContext, type Observation, placeOf } from "../../checks/check.ts";
import type { Arrival } from "../../checks/input/arrival.ts";
import { severityRank } from "../../checks/levels.ts";
import { groupsOf } from "../../checks/review/findings.ts";
import { RULES } from "../../checks/rules.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { BUILDERS } from "./build.ts";
import { neededStart } from "./passing.ts";

/** One observation of an input rule, with the flow that it rests on. */
export interface Suspect extends Arrival {
  rule: string;
  seen: Observation;
  flaw: string | null;
  /** What has to be set for the flawed check to apply at all. */
  settings: string[];
}

/** Of several flows that are worded alike, the one that asks least of a value. */
const effortOf = ({ flow }: Suspect) => flow.steps.length + (neededStart(flow) === null ? 0 : 100);

function suspectsIn(group: Observation[], rule: string, server: ServerMap): Suspect[] {
  const distinct = new Map<string, Suspect>();
  for (const seen of group) {
    const [handler, owner = handler] = seen.handlers;
    if (!seen.arrival || !handler || !owner) continue;
    const suspect = { ...seen.arrival, rule, seen, server, handler, owner };
    const key = `${placeOf(seen.location)} ${seen.message}`;
    const other = distinct.get(key);
    if (!other || effortOf(suspect) < effortOf(other)) distinct.set(key, suspect);
  }
  // The lead first; then one flow of each tool before a second of any, as a tool may not work at all in the sandbox.
  const counts = new Map<string, number>();
  return [...distinct.values()]
    .map((suspect) => {
      const earlier = counts.get(suspect.handler.name) ?? 0;
      counts.set(suspect.handler.name, earlier + 1);
      return { suspect, earlier };
    })
    .sort((a, b) => a.earlier - b.earlier)
    .map(({ suspect }) => suspect);
}

/** For each finding of an input rule, its flows. Doubts that a review only notes are among them. The gravest come first. */
export function suspectsOf(server: ServerMap, context: CheckContext): Suspect[][] {
  const weight = ([lead]: Suspect[]) => (lead ? severityRank(lead.seen.severity) : 0);
  return RULES.filter(({ id }) => id in BUILDERS)
    .flatMap((rule) => groupsOf(rule, server, context).map((group) => suspectsIn(group, rule.id, server)))
    .filter((suspects) => suspects.length > 0)
    .sort((a, b) => weight(b) - weight(a));
}
