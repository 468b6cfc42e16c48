// One side of a comparison, from a review or from the lock.
import { handlersOf } from "../checks/check.ts";
import { printable } from "../checks/secrets.ts";
import { byText, canonicalJson, sortedSet } from "../lock/canonical.ts";
import { canonicalDefinitions } from "../lock/definitions.ts";
import type { Side } from "../model/diff.ts";
import type { Location } from "../model/evidence.ts";
import type { Definition, Definitions, LockedServer } from "../model/lock.ts";
import { type Deed, type HandlerProfile, OWN_CODE, type Profile, type ProfileFinding } from "../model/profile.ts";
import type { ServerSummary, TransportSummary } from "../model/review.ts";
import { type Handler, hasHandlers, type ServerMap } from "../model/server-map.ts";
import { isUnknown } from "../model/supply.ts";
import { VERSION } from "../model/version.ts";
import type { Examined } from "../review/examined.ts";
import { sha256 } from "../util/sha256.ts";
import { deedsOf, type Sighting } from "./deeds.ts";

export interface Snapshot {
  name: string;
  side: Side;
  profile: Profile;
  /** As the code has them. The lock keeps only their hashes. */
  declared: Definitions | null;
  /** As they went over the wire. */
  listed: Definitions | null;
  /** As the lock has them, from a listing or not. */
  pinned: Definitions | null;
  /** By `keyOf` a handler, or `START_UP`. The lock keeps no places. */
  sightings: Map<string, Map<Deed, Sighting>>;
  places: Map<ProfileFinding, Location>;
}

export const START_UP = "start-up";
export const keyOf = ({ kind, name }: Pick<Handler, "kind" | "name">): string => `${kind} ${name}`;

/** What every program may read, and what a bundler brings in with its libraries. */
const AMBIENT =
  /^(PATH|PATHEXT|HOME|USER(NAME|PROFILE)?|(LOCAL)?APPDATA|TMP(DIR)?|TEMP|SHELL|COMSPEC|LANG|LC_\w+|TZ|TERM\w*|COLORTERM|CI|NODE_(ENV|DEBUG)|DEBUG(_\w+)?|(NO|FORCE)_COLOR|XDG_\w+|WS_NO_\w+|\(any\))$/i;

const hashOf = (value: unknown) => sha256(canonicalJson(value)).slice(0, 16);

function definitionOf({ name, title, description, inputSchema, annotations, uri }: Handler): Definition {
  const address: Definition = uri === undefined ? {} : uri.includes("{") ? { uriTemplate: uri } : { uri };
  return { name, ...address, title, description, inputSchema, annotations };
}

/** A part of a text that the code does not settle is an ellipsis, and secrets are masked. */
export function declaredBy({ code }: Examined): Definitions {
  const shown = (handlers: Handler[]) => printable(handlers.filter(({ listed }) => listed).map(definitionOf));
  const resources = shown(code.resources);
  return canonicalDefinitions({
    instructions: printable(code.instructions),
    tools: shown(code.tools),
    prompts: shown(code.prompts),
    resources,
    resourceTemplates: resources,
  });
}

function unfollowedBy({ gaps, otherLibraries = [], coverage }: Handler): string[] {
  const lost = gaps
    .filter(({ kind }) => kind !== "settings")
    .map(({ kind, library }) => (kind === "dependency" && library) || OWN_CODE);
  return sortedSet([...lost, ...otherLibraries, ...(coverage === "unanalysed" ? [OWN_CODE] : [])]);
}

function listenerWords({ kind, binding, conditional }: TransportSummary): string[] {
  if (!binding) return [];
  const places = { loopback: " on loopback", all: " on all interfaces", address: ` on ${binding.host}`, unknown: "" };
  return [`${kind}${places[binding.scope]} ${conditional ? "as an option" : "by default"}`];
}

function handlerProfiles(code: ServerMap, sightings: Snapshot["sightings"]): HandlerProfile[] {
  const handlers = handlersOf(code);
  const triedSettings = !code.notChecked.some(({ what }) => /other settings|a config file/.test(what));
  const namesakes = new Map<string, Handler[]>();
  for (const handler of handlers) namesakes.set(keyOf(handler), [...(namesakes.get(keyOf(handler)) ?? []), handler]);
  return [...namesakes]
    .sort(([a], [b]) => byText(a, b))
    .map(([key, all]) => {
      const deeds = new Map(all.flatMap(({ effects, conduct }) => [...deedsOf(effects, conduct)]));
      sightings.set(key, deeds);
      const { kind, name } = all[0] as Handler;
      return {
        kind,
        name,
        offered: all.some(({ conditional }) => !conditional),
        does: sortedSet(deeds.keys()),
        optional: sortedSet([...deeds].flatMap(([deed, { settings }]) => (settings.length > 0 ? deed : []))),
        allSettings: triedSettings && !all.some(({ gaps }) => gaps.some((gap) => gap.kind === "settings")),
        unfollowed: sortedSet(all.flatMap(unfollowedBy)),
        words: hashOf(all.map(definitionOf)),
      };
    });
}

const variablesOf = ({ environment }: ServerSummary) =>
  sortedSet(environment.map(({ name }) => name).filter((name) => !AMBIENT.test(name)));

/** `hash` is that of the code, without a lock that lies inside it. */
export function snapshotOf(examined: Examined, hash: string | null): Snapshot {
  const { review, code, supply, live } = examined;
  const startUp = deedsOf(code.startupEffects, code.conduct);
  const sightings = new Map([[START_UP, startUp]]);
  const places = new Map<ProfileFinding, Location>();
  for (const finding of review.findings) {
    const { rule, title, severity, confidence, advertised, tools, parameters, message } = finding;
    if (severity !== "info" && !rule.startsWith("config/"))
      places.set({ rule, title, severity, confidence, advertised, tools, parameters, message }, finding.location);
  }
  const scripts = supply?.installScripts.filter(({ owner }) => owner === null) ?? [];
  const release = supply && !isUnknown(supply.release) ? supply.release : null;
  const seen = printable({
    reviewer: VERSION,
    complete: code.blindSpots.length === 0 && hasHandlers(code),
    instructions: code.instructions === null ? null : hashOf(code.instructions),
    handlers: handlerProfiles(code, sightings),
    startUp: sortedSet(startUp.keys()),
    variables: variablesOf(review.server),
    listeners: sortedSet(review.server.transports.flatMap(listenerWords)),
    installScripts: sortedSet(scripts.map(({ hook, command }) => `${hook}: ${command}`)),
    dependencies: sortedSet(
      supply?.declared.map(({ name, from, wanted }) => (from === "registry" ? name : `${name} from ${wanted}`)) ?? [],
    ),
    publisher: release?.publisher ?? null,
  });
  return {
    name: review.subject.name,
    side: { from: "target", version: review.subject.version, hash, verdict: review.verdict },
    profile: { ...seen, findings: [...places.keys()] },
    declared: declaredBy(examined),
    listed: live?.listing ? canonicalDefinitions(live.listing) : null,
    pinned: null,
    sightings,
    places,
  };
}

export function snapshotOfLock({ name, code, verdict, profile, definitions, unpinned }: LockedServer): Snapshot {
  return {
    name,
    side: { from: "lock", version: code.version, hash: code.hash, verdict },
    profile,
    declared: null,
    listed: unpinned.some((part) => part !== "resources") ? null : definitions,
    pinned: definitions,
    sightings: new Map(),
    places: new Map(),
  };
}
