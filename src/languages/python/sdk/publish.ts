// Hands the engine what the servers offer. A tool's name and whether it is on can change after it is added, by a
// mount, a removal or a filter, so this is done when start-up is over, and again at each later change.

import { callFunction } from "../../../engine/core/calls.ts";
import { equal, isNullishCond } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { awaited } from "../../../engine/core/promises.ts";
import { concat } from "../../../engine/core/text.ts";
import { Obj, type Value } from "../../../engine/core/values.ts";
import { nameOf } from "../../../engine/library/externals.ts";
import { LIMITS } from "../../../engine/limits.ts";
import type { Registration } from "../../../engine/server/registry.ts";
import { isCallback } from "../../table.ts";
import { programOf } from "../program.ts";
import { attribute } from "../runtime/attributes.ts";
import { entriesOf, hasKey, putValue } from "../runtime/dicts.ts";
import { firstGiven, givenIn } from "../runtime/kinds.ts";
import { isIn, truth } from "../runtime/truth.ts";
import { alreadyParsed, callComponent } from "./components.ts";
import { handledBy } from "./context.ts";
import { throughMiddleware } from "./middleware.ts";
import { answerByOverrides, callOverride, listedNames } from "./overrides.ts";
import { type Added, isAtLeast, ownTools, type ServerState, serversOf, stateOf } from "./state.ts";
import { confineParameters } from "./templates.ts";

interface Reachable extends Added {
  name: Value;
  /** The server that it was added to, then each that this is mounted on. */
  servers: ServerState[];
}

const publisher = (m: Machine) =>
  m.singleton(publisher, () => ({
    isWaiting: false,
    published: new Set<Registration>(),
    overridden: new Set<ServerState>(),
  }));

/** From release 3, the prefix goes before a name that the mount has changed too. */
function mountedName(m: Machine, name: Value, prefix: Value, renamed: Value): Value {
  const prefixed = (inner: Value) => m.choose(truth(m, prefix), concat(m, [prefix, "_", inner]), inner);
  return isAtLeast(m, "fastmcp", "3.0.0")
    ? prefixed(firstGiven(m, renamed, name))
    : firstGiven(m, renamed, prefixed(name));
}

function reachableFrom(m: Machine, server: ServerState, within: ServerState[] = []): Reachable[] {
  if (within.includes(server)) return [];
  const own = server.added.map((added) => ({
    ...added,
    name: attribute(m, added.component, "name"),
    servers: [server],
  }));
  for (const { key, value, when } of entriesOf(m, ownTools(m, server.object))) {
    const component = m.options(value).at(-1)?.value;
    if (!(component instanceof Obj) || server.added.some((added) => added.component === component)) continue;
    own.push({
      kind: "tool",
      component,
      name: key,
      site: component.madeAt ?? server.site,
      when,
      byShape: false,
      servers: [server],
    });
  }
  const mounted = server.mounts.flatMap(({ server: inner, prefix, names, when }) =>
    reachableFrom(m, inner, [...within, server]).map((one) => ({
      ...one,
      name: mountedName(m, one.name, prefix, get(m, names, one.name)),
      when: m.logic.and(one.when, when),
      servers: [...one.servers, server],
    })),
  );
  return [...own, ...mounted];
}

/** A server's tools by the names that it gives them. */
export function toolsOf(m: Machine, server: ServerState): Obj {
  if (server.mounts.length === 0) return ownTools(m, server.object);
  const tools = m.object();
  for (const { kind, name, component, when } of reachableFrom(m, server))
    if (kind === "tool") m.under(when, () => putValue(m, tools, name, component));
  return tools;
}

function whenOff(m: Machine, { kind, component, servers }: Reachable): Cond {
  const [name, tags] = [attribute(m, component, "name"), attribute(m, component, "tags")];
  const hasTag = (wanted: Value) =>
    anyOf(
      m,
      itemsOf(m, tags).map((tag) => ({ when: m.logic.and(tag.when, isIn(m, tag.value, wanted)) })),
    );
  let off = equal(m, attribute(m, component, "enabled"), false);
  if (kind === "tool" && typeof name === "string")
    off = m.logic.or(off, not(hasKey(m, ownTools(m, servers[0]?.object), name)));
  for (const { object, switches } of servers) {
    const [wanted, unwanted] = [get(m, object, "include_tags"), get(m, object, "exclude_tags")];
    off = m.logic.or(
      m.logic.or(off, hasTag(unwanted)),
      m.logic.and(not(isNullishCond(m, wanted)), not(hasTag(wanted))),
    );
    for (const { on, named, when } of switches) {
      const keys = itemsOf(m, named.get("keys")).filter(
        ({ value }) => typeof value === "string" && value.replace(/@.*/, "") === `${kind}:${name}`,
      );
      const criteria = [
        ...(named.has("names") ? [isIn(m, name, named.get("names"))] : []),
        ...(named.has("keys") ? [anyOf(m, keys)] : []),
        ...(named.has("tags") ? [hasTag(named.get("tags"))] : []),
        ...(named.has("components") ? [isIn(m, kind, named.get("components"))] : []),
      ];
      const hit = criteria.reduce((all, cond) => m.logic.and(all, cond), criteria.length > 0 ? when : NEVER);
      if (named.get("only") === true) off = m.logic.or(off, when);
      off = on ? m.logic.and(off, not(hit)) : m.logic.or(off, hit);
    }
  }
  return off;
}

