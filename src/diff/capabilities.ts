// What each tool can now do, and no longer does. A change is stated only where the other side was followed far enough.
import { listed, withSettings } from "../checks/wording.ts";
import type { Change } from "../model/diff.ts";
import { type Deed, type HandlerProfile, OWN_CODE, type Profile } from "../model/profile.ts";
import { deedWords, partsOf, type Sighting } from "./deeds.ts";
import { keyOf, type Snapshot, START_UP } from "./snapshot.ts";

export type Pair = [before: HandlerProfile, after: HandlerProfile];
type Conduct = Pick<HandlerProfile, "does" | "optional" | "allSettings" | "unfollowed">;

export const quoted = (names: string[], limit = 3): string =>
  listed(
    names.map((name) => `\`${name}\``),
    limit,
  );

/** What `deed` would be seen as where the code does not show what it is done to. */
function vaguerThan(deed: Deed): Deed | null {
  const [kind, object] = partsOf(deed);
  if (kind === "sends" && object.includes(" to ")) return `sends ${object.split(" to ")[0]}`;
  return object && (kind === "host" || kind === "program") ? kind : null;
}

/** The secret that a deed gives away, and the host that gets it. */
function secretOf(deed: Deed): (string | undefined)[] {
  const [kind, object] = partsOf(deed);
  return kind === "sends" || kind === "returns" ? object.split(" to ") : [];
}

/** A value can be lost sight of with no gap to show for it. One that is read and never seen again may have been. */
function mayHaveLost(deed: Deed, other: Conduct, { variables, handlers }: Profile): boolean {
  const [secret, host] = secretOf(deed);
  if (!secret || !variables.includes(secret)) return false;
  if (host && !other.does.includes(`host ${host}`) && !other.does.includes("host")) return false;
  return !handlers.some(({ does }) => does.some((it) => secretOf(it)[0] === secret));
}

/** Whether `other`, a part of `server`, lacks a deed of `own`. Null where it does the same, as far as can be told. */
function lacks(deed: Deed, own: Conduct, other: Conduct, server: Profile): "surely" | "maybe" | null {
  const covers = (it: Deed) => it === deed || vaguerThan(it) === deed || (it === "any-sql" && deed.startsWith("sql-"));
  if (other.does.some(covers)) return null;
  const vaguer = vaguerThan(deed);
  if (vaguer && other.does.includes(vaguer) && !own.does.includes(vaguer)) return "maybe";
  // Under other settings, code that tools share is not followed for each of them.
  const isShared = server.handlers.some(({ optional }) => optional.includes(deed));
  if (own.optional.includes(deed) && (!other.allSettings || isShared)) return "maybe";
  if (mayHaveLost(deed, other, server)) return "maybe";
  // A library that both sides use cannot be where the deed went.
  return other.unfollowed.every((it) => it !== OWN_CODE && own.unfollowed.includes(it)) ? "surely" : "maybe";
}

interface Group {
  deed: Deed;
  isGain: boolean;
  isSure: boolean;
  tools: string[];
  sighting: Sighting | undefined;
}

function changeOf({ deed, isGain, isSure, tools, sighting }: Group): Change {
  const isPlural = tools.length > 1;
  const who = tools.length > 0 ? quoted(tools) : "start-up";
  const does = deedWords(deed, isPlural);
  const condition = sighting?.settings.length ? ` (${withSettings(sighting.settings).replace("With", "with")})` : "";
  const unsure = isGain
    ? `${who} ${does}${condition}, which was not seen before, but the old code was not followed far enough to call it new`
    : `${who} may no longer ${deedWords(deed, true)}: the new code was not followed far enough to tell`;
  return {
    area: isSure ? "capability" : "unsure",
    change: isGain ? "added" : "removed",
    needsApproval: isGain,
    what: deed,
    tools,
    message: `${isSure ? `${who} ${isGain ? "now" : "no longer"} ${does}${condition}` : unsure}.`,
    ...(sighting && { location: sighting.location }),
  };
}

/** `pairs` are the handlers that both sides have. */
export function capabilityChanges(old: Snapshot, now: Snapshot, pairs: Pair[]): Change[] {
  const groups = new Map<string, Group>();
  const compare = (before: Conduct, after: Conduct, key: string, tool: string | null) => {
    for (const [own, other] of [
      [after, before],
      [before, after],
    ] as const) {
      const isGain = own === after;
      for (const deed of own.does) {
        const lack = lacks(deed, own, other, (isGain ? old : now).profile);
        if (!lack) continue;
        const sighting = isGain ? now.sightings.get(key)?.get(deed) : undefined;
        const id = JSON.stringify([deed, isGain, lack, tool === null, sighting?.settings]);
        const group = groups.get(id) ?? { deed, isGain, isSure: lack === "surely", tools: [], sighting };
        if (tool !== null) group.tools.push(tool);
        groups.set(id, group);
      }
    }
  };
  for (const [before, after] of pairs) compare(before, after, keyOf(after), after.name);
  compare(startUpOf(old), startUpOf(now), START_UP, null);
  const changes = [...groups.values()].map(changeOf);
  return [...changes, ...switchedOn(pairs), ...unfollowedChanges(pairs)];
}

/** Nearly every server reads its own manifest or settings as it starts, unless a bundler has put them in the code. */
function startUpOf({ profile }: Snapshot): Conduct {
  const does = profile.startUp.filter((it) => it !== "file-read" && it !== "file-list");
  return { does, optional: [], allSettings: true, unfollowed: profile.complete ? [] : [OWN_CODE] };
}

/** The tools that have each of the things that `pick` finds. */
function toolsWith<Thing>(
  pairs: Pair[],
  pick: (before: HandlerProfile, after: HandlerProfile) => Thing[],
): [Thing, string[]][] {
  const tools = new Map<Thing, string[]>();
  for (const [before, after] of pairs)
    for (const thing of pick(before, after)) tools.set(thing, [...(tools.get(thing) ?? []), after.name]);
  return [...tools];
}

function switchedOn(pairs: Pair[]): Change[] {
  const isOn = (deed: Deed, { does, optional, offered }: HandlerProfile) =>
    offered && does.includes(deed) && !optional.includes(deed);
  return toolsWith(pairs, (before, after) => before.optional.filter((it) => before.offered && isOn(it, after))).map(
    ([what, tools]) => ({
      area: "capability",
      change: "changed",
      needsApproval: true,
      what,
      tools,
      message: `${quoted(tools)} now ${deedWords(what, tools.length > 1)} by default, which took a setting before.`,
    }),
  );
}

/** Code that could be read before and cannot now may hide anything. */
function unfollowedChanges(pairs: Pair[]): Change[] {
  return toolsWith(pairs, (before, after) => after.unfollowed.filter((it) => !before.unfollowed.includes(it))).map(
    ([what, names]) => ({
      area: "unsure",
      change: "added",
      needsApproval: false,
      what,
      tools: names,
      message: `${quoted(names)} now ${names.length > 1 ? "go" : "goes"} into ${what === OWN_CODE ? "code of the package" : what}, which was not followed.`,
    }),
  );
}
