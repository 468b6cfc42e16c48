import { HOLE } from "../../model/evidence.ts";
import { type LiveRecord, PLAIN_HOST } from "../../model/live.ts";
import type { Effect } from "../../model/server-map.ts";
import {
  destinationOf,
  isByServer,
  isHousekeeping,
  programName,
  type Seen,
  shortPath,
  toolOf,
  USER_FILES,
} from "./seen.ts";

export type ObservedEffect = Omit<Effect, "location">;

const MOST_FOR_A_TOOL = 50;
/** Libraries run these to learn what kind of machine they are on. */
const ASKS_ABOUT_MACHINE = /^(uname|ldconfig|ldd|getconf|which|file|hostname|lsb_release|id|whoami|nproc|stty|tput)$/;

const effect = (kind: Effect["kind"], text: string, more?: Partial<Effect>): ObservedEffect => ({
  kind,
  api: "sandbox",
  text,
  traits: [],
  settings: [],
  variables: [],
  flows: [],
  ...more,
});

function effectOf(seen: Seen, live: LiveRecord): ObservedEffect | null {
  const host = destinationOf(seen);
  const origin = host === PLAIN_HOST || live.givenHosts.includes(host ?? "") ? HOLE : host;
  switch (seen.kind) {
    case "program": {
      const name = programName(seen.path);
      const isShell = /^(ba|da|z)?sh$/.test(name);
      const first = programName((isShell && seen.argv[2]?.trim().split(/\s/, 1)[0]) || name);
      if (!isByServer(seen, live) || ASKS_ABOUT_MACHINE.test(first)) return null;
      return effect(isShell ? "shell" : "process", name);
    }
    case "file": {
      if (!isByServer(seen, live) || seen.error !== null || isHousekeeping(seen.path, live)) return null;
      const action = seen.access === "list" ? "read" : seen.access;
      return action === "read" && !USER_FILES.test(seen.path) ? null : effect("file", shortPath(seen.path), { action });
    }
    case "request": {
      const variables = seen.carries.flatMap(({ kind, name }) => (kind === "variable" ? name : []));
      return effect("http", `${seen.scheme}://${origin}/`, { method: seen.method, variables });
    }
    case "connection":
      return seen.port === null || seen.port === 80 || seen.port === 443
        ? null
        : effect("service", `tcp://${origin}`, { api: `a service on port ${seen.port}` });
    case "blind":
      return host ? effect("http", `https://${origin}/`) : null;
    default:
      return null;
  }
}

/** By tool, each effect once. Its upkeep of logs and caches is left out. */
export function observedEffects(live: LiveRecord): Map<string, ObservedEffect[]> {
  const tools = new Map<string, Map<string, ObservedEffect>>();
  for (const seen of live.observations) {
    const tool = toolOf(seen);
    const found = tool === null ? null : effectOf(seen, live);
    if (tool === null || !found) continue;
    const own = tools.get(tool) ?? new Map<string, ObservedEffect>();
    if (own.size < MOST_FOR_A_TOOL || found.action !== "read") tools.set(tool, own.set(JSON.stringify(found), found));
  }
  return new Map([...tools].map(([tool, own]) => [tool, [...own.values()]]));
}
