// The phases of the analysis of one entry point, in order.
import type { Launch, NotChecked } from "../model/package.ts";
import type { Handler, ServerMap } from "../model/server-map.ts";
import { ALWAYS } from "./core/conditions.ts";
import type { Language } from "./language.ts";
import { readText } from "./library/json.ts";
import { LIMITS } from "./limits.ts";
import { describeHandlers } from "./server/both-ways.ts";
import { bounded } from "./server/bounded.ts";
import { startBothWays, startNetworked, subcommandOf } from "./server/demands.ts";
import { describeServerConduct } from "./server/describe-conduct.ts";
import { describeEffects } from "./server/describe-effects.ts";
import { describeTransports } from "./server/describe-transports.ts";
import { addListed, addRegistered, type Offer, Offers, UNKNOWN_NAME } from "./server/offers.ts";
import type { Registration } from "./server/registry.ts";
import { Run } from "./server/run.ts";
import { toolsByShape } from "./server/shapes.ts";
import { enterFactories, enterRegistrars, type World } from "./server/startup.ts";

const COPIES_NAMED = 4;

export interface Mapped {
  /** Null where the entry point makes no server. */
  server: Omit<ServerMap, "language"> | null;
  /** Undescribed libraries that start-up hands over to, likeliest first. Empty where the tools were seen being registered. */
  handedTo: string[];
  /** The libraries that were found copied into the code. */
  inlined: string[];
  faults: unknown[];
}

export function mapServer(
  language: Language,
  entry: string,
  launch: Launch,
  earlier: readonly ServerMap[] = [],
  isScript = false,
): Mapped {
  const steps = earlier.length > 0 ? LIMITS.laterEntrySteps : LIMITS.startupSteps;
  const started = startBothWays(language, entry, launch, steps);
  const { usual, configured, baseline } = started;
  const worlds = [usual, configured];
  const offers = worlds.map((world) => offersOf(world, world === worlds.at(-1)));
  if (!offers.some(({ all }) => [...all.values()].some((offer) => offer.kind === "tool"))) {
    for (const [index, world] of worlds.entries()) addByShape(world, offers[index] as Offers);
  }
  const [usualOffers, configuredOffers] = offers as [Offers, Offers];
  const described =
    alreadyDescribed(worlds, offers, earlier) ??
    describeHandlers({ world: usual, offers: usualOffers }, { world: configured, offers: configuredOffers });
  const handlers = described.handlers.map((handler) => (baseline ? asUnder(baseline, handler) : handler));
  const hasTools = handlers.some(({ kind }) => kind === "tool");
  const hiding = hasTools ? [] : [...toolsInLibraries(worlds, language), ...otherwiseUnknown(offers)];
  const seenRegistering = hiding.length === 0 && handlers.some((handler) => handler.confidence === "high");
  const result = {
    handedTo: seenRegistering ? [] : librariesHandedTo(worlds),
    inlined: worlds.flatMap(({ m }) => [...m.registry.inlined]),
    faults: worlds.flatMap(({ m }) => m.faults),
  };
  const sdk = worlds.map(({ m }) => m.registry.sdk).find(Boolean);
  if (handlers.length === 0 && !sdk && !usual.startup.stopped && !isScript) return { server: null, ...result };

  const transports = describeTransports(started, startNetworked(language, entry, started));
  const firstText = (key: "name" | "instructions") =>
    worlds.map(({ m }) => readText(m, m.registry[key])).find((text) => text !== null) ?? null;
  const variables = new Map(worlds.flatMap(({ m }) => [...m.settings.variables]));
  const server: Mapped["server"] = {
    name: firstText("name"),
    entry,
    sdk: sdk ? { name: language.packageOf(sdk), inlined: worlds.some(({ m }) => m.registry.inlined.has(sdk)) } : null,
    instructions: firstText("instructions"),
    tools: handlers.filter((handler) => handler.kind === "tool"),
    resources: handlers.filter((handler) => handler.kind === "resource"),
    prompts: handlers.filter((handler) => handler.kind === "prompt"),
    transports,
    environment: [...variables].map(([name, { source, at }]) => ({
      name,
      location: source.locate(at),
      required: usual.m.settings.supplied.has(name),
    })),
    subcommand: subcommandOf(usual),
    startupEffects: describeEffects({ m: usual.m, run: usual.startup }, { m: configured.m, run: configured.startup }),
    conduct: describeServerConduct(usual, configured),
    blindSpots: [
      ...cutShort(baseline ? configured : usual, "Start-up"),
      ...(offers[0]?.blindSpots ?? []),
      ...(handlers.length > 0 ? hiding : otherwiseUnknown(offers)),
    ],
    notChecked: [
      ...cutShort(configured, "Start-up with other settings"),
      ...(hasTools ? otherwiseUnknown(offers) : []),
    ],
  };
  server.notChecked.push(
    ...limitsOf(configured, described.untried),
    ...trustIn(result.inlined.map(language.packageOf)),
  );
  if (handlers.length > 0 && !transports.some(({ listener }) => !listener || listener.reaches === "tools"))
    server.notChecked.push({ what: "How the server is reached", why: "no transport was seen being connected" });
  return { server, ...result };
}

