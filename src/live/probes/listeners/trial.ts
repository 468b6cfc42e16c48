// Starts the server in each of its HTTP modes, inside the sandbox, and sends what a listener should refuse.
import { setTimeout as sleep } from "node:timers/promises";
import { placeOf } from "../../../checks/check.ts";
import { scopeOf } from "../../../checks/transport/binding.ts";
import { type Exposure, exposuresOf } from "../../../checks/transport/exposure.ts";
import type { ListenerOutcome, ListenerTrial } from "../../../model/confirmation.ts";
import type { ServerMap, Transport } from "../../../model/server-map.ts";
import type { Running, Sandbox } from "../../../sandbox/types.ts";
import { Client } from "../../client/client.ts";
import { StdioWire } from "../../client/stdio.ts";
import { withLastWords } from "../../last-words.ts";
import type { Settings } from "../../launch.ts";
import { addressesAt, endpointIn } from "../../ports.ts";
import type { Testbed } from "../../testbed.ts";
import { PROBE_LIMITS } from "../limits.ts";
import { type Access, tryAccess, tryOrigin } from "./access.ts";
import { asWords, modesOf } from "./modes.ts";
import { trySessions } from "./sessions.ts";
import type { WireKind } from "./visit.ts";

const LOOK_EVERY_MS = 50;
const MOST_PORTS = 2;

type Bound = ReturnType<Sandbox["listeners"]>[number];

/** A server that answers on stdio, or ends, was not put in its HTTP mode, and is not waited for. */
async function portsOf(box: Sandbox, running: Running, wire: StdioWire): Promise<Bound[]> {
  let deadline = performance.now() + PROBE_LIMITS.listenMs;
  const within = (ms: number) => {
    deadline = Math.min(deadline, performance.now() + ms);
  };
  new Client(wire).connect(PROBE_LIMITS.listenMs).then(
    () => within(PROBE_LIMITS.listenLateMs),
    () => {},
  );
  void running.ended.then(() => within(0));
  while (!box.listeners().length && performance.now() < deadline) await sleep(LOOK_EVERY_MS);
  return box.listeners().slice(0, MOST_PORTS);
}

function addressOf({ address, port }: Bound): ListenerOutcome {
  const isOpen = scopeOf(address) === "all";
  const detail = `It listened on ${address}, port ${port}${isOpen ? ", which is every interface" : ""}.`;
  return { test: "address", outcome: isOpen ? "accepted" : "refused", detail, exchanges: [] };
}

/** A check of the token may refuse every path alike, so a refusal counts only once no path lets a caller in. */
async function tryPort(box: Sandbox, addresses: string[], kinds: WireKind[]): Promise<ListenerOutcome[] | null> {
  const deadline = performance.now() + PROBE_LIMITS.listenMs;
  let closed: Access | null = null;
  for (const address of addresses) {
    for (const kind of kinds) {
      if (performance.now() > deadline) return null;
      const access = await tryAccess(endpointIn(box, address), kind);
      closed ??= access;
      if (!access?.open) continue;
      const origin = await tryOrigin(access.open, kind);
      return [...access.outcomes, origin, ...(kind === "sse" ? [] : await trySessions(access.open))];
    }
  }
  return closed?.outcomes ?? null;
}

/** A string says why nothing could be tried. */
async function tryMode(testbed: Testbed, mode: Settings, kinds: WireKind[]): Promise<ListenerOutcome[] | string> {
  const running = await testbed.spawn(mode);
  try {
    const wire = new StdioWire(running.stdin, running.stdout);
    const ports = await portsOf(testbed.box, running, wire);
    for (const bound of ports) {
      const outcomes = await tryPort(testbed.box, addressesAt(bound.port, running, wire), kinds);
      if (outcomes) return [addressOf(bound), ...outcomes];
    }
    return ports.length
      ? "No MCP endpoint was found on its port."
      : withLastWords("The server opened no port", running.lastWords());
  } finally {
    await running.stop();
  }
}

function kindsOf(transports: Transport[]): WireKind[] {
  const all = ["streamable-http", "sse"] as const;
  return all.filter((wire) => transports.some(({ kind }) => kind === wire || kind === "http"));
}

async function tryListener(testbed: Testbed, transports: Transport[], exposure?: Exposure): Promise<ListenerTrial> {
  const kinds = kindsOf(transports);
  // The finding is about a server that was given no token, but the sandbox gives a decoy for each that it reads.
  const optional =
    exposure?.credential.kind === "effective" ? [] : (exposure?.listener.guards.credential.enabledBy ?? []);
  const unset = Object.fromEntries(
    optional.filter((name) => testbed.launch.decoys.has(name)).map((name) => [name, ""]),
  );
  const madeUp = testbed.launch.optional.filter((name) => !(name in unset));
  const trial = { location: exposure?.listener.location ?? null, transport: transports[0]?.kind ?? null, madeUp };
  const failed = (failure: string, settings: string[] = []) => ({ ...trial, settings, failure, outcomes: [] });
  if (!kinds.length) return failed("A WebSocket listener is not probed.");

  let first: ListenerTrial | undefined;
  for (const mode of modesOf(transports).slice(0, PROBE_LIMITS.startsEachListener)) {
    const outcomes = await tryMode(testbed, { ...mode, env: { ...unset, ...mode.env } }, kinds);
    const settings = asWords(mode);
    if (typeof outcomes !== "string") return { ...trial, settings, failure: null, outcomes };
    first ??= failed(settings.length ? `With ${settings.join(" ")}: ${outcomes}` : outcomes, settings);
  }
  return first ?? failed("How to turn the listener on is not known. Give its setting with `--env` or after `--`.");
}

export async function tryListeners(testbed: Testbed, server: ServerMap): Promise<ListenerTrial[]> {
  const exposures = exposuresOf(server).filter(({ listener }) => listener.reaches !== "side-channel");
  const unread = server.transports.filter(({ kind, listener }) => kind !== "stdio" && !listener);
  if (!exposures.length) return unread.length ? [await tryListener(testbed, unread)] : [];
  // Routes of one socket and transport cannot be told apart from outside.
  const distinct = new Map(exposures.map((it) => [`${placeOf(it.listener.location)} ${it.transports[0]?.kind}`, it]));
  const trials: ListenerTrial[] = [];
  for (const exposure of [...distinct.values()].slice(0, PROBE_LIMITS.listeners))
    trials.push(await tryListener(testbed, exposure.transports, exposure));
  return trials;
}
