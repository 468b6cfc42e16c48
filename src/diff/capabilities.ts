// What each tool can now do, and no longer does. A change is stated only where the other side was followed far enough.
import { listed, withSettings } from "../checks/wording.ts";
import type { Change } from "../model/diff.ts";
import { type Deed, type HandlerProfile, OWN_CODE } from "../model/profile.ts";
import { deedWords, partsOf, type Sighting } from "./deeds.ts";
import { keyOf, type Snapshot, START_UP } from "./profile.ts";

type Conduct = Pick<HandlerProfile, "does" | "unfollowed">;

export const quoted = (names: string[], limit = 3): string =>
  listed(
    names.map((name) => `\`${name}\``),
    limit,
  );

/** The deeds that `deed` could be, where the code does not show what they are done to. */
function vaguerThan(deed: Deed): Deed[] {
  const [kind, object] = partsOf(deed);
  if (kind === "sends" && object.includes(" to ")) return [`sends ${object.split(" to ")[0]}`];
  if (/^sql-/.test(kind)) return ["any-sql"];
  return object && (kind === "host" || kind === "program") ? [kind] : [];
}

/** Whether `other` lacks a deed of `own`. Null where it does the same, as far as can be told. */
function lacks(deed: Deed, own: Conduct, other: Conduct): "surely" | "maybe" | null {
  if (other.does.includes(deed) || other.does.some((it) => vaguerThan(it).includes(deed) && deed !== "any-sql"))
    return null;
  if (vaguerThan(deed).some((it) => other.does.includes(it) && !own.does.includes(it))) return "maybe";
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
export function capabilityChanges(old: Snapshot, now: Snapshot, pairs: [HandlerProfile, HandlerProfile][]): Change[] {
  const groups = new Map<string, Group>();
  const compare = (before: Conduct, after: Conduct, key: string, tool: string | null) => {
    for (const [own, other] of [
      [after, before],
      [before, after],
    ] as const) {
      const isGain = own === after;
      for (const deed of own.does) {
        const lack = lacks(deed, own, other);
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
  return [...changes, ...unfollowedChanges(pairs)];
}

/** Nearly every server reads its own manifest or settings as it starts, unless a bundler has put them in the code. */
function startUpOf({ profile }: Snapshot): Conduct {
  return { does: profile.startUp.filter((it) => it !== "file-read"), unfollowed: profile.complete ? [] : [OWN_CODE] };
}

/** Code that could be read before and cannot now may hide anything. */
function unfollowedChanges(pairs: [HandlerProfile, HandlerProfile][]): Change[] {
  const tools = new Map<string, string[]>();
  for (const [before, after] of pairs) {
    for (const it of after.unfollowed.filter((library) => !before.unfollowed.includes(library)))
      tools.set(it, [...(tools.get(it) ?? []), after.name]);
  }
  return [...tools].map(([what, names]) => ({
    area: "unsure",
    change: "added",
    needsApproval: false,
    what,
    tools: names,
    message: `${quoted(names)} now ${names.length > 1 ? "go" : "goes"} into ${what === OWN_CODE ? "code of the package" : what}, which was not followed.`,
  }));
}
