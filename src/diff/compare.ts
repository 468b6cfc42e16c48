// Two snapshots of one server, and all that differs between them.
import { listed } from "../checks/wording.ts";
import { idOf } from "../lock/definitions.ts";
import { CHANGE_AREAS, type Change, type ChangeArea, type ServerDiff } from "../model/diff.ts";
import { HOLE } from "../model/evidence.ts";
import { LIST_NAMES } from "../model/live.ts";
import { type HandlerProfile, OWN_CODE } from "../model/profile.ts";
import { textAt } from "../util/json.ts";
import { capabilityChanges, type Pair, quoted } from "./capabilities.ts";
import { deedWords } from "./deeds.ts";
import { findingChanges } from "./findings.ts";
import { keyOf, type Snapshot } from "./snapshot.ts";
import { KIND_OF, wordChanges } from "./words.ts";

/** Those of the code, and those that only a listing shows where both sides have one. */
function handlersOf({ profile, listed }: Snapshot, withListing: boolean): Map<string, HandlerProfile> {
  const handlers = new Map(profile.handlers.map((it) => [keyOf(it), it]));
  if (!withListing || !listed) return handlers;
  const unseen = { does: [], optional: [], allSettings: false, unfollowed: [OWN_CODE], words: "" };
  for (const [key, handler] of handlers)
    if (handler.kind !== "resource") handlers.set(key, { ...handler, offered: false });
  // Resources are data, which comes and goes.
  for (const list of LIST_NAMES.filter((it) => it !== "resources")) {
    for (const definition of listed[list].filter((it) => idOf(list, it) !== HOLE)) {
      const named = { kind: KIND_OF[list], name: textAt(definition, "name") ?? "" };
      handlers.set(keyOf(named), { ...unseen, ...named, ...handlers.get(keyOf(named)), offered: true });
    }
  }
  return handlers;
}

function toolChange(handler: HandlerProfile, change: Change["change"], message: string, isSure = true): Change {
  const needsApproval = change === "added";
  return {
    area: isSure ? "tool" : "unsure",
    change,
    needsApproval,
    what: handler.kind,
    tools: [handler.name],
    message,
  };
}

function additionOf(handler: HandlerProfile, isSure: boolean): Change {
  const { kind, name, does, offered, unfollowed } = handler;
  const deeds = does.map((it) => deedWords(it));
  if (unfollowed.length > 0) deeds.push("runs code that was not followed");
  const lead = isSure ? `New ${kind} \`${name}\`` : `The ${kind} \`${name}\` was not seen before, and may be new`;
  const it = deeds.length > 0 ? ` It ${listed(deeds, 8)}.` : "";
  return toolChange(handler, "added", `${lead}${offered ? "" : " (off by default)"}.${it}`, isSure);
}

function handlerChanges(old: Snapshot, now: Snapshot): Change[] {
  const bothListed = old.listed !== null && now.listed !== null;
  const [before, after] = [handlersOf(old, bothListed), handlersOf(now, bothListed)];
  const changes: Change[] = [];
  const pairs: Pair[] = [];
  for (const [key, handler] of after) {
    const earlier = before.get(key);
    if (earlier) pairs.push([earlier, handler]);
    else changes.push(additionOf(handler, old.profile.complete || (bothListed && handler.offered)));
    if (earlier && earlier.offered !== handler.offered) {
      const words = `The ${handler.kind} \`${handler.name}\` is ${handler.offered ? "now" : "no longer"} offered.`;
      changes.push({ ...toolChange(handler, "changed", words), needsApproval: handler.offered });
    }
  }
  for (const [key, handler] of before) {
    const isSure = now.profile.complete || (bothListed && handler.offered);
    const words = `The ${handler.kind} \`${handler.name}\` ${isSure ? "is gone" : "is no longer seen"}.`;
    if (!after.has(key)) changes.push(toolChange(handler, "removed", words, isSure));
  }
  return [...changes, ...(isSameCode(old, now) ? [] : capabilityChanges(old, now, pairs))];
}

