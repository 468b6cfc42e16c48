// What is known of each server object that the program has made.

import type { Cond } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Obj, type Value } from "../../../engine/core/values.ts";
import type { Site } from "../../../ir/source-file.ts";
import { reachesVersion } from "../../../model/package.ts";
import { programOf } from "../program.ts";

/** The high-level server of each generation of the official SDK, its low-level one, and the `fastmcp` package's. */
export type Flavour = "mcp 1" | "mcp 2" | "low-level" | "fastmcp";
export type Kind = "tool" | "resource" | "prompt";

export interface Added {
  kind: Kind;
  /** The SDK's own object for it, which the program can still change. */
  component: Obj;
  site: Site;
  when: Cond;
  byShape: boolean;
}

export interface Mount {
  server: ServerState;
  prefix: Value;
  /** New names for some of its tools. */
  names: Value;
  when: Cond;
}

export interface ServerState {
  object: Obj;
  flavour: Flavour;
  added: Added[];
  mounts: Mount[];
  /** Calls of `enable` and `disable`, in order. */
  switches: { on: boolean; named: ReadonlyMap<string, Value>; when: Cond }[];
  /** It was run, or made into an application. */
  isServed: boolean;
  application?: { app: Value; site: Site };
  site: Site;
}

export const serversOf = (m: Machine): Map<Obj, ServerState> => m.singleton(serversOf, () => new Map());

/** On the low-level server inside a high-level one. */
export const OUTER_SERVER = "%outer";

export const stateOf = (m: Machine, value: Value): ServerState | undefined =>
  value instanceof Obj ? serversOf(m).get((value.slots.get(OUTER_SERVER) as Obj | undefined) ?? value) : undefined;

export function addServer(m: Machine, object: Obj, flavour: Flavour): ServerState {
  const state = { object, flavour, added: [], mounts: [], switches: [], isServed: false, site: m.site() };
  serversOf(m).set(object, state);
  m.registry.sdk ??= flavour === "fastmcp" ? flavour : "mcp";
  return state;
}

export const isAtLeast = (m: Machine, sdk: "mcp" | "fastmcp", release: string): boolean =>
  reachesVersion(programOf(m).package, sdk, release);

/** The server gets tools from somewhere that cannot be read. */
export function noteHidden(m: Machine, why: string): void {
  const { file, line } = m.source.locate(m.at);
  programOf(m).miss(`The tools added at ${file}:${line}`, why, m.settings.mode === "defaults");
}

/** The SDK's private dict of a server's tools, which programs change and replace. */
export const ownTools = (m: Machine, server: Value): Obj =>
  m.options(get(m, get(m, server, "%manager"), "_tools")).findLast(({ value }) => value instanceof Obj)?.value as Obj;
