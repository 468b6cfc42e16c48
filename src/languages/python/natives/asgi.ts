// Serving a request: ASGI applications, the middleware that wraps them, and endpoints with their dependencies.
import { noteReplyHeaders } from "../../../engine/conduct/practices.ts";
import { invoke } from "../../../engine/core/calls.ts";
import { isNullishCond } from "../../../engine/core/compare.ts";
import { type Cond, not } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { awaited } from "../../../engine/core/promises.ts";
import { mix } from "../../../engine/core/text.ts";
import {
  type Call,
  type External,
  externalOf,
  filled,
  Host,
  hostOf,
  isFunction,
  isNullish,
  MISSING,
  type Native,
  type Obj,
  type Value,
} from "../../../engine/core/values.ts";
import { instanceOf, nameOf } from "../../../engine/library/externals.ts";
import { givenTo } from "../../../engine/library/select.ts";
import { passedGuard } from "../../../engine/server/request.ts";
import { Middleware } from "../../../engine/server/web-roles.ts";
import { callMethod } from "../runtime/attributes.ts";
import { type Parameter, parametersOf } from "../runtime/functions.ts";
import { classOf, Form } from "../runtime/kinds.ts";
import { exchangeOf } from "./exchange.ts";
import { given, lastName, type Natives, Written } from "./support.ts";

const NESTED_DEPENDENCIES = 6;

/** An ASGI application that a library makes. */
export abstract class Application extends Host {
  abstract serve(m: Machine): void;

  override method(name: string): Native | undefined {
    return name === "__call__" ? (m) => void this.serve(m) : undefined;
  }
}

/** The handle knows itself as its owner, so that a call of a subclass's instance finds the application. */
export function handleOf(m: Machine, application: Application, call: Call, external: External): Obj {
  const handle = instanceOf(m, external, "App#", { call, by: external });
  handle.host = application;
  handle.callable = () => (exchangeOf(m) ? void application.serve(m) : undefined);
  (handle.external as External).owner = handle;
  return handle;
}

/** Hands the request to anything that takes `(scope, receive, send)`. */
export function serve(m: Machine, app: Value): void {
  m.each(app, (single) => {
    const application = hostOf(single, Application);
    if (isFunction(single)) return awaited(m, invoke(m, single, { self: undefined, args: exchangeOf(m)?.asgi ?? [] }));
    if (application) return void application.serve(m);
    if (isNullish(single)) return undefined;
    const external = externalOf(single);
    const guards = hostOf(single, Middleware)?.guards;
    for (const guard of guards ?? []) m.assume(passedGuard(m, guard));
    if (!guards) m.run.unknownMiddleware.add(external ? nameOf(external) : "a function that could not be resolved");
    // Middleware is given what it wraps as its first argument.
    const [inner] = external?.made ? givenTo(external.made.call) : [];
    return isFunction(inner) || hostOf(inner, Application) ? void serve(m, inner) : undefined;
  });
}

class Wrapper extends Application {
  readonly #kind: string;
  readonly #call: Call;

  constructor(kind: string, call: Call) {
    super();
    this.#kind = kind;
    this.#call = call;
  }

