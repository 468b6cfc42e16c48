// The JSON Schema that a client would be shown for a schema.
import type { Json } from "../../model/server-map.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import type { Value } from "../core/values.ts";
import { LIMITS } from "../limits.ts";
import { readJson, readText } from "./json.ts";
import { definitionOf, type SchemaDef, shapeOf } from "./schema.ts";

type JsonObject = { [key: string]: Json };

export function jsonSchemaOf(m: Machine, schema: Value, depth = 0): JsonObject {
  m.steps++;
  const def = depth > LIMITS.jsonDepth / 2 || m.steps > m.budget ? undefined : definitionOf(m, schema);
  if (!def) return {};
  const json = structureOf(m, def, depth + 1);
  for (const [keyword, value] of Object.entries(def.keywords ?? {})) {
    const known = readJson(m, value, depth + 1);
    if (known !== undefined) json[keyword] = known;
  }
  const pattern = def.stages?.find((stage) => stage.kind === "pattern");
  if (pattern && !json.format) json.pattern = pattern.source;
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
  def !== undefined && !def.optional && !def.default && def.type !== "any";
