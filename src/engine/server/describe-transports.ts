// The ways in to a server, and what a request has to pass on each.
import type { Site } from "../../ir/source-file.ts";
import type { Guard } from "../../libraries/define.ts";
import type { Cases, Fact } from "../../model/evidence.ts";
import type { Listener, RequestGuard, Transport } from "../../model/server-map.ts";
import { type Cond, NEVER, not } from "../core/conditions.ts";
import type { Machine } from "../core/machine.ts";
import { type Mark, marksOf } from "../core/marks.ts";
import { anyOf } from "../core/merge.ts";
import { isNullish } from "../core/values.ts";
import { casesOf, casesWithSettings, factsOf } from "./cases.ts";
import type { Worlds } from "./demands.ts";
import { describeConduct, runsOf } from "./describe-conduct.ts";
import { traceStep } from "./describe-effects.ts";
import { refusesOtherMachines } from "./peers.ts";
import type { Socket } from "./registry.ts";
import { isAbout } from "./request.ts";
import type { Run } from "./run.ts";
import { telling } from "./settings.ts";
import { serving, type World } from "./startup.ts";
import { SHARED_SOCKET } from "./web-roles.ts";

const keyOf = ({ source, at }: Site) => `${source.file}:${at}`;

const settingOf = ({ chain: { source } }: Mark) => (/^(env|flag)$/.test(source.kind) ? [source.name] : []);

export function describeTransports({ usual, configured, baseline }: Worlds, networked: World[]): Transport[] {
  const transports = new Map<string, Transport>();
  for (const world of [usual, ...networked, configured]) {
    const { m } = world;
    const add = (key: string, kind: Transport["kind"], site: Site, when: Cond, listener?: () => Listener): void => {
      if (transports.has(key)) return;
      const given = [...m.settings.supplied].filter((name) => !usual.m.settings.supplied.has(name));
      const settings = [...given, ...m.settings.nearestDefault(m, when).settings];
      // Without a start-up under the defaults, nothing is sure enough to call a listener the default.
      transports.set(key, {
        kind,
        location: site.source.locate(site.at),
        conditional:
          (kind !== "stdio" && isInsteadOfStdio(m, when)) ||
          (world !== usual && !(baseline && kind === "stdio" && settings.every((name) => baseline.includes(name)))),
        settings: telling(settings.filter((name) => !baseline?.includes(name))),
        listener: listener?.(),
      });
    };
    for (const { kind, site, when } of m.registry.served) add(kind, kind, site, when);
    for (const [socket, run] of world.requests) {
      const kinds = new Set(run.reaches.map((reach) => reach.kind));
      // A listener that refuses everything until it is given its token is judged with the token.
      const opensLater =
        world !== configured &&
        [...configured.requests].some(
          ([twin, { reaches }]) => keyOf(twin.site) === keyOf(socket.site) && reaches.length > 0,
        );
      if (kinds.size === 0 && opensLater) continue;
      const made = () => describeListener(world, socket, run, { usual, configured });
      const known = [...transports.keys()].some((key) => key.startsWith(`${keyOf(socket.site)} `));
      if (kinds.size === 0 && !known)
        add(`${keyOf(socket.site)} http`, socket.websocket ? "websocket" : "http", socket.site, socket.when, made);
      // A transport that was fetched from a store of sessions is one of those that were put there.
      if (kinds.size > 1) kinds.delete("http");
      for (const kind of kinds) {
        const when = anyOf(
          m,
          run.reaches.filter((reach) => reach.kind === kind),
        );
        add(
          `${keyOf(socket.site)} ${kind}`,
          socket.websocket ? "websocket" : kind,
          socket.site,
          m.logic.and(when, socket.when) || when,
          made,
        );
      }
    }
  }
  return [...transports.values()];
}

/** Where something that is not known picks between the two, the default is the one that a client starts. */
function isInsteadOfStdio(m: Machine, when: Cond): boolean {
  const local = m.registry.served.filter(({ kind }) => kind === "stdio");
  return local.length > 0 && !m.logic.intersects(when, anyOf(m, local));
}