function registrationOf(m: Machine, reachable: Reachable, listed: Map<string, Cond> | undefined): Registration {
  const { kind, component, name, servers, site, when, byShape } = reachable;
  const read = (key: string) => attribute(m, component, key);
  const schema = get(m, component, "%schema");
  const handler = m.native((_, { args: [parsed] }) => {
    handledBy(m, servers);
    const run = (given: Value) => callComponent(m, component, kind, given);
    if (kind === "resource") confineParameters(m, servers[0] as ServerState, read("uri"), parsed);
    if (kind !== "tool") return run(parsed);
    const override = callOverride(m, servers.at(-1) as ServerState);
    const dispatch = (given: Value) =>
      override ? awaited(m, callFunction(m, override, name, alreadyParsed(given, run))) : run(given);
    return throughMiddleware(m, servers, "call_tool", { name, arguments: parsed }, dispatch);
  });
  // A tool that no setting puts in the list can still be called, so it is kept.
  const shown =
    (typeof name === "string" && listed ? (listed.get(name) ?? NEVER) : ALWAYS) ||
    (m.settings.mode === "unknown" ? ALWAYS : NEVER);
  const isReadable = schema === undefined || m.options(read("fn")).some(({ value }) => isCallback(value));
  return {
    kind,
    name,
    title: read("title"),
    description: read("description"),
    fields: [get(m, component, "%unpublished")],
    uri: read("uri") ?? read("uri_template"),
    schema: schema ?? read("parameters"),
    annotations: read("annotations"),
    handler: isReadable ? handler : undefined,
    passes: ["arguments!"],
    enforced: schema !== undefined,
    external: undefined,
    site,
    when,
    disabled: m.logic.or(whenOff(m, reachable), kind === "tool" ? not(shown) : NEVER),
    byShape,
  };
}

/** Under the defaults, a server that is neither served nor mounted offers nothing, provided that another is served. */
function rootsOf(m: Machine): ServerState[] {
  const servers = [...serversOf(m).values()].filter(({ flavour }) => flavour !== "low-level");
  const mounted = new Set(servers.flatMap(({ mounts }) => mounts.map((mount) => mount.server)));
  const isKnown = m.settings.mode === "defaults" && servers.some((server) => server.isServed);
  return servers.filter((server) => server.isServed || (!isKnown && !mounted.has(server)));
}

function publish(m: Machine): void {
  const { registry } = m;
  const state = publisher(m);
  const roots = rootsOf(m);
  const others = registry.registrations.filter((registration) => !state.published.has(registration));
  const registrations = roots.flatMap((root) => {
    const all = reachableFrom(m, root);
    const listed = root.isServed ? listedNames(m, root) : undefined;
    const isExtra = (name: string) => !all.some((one) => one.name === name);
    if (root.isServed && !state.overridden.has(root) && (!listed || [...listed.keys()].some(isExtra))) {
      state.overridden.add(root);
      answerByOverrides(m, root);
    }
    return all.map((one) => registrationOf(m, one, listed));
  });
  state.published = new Set(registrations);
  registry.registrations.splice(0, Number.POSITIVE_INFINITY, ...others, ...state.published);
  noteHandovers(m);
  const main = roots.find((root) => root.isServed) ?? roots.at(-1);
  registry.name ??= get(m, main?.object, "name");
  registry.instructions ??= get(m, main?.object, "instructions");
}

export function changed(m: Machine): void {
  const state = publisher(m);
  if (state.isWaiting || m.run.phase === "handler") return;
  state.isWaiting = true;
  try {
    m.loading(() => publish(m));
  } finally {
    state.isWaiting = false;
  }
}

/** Runs the main program, and publishes what it set up even if it is cut short. */
export function publishing(m: Machine, main: () => Value): Value {
  publisher(m).isWaiting = true;
  try {
    return main();
  } finally {
    publisher(m).isWaiting = false;
    m.loadingSteps = Math.min(m.loadingSteps, Math.max(0, m.settings.steps - LIMITS.handlerSteps));
    changed(m);
  }
}

const ADDS_TOOLS = /regist|tool|mount|plugin/i;

/** A library that is not described may add tools to a server that it is given. */
function noteHandovers(m: Machine): void {
  const program = programOf(m);
  for (const { external, call } of m.registry.dependencyCalls) {
    if (external.library || !givenIn(call).some((value) => stateOf(m, value))) continue;
    const name = nameOf(external);
    const adds = ADDS_TOOLS.test(name);
    if (adds) program.wanted.add(external.module);
    program.miss(
      `What ${name} adds to the server`,
      "its code is in a dependency",
      adds && m.settings.mode === "defaults",
    );
  }
}
