// What the calls of an MCP SDK mean, whichever SDK and language.
import type { McpRole, Member, RegisterRole } from "../../libraries/define.ts";
import type { Transport } from "../../model/server-map.ts";
import { callFunction } from "../core/calls.ts";
import { equal, truthy } from "../core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import { get } from "../core/heap.ts";
import { forEachItem, itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { awaited } from "../core/promises.ts";
import {
  type Call,
  closureOf,
  type External,
  externalOf,
  Host,
  hostOf,
  isFunction,
  Obj,
  Unknown,
  type Value,
} from "../core/values.ts";
import { instanceOf } from "../library/externals.ts";
import { definitionOf } from "../library/schema.ts";
import { type Select, selecting } from "../library/select.ts";
import type { Registration } from "./registry.ts";
import { passedGuard } from "./request.ts";

class TransportState extends Host {
  readonly kind: Transport["kind"];
  readonly checks: { host: Cond; origin: Cond };

  constructor(kind: Transport["kind"], checks: TransportState["checks"]) {
    super();
    this.kind = kind;
    this.checks = checks;
  }
}

export function playMcpRole(m: Machine, role: McpRole, member: Member, call: Call, external: External): Value {
  const select = selecting(m, call, external);
  const { registry } = m;
  const result = instanceOf(m, external, member.returns ?? `${external.path}#`, { call, by: external });
  if (role.role === "server" || role.role === "register" || role.role === "raw-handler")
    registry.sdk ??= external.module;
  switch (role.role) {
    case "server":
      registry.name ??= select(role.name);
      registry.instructions ??= select(role.instructions);
      registry.authenticate ??= select(role.authenticate);
      return result;
    case "register":
      return register(m, role, call, external);
    case "raw-handler":
      m.each(select(role.method), (given) => {
        const method = methodNamedBy(m, given);
        if (method)
          registry.rawHandlers.push({
            method,
            handler: select(role.handler),
            external,
            site: m.site(),
            when: m.reached(),
          });
        return undefined;
      });
      return undefined;
    case "transport": {
      const on = role.protectedIf ? truthy(m, select(role.protectedIf)) : ALWAYS;
      const given = (list: Value) => m.logic.and(on, truthy(m, get(m, list, "length")));
      result.host = new TransportState(role.kind, {
        host: given(select(role.hosts)),
        origin: given(select(role.origins)),
      });
      return result;
    }
    case "connect":
      return m.each(select(role.transport), (transport) => connect(m, transport));
    case "handle":
      return void reach(m, hostOf(call.self, TransportState));
    case "serve-stdio":
      awaited(m, callFactory(m, select(role.factory), external));
      registry.served.push({ kind: "stdio", site: m.site(), when: m.reached() });
      return result;
    case "http-handler": {
      const factory = select(role.factory);
      const serve = m.native(() => {
        awaited(m, callFactory(m, factory, external));
        reach(m, new TransportState("streamable-http", { host: NEVER, origin: NEVER }));
        return new Unknown();
      });
      serve.slots.set("fetch", serve);
      serve.external = result.external;
      return serve;
    }
    case "start":
      start(m, role, select, external);
      return result;
  }
}

function callFactory(m: Machine, factory: Value, external: External): Value {
  return isFunction(factory) ? callFunction(m, factory, instanceOf(m, external, "Context#")) : undefined;
}

/** A method is given as its name, as the SDK's constant for it, or as a schema whose `method` is that name. */
function methodNamedBy(m: Machine, value: Value): string | undefined {
  if (typeof value === "string") return value;
  const field = externalOf(value) ? get(m, value, "method") : get(m, definitionOf(m, value)?.inner, "method");
  const name = typeof field === "string" ? field : itemsOf(m, definitionOf(m, field)?.inner)[0]?.value;
  return typeof name === "string" ? name : undefined;
}

function connect(m: Machine, transport: Value): undefined {
  const state = hostOf(transport, TransportState);
  if (m.run.phase === "request" && state?.kind !== "stdio") {
    // A streamable transport takes requests only when it is handed them; the others are live from here on.
    if (state?.kind !== "streamable-http") reach(m, state);
  } else if (!state || state.kind === "stdio")
    m.registry.served.push({ kind: "stdio", site: m.site(), when: m.reached() });
}

function reach(m: Machine, transport: TransportState | undefined): void {
  let when = m.pc;
  for (const guard of ["host", "origin"] as const) {
    const checked = transport?.checks[guard] ?? NEVER;
    if (checked !== NEVER) when = m.logic.and(when, m.logic.or(not(checked), passedGuard(m, guard)));
  }
  m.run.reaches.push({ kind: transport?.kind ?? "http", site: m.site(), when });
}

function start(m: Machine, role: McpRole & { role: "start" }, select: Select, external: External): void {
  awaited(m, callFactory(m, select(role.factory), external));
  const transport = select(role.transport);
  let local = m.reached();
  for (const [name, kind] of Object.entries(role.network)) {
    const chosen = equal(m, transport, name);
    local = m.logic.and(local, not(chosen));
    if (!m.possible(chosen)) continue;
    const guards = { credential: truthy(m, select(role.authenticatedIf)), origin: truthy(m, select(role.originsIf)) };
    const builtIn = { kind, guards, authenticate: m.registry.authenticate };
    const when = m.logic.and(m.reached(), chosen);
    m.registry.sockets.push({
      app: undefined,
      builtIn,
      host: select(role.host),
      port: select(role.port),
      site: m.site(),
      when,
    });
  }
  if (local !== NEVER) m.registry.served.push({ kind: "stdio", site: m.site(), when: local });
}

function register(m: Machine, role: RegisterRole, call: Call, external: External): Value {
  if (role.each) {
    forEachItem(m, itemsOf(m, selecting(m, call, external)(role.each)), (item) => {
      m.each(item.value, (definition) =>
        register(m, { ...role, each: undefined }, { ...call, args: [definition] }, external),
      );
    });
    return undefined;
  }
  const select = selecting(m, call, external);
  const site = m.site();
  const add = (handler: Value): Registration => {
    const registration: Registration = {
      kind: role.kind,
      name: select(role.name) ?? closureOf(handler)?.def.name,
      title: select(role.title),
      description: select(role.description),
      uri: select(role.uri),
      schema: select(role.schema),
      annotations: select(role.annotations),
      handler,
      self: call.args[0] instanceof Obj ? call.args[0] : undefined,
      passes: role.passes,
      enforced: !role.unenforced,
      external,
      site,
      when: m.reached(),
      disabled: NEVER,
      updates: [],
      byShape: m.registry.recovering,
    };
    m.registry.registrations.push(registration);
    return registration;
  };
  if (role.handler) return handleOf(m, add(select(role.handler)));
  return m.native((_, { args: [handler] }) => add(handler).handler);
}

/** What registering returns: the means to switch the handler off and on, and to change it. */
function handleOf(m: Machine, registration: Registration): Obj {
  // A switch thrown while a tool runs says nothing about what is on offer at the start.
  const turn = (off: Cond): undefined => {
    if (m.run.phase !== "handler")
      registration.disabled = m.logic.or(
        m.logic.and(registration.disabled, not(m.reached())),
        m.logic.and(m.reached(), off),
      );
  };
  const update = m.native((_, { args: [changes] }) => {
    const enabled = get(m, changes, "enabled");
    if (enabled !== undefined) turn(not(truthy(m, enabled)));
    const [description, schema, handler] = ["description", "paramsSchema", "callback"].map((key) =>
      get(m, changes, key),
    );
    if (handler !== undefined) registration.handler = m.choose(m.pc, handler, registration.handler);
    if (m.run.phase !== "handler")
      Object.assign(registration, {
        description: description ?? registration.description,
        schema: schema ?? registration.schema,
      });
    else if (description !== undefined) registration.updates?.push({ description, site: m.site() });
    return undefined;
  });
  const [enable, disable] = [m.native(() => turn(NEVER)), m.native(() => turn(ALWAYS))];
  const { title, description, annotations, handler } = registration;
  return m.object({
    enable,
    disable,
    remove: disable,
    update,
    title,
    description,
    annotations,
    handler,
    enabled: new Unknown([], "boolean"),
  });
}
