// The hosts that a server needs.
import { handlersOf } from "../../checks/check.ts";
import { hostOf, libraryOf, runsOnHost, usesNetwork } from "../../checks/effects.ts";
import { namesCredential } from "../../checks/secrets.ts";
import type { Launch } from "../../model/package.ts";
import type { Effect } from "../../model/server-map.ts";
import type { Examined } from "../../review/examined.ts";
import { sortedSet } from "../canonical.ts";
import { valuesOf } from "../launch.ts";
import { isHost } from "../policy/read.ts";
import { HABITS } from "./habits.ts";

const DEFAULT_PORTS: Record<string, number> = {
  postgres: 5432,
  postgresql: 5432,
  mysql: 3306,
  mongodb: 27017,
  redis: 6379,
  rediss: 6379,
  bolt: 7687,
  neo4j: 7687,
};

function hostOfUrl(text: string): string[] {
  const [, scheme = "", host = "", port] =
    /^([a-z][a-z\d]*)[\w+]*:\/\/(?:[^/]*@)?([\w.-]+|\[[\da-f:]+\])(?::(\d+))?(?:[/?#]|$)/i.exec(text) ?? [];
  const known = port ?? (Object.hasOwn(DEFAULT_PORTS, scheme) ? DEFAULT_PORTS[scheme] : undefined);
  return host ? [known && !/^(80|443)$/.test(`${known}`) ? `${host}:${known}` : host] : [];
}

/** The code may not grant itself an address in a private network. The user's launch can. */
const isPublicName = (host: string) => /\.[a-z][a-z-]*$/.test(host) && !/\.(internal|local|localhost|lan)$/.test(host);

export function sandboxHosts({ code, launch, review }: Examined, effects: Effect[], habitual: string[]): string[] {
  const given = valuesOf(launch).flatMap(hostOfUrl);
  const fixed = effects.flatMap((effect) => {
    const host = hostOf(effect);
    return host && isPublicName(host) ? (hostOfUrl(effect.text)[0] ?? host) : [];
  });
  const isExplained = (it: Effect) => HABITS.some(({ of, hosts }) => hosts && of.test(libraryOf(it)));
  const isUnnamed = (it: Effect) => usesNetwork(it) && !hostOf(it) && !isExplained(it) && it.settings.length === 0;
  const fetches = (it: Effect) => runsOnHost(it) && /\bgit\b.* (clone|fetch|pull|push)\b/.test(it.text.slice(0, 200));
  const isUnfollowed = handlersOf(code).some(({ coverage }) => coverage !== "complete");
  const hasCredential = review.server.credentials.length > 0 || Object.keys(launch.env).some(namesCredential);
  const isOpen =
    code.blindSpots.length > 0 ||
    effects.some((it) => isUnnamed(it) || fetches(it)) ||
    (isUnfollowed && hasCredential && given.length + fixed.length + habitual.length === 0);
  const hosts = [...given, ...fixed, ...habitual, ...(isOpen ? ["*"] : [])];
  return sortedSet(hosts.map((it) => it.toLowerCase()).filter(isHost));
}

/** For a server with a URL argument. */
export const argumentHosts = (launch: Launch): string[] =>
  sortedSet(["*", ...valuesOf(launch).flatMap(hostOfUrl)].filter(isHost));
