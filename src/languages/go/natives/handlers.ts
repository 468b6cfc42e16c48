// What the MCP SDKs have in common: a server's state, registering a handler, and calling it as its signature asks.

import { callFunction } from "../../../engine/core/calls.ts";
import { equal, isNullishCond, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf, merge } from "../../../engine/core/merge.ts";
import { keepSmall } from "../../../engine/core/summary.ts";
import {
  closureOf,
  type External,
  externalOf,
  filled,
  Host,
  hostOf,
  type Item,
  isFunction,
  isList,
  isNullish,
  Obj,
  Unknown,
  type Value,
} from "../../../engine/core/values.ts";
import type { Registration } from "../../../engine/server/registry.ts";
import { headersOf, passedGuard } from "../../../engine/server/request.ts";
import { isDescribed } from "../../../libraries/go/index.ts";
import type { Transport } from "../../../model/server-map.ts";
import { signatureOf } from "../runtime/assertions.ts";
import { go, stop } from "../runtime/concurrency.ts";
import { decode } from "../runtime/decoding.ts";
import { encode } from "../runtime/encoding.ts";
import { isTuple } from "../runtime/errors.ts";
import { foreign, handle } from "../runtime/foreign.ts";
import type { GoLanguage } from "../runtime/packages.ts";
import { pointeeOf } from "../runtime/pointers.ts";
import { fieldsOf, pointee, type Type, underlying } from "../types.ts";
import { background, mayComeOverHttp } from "./contexts.ts";
import { headers } from "./requests.ts";
import { applied, schemaFor } from "./schemas.ts";
import { wrapped } from "./serving.ts";
import { parsedData } from "./streams.ts";

export class Server extends Host {
  /** Each of the form `func(next) handler`, the first outermost. */
  readonly middleware: Item[] = [];
  /** What makes the context of a call, on each transport. */
  readonly contexts: { make(): Value; when: Cond; isLocal: boolean }[] = [];
  /** The tools as they were added, for code that asks the server for them. */
  tools: { definition: Value; handler: Value; when: Cond }[] = [];
  validates = false;
}

export function newServer(m: Machine, external: External, type: string, name: Value): Obj {
  m.registry.sdk ??= external.module;
  m.registry.name ??= name;
  return handle(m, external.module, type, new Server());
}

export const stateOf = (m: Machine, server: Value): Server | undefined =>
  m.options(server).flatMap(({ value }) => hostOf(value, Server) ?? [])[0];

export function contextFor(m: Machine, state: Server | undefined): Value {
  const possible = state?.contexts.filter(({ when }) => m.possible(when)) ?? [];
  return (possible.find(({ isLocal }) => isLocal) ?? possible[0])?.make() ?? background(m);
}

/** The headers of the HTTP request that a call came in, where the server takes any. */
export const callersHeaders = (m: Machine): Value => headers(m, mayComeOverHttp(m) ? headersOf(m) : undefined);

const NESTED_MIDDLEWARE = 2;

/**
 * Calls `last` through a server's middleware. Each may call the next at several places, so a long chain is run one at a
 * time up to those calls, and what it does with the result is left out.
 */
export function throughMiddleware(m: Machine, all: Item[], last: Obj, args: Value[]): Value {
  const middleware = all.filter(({ when }) => m.possible(when));
  if (middleware.length <= NESTED_MIDDLEWARE) return callFunction(m, wrapped(m, middleware, last), ...args);
  let given = args;
  for (const layer of middleware) {
    const [start, passed] = [m.pc, [] as { value: Value[]; when: Cond }[]];
    const next = m.native((_, call) => {
      passed.push({ value: call.args, when: m.pc });
      return stop(m);
    });
    callFunction(m, wrapped(m, [layer], next), ...given);
    m.enter(anyOf(m, passed));
    given = given.map((_, at) =>
      merge(
        m,
        passed.map(({ value, when }) => ({ value: value[at], when: m.logic.relativeTo(when, m.pc) })),
      ),
    );
    keepSmall(m, start);
  }
  return callFunction(m, last, ...given);
}

