// Starts a server abstractly, under one choice of settings, and lets one request in at each socket.
import { isSameSite } from "../../ir/source-file.ts";
import { callFunction, construct, invoke, invokeMethod } from "../core/calls.ts";
import { ALWAYS, type Cond, NEVER } from "../core/conditions.ts";
import { findSlot, get, ownKeys } from "../core/heap.ts";
import { Machine } from "../core/machine.ts";
import { anyOf } from "../core/merge.ts";
import { awaited } from "../core/promises.ts";
import { closureOf, filled, MISSING, Obj, type Value } from "../core/values.ts";
import type { Language } from "../language.ts";
import { notGiven } from "../library/unresolved.ts";
import { LIMITS } from "../limits.ts";
import { bounded } from "./bounded.ts";
import type { Socket } from "./registry.ts";
import { sendRequest } from "./router.ts";
import { Run } from "./run.ts";
import type { Settings } from "./settings.ts";
import { adoptHandWrittenDispatch } from "./wire.ts";

export interface World {
  m: Machine;
  startup: Run;
  exports: Value;
  requests: Map<Socket, Run>;
}

export function startUp(language: Language, entry: string, settings: Settings): World {
  const m = new Machine(language, settings);
  const world: World = { m, startup: new Run("startup"), exports: undefined, requests: new Map() };
  during(world, ALWAYS, () => {
    world.exports = language.start(m, entry);
  });
  settle(world);
  return world;
}

/** The callbacks of a start-up share one budget, though each may always take a few steps. */
function during({ m, startup }: World, when: Cond, action: () => void, most = Number.POSITIVE_INFINITY): void {
  bounded(m, startup, when, Math.min(most, Math.max(m.settings.steps - m.spent, LIMITS.stepsPerChoice / 4)), action);
}

/** Runs what was waiting for the main program, then tries the ways in that it opened. */
function settle(world: World): void {
  const { m, requests } = world;
  const { waiting, sockets } = m.registry;
  for (let done = 0; done < LIMITS.waitingCallbacks && waiting.length > 0; done++) {
    const { action, when, site } = waiting.shift() as (typeof waiting)[number];
    m.source = site.source;
    m.at = site.at;
    const [spent, handlers] = [m.spent, m.registry.handlerCount()];
    if (!hasHandlers(world) || serving(world) === NEVER) during(world, when, action);
    else {
      // Once the server is up, a callback that runs long and has added no tool is background work.
      const { stopped } = world.startup;
      during(world, when, action, LIMITS.stepsPerChoice);
      if (m.registry.handlerCount() === handlers) world.startup.stopped = stopped;
    }
    const isIdle = m.spent - spent < LIMITS.idleSteps && m.registry.handlerCount() === handlers;
    if (isIdle && m.registry.background.length < LIMITS.stateDonors) m.registry.background.push(action);
  }
  // One line that binds again and again is a search for a free port.
  const isRetry = ({ site }: Socket) =>
    [...requests.keys()].filter((other) => isSameSite(other.site, site)).length >= LIMITS.socketsPerLine;
  for (const socket of sockets.slice(0, LIMITS.entries)) {
    if (requests.has(socket) || isRetry(socket)) continue;
    const run = new Run("request");
    // A request may never come, so what it changes is guarded like any other branch.
    requests.set(
      socket,
      bounded(
        m,
        run,
        m.logic.and(socket.when, m.logic.atom()),
        m.settings.mode === "unknown" ? LIMITS.secondRequestSteps : LIMITS.secondStartupSteps,
        () => sendRequest(m, socket),
      ),
    );
  }
  if (!hasHandlers(world)) adoptHandWrittenDispatch(m, requests);
}

export const hasHandlers = ({ m }: World): boolean =>
  m.registry.registrations.length + m.registry.rawHandlers.length > 0;

/** When the server gets as far as taking messages. */
export function serving({ m, requests }: World): Cond {
  const sockets = [...requests].filter(([, run]) => run.reaches.length > 0).map(([socket]) => socket);
  return anyOf(m, [...m.registry.served, ...sockets]);
}

const STARTS_SERVER =
  /^(default|main|run|start|serve|(create|make|build|start|run|get|setup|init)\w*(server|mcp)\w*|\w*server)$/i;
const STARTING_METHODS = ["init", "initialize", "start", "run"];

/** For a package that only exports its server: calls the exports that would make or start it. */
export function enterExports(world: World): void {
  const { m, exports } = world;
  const names =
    exports instanceof Obj && !exports.callable
      ? ownKeys(m, exports).filter((name) => STARTS_SERVER.test(name))
      : ["default"];
  for (const name of names.slice(0, LIMITS.entries)) {
    during(world, ALWAYS, () => {
      const exported = closureOf(exports) ? exports : get(m, exports, name);
      const def = closureOf(exported)?.def;
      if (!(exported instanceof Obj) || !def || m.registry.entered.has(def)) return;
      const args = [filled(), filled()];
      const made = exported.slots.has("prototype")
        ? construct(m, exported, { self: undefined, args })
        : awaited(m, callFunction(m, exported, ...args));
      for (const method of STARTING_METHODS) {
        if (made instanceof Obj && findSlot(m, made, method) !== MISSING)
          invokeMethod(m, made, method, { self: made, args: [] });
      }
    });
    settle(world);
    if (hasHandlers(world)) return;
  }
}

/** Enters the functions that look as if they register tools, where start-up never did. */
export function enterRegistrars(world: World): void {
  const { m } = world;
  m.registry.recovering = true;
  for (const registrar of m.registry.registrars) {
    const def = closureOf(registrar)?.def;
    if (!def || m.registry.entered.has(def)) continue;
    const call = { self: notGiven(), args: [notGiven(), notGiven(), notGiven()] };
    bounded(m, new Run("startup"), ALWAYS, LIMITS.handlerSteps, () => invoke(m, registrar, call));
  }
  m.registry.recovering = false;
}

/** Opens what a framework that is not described was given: it would call these to get its tools. */
export function enterFactories(world: World): void {
  const { m } = world;
  for (const { call, when } of [...m.registry.dependencyCalls]) {
    for (const options of call.args) {
      const factory = options instanceof Obj ? options.slots.get("tools") : undefined;
      if (factory !== undefined && closureOf(factory) && when !== NEVER) {
        bounded(m, new Run("startup"), when, LIMITS.startupSteps, () => callFunction(m, factory as Value, filled()));
      }
    }
  }
}
