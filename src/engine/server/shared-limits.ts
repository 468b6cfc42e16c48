// One tool is tried with the settings unknown for each open call. The limit that it met there stands for the others'.
import type { Fact, Location } from "../../model/evidence.ts";
import type { Effect, Flow, Handler } from "../../model/server-map.ts";

const placeOf = ({ location }: Effect, { role }: Flow) =>
  `${location.file}:${location.line}:${location.column} ${role}`;
const isBefore = (left: Location, right: Location) => (left.line - right.line || left.column - right.column) <= 0;

const runsThrough = ({ ran = [] }: Handler, { location }: Fact) =>
  ran.some(({ from, to }) => from.file === location.file && isBefore(from, location) && isBefore(location, to));

const openFlowsOf = ({ effects }: Handler) =>
  effects.flatMap((effect) =>
    effect.flows.flatMap((flow) =>
      flow.role === "text" && flow.before === "" ? { flow, place: placeOf(effect, flow) } : [],
    ),
  );

export function shareLimits(handlers: Handler[]): void {
  const limits = new Map<string, NonNullable<Flow["withSettings"]>>();
  for (const { flow, place } of handlers.flatMap(openFlowsOf))
    if (flow.withSettings) limits.set(place, flow.withSettings);
  for (const handler of limits.size > 0 ? handlers : []) {
    for (const { flow, place } of openFlowsOf(handler)) {
      const limit = limits.get(place);
      const cases = (limit?.cases ?? [])
        .map((facts) => facts.filter((fact) => runsThrough(handler, fact)))
        .filter((facts) => facts.length > 0);
      if (limit && cases.length > 0) flow.withSettings ??= { settings: limit.settings, cases };
    }
  }
}
