// The review of one entry, beside the other servers of its client and with what to paste in its place.

import { passesVariablesOn } from "../../checks/config/unused-variable.ts";
import { isForClaudeCode, isPastHelp } from "../../checks/review/recommendations.ts";
import { withoutSecrets } from "../../checks/secrets.ts";
import { containerAdvice } from "../../clients/advice/container.ts";
import { correctedEntry } from "../../clients/advice/entry.ts";
import type { Setup } from "../../clients/configured.ts";
import { referencedNames } from "../../clients/references.ts";
import { isDistinctive } from "../../clients/secrets.ts";
import type { Peer } from "../../model/client-config.ts";
import type { Recommendation, Review } from "../../model/review.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { shown } from "../../util/messages.ts";
import type { Judge } from "../judge.ts";
import type { MappedPackage } from "../map-package.ts";
import type { Start } from "./code.ts";
import { unmentioned } from "./mentions.ts";

const MOST_PEERS = 100;

/** An entry's code, analysed and not yet judged. */
export interface Analysed {
  mapped: MappedPackage;
  server: ServerMap;
  start: Start;
  judge: Judge;
  durationMs: number;
}

/** Whether one model sees both. Of two entries with one name, a client starts only the nearer. */
function areTogether(a: Setup, b: Setup): boolean {
  const [one, other] = [a.entry, b.entry];
  const shareProject = !one.project || !other.project || one.project === other.project;
  return (
    a.config.client === b.config.client && one.name !== other.name && shareProject && !one.disabled && !other.disabled
  );
}

export async function judgeEntry(setup: Setup, own: Analysed, all: Map<Setup, Analysed>): Promise<Review> {
  const { mapped, start, judge, durationMs } = own;
  const { line, env, words } = setup.configured;
  const beside = (line?.alsoRuns ?? []).map((it) => ({
    what: shown(it),
    why: "the launch line may run it too",
  }));
  const fetched = (line?.downloads ?? [])
    .filter(({ helper }) => helper)
    .map(({ name }) => ({ what: shown(name), why: "it is fetched beside the server, and was not reviewed" }));
  const { blindSpots, notChecked, entry } = own.server;
  const server = {
    ...own.server,
    blindSpots: [...blindSpots, ...(entry === null ? [] : beside)],
    notChecked: [...notChecked, ...fetched],
  };
  const inLine = words.flatMap(({ text }) => referencedNames(text));
  const names = env.map(({ name }) => name).filter((name) => !inLine.includes(name));
  const peers = [...all].filter(([other]) => areTogether(setup, other)).slice(0, MOST_PEERS);
  const configured = {
    ...setup.configured,
    version: line?.code.kind === "package" ? mapped.source.package.version : null,
    unmentioned: passesVariablesOn(server) ? null : unmentioned(names, mapped.source, server),
    peers: peers.map(([other, { server }]) => peerOf(other, server)),
  };
  const review = await judge(mapped, server, performance.now() - durationMs, configured);

  const full = { ...setup, configured };
  const advice = isPastHelp(review.findings)
    ? []
    : [
        await correctedEntry(full, server, new Set(review.findings.map(({ rule }) => rule))),
        containerAdvice(full, server, mapped.source.package, start.command),
      ];
  const fits = (one: Recommendation) => setup.config.client.id === "claude-code" || !isForClaudeCode(one);
  const recommendations = [...advice.flatMap((it) => it ?? []), ...review.recommendations.filter(fits)];
  const secrets = setup.secrets.filter(({ grade, value }) => grade !== "hidden" && isDistinctive(value));
  return withoutSecrets(
    { ...review, recommendations },
    secrets.map(({ value }) => value),
  );
}

function peerOf({ configured: { name, runs, scope, location, filter } }: Setup, server: ServerMap): Peer {
  return { name, runs, scope, location, filter, server: server.entry === null ? null : server };
}
