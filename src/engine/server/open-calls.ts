// A setting may put a limit before a call that is open by default. One tool that makes the call is tried for all.
import { HOLE } from "../../model/evidence.ts";
import type { Tried } from "./describe-handler.ts";
import type { Trial } from "./handlers.ts";
import type { Offer } from "./offers.ts";
import type { EffectEvent } from "./run.ts";

const placeOf = ({ site }: EffectEvent) => `${site.source.file}:${site.at}`;

export const takesWholeText = ({ flows }: EffectEvent) =>
  [...flows.values()].some((flow) => flow.role === "text" && flow.before === "");

/** The offers that show a sign which none before them did, and which is not yet `seen`. */
export function firstWithEach(
  offers: Offer[],
  signsOf: (offer: Offer) => Iterable<string>,
  seen = new Set<string>(),
): Offer[] {
  return offers.filter((offer) => {
    const before = seen.size;
    for (const sign of signsOf(offer)) seen.add(sign);
    return seen.size > before;
  });
}

/** The simplest of `candidates` for each open call that none of the second trials so far has got to. */
export function witnessesAmong(candidates: Offer[], firstTrialOf: (offer: Offer) => Tried, sofar: Trial[]): Offer[] {
  const sizeOf = (offer: Offer) => firstTrialOf(offer).trial.run.called.size;
  const simplestFirst = candidates
    .filter((offer) => !sofar.some((trial) => trial.offer === offer))
    .sort((left, right) => sizeOf(left) - sizeOf(right));
  const reached = new Set(sofar.flatMap(({ run }) => [...run.effects.values()].filter(takesWholeText).map(placeOf)));
  const witnesses = firstWithEach(simplestFirst, (offer) => openCalls(firstTrialOf(offer)), reached);
  for (const offer of witnesses) offer.careful = true;
  return witnesses;
}

/** The calls that take a whole path, URL or command from the caller, with no test against a root. */
function openCalls({ m, trial }: Tried): string[] {
  const isLimit = (atom: number) =>
    m.logic.meaningOf(atom)?.facts?.some(({ test }) => test.kind === "starts-with" && test.operand.text.includes(HOLE));
  return [...trial.run.effects.values()]
    .filter(
      (effect) =>
        takesWholeText(effect) &&
        ![...m.logic.atomsOf([...effect.flows.values()].map(({ when }) => when))].some(isLimit),
    )
    .map(placeOf);
}
