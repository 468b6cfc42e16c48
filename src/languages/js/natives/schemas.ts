// What the libraries that build schemas have in common.
import { NEVER } from "../../../engine/core/conditions.ts";
import { catching } from "../../../engine/core/execute.ts";
import { propertiesOf } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { anyOf } from "../../../engine/core/merge.ts";
import { rejoined } from "../../../engine/core/summary.ts";
import { filled, Host, hostOf, isConstant, isList, Obj, type Value } from "../../../engine/core/values.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { jsonSchemaOf } from "../../../engine/library/json-schema.ts";
import { definitionOf, parse, type SchemaDef, type Stage } from "../../../engine/library/schema.ts";
import { table } from "../../table.ts";
import { Regex } from "../runtime/regexes.ts";

/** What a text of each named format can hold, as far as any check cares. */
export const FORMATS = table<[format: string, pattern: string | undefined]>({
  "uuid|guid|uuidv4|uuidv7": ["uuid", "^[0-9a-fA-F][0-9a-fA-F-]*$"],
  "cuid|cuid2|ulid|hex": ["id", "^[0-9a-zA-Z]+$"],
  nanoid: ["id", "^[\\w-]+$"],
  hostname: ["hostname", "^[0-9a-zA-Z][0-9a-zA-Z.-]*$"],
  email: ["email", "^[\\w'+.-]+@[\\w.-]+$"],
  "datetime|date|time|duration": ["date-time", "^[0-9P][0-9A-Z:.+-]*$"],
  "ip|ipv4|ipv6": ["ip", "^[0-9a-fA-F:.]+$"],
  base64: ["base64", "^[0-9a-zA-Z+/=]*$"],
  "url|httpUrl": ["uri", "^[a-zA-Z][a-zA-Z0-9+.-]*:"],
});

export type Change = (def: SchemaDef) => SchemaDef;

/** A check that is written apart from its schema, as `regex(…)` is in `pipe(string(), regex(…))`. */
class Action extends Host {
  readonly change: Change;

  constructor(change: Change) {
    super();
    this.change = change;
  }
}

export const action = (m: Machine, change: Change): Obj => m.object(undefined, new Action(change));
export const changeOf = (value: Value): Change | undefined => hostOf(value, Action)?.change;

export const staged = (def: SchemaDef, stage: Stage): SchemaDef => ({ ...def, stages: [...(def.stages ?? []), stage] });
export const keyword = (def: SchemaDef, name: string, value: Value): SchemaDef => ({
  ...def,
  keywords: { ...def.keywords, [name]: value },
});
export const anything = (m: Machine, schema: Value): SchemaDef => definitionOf(m, schema) ?? { type: "any" };

export function withFormat(def: SchemaDef, name: string): SchemaDef {
  const [format, source] = FORMATS.get(name) ?? [];
  return source ? staged(keyword(def, "format", format), { kind: "pattern", source, flags: "" }) : def;
}

export function withPattern(def: SchemaDef, pattern: Value): SchemaDef {
  const regex = hostOf(pattern, Regex);
  return regex ? staged(def, { kind: "pattern", source: regex.source, flags: regex.flags.replace(/[gy]/g, "") }) : def;
}

export function bound(def: SchemaDef, side: "min" | "max", value: Value): SchemaDef {
  const name = def.type === "string" ? `${side}Length` : def.type === "array" ? `${side}Items` : `${side}imum`;
  return keyword(def, name, value);
}

export function safeParse(m: Machine, schema: Value, value: Value, [result, fault] = ["data", "error"]): Value {
  const start = m.pc;
  let data: Value;
  const failed = anyOf(
    m,
    catching(m, !(value instanceof Obj), () => (data = parse(m, schema, value))),
  );
  const passed = m.pc;
  m.pc = rejoined(m, start, [passed, failed]);
  const failure = m.object({ success: false, [fault]: filled() });
  return passed === NEVER ? failure : m.narrow(m.choose(failed, failure, m.object({ success: true, [result]: data })));
}

export function toJsonSchema(m: Machine, schema: Value): Value {
  return definitionOf(m, schema) ? fromJson(m, jsonSchemaOf(m, schema)) : m.object({ type: "object" });
}

export const valuesOf = (m: Machine, values: Value): Value =>
  isConstant(values)
    ? m.listOf([values])
    : values instanceof Obj && !isList(values)
      ? m.list(propertiesOf(m, values))
      : values;
