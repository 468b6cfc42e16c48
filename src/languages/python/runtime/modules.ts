// Modules from outside the package: those that the runtime gives, over those that are described.

import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Host, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import { importLibrary } from "../../../engine/library/externals.ts";
import { once } from "../../../ir/build.ts";
import libraries from "../../../libraries/python/index.ts";
import { table } from "../../table.ts";
import { IMPORTLIB, PKGUTIL, RESOURCES, RUNPY } from "../importing.ts";
import { FLASK } from "../natives/handlers.ts";
import { PYDANTIC_SETTINGS } from "../natives/settings.ts";
import { ADK } from "../sdk/adk.ts";
import { FASTMCP, MCP } from "../sdk/modules.ts";
import { attribute } from "./attributes.ts";
import { builtin } from "./builtins.ts";
import { ANYIO, ASYNCIO, CONTEXTVARS, FUTURES, QUEUE } from "./concurrency.ts";
import { CONTEXTLIB } from "./contexts.ts";
import { CACHETOOLS, THREADING, WEAKREF } from "./holders.ts";
import { ITERTOOLS } from "./iteration.ts";
import { JSON_MODULE } from "./json.ts";
import { Delegate, type RuntimeModule } from "./kinds.ts";
import { withErrors } from "./library-objects.ts";
import { COMPUTES } from "./mentions.ts";
import { OS, SYS } from "./process.ts";
import { PYDANTIC } from "./pydantic.ts";
import { DATACLASSES, dataclass, ENUM, fieldMarker } from "./records.ts";
import { ABC, FUNCTOOLS, INSPECT, TYPES, TYPING } from "./reflection.ts";
import { RE } from "./regexes.ts";
import { COLLECTIONS, COPY, OPERATOR, TEXTWRAP } from "./utilities.ts";

const runtimeModules = once(() =>
  table<RuntimeModule>({
    abc: ABC,
    anyio: ANYIO,
    "asyncio|uvloop": ASYNCIO,
    "attr|attrs": { functions: { "define|frozen|mutable|dataclass": dataclass, field: fieldMarker } },
    builtins: {
      other: (m, name) => (/^(open|eval|exec|compile|breakpoint)$/.test(name) ? undefined : builtin(m, name)),
    },
    cachetools: CACHETOOLS,
    collections: COLLECTIONS,
    "concurrent.futures": FUTURES,
    contextlib: CONTEXTLIB,
    contextvars: CONTEXTVARS,
    copy: COPY,
    dataclasses: DATACLASSES,
    enum: ENUM,
    fastmcp: FASTMCP,
    "flask|quart": FLASK,
    functools: FUNCTOOLS,
    "google.adk": ADK,
    "importlib|importlib.util": IMPORTLIB,
    "importlib.resources|importlib_resources": RESOURCES,
    inspect: INSPECT,
    itertools: ITERTOOLS,
    "json|orjson|ujson|simplejson": JSON_MODULE,
    mcp: MCP,
    operator: OPERATOR,
    os: OS,
    pkgutil: PKGUTIL,
    "pydantic|pydantic_core|annotated_types": PYDANTIC,
    pydantic_settings: PYDANTIC_SETTINGS,
    queue: QUEUE,
    "re|regex": RE,
    runpy: RUNPY,
    sys: SYS,
    textwrap: TEXTWRAP,
    threading: THREADING,
    weakref: WEAKREF,
    types: TYPES,
    "typing|typing_extensions|collections.abc": TYPING,
  }),
);

const knownModules = once(() => new Set([...runtimeModules().keys(), ...libraries.flatMap(({ modules }) => modules)]));
/** `google.cloud`, on the way to `google.cloud.bigquery`. */
const passages = once(
  () =>
    new Set([...knownModules()].flatMap((name) => [...name.matchAll(/\./g)].map(({ index }) => name.slice(0, index)))),
);

export const isKnownModule = (name: string): boolean => knownModules().has(name);
export const leadsToKnownModule = (name: string): boolean => isKnownModule(name) || passages().has(name);

const tables = new WeakMap<object, Map<string, unknown>>();

function entryOf<Entry>(entries: Record<string, Entry> | undefined, name: string): Entry | undefined {
  if (entries && !tables.has(entries)) tables.set(entries, table(entries));
  return entries && (tables.get(entries)?.get(name) as Entry | undefined);
}

const computing = new WeakSet<Obj>();

/** Whether this is a function or a class that the runtime gives for a module without effects. */
export const onlyComputes = (value: Obj): boolean => computing.has(value);

class Provided extends Host {
  readonly #module: RuntimeModule;

  constructor(module: RuntimeModule) {
    super();
    this.#module = module;
  }

  override get(m: Machine, self: Obj, name: string): Value | typeof MISSING {
    const { functions, values, other } = this.#module;
    const value = m.singleton(`${self.external?.module} ${name}`, () => {
      const [native, make] = [entryOf(functions, name), entryOf(values, name)];
      const given = native ? m.native(native) : make ? make(m) : other?.(m, name);
      if (given instanceof Obj && COMPUTES.test(self.external?.module ?? "")) computing.add(given);
      return given;
    });
    return value === undefined ? MISSING : m.narrow(value);
  }
}

export function libraryModule(m: Machine, name: string): Obj {
  const module = importLibrary(m, name);
  const provided = runtimeModules().get(name);
  if (provided) module.host ??= new Provided(provided);
  return module;
}

class Passage extends Delegate {
  readonly #name: string;
  readonly #otherwise: () => Value;

  constructor(name: string, otherwise: () => Value) {
    super();
    this.#name = name;
    this.#otherwise = otherwise;
  }

  attribute(m: Machine, _: Obj, name: string): Value {
    return inside(m, this.#name, name, () => attribute(m, this.#otherwise(), name));
  }
}

function inside(m: Machine, module: string, name: string, otherwise: () => Value): Value {
  const full = `${module}.${name}`;
  if (isKnownModule(full)) return libraryModule(m, full);
  return passages().has(full) ? m.object(undefined, new Passage(full, otherwise)) : otherwise();
}

export function libraryAttribute(m: Machine, module: Obj, name: string): Value {
  return inside(m, module.external?.module ?? "", name, () => withErrors(get(m, module, name), name));
}
