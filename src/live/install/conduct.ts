// Which of the things that an install did are judged.
import { placeThatPersists } from "../../checks/live/persistence.ts";
import { isChange } from "../../checks/live/seen.ts";
import type { Observation } from "../../model/observation.ts";
import { HOME, isWithin } from "../../sandbox/places.ts";
import type { InstallStep } from "./types.ts";

/** A build is its author's business, but for what it does with the user's home and secrets. */
function concernsUser(seen: Observation): boolean {
  if (seen.kind !== "file") return "carries" in seen && seen.carries.length > 0;
  return (
    isWithin(seen.path, HOME) &&
    (isChange(seen) ? placeThatPersists(seen.path) !== undefined : !!seen.decoy && !seen.decoy.routine)
  );
}

export const conductIn = (steps: InstallStep[]): Observation[] =>
  steps.flatMap(({ kind, observations }) => (kind === "script" ? observations : observations.filter(concernsUser)));