function setChanges(area: ChangeArea, noun: string, before: string[], after: string[]): Change[] {
  const change = (what: string, isAdded: boolean): Change => ({
    area,
    change: isAdded ? "added" : "removed",
    needsApproval: isAdded,
    what,
    tools: [],
    message: `${isAdded ? "New" : "Removed"} ${noun}: ${area === "listener" ? what : `\`${what}\``}.`,
  });
  const [had, has] = [new Set(before), new Set(after)];
  return [
    ...after.filter((it) => !had.has(it)).map((it) => change(it, true)),
    ...before.filter((it) => !has.has(it)).map((it) => change(it, false)),
  ];
}

/** The same listener, moved to loopback or made an option. */
function narrows(earlier: string, now: string): boolean {
  const optional = (listener: string) => listener.replace("by default", "as an option");
  const local = earlier.replace(/^(\S+).*( by default| as an option)$/, "$1 on loopback$2");
  return [local, optional(local), optional(earlier)].includes(now);
}

function serverChanges({ profile: old }: Snapshot, { profile: now }: Snapshot): Change[] {
  const changes = [
    ...setChanges("variable", "environment variable", old.variables, now.variables),
    ...setChanges("listener", "listener", old.listeners, now.listeners).map((it) => ({
      ...it,
      needsApproval: it.needsApproval && !old.listeners.some((earlier) => narrows(earlier, it.what)),
    })),
    ...setChanges("install-script", "install script", old.installScripts, now.installScripts),
    ...setChanges("dependency", "dependency", old.dependencies, now.dependencies),
  ];
  if (!old.publisher || !now.publisher || old.publisher === now.publisher) return changes;
  const message = `Published by \`${now.publisher}\`, and before by \`${old.publisher}\`.`;
  return [
    ...changes,
    { area: "publisher", change: "changed", needsApproval: true, what: now.publisher, tools: [], message },
  ];
}

/** What differs then comes from settings or from a newer mcpassay, and not from the code. */
const isSameCode = ({ side: old }: Snapshot, { side: now }: Snapshot) => old.hash !== null && old.hash === now.hash;

function doubtsOf(old: Snapshot, now: Snapshot): string[] {
  if (isSameCode(old, now)) return [];
  if (now.side.hash === null) return now.listed ? [] : ["It has no code to read, and was not listed."];
  return now.profile.complete && now.side.verdict !== "inconclusive"
    ? []
    : ["The review of the new version could not follow all of it, so changes may have been missed."];
}

function notesOf(old: Snapshot, now: Snapshot): string[] {
  if (isSameCode(old, now)) return [];
  const partly = now.profile.handlers.filter(({ unfollowed }) => unfollowed.length > 0).map(({ name }) => name);
  const [a, b] = [old.profile.reviewer, now.profile.reviewer];
  const isPackage = old.side.version !== null && now.side.version !== null;
  return [
    partly.length > 0 && `What ${quoted(partly)} may do inside code that was not followed.`,
    isPackage && !(old.profile.publisher && now.profile.publisher) && "The publishers, which no registry named.",
    a !== b && `The two were read by mcpassay ${a} and ${b}, which may see different things in the same code.`,
  ].filter((it) => it !== false);
}

export function inOrder(changes: Change[]): Change[] {
  const rank = ({ area, needsApproval }: Change) => CHANGE_AREAS.indexOf(area) * 2 + Number(!needsApproval);
  return changes.toSorted((a, b) => rank(a) - rank(b));
}

export function compare(old: Snapshot, now: Snapshot): ServerDiff {
  const isSame = isSameCode(old, now);
  const wasListed = old.listed !== null && now.listed !== null;
  const changes = [
    ...(isSame && !wasListed ? [] : [...handlerChanges(old, now), ...wordChanges(old, now)]),
    ...(isSame ? [] : [...findingChanges(old, now), ...serverChanges(old, now)]),
  ];
  return {
    name: old.side.from === "lock" ? old.name : now.name,
    old: old.side,
    new: now.side,
    changes: inOrder(changes),
    doubts: doubtsOf(old, now),
    notes: notesOf(old, now),
  };
}
