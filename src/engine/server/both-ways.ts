// Tries the handlers under the defaults, then with the settings unknown, and describes each from both.
import type { Handler, Wording } from "../../model/server-map.ts";
import { ALWAYS } from "../core/conditions.ts";
import { anyOf } from "../core/merge.ts";
import { LIMITS } from "../limits.ts";
import { describeHandler, type Tried } from "./describe-handler.ts";
import { findUnlisted, type Trial, tryAll, works } from "./handlers.ts";
import { addLimitsOfMode } from "./mode-limits.ts";
import type { Offer, Offers } from "./offers.ts";
import { firstWithEach, takesWholeText, witnessesAmong } from "./open-calls.ts";
import { shareLimits } from "./shared-limits.ts";
import { serving, type World } from "./startup.ts";
import { noteWordings } from "./wording.ts";

export interface Offering {
  world: World;
  offers: Offers;
}

const keyOf = ({ kind, name }: Offer) => `${kind} ${name}`;
const openIn = (world: World) => serving(world) || ALWAYS;

/** `untried` counts the handlers that there were no steps left to try a second time. */
export function describeHandlers(usual: Offering, configured: Offering): { handlers: Handler[]; untried: number } {
  const wordings = new Map<string, Wording[]>();
  const byKey = ({ world: { m } }: Offering, trials: Trial[]): Map<string, Tried> => {
    noteWordings(m, trials, wordings);
    return new Map(trials.map((trial) => [keyOf(trial.offer), { m, trial }]));
  };
  const first = byKey(usual, tryUnderDefaults(usual, configured));
  const { trials, untried } = tryWithSettings(configured, first, usual.world.m.settings.asked.size > 0);
  const second = byKey(configured, trials);

  const { m } = usual.world;
  const tools = [...usual.offers.all.values()].filter((offer) => offer.kind === "tool");
  const anyOffered = m.logic.and(anyOf(m, tools) || ALWAYS, openIn(usual.world));
  const isSure = (offer: Offer) => m.logic.implies(anyOffered, offer.when);
  // Where each tool hangs on something unknown that is no setting, all that the defaults can offer are the default.
  const isOnOffer = tools.some(isSure) ? isSure : () => true;
  const handlers = [...new Set([...first.keys(), ...second.keys()])].map((key) => {
    const offer = first.get(key)?.trial.offer;
    const isUsual = offer?.listed && (offer.kind !== "tool" || isOnOffer(offer));
    const handler = { ...describeHandler(first.get(key), second.get(key), !isUsual), wordings: wordings.get(key) };
    const trial = first.get(key)?.trial;
    if (trial?.run.asksForMode && passesWholeText(trial)) addLimitsOfMode(m, handler, trial);
    return handler;
  });
  shareLimits(handlers);
  return { handlers, untried };
}

function tryUnderDefaults({ world, offers }: Offering, configured: Offering): Trial[] {
  const listed = new Set([...offers.all.values(), ...configured.offers.all.values()].map((offer) => offer.name));
  const open = openIn(world);
  return [...tryAll(world.m, [...offers.all.values()], open), ...findUnlisted(world.m, offers, listed, open)];
}

/** A handler needs no second trial if no setting was asked for, at start-up or in any handler. */
function tryWithSettings({ world, offers }: Offering, first: Map<string, Tried>, hasSettings: boolean) {
  const firstTrialOf = (offer: Offer) => first.get(keyOf(offer))?.trial;
  const needed = [...offers.all.values()].filter((offer) => hasSettings || !firstTrialOf(offer));
  for (const offer of needed) offer.pinned = !firstTrialOf(offer);
  // Where the defaults only make it fail, this is the trial that shows its work.
  const fresh = new Set(needed.filter((offer) => firstTrialOf(offer)?.alwaysThrew ?? true));
  const settled = needed.filter((offer) => isSettled(firstTrialOf(offer)));
  const triedOf = (offer: Offer) => first.get(keyOf(offer)) as Tried;
  const cheap = settled.filter((offer) => !isDear(firstTrialOf(offer)));
  const witnesses = new Set(witnessesAmong(cheap, triedOf, []));
  // The others whose work has been seen can do without a second trial. The most telling come first.
  const asking = firstWithEach(cheap, (offer) => triedOf(offer).trial.run.asked);
  const optional = new Set([...asking, ...cheap, ...settled].filter((offer) => !witnesses.has(offer)));
  const pressing = needed.filter((offer) => !optional.has(offer));
  const trials = tryAll(world.m, pressing, openIn(world), fresh, [...optional]);
  // Under other settings a tool may not get as far as the call that it was picked for.
  for (let round = 0; round < LIMITS.furtherWitnesses; round++)
    trials.push(...tryAll(world.m, witnessesAmong(cheap, triedOf, trials), openIn(world), new Set()));
  return { trials, untried: needed.length - trials.length };
}

/** A tool that passes on whole statements or commands may have a mode that claims to limit them. */
function passesWholeText({ run }: Trial): boolean {
  return [...run.effects.values()].some((it) => (it.kind === "sql" || it.kind === "shell") && takesWholeText(it));
}

/** It alone would use up the steps for second trials, as a tool does that runs a batch of others or was retried. */
const isDear = (trial: Trial | undefined): boolean =>
  trial !== undefined && (trial.steps > LIMITS.secondTrialSteps || trial.run.thrifty);

const isSettled = (trial: Trial | undefined): boolean =>
  trial !== undefined &&
  (trial.run.stopped !== undefined || works(trial)) &&
  (!trial.run.lacksSetting || isDear(trial)) &&
  !passesWholeText(trial);