  serve(m: Machine): void {
    const inner = given(m, this.#call, 0, "app");
    const request = exchangeOf(m)?.request;
    if (this.#kind === "TrustedHostMiddleware")
      m.assume(m.logic.or(allowsAnyHost(m, given(m, this.#call, 1, "allowed_hosts")), passedGuard(m, "host")));
    if (this.#kind === "AuthenticationMiddleware") authenticate(m, given(m, this.#call, 1, "backend"), request);
    if (this.#kind === "BaseHTTPMiddleware") dispatch(m, this.#call, inner);
    else serve(m, inner);
  }
}

function allowsAnyHost(m: Machine, hosts: Value): Cond {
  const stars = itemsOf(m, hosts).flatMap((item) =>
    m
      .options(item.value)
      .filter(({ value }) => value === "*")
      .map(({ when }) => ({ when: m.logic.and(item.when, when) })),
  );
  return anyOf(m, [...stars, ...m.options(hosts).filter(({ value }) => isNullish(value))]);
}

/** A backend refuses by raising. Returning None lets the request through as nobody, which only `requires` minds. */
function authenticate(m: Machine, backend: Value, request: Obj | undefined): void {
  request?.slots.set("%login", awaited(m, callMethod(m, backend, "authenticate", [request])));
}

class ReplyHeaders extends Host {
  override method(name: string): Native {
    return (m, { args }) =>
      /^(__setitem__|update|append|setdefault)$/.test(name) ? void noteReplyHeaders(m, args) : filled();
  }
}

function dispatch(m: Machine, call: Call, inner: Value): void {
  const next = m.native(() => {
    const { pc } = m;
    serve(m, inner);
    m.pc = pc;
    return Object.assign(m.object({ headers: m.object(undefined, new ReplyHeaders()) }), { rest: filled() });
  });
  const args = [exchangeOf(m)?.request, next];
  const own = given(m, call, 1, "dispatch");
  awaited(
    m,
    isNullish(own) && classOf(call.self)
      ? callMethod(m, call.self, "dispatch", args)
      : invoke(m, own, { self: undefined, args }),
  );
}

function credentialFor(m: Machine, { kind, call }: Written): Value {
  const exchange = exchangeOf(m);
  const fields =
    kind === "APIKeyQuery" ? exchange?.query : kind === "APIKeyCookie" ? exchange?.cookies : exchange?.headers;
  const value = callMethod(m, fields, "get", [call.named?.get("name") ?? "authorization"]);
  const missing = isNullishCond(m, value);
  if (call.named?.get("auto_error") !== false) m.assume(not(missing));
  if (!kind.startsWith("HTTP")) return m.narrow(value);
  const part = mix(m, [value], { kind: "part" }, "string");
  return m.narrow(
    m.choose(missing, null, m.object({ scheme: "Bearer", credentials: part, username: part, password: part })),
  );
}

export function resolveDependency(m: Machine, dependency: Value, depth = 0, annotation?: Value): Value {
  return m.each(dependency, (single) => {
    const marker = hostOf(single, Written);
    const target = (marker && given(m, marker.call, 0, "dependency")) ?? annotation;
    const scheme = hostOf(target, Written);
    if (scheme) return credentialFor(m, scheme);
    if (isFunction(target) && depth < NESTED_DEPENDENCIES) return callEndpoint(m, target, depth + 1);
    const external = externalOf(target);
    m.run.unknownMiddleware.add(external ? nameOf(external) : "a dependency that could not be resolved");
    return filled();
  });
}

function argumentFor(m: Machine, { name, annotation, default: fallback }: Parameter, depth: number): Value {
  const exchange = exchangeOf(m);
  const form = hostOf(annotation, Form);
  const [type, ...notes] = form?.origin === "Annotated" ? form.args : [annotation];
  const written = [fallback, ...notes].find((value) => hostOf(value, Written));
  const marker = hostOf(written, Written);
  if (marker?.kind === "Depends" || marker?.kind === "Security") return resolveDependency(m, written, depth, type);
  if (marker) {
    const fields = { Header: exchange?.headers, Cookie: exchange?.cookies }[marker.kind] ?? exchange?.query;
    const key = marker.call.named?.get("alias") ?? (marker.kind === "Header" ? name.replaceAll("_", "-") : name);
    return callMethod(m, fields, "get", [key]);
  }
  const typeName = externalOf(type)?.path ?? "";
  if (/(Request|HTTPConnection|WebSocket)$/.test(typeName) || type === undefined) return exchange?.request;
  return /^(body|payload|request|message|data)$/.test(name) ? exchange?.body : (fallback ?? filled());
}

/** Calls a function with what FastAPI would give its parameters. Starlette's one parameter is the request. */
export function callEndpoint(m: Machine, endpoint: Value, depth = 0): Value {
  const parameters = parametersOf(m, endpoint).filter(({ kind }) => kind === "either" || kind === "keyword");
  const named = new Map(parameters.map((parameter) => [parameter.name, argumentFor(m, parameter, depth)]));
  const args = named.size === 0 ? [exchangeOf(m)?.request] : [];
  return awaited(m, invoke(m, endpoint, { self: undefined, args, named }));
}

export const ASGI_NATIVES: Natives = {
  "wrap-app": (m, call, external) => handleOf(m, new Wrapper(lastName(external), call), call, external),
  "serve-request": (m, _, { owner }) => (exchangeOf(m) ? void hostOf(owner, Application)?.serve(m) : undefined),
  "web-request": (m) => exchangeOf(m)?.request ?? MISSING,
  "web-headers": (m) => exchangeOf(m)?.headers ?? MISSING,
  "web-response": (m, call, external) => {
    noteReplyHeaders(m, [given(m, call, 2, "headers")]);
    m.run.noteReply(m, given(m, call, 0, "content"));
    const response = instanceOf(m, external, "Reply#");
    response.slots.set("headers", m.object(undefined, new ReplyHeaders()));
    return response;
  },
  "requires-login": (m) =>
    m.native((_, { args: [endpoint] }) =>
      m.native(() => {
        m.assume(not(isNullishCond(m, get(m, exchangeOf(m)?.request, "%login"))));
        return callEndpoint(m, endpoint);
      }),
    ),
};
