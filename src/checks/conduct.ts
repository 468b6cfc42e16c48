// The disclosures and practices of a whole server, each with the handler that it was seen in.
import type { Conduct, Disclosure, Practice } from "../model/conduct.ts";
import type { Location, TraceStep } from "../model/evidence.ts";
import type { Effect, Handler, ServerMap } from "../model/server-map.ts";
import { handlersOf, type Observation, placeOf } from "./check.ts";
import { perObject } from "./memo.ts";
import { withSettings } from "./wording.ts";

/** Without a handler, it happens at start-up or on a request's way in. */
export type Seen<Thing> = Thing & { handler?: Handler };

function gathered<Thing>(server: ServerMap, part: (conduct: Conduct) => Thing[]): Seen<Thing>[] {
  const general = [server.conduct, ...server.transports.map(({ listener }) => listener?.conduct)];
  return [
    ...general.flatMap((conduct) => (conduct ? (part(conduct) as Seen<Thing>[]) : [])),
    ...handlersOf(server).flatMap((handler) =>
      (handler.conduct ? part(handler.conduct) : []).map((one) => ({ ...one, handler })),
    ),
  ];
}

export const disclosuresOf = perObject((server: ServerMap) =>
  gathered<Disclosure>(server, ({ disclosures }) => disclosures),
);
const allPractices = perObject((server: ServerMap) => gathered<Practice>(server, ({ practices }) => practices));

export function practicesOf(server: ServerMap, kind: Practice["kind"]): Seen<Practice>[] {
  return allPractices(server).filter((practice) => practice.kind === kind);
}

export const effectsOf = perObject((server: ServerMap): Seen<Effect>[] => [
  ...handlersOf(server).flatMap((handler) => handler.effects.map((effect) => ({ ...effect, handler }))),
  ...server.startupEffects,
]);

/** The parts of an observation that follow from where a thing was seen. One place is one cause. */
export function sighting(
  { location, code, handler }: Seen<{ location: Location; code?: string }>,
  note: string,
  earlier: TraceStep[] = [],
): Pick<Observation, "cause" | "handlers" | "location" | "trace"> {
  return {
    cause: placeOf(location),
    handlers: handler ? [handler] : [],
    location,
    trace: [...earlier, { ...location, note, ...(code ? { code } : {}) }],
  };
}

/** Opens a sentence: "With DEBUG set, get_note" or "The server". */
export function doer(handler: Handler | undefined, settings: string[] = []): string {
  if (!settings.length) return handler?.name ?? "The server";
  return `${withSettings(settings)}, ${handler?.name ?? "the server"}`;
}

/** The wording for the server's language. `other` serves where it has none of its own. */
export function inLanguage(
  { language }: ServerMap,
  texts: { other: string; js?: string; python?: string; go?: string },
): string {
  const own = /script/i.test(language)
    ? texts.js
    : language === "Python"
      ? texts.python
      : language === "Go"
        ? texts.go
        : undefined;
  return own ?? texts.other;
}
