// What the `live/` rules share: telling a server's own business from what concerns the user.
import type { LiveRecord } from "../../model/live.ts";
import type { FileEvent, Phase, Observation as Seen } from "../../model/observation.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { handlersOf, type Observation } from "../check.ts";
import { perObject } from "../memo.ts";

export type { Seen };

const HOME = /^\/home\/user(?=\/|$)/;
/** Its reading of the system and of its own package says nothing. */
export const USER_FILES = /^\/(home|workspace|srv)(\/|$)/;

export const shortPath = (path: string): string => path.replace(HOME, "~");
export const programName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export function eventsOf<Kind extends Seen["kind"]>(live: LiveRecord | undefined, kind: Kind) {
  return (live?.observations ?? []).filter((seen): seen is Extract<Seen, { kind: Kind }> => seen.kind === kind);
}

export const toolOf = ({ phase }: { phase: Phase }): string | null => (phase.kind === "call" ? phase.tool : null);

/** The host that an event tries to reach, by name where there is one. */
export function destinationOf(seen: Seen): string | null {
  if (seen.kind === "request" || seen.kind === "lookup" || seen.kind === "blind") return seen.host;
  return seen.kind === "connection" ? (seen.host ?? seen.address) : null;
}

export const isChange = ({ access }: FileEvent): boolean => access === "write" || access === "delete";

const SCRATCH = /^\/(tmp|var\/(tmp|log|cache)|dev|proc|sys|run)(\/|$)/;
const OWN_STATE =
  /\/(\.[^/]+|__pycache__|node_modules|[^/]*(cache|logs?|te?mp))(\/|$)|\.(log|lock|pid|tmp|pyc|db|sqlite3?|duckdb)(-\w+|\.\d+)?$/i;

/** A log, a cache, a temporary file, its own settings or something beside its code. */
export function isHousekeeping(path: string, { folder }: LiveRecord): boolean {
  return SCRATCH.test(path) || OWN_STATE.test(path) || `${path}/`.startsWith(`${folder}/`);
}

const launchedPrograms = perObject(
  (live: LiveRecord) =>
    new Set(eventsOf(live, "program").flatMap((it) => (it.phase.kind === "start-up" ? it.path : []))),
);

/** Done by the server, which may be a program that its launcher started, and not by one that a tool ran. */
export function isByServer({ by }: { by: string | null }, live: LiveRecord): boolean {
  return by === null || launchedPrograms(live).has(by);
}

/** Opens a sentence in the past tense. */
export function doerIn({ phase }: { phase: Phase }): string {
  if (phase.kind === "call") return phase.tool;
  return { install: "An install script", "start-up": "While starting, it", idle: "Between calls, it" }[phase.kind];
}

/** The fields of a finding that say when something was seen. `detail` is the event itself. */
export function sighted(seen: { phase: Phase }, server: ServerMap, live: LiveRecord, detail: string) {
  const name = toolOf(seen);
  const tool = server.tools.find((it) => it.name === name);
  const call = live.calls.find((it) => it.tool === name);
  const file = server.entry ?? handlersOf(server)[0]?.location.file ?? ".";
  return {
    confidence: "high",
    handlers: tool ? [tool] : [],
    location: tool?.location ?? { file, line: 1, column: 1 },
    trace: [],
    confirmation: { status: "confirmed", detail, probes: 0, exchanges: call ? [call.exchange] : [] },
  } satisfies Partial<Observation>;
}
