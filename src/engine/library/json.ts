// Between abstract values and plain data.
import { HOLE } from "../../model/evidence.ts";
import type { Json } from "../../model/server-map.ts";
import { get, ownKeys } from "../core/heap.ts";
import { isExact, liveItems } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { render } from "../core/text.ts";
import { hostOf, isConstant, isNullish, Obj, Union, type Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import { jsonSchemaOf } from "./json-schema.ts";
import { Schema } from "./schema.ts";

export function fromJson(m: Machine, json: unknown, depth = 0): Value {
  m.tick();
  if (typeof json !== "object" || json === null) return typeof json === "bigint" ? Number(json) : (json as Value);
  if (depth > LIMITS.callDepth) return undefined;
  if (Array.isArray(json)) return m.listOf(json.map((item) => fromJson(m, item, depth + 1)));
  const object = m.object();
  for (const [key, value] of Object.entries(json))
    if (key[0] !== "%") object.slots.set(key, fromJson(m, value, depth + 1));
  return object;
}

/** A text for the report, with "…" for what is not known. Null where nothing is. */
export function readText(m: Machine, value: Value): string | null {
  if (m.options(value).every((option) => isNullish(option.value))) return null;
  const text = render(m, value);
  return text.replaceAll(HOLE, "") === "" && text !== "" ? null : text.replaceAll(HOLE, "…");
}

/** As much of a value as is known. */
export function readJson(m: Machine, value: Value, depth = 0): Json | undefined {
  m.steps++;
  const single =
    m.options(value).find((option) => !isNullish(option.value))?.value ?? (value === null ? null : undefined);
  if (isConstant(single)) return single;
  if (!(single instanceof Obj) || single.host?.text) return readText(m, single) ?? undefined;
  if (single.callable || single.external || depth > LIMITS.jsonDepth || m.steps > m.budget) return undefined;
  if (hostOf(single, Schema)) return jsonSchemaOf(m, single, depth);
  if (single.items)
    return liveItems(m, single)
      .map((item) => readJson(m, item.value, depth + 1))
      .filter((item) => item !== undefined);
  const entries = ownKeys(m, single).map((key) => [key, readJson(m, get(m, single, key), depth + 1)] as const);
  return Object.fromEntries(entries.filter(([, json]) => json !== undefined)) as Json;
}

export const INEXACT = Symbol("inexact");

/** The value as plain data, only if all of it is known. */
export function exactJson(m: Machine, whole: Value, depth = 0): unknown {
  m.tick();
  const value = m.narrow(whole);
  if (isConstant(value)) return value;
  if (value instanceof Union || !(value instanceof Obj) || depth > LIMITS.jsonDepth) return INEXACT;
  if (value.callable) return undefined;
  if (value.host || value.external || value.entries || value.rest !== undefined) return INEXACT;
  const items = value.items && liveItems(m, value);
  if (items && !items.every(isExact)) return INEXACT;
  const entries: [string, unknown][] = [];
  for (const [index, key] of (items ? items.map(() => "") : ownKeys(m, value)).entries()) {
    const json = exactJson(m, items ? items[index]?.value : get(m, value, key), depth + 1);
    if (json === INEXACT) return INEXACT;
    entries.push([key, json]);
  }
  return items ? entries.map(([, json]) => json) : Object.fromEntries(entries);
}
