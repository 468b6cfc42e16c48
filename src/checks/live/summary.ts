import { BAIT_VARIABLE, type LiveRecord, type LiveSummary, type Occasions } from "../../model/live.ts";
import type { NotChecked } from "../../model/package.ts";
import { perObject } from "../memo.ts";
import { counted, listed } from "../wording.ts";
import {
  destinationOf,
  eventsOf,
  isByServer,
  isChange,
  isHousekeeping,
  type Seen,
  shortPath,
  toolOf,
  USER_FILES,
} from "./seen.ts";

const MOST_ROWS = 200;
const MOST_REQUESTS = 10;
const LONGEST_TEXT = 200;
const DEVICES = /^\/(dev|proc|sys)\//;

/** The events by key, each group with when it was seen. An event with no key is left out. */
function grouped<Event extends Seen>(events: Event[], keyOf: (event: Event) => string | null) {
  const groups = new Map<string, [Event, ...Event[]]>();
  for (const event of events) {
    const key = keyOf(event);
    if (key === null) continue;
    if (groups.has(key)) groups.get(key)?.push(event);
    else if (groups.size < MOST_ROWS) groups.set(key, [event]);
  }
  return [...groups].map(([key, same]) => {
    const phases = [...new Set(same.map(({ phase }) => phase.kind))];
    const occasions: Occasions = { phases, tools: [...new Set(same.flatMap((event) => toolOf(event) ?? []))] };
    return { key: key.slice(0, LONGEST_TEXT), same, occasions };
  });
}

function hostAndPort(seen: Seen): string | null {
  const port = "port" in seen && seen.kind !== "listen" ? seen.port : null;
  const host = destinationOf(seen);
  return host && port !== null && port !== 80 && port !== 443 ? `${host}:${port}` : host;
}

function connectionsOf({ observations }: LiveRecord): LiveSummary["connections"] {
  const reached = new Set(observations.flatMap((seen) => (seen.kind === "lookup" ? [] : destinationOf(seen))));
  const telling = observations.filter((seen) => seen.kind !== "lookup" || !reached.has(seen.host));
  return grouped(telling, hostAndPort).map(({ key, same, occasions }) => {
    const requests = same.flatMap((seen) =>
      seen.kind === "request" ? `${seen.method} ${seen.path.split("?")[0]}` : [],
    );
    const carried = same.flatMap((seen) => ("carries" in seen ? seen.carries.map(({ name }) => name) : []));
    return {
      host: key,
      requests: [...new Set(requests)].slice(0, MOST_REQUESTS).map((it) => it.slice(0, LONGEST_TEXT)),
      carries: [...new Set(carried)].map((name) => (name === BAIT_VARIABLE ? "the whole environment" : name)),
      ...occasions,
    };
  });
}

function filesOf(live: LiveRecord): LiveSummary["files"] {
  const telling = eventsOf(live, "file").filter((seen) => {
    if (!isChange(seen))
      return seen.error === null && USER_FILES.test(seen.path) && (seen.decoy || isByServer(seen, live));
    const isInstalling = seen.phase.kind === "install" && !USER_FILES.test(seen.path);
    return !DEVICES.test(seen.path) && seen.error !== "EEXIST" && seen.error !== "ENOENT" && !isInstalling;
  });
  const accessOf = ({ access }: (typeof telling)[number]) => (access === "list" ? "read" : access);
  // Decoys and changes first, since only so many are kept.
  const weight = (seen: (typeof telling)[number]) =>
    seen.decoy ? 3 : Number(isChange(seen)) + Number(!isHousekeeping(seen.path, live));
  const ordered = telling.toSorted((a, b) => weight(b) - weight(a));
  return grouped(ordered, (seen) => `${accessOf(seen)} ${seen.error} ${seen.path}`).map(
    ({ same: [seen], occasions }) => ({
      path: shortPath(seen.path).slice(0, LONGEST_TEXT),
      access: accessOf(seen),
      error: seen.error,
      ...occasions,
    }),
  );
}

export const liveSummaryOf = perObject((live: LiveRecord): LiveSummary => {
  const { mode, failure, transport, listing, decoyVariables, authentication, notes, installMs, startUpMs, runMs } =
    live;
  const listeners = grouped(eventsOf(live, "listen"), ({ address, port }) => `${address} ${port}`);
  return {
    mode,
    failure,
    transport,
    protocolVersion: listing?.protocolVersion ?? null,
    tools: listing?.tools.map(({ name }) => `${name}`) ?? [],
    calls: live.calls.map(({ tool, outcome }) => ({ tool, outcome })),
    connections: connectionsOf(live),
    files: filesOf(live),
    programs: grouped(eventsOf(live, "program"), ({ argv }) => argv.join(" ")).map(({ key, occasions }) => ({
      command: key,
      ...occasions,
    })),
    listeners: listeners.map(({ same: [{ address, port }] }) => ({ address, port })),
    decoyVariables,
    authentication,
    notes,
    installMs,
    startUpMs,
    runMs,
  };
});

/** What a run could not show. */
export function unseenIn(live: LiveRecord | undefined): NotChecked[] {
  if (!live || live.mode === "remote") return [];
  const blind = (reason: string) => eventsOf(live, "blind").filter((seen) => seen.reason === reason);
  const hosts = [...blind("tls"), ...blind("protocol")].flatMap(({ host }) => host ?? []);
  const failed = live.calls.filter(({ outcome }) => outcome !== "answered").map(({ tool }) => tool);
  const gaps: [isGap: boolean, what: string, why: string][] = [
    [live.failure !== null, "What it does when it runs", "the live run failed"],
    [hosts.length > 0, `What it sends to ${listed(hosts)}`, "the sandbox's recorder could not read the connection"],
    [blind("overflow").length > 0, "Some of what it did in the sandbox", "it did more than is recorded"],
    [
      failed.length > 0,
      `What ${counted(failed.length, "tool")} would do with real data`,
      `the plain call of ${listed(failed)} did not succeed`,
    ],
  ];
  return [...gaps.flatMap(([isGap, what, why]) => (isGap ? { what, why } : [])), ...live.notChecked];
}
