// The engine drops tests where conditions grow large, as when one tool validates two paths or validates in a recursion.
// What a validator is worth can then still be read from another argument that goes through it.
import type { Effect, Flow, ServerMap } from "../../model/server-map.ts";
import { handlersOf, placeOf } from "../check.ts";
import { hasStep, waysOf } from "../judges/judgement.ts";
import { pathJudge } from "../judges/path.ts";
import { validatedParameters } from "../judges/root-test.ts";
import { perObject } from "../memo.ts";
import type { Arrival } from "./arrival.ts";

const flowsOf = (effect: Effect, parameter: string) =>
  effect.flows.filter((flow) => flow.parameter === parameter && flow.role !== "data");

/** The code that a value went through, apart from where it came in and where it was used. */
function placesOf(flows: Flow[]): Set<string> {
  const tests = new Set(flows.flatMap(({ cases }) => cases[0] ?? []).map(({ location }) => location));
  return new Set([...tests, ...flows.flatMap(({ trace }) => trace.slice(1, -1))].map(placeOf));
}

/** A validator that is sound for reading may still be flawed for a new file, so the two are kept apart. */
function soundPlaces(server: ServerMap, reads: boolean): Set<string> {
  for (const effect of handlersOf(server).flatMap(({ effects }) => effects)) {
    if (effect.kind !== "file" || (!reads && effect.action !== "write")) continue;
    for (const parameter of validatedParameters(effect).byRealPath) {
      const flows = flowsOf(effect, parameter);
      const holds = (flow: Flow) =>
        waysOf(flow.cases)
          .map(pathJudge(effect, flow, { confinement: true, absolute: false }))
          .every(({ kind, limit }) => kind === "effective" || limit === "low");
      if (flows.every(holds)) return placesOf(flows);
    }
  }
  return new Set();
}

const soundForReading = perObject((server: ServerMap) => soundPlaces(server, true));
const soundForWriting = perObject((server: ServerMap) => soundPlaces(server, false));

/** Tests of it were dropped, but its links were resolved, by code that is seen to confine another argument. */
export function passedSoundValidator({ server, effect, flow }: Arrival): boolean {
  if (!flow.approximate) return false;
  const own = flowsOf(effect, flow.parameter);
  if (!own.some(({ steps }) => hasStep(steps, "path-real"))) return false;
  const sound = (effect.action === "read" ? soundForReading : soundForWriting)(server);
  return [...placesOf(own)].some((place) => sound.has(place));
}