const hooks = (m: Machine) => m.singleton(hooks, (): { hook: Value; args: Value[]; when: Cond }[] => []);

export function onConnection(m: Machine, hook: Value, args: Value[]): undefined {
  // The same function for a second transport would add the same tools again.
  const isKnown = hooks(m).some((other) => other.when === NEVER && closureOf(other.hook)?.def === closureOf(hook)?.def);
  if (isFunction(hook) && m.run.phase === "startup" && !isKnown) hooks(m).push({ hook, args, when: m.pc });
}

/** Runs what waits for the first client, since that may add tools. */
export function connectClient(m: Machine): void {
  for (const waiting of hooks(m)) {
    const { hook, args, when } = waiting;
    if (m.possible(when)) waiting.when = NEVER;
    m.under(when, () =>
      go(
        m,
        hook,
        args.map((value) => ({ value, when: ALWAYS })),
      ),
    );
  }
}

/** A module that is not described seems to hold tools, so its code is worth fetching. */
export function wantCodeOf(m: Machine, value: Value): void {
  const external = externalOf(value);
  if (external && !isDescribed(external.library)) (m.language as GoLanguage).wanted.add(external.module);
}

export function serveStdio(m: Machine): undefined {
  m.registry.served.push({ kind: "stdio", site: m.site(), when: m.reached() });
  return stop(m);
}

/** A request gets as far as the tools. `checksHost`: the SDK refuses a foreign Host on a loopback connection. */
export function reach(m: Machine, kind: Transport["kind"], checksHost: Cond, site = m.site()): undefined {
  const passes = checksHost === NEVER ? ALWAYS : m.logic.or(not(checksHost), passedGuard(m, "host"));
  m.run.reaches.push({ kind, site, when: m.logic.and(m.pc, passes) });
}

const isRequest = (type: Type) => type.kind === "foreign" && /Request|Params/.test(type.name);
const holdsArguments = (type: Type) =>
  /^(?:struct|map|any|parameter)$/.test(underlying(type).kind) ||
  (type.kind === "foreign" && type.name === "RawMessage");

/** The parameter that takes the tool's arguments: the last that can, as in `(ctx, client, arguments)`. */
export function inputOf(m: Machine, handler: Value): { at: number; type: Type } | undefined {
  const params = signatureOf(m, m.options(handler).findLast(({ value }) => isFunction(value))?.value)?.params ?? [];
  const isTagged = (type: Type) => fieldsOf(type).some(({ tag }) => tag !== "");
  const tagged = params.findLastIndex(isTagged);
  const at = tagged === -1 ? params.findLastIndex((type) => holdsArguments(pointee(type))) : tagged;
  return params[at] && { at, type: params[at] };
}

/** Calls a handler with a context, a request or the arguments wherever its parameters ask for them. */
export function callBySignature(m: Machine, handler: Value, context: Value, request: Value, input: Value): Value {
  return m.each(handler, (single) => {
    const params = signatureOf(m, single)?.params;
    if (!params) return callFunction(m, single, context, request, input);
    const taker = inputOf(m, single);
    const args = params.map((declared, at) => {
      const type = pointee(declared);
      if (at === taker?.at) return decode(m, input, type);
      if (type.kind === "foreign" && type.name === "Context") return context;
      if (isRequest(type)) return request;
      return type.kind === "foreign" && /Writer$/.test(type.name)
        ? foreign(m, "bytes", "Buffer")
        : decode(m, filled(), type);
    });
    return callFunction(m, single, ...args);
  });
}

/** The server's own function inside what an undescribed library has made of it. */
export function unwrapped(value: Value, depth = 0): Value {
  const given = value instanceof Unknown && depth < 4 ? (value.external?.made?.call.args ?? []) : [];
  return given.findLast(isFunction) ?? given.map((inner) => unwrapped(inner, depth + 1)).findLast(isFunction);
}