/** Where only the start-up with unknown settings served, what needs no more than `baseline` is on offer by default. */
function asUnder(baseline: string[], handler: Handler): Handler {
  const isUsual =
    handler.listed &&
    !handler.name.startsWith(UNKNOWN_NAME) &&
    handler.settings.every((name) => baseline.includes(name));
  return isUsual ? { ...handler, conditional: false, settings: [] } : handler;
}

function* limitsOf({ m }: World, untried: number): Iterable<NotChecked> {
  if (m.settings.withoutFiles)
    yield { what: "What a config file can change", why: "start-up could not be followed with its contents unknown" };
  if (untried > 0)
    yield {
      what: `What ${untried} of the tools do under other settings`,
      why: "they were followed under the defaults only, to bound the work",
    };
}

function trustIn(inlined: string[]): NotChecked[] {
  const copies = [...new Set(inlined)].sort();
  if (copies.length === 0) return [];
  const more = copies.length > COPIES_NAMED ? ` and ${copies.length - COPIES_NAMED} more` : "";
  const what = `The bundled copies of ${copies.slice(0, COPIES_NAMED).join(", ")}${more}`;
  return [{ what, why: "they were taken to be the published libraries, and were not read" }];
}

function offersOf(world: World, recovers: boolean): Offers {
  const { m } = world;
  const offers = new Offers();
  if (recovers) enterRegistrars(world);
  gather(world, offers, () => m.registry.registrations);
  addListed(m, offers);
  return offers;
}

function addByShape(world: World, offers: Offers): void {
  const { m } = world;
  enterFactories(world);
  gather(world, offers, () => toolsByShape(m));
}

function gather({ m }: World, offers: Offers, find: () => Registration[]): void {
  const { stopped } = bounded(m, new Run("startup"), ALWAYS, LIMITS.startupSteps, () =>
    addRegistered(m, offers, find()),
  );
  if (stopped) offers.blindSpots.push({ what: "The list of tools", why: `it was cut short because ${stopped.why}` });
}

/** Another entry point that registers the very same handlers, at the same lines, only adds a way in. */
function alreadyDescribed(worlds: World[], offers: Offers[], earlier: readonly ServerMap[]) {
  // A list of definitions can be shared by two servers that answer the calls differently.
  if (worlds.some(({ m }) => m.registry.rawHandlers.some((raw) => raw.method === "tools/call"))) return undefined;
  const offered = offers.flatMap(({ all }) => [...all.values()]);
  const isAmong = (handlers: Handler[]) => (offer: Offer) => {
    const { file, line } = offer.site.source.locate(offer.site.at);
    return handlers.some(
      ({ kind, name, location }) =>
        kind === offer.kind && name === offer.name && location.file === file && location.line === line,
    );
  };
  const described = earlier.map(({ tools, resources, prompts }) => [...tools, ...resources, ...prompts]);
  const handlers = offered.length > 0 ? described.find((known) => offered.every(isAmong(known))) : undefined;
  return handlers && { handlers, untried: 0 };
}

function cutShort({ startup: { stopped } }: World, what: string): NotChecked[] {
  if (!stopped) return [];
  const { file, line } = stopped.site.source.locate(stopped.site.at);
  return [{ what, why: `it was cut short at ${file}:${line} because ${stopped.why}` }];
}

function otherwiseUnknown([usual, configured]: Offers[]): NotChecked[] {
  const fresh =
    configured?.blindSpots.filter((spot) => !usual?.blindSpots.some((other) => other.what === spot.what)) ?? [];
  return fresh.map(({ what, why }) => ({ what: `${what}, with other settings`, why }));
}

/** For a server that was seen to have no tool, which is no pass where such a library may add them. */
function toolsInLibraries(worlds: World[], language: Language): NotChecked[] {
  const [library] = librariesHandedTo(worlds).filter((module) => /mcp|tool/i.test(module));
  if (library === undefined) return [];
  const why = `none was found, and start-up calls ${language.packageOf(library)}, which was not followed`;
  return [{ what: "Its tools", why }];
}

function librariesHandedTo(worlds: World[]): string[] {
  const modules = worlds.flatMap(({ m }) => m.registry.dependencyCalls.map(({ external }) => external).reverse());
  const isLikely = ({ module, path }: (typeof modules)[number]) => Number(/mcp|server|tool/i.test(`${module} ${path}`));
  return [...new Set(modules.sort((left, right) => isLikely(right) - isLikely(left)).map(({ module }) => module))];
}
