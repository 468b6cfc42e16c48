// The JSON Schema that a client would be shown for a schema.
import type { Json } from "../../model/server-map.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import type { Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import { fromJson, readJson, readText } from "./json.ts";
import { definitionOf, PlainSchema, type SchemaDef, shapeOf } from "./schema.ts";

type JsonObject = { [key: string]: Json };

export function jsonSchemaOf(m: Machine, schema: Value, depth = 0): JsonObject {
  m.steps++;
  const def = depth > LIMITS.jsonDepth / 2 || m.steps > m.budget ? undefined : definitionOf(m, schema);
  if (!def) return {};
  const structure = structureOf(m, def, depth + 1);
  const choices = Array.isArray(structure.anyOf) ? structure.anyOf : [structure];
  const json: JsonObject = def.listsNull ? { anyOf: [...choices, { type: "null" }] } : structure;
  for (const [keyword, value] of Object.entries(def.keywords ?? {})) {
    const known = readJson(m, value, depth + 1);
    if (known !== undefined) json[keyword] = known;
  }
  const pattern = def.stages?.find((stage) => stage.kind === "pattern");
  if (pattern && !json.format) json.pattern ??= pattern.source;
  const fallback = def.default && readJson(m, def.default.value, depth + 1);
  if (fallback !== undefined) json.default = fallback;
  const description = readText(m, def.description);
  if (description !== null) json.description = description;
  return json;
}

function structureOf(m: Machine, def: SchemaDef, depth: number): JsonObject {
  switch (def.type) {
    case "object": {
      const shape = shapeOf(m, def);
      const properties = Object.fromEntries(shape.map(([key, field]) => [key, jsonSchemaOf(m, field, depth)]));
      const required = shape.filter(([, field]) => isRequired(definitionOf(m, field))).map(([key]) => key);
      return required.length > 0 ? { type: "object", properties, required } : { type: "object", properties };
    }
    case "array":
      return { type: "array", items: jsonSchemaOf(m, def.inner, depth) };
    case "record":
      return { type: "object", additionalProperties: jsonSchemaOf(m, def.inner, depth) };
    case "union":
      return { anyOf: itemsOf(m, def.inner).map((item) => jsonSchemaOf(m, item.value, depth)) };
    case "enum": {
      const values = itemsOf(m, def.inner)
        .map((item) => readJson(m, item.value, depth))
        .filter((value) => value !== undefined);
      return { type: typeof (values[0] ?? ""), enum: values };
    }
    case "any":
    case "lazy":
      return {};
    default:
      return { type: def.type };
  }
}

const isRequired = (def: SchemaDef | undefined) =>
  def !== undefined && !def.optional && !def.default && (def.type !== "any" || def.isRequired === true);

/**
 * What a validator of this JSON Schema guarantees. Undefined where that is nothing that could stop an injection, so
 * that such a value is left as it is.
 */
export function enforcedBy(m: Machine, json: Json | undefined, depth = 0): Value {
  const def = depth < LIMITS.markDepth && isRecord(json) ? constraintsOf(m, json, depth + 1) : undefined;
  return def && m.object(undefined, new PlainSchema(def));
}

const isRecord = (json: Json | undefined): json is JsonObject =>
  typeof json === "object" && json !== null && !Array.isArray(json);

function constraintsOf(m: Machine, json: JsonObject, depth: number): SchemaDef | undefined {
  const choices = [json.anyOf ?? json.oneOf ?? []].flat().filter((one) => isRecord(one) && one.type !== "null");
  const types = [json.type].flat().filter((one) => one !== "null");
  if (choices.length === 1 && isRecord(choices[0])) return constraintsOf(m, choices[0], depth);
  if (Array.isArray(json.enum) && json.enum.length > 0 && !json.enum.includes("…"))
    return { type: "enum", inner: fromJson(m, json.enum) };
  const [type] = types.length === 1 ? types : [];
  if (type === "integer" || type === "number" || type === "boolean") return { type };
  if (type === "string" && typeof json.pattern === "string")
    return { type, stages: [{ kind: "pattern", source: json.pattern, flags: "" }] };
  const element = type === "array" ? enforcedBy(m, json.items, depth) : undefined;
  if (element) return { type: "array", inner: element };
  const shape = m.object();
  for (const [key, property] of Object.entries(isRecord(json.properties) ? json.properties : {})) {
    const def = isRecord(property) && depth < LIMITS.markDepth ? constraintsOf(m, property, depth + 1) : undefined;
    const optional = !(Array.isArray(json.required) && json.required.includes(key));
    if (def) shape.slots.set(key, m.object(undefined, new PlainSchema({ ...def, optional })));
  }
  return shape.slots.size > 0 ? { type: "object", inner: shape, open: true } : undefined;
}