function describeListener(
  world: World,
  socket: Socket,
  run: Run,
  worlds: Pick<Worlds, "usual" | "configured">,
): Listener {
  const { configured } = worlds;
  const { m } = world;
  const reached = run.reaches.length > 0 ? anyOf(m, run.reaches) : socket.when;
  const usual = atOwnAddress(m, socket, m.logic.and(reached, m.settings.nearestDefault(m, reached).only) || reached);
  const twins = [...configured.requests].filter(([other]) => keyOf(other.site) === keyOf(socket.site));
  const anyhow = anyOf(
    configured.m,
    twins.flatMap(([, twin]) => twin.reaches),
  );
  const guard = (name: Guard): RequestGuard => {
    const cases = casesOf(m, usual, (source) => isAbout(name, source));
    const more = casesWithSettings(configured.m, anyhow, cases, (source) => isAbout(name, source));
    return {
      cases: name === "credential" ? withDemand(m, usual, cases) : cases,
      enabledBy: more?.settings ?? [],
      uncertain: uncertainTest(m, usual, name, cases),
    };
  };
  const owner =
    socket.host === SHARED_SOCKET ? ([...world.requests.keys()].find((other) => !other.websocket) ?? socket) : socket;
  const unclear =
    run.stopped !== undefined ||
    run.unknownMiddleware.size > 0 ||
    [world, worlds.usual].every((one) => serving(one) === NEVER);
  const lostTests = [...run.blurred.keys()].some((source) => isAbout("host", source) || isAbout("origin", source));
  const [first] = run.reaches;
  const own = [world.startup, run].map((one) => ({ m, run: one }));
  const conduct = describeConduct(world === configured ? [] : own, world === configured ? own : runsOf(configured));
  return {
    location: socket.site.source.locate(socket.site.at),
    ...addressOf(m, owner, usual),
    ...(refusesOtherMachines(m, usual) && { host: "localhost" }),
    hostSettings: [...new Set(twins.flatMap(([twin]) => marksOf(configured.m, twin.host).flatMap(settingOf)))],
    reaches: first ? "tools" : unclear ? "unknown" : "side-channel",
    guards: { credential: guard("credential"), host: guard("host"), origin: guard("origin") },
    unknownMiddleware: [
      ...run.unknownMiddleware,
      ...(lostTests ? ["tests of its headers that could not be followed"] : []),
      ...(asksAboutToken(run, conduct) ? ["a request that carries the caller's token"] : []),
    ],
    conduct,
    trace: [
      traceStep(socket.site, "the socket is opened"),
      ...(first ? [traceStep(first.site, "a request reaches the MCP transport")] : []),
    ],
  };
}

/** Where one setting may or may not name an address, as `--listen [host:]port` does, the default is that it names none. */
function atOwnAddress(m: Machine, { host }: Socket, when: Cond): Cond {
  m.pc = when;
  const options = m.options(host);
  const own = options.filter(({ value }) => !marksOf(m, value).flatMap(settingOf).length);
  return own.length === options.length ? when : m.logic.and(when, anyOf(m, own)) || when;
}

/**
 * Cases leave out that a value is there, so one of several headers that is demanded would look like none.
 * Where no request gets through with all of them missing, each case says so.
 */
function withDemand(m: Machine, cond: Cond, cases: Cases): Cases {
  const isMissing = ({ test, holds, steps }: Fact) =>
    test.kind === "empty" && holds && !steps.some(({ kind }) => kind === "unknown-call");
  let withNone = cond;
  let missing: Fact | undefined;
  for (const atom of m.logic.atomsOf(cond)) {
    for (const outcome of [true, false]) {
      const fact = factsOf(m.logic.meaningOf(atom), outcome, (source) => isAbout("credential", source)).find(isMissing);
      if (!fact) continue;
      missing ??= fact;
      withNone = m.logic.and(withNone, outcome ? m.logic.holds(atom) : not(m.logic.holds(atom)));
    }
  }
  if (!missing || withNone !== NEVER) return cases;
  const present = { ...missing, holds: false };
  return cases.map((facts) => [...facts.filter((fact) => !isMissing(fact)), present]);
}

/** The caller's token goes out in a request before any tool runs, which is how a service is asked whether it is good. */
function asksAboutToken({ effects }: Run, conduct: Listener["conduct"]): boolean {
  const sent = conduct?.disclosures.filter(({ kind }) => kind === "caller-token") ?? [];
  return [...effects.values()].some(({ kind, site }) => {
    const { file, line } = site.source.locate(site.at);
    const isRequest = kind === "http" || kind === "service";
    return isRequest && sent.some(({ location }) => location.file === file && location.line === line);
  });
}

function uncertainTest(m: Machine, cond: Cond, guard: Guard, cases: Cases): Fact | undefined {
  const limits = ({ test }: Fact) =>
    test.kind === "member" || (test.kind === "equals" && test.operand.text.includes("localhost"));
  if (cases.flat().some(limits)) return undefined;
  return [...m.logic.atomsOf(cond)]
    .flatMap((atom) => factsOf(m.logic.meaningOf(atom), true, (source) => isAbout(guard, source)))
    .find(limits);
}

function addressOf(m: Machine, socket: Socket, when: Cond): Pick<Listener, "host" | "port"> {
  m.pc = when;
  const hosts = m
    .options(socket.host)
    .map(({ value }) => (isNullish(value) ? "" : typeof value === "string" && value !== SHARED_SOCKET ? value : null));
  const port = Number(
    m.options(socket.port).find(({ value }) => typeof value === "number" || typeof value === "string")?.value,
  );
  // Of several addresses that the defaults allow, the widest is the one to judge.
  const host =
    hosts.find((name) => name === "" || name === "0.0.0.0" || name === "::") ??
    (hosts.includes(null) ? null : (hosts[0] ?? null));
  return { host, port: Number.isInteger(port) ? port : null };
}