/** A handler's results as the engine takes them: an error is thrown. */
function answered(m: Machine, results: Value): Value {
  return m.each(results, (single) => {
    const values = isTuple(single) && isList(single) ? single.items.map(({ value }) => value) : [single, null];
    const [result, error] = [values[0], values.at(-1)];
    m.under(not(isNullishCond(m, error)), () => {
      m.run.noteThrow(m);
      m.raise(m.narrow(error));
    });
    m.each(
      result,
      (one) =>
        void (
          one instanceof Obj &&
          one.slots.has("IsError") &&
          m.under(truthy(m, pointeeOf(m, get(m, one, "IsError"))), () => m.run.noteThrow(m))
        ),
    );
    return values.length > 2 ? m.listOf(values.slice(0, -1)) : result;
  });
}

export interface Entry {
  kind: Registration["kind"];
  /** The SDK's struct for it. */
  definition: Value;
  handler: Value;
  /** The SDK applies the schema before the handler runs. */
  enforced?: boolean;
  /** Without a schema of its own, it has that of its handler's input. */
  infersSchema?: boolean;
  byShape?: boolean;
  /** Calls the handler with the caller's arguments, as plain data. */
  call(handler: Value, input: Value, name: Value): Value;
}

function schemaOf(m: Machine, { kind, definition, infersSchema }: Entry, handler: Value): Value {
  if (kind !== "tool") return undefined;
  const given = [get(m, definition, "RawInputSchema"), get(m, definition, "InputSchema")].find(
    (one) => !isNullish(one),
  );
  const type = given === undefined && infersSchema ? inputOf(m, handler)?.type : undefined;
  return type ? encode(m, schemaFor(m, type)) : given === undefined ? undefined : parsedData(m, given);
}

/** Registering nil would crash the server, so where there is anything else, nil is only what the engine could not rule out. */
function withoutNil(m: Machine, value: Value): Value {
  const present = m.options(value).filter((option) => !isNullish(option.value));
  return present.length === 0 || present.length === m.options(value).length ? value : merge(m, present);
}

export function register(m: Machine, entry: Entry): undefined {
  m.each(withoutNil(m, entry.definition), (definition) => {
    const read = (key: string) => m.each(get(m, definition, key), (value) => value || undefined);
    const inner = externalOf(entry.handler) && unwrapped(entry.handler);
    const handler = inner ?? withoutNil(m, entry.handler);
    for (const part of [definition, entry.handler]) wantCodeOf(m, part);
    const uri = read("URI") ?? read("URITemplate");
    const name = read("Name") ?? uri;
    const schema = schemaOf(m, { ...entry, definition }, handler);
    const isCallable = m.options(handler).some(({ value }) => isFunction(value));
    const site = m.site();
    const call = m.native((_, { args: [input] }) => {
      const results = entry.call(m.narrow(handler), input, name);
      Object.assign(m, site);
      return answered(m, results);
    });
    m.registry.registrations.push({
      kind: entry.kind,
      name,
      title: read("Title"),
      description: read("Description"),
      uri,
      schema: entry.enforced ? applied(m, schema) : schema,
      annotations: entry.kind === "tool" ? encode(m, read("Annotations")) : undefined,
      handler: isCallable ? call : undefined,
      passes: ["arguments!"],
      enforced: entry.enforced ?? false,
      external: undefined,
      // Where a helper registers them all, the definition is the place that tells them apart.
      site: (m.frame.caller?.def && definition instanceof Obj && definition.madeAt) || site,
      when: m.reached(),
      disabled: NEVER,
      byShape: m.registry.recovering || entry.byShape === true || closureOf(inner) !== undefined,
    });
    // The function that registers has changed something, so no earlier call of it can stand for a later one.
    m.oldestWritten = 0;
    return undefined;
  });
}

export function unregister(m: Machine, kind: Registration["kind"], names: Item[]): undefined {
  if (m.run.phase === "handler") return;
  for (const registration of m.registry.registrations.filter((one) => one.kind === kind)) {
    for (const { value, when } of names) {
      const named = m.logic.and(when, equal(m, value, kind === "resource" ? registration.uri : registration.name));
      registration.disabled = m.logic.or(registration.disabled, m.logic.and(m.reached(), named));
    }
  }
}
