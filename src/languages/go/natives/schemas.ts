// JSON Schemas: those that the SDKs infer from a struct, and those that they apply to a call.

import { get, ownKeys } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { isNullish, Obj, type Value } from "../../../engine/core/values.ts";
import { Schema, type SchemaDef } from "../../../engine/library/schema.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { TYPE_ARGUMENT, typeOfValue } from "../runtime/assertions.ts";
import { index, length, makeMap, setIndex } from "../runtime/collections.ts";
import { propertyOf } from "../runtime/decoding.ts";
import { succeeds, tuple } from "../runtime/errors.ts";
import { byMember, foreign, type MemberNative } from "../runtime/foreign.ts";
import { typeAt } from "../runtime/packages.ts";
import { pointerTo } from "../runtime/pointers.ts";
import { ANY, type Field, fieldsOf, isBytes, pointee, type Type, tagValue, underlying } from "../types.ts";
import { toJavaScript } from "./patterns.ts";
import { reflectedType } from "./reflection.ts";
import { parsedData } from "./streams.ts";

const MODULE = "github.com/google/jsonschema-go/jsonschema";
/** One library's `jsonschema` tag is a description, and another's a list of keywords. */
const KEYWORD_TAG = /^(?:required(?:,|$)|\w+=)/;

export function schemaFor(m: Machine, given: Type, depth = 0): Obj {
  m.tick();
  const type = underlying(pointee(given));
  const schema = (Type: string | undefined, more: Record<string, Value> = {}) =>
    foreign(m, MODULE, "Schema", Type ? { Type, ...more } : more);
  if (depth > LIMITS.markDepth) return schema(undefined);
  if (type.kind === "string" || type.kind === "boolean") return schema(type.kind);
  if (type.kind === "number") return schema(type.name.startsWith("float") ? "number" : "integer");
  if (type.kind === "slice")
    return isBytes(type) ? schema("string") : schema("array", { Items: schemaFor(m, type.element, depth + 1) });
  if (type.kind === "map") return schema("object");
  if (type.kind !== "struct") return schema(undefined);
  const [properties, required] = [makeMap(m, { kind: "foreign", module: MODULE, name: "Properties" }), [] as string[]];
  const add = (field: Field, nesting: number): void => {
    const { key, optional } = propertyOf(field);
    if (key === "" && nesting < LIMITS.markDepth) for (const inner of fieldsOf(field.type)) add(inner, nesting + 1);
    if (!key) return;
    const property = schemaFor(m, field.type, depth + 1);
    if (annotate(m, property, field.tag) || !optional) required.push(key);
    setIndex(m, properties, key, property);
  };
  for (const field of type.fields) add(field, 0);
  return schema("object", { Properties: properties, Required: m.listOf(required) });
}

/** Returns whether the tag says that the field is required. */
function annotate(m: Machine, property: Obj, tag: string): boolean {
  const written = tagValue(tag, "jsonschema") ?? "";
  const keywords = KEYWORD_TAG.test(written)
    ? written.split(/(?<!\\),/).map((keyword) => /^(\w+)=?(.*)/s.exec(keyword) ?? [])
    : [];
  const given = (name: string) => keywords.filter(([, key]) => key === name).map(([, , value]) => value);
  const described = keywords.length > 0 ? given("description")[0] : written;
  const description = tagValue(tag, "jsonschema_description") || described || tagValue(tag, "description");
  if (description) property.slots.set("Description", description);
  if (given("enum").length > 0) property.slots.set("Enum", m.listOf(given("enum")));
  return given("required").length > 0;
}

/** One library keeps a schema's properties in an ordered map, which is walked from pair to pair. */
const ORDERED_MAP: Record<string, MemberNative> = {
  "Properties#.Len": (m, _, { self }) => length(m, self),
  "Properties#.Set": (m, [key, value], { self }) => setIndex(m, self, key, value),
  "Properties#.Get": (m, [key], { self }) => tuple(m, index(m, self, key), index(m, self, key) !== undefined),
  "Properties#.Oldest": (m, _, { self }) =>
    itemsOf(m, self).reduceRight(
      (next: Value, { key, value }) => m.object({ Key: key, Value: value, Next: m.native(() => next) }),
      null,
    ),
};

export const JSON_SCHEMA = byMember({
  For: (m, _, { named }) => succeeds(m, schemaFor(m, typeAt(m, named?.get(TYPE_ARGUMENT)))),
  Reflect: (m, [value]) => schemaFor(m, typeOfValue(m, value) ?? ANY),
  "Reflector#.Reflect": (m, [value]) => schemaFor(m, typeOfValue(m, value) ?? ANY),
  "ReflectFromType|ForType": (m, [type]) => schemaFor(m, reflectedType(m, type)),
  "Reflector#.ReflectFromType": (m, [type]) => schemaFor(m, reflectedType(m, type)),
  ...ORDERED_MAP,
  Ptr: (m, [value]) => pointerTo(m, value),
  "Schema#.CloneSchemas": (_m, _, { self }) => self,
});

class Applied extends Schema {}

const TYPES = /^(?:string|number|integer|boolean|array|object)$/;
const STRUCTURAL = new Set([
  "type",
  "types",
  "properties",
  "required",
  "items",
  "enum",
  "description",
  "pattern",
  "propertyOrder",
]);

/** A schema in plain data, as one that the engine applies. */
export function applied(m: Machine, data: Value, optional = false, depth = 0): Value {
  const source = m.options(data).findLast(({ value }) => value instanceof Obj)?.value;
  if (!(source instanceof Obj) || depth > LIMITS.markDepth)
    return depth === 0 ? data : m.object(undefined, new Applied({ type: "any", optional }));
  const read = (key: string) => get(m, source, key);
  const listed = (value: Value) => (typeof value === "string" ? [value] : itemsOf(m, value).map((item) => item.value));
  const types = listed(read("type") || read("types")).filter((name) => name !== "null");
  const type = types.length === 1 && TYPES.test(String(types[0])) ? (types[0] as SchemaDef["type"]) : "any";
  const def: SchemaDef = { type, optional, description: read("description") || undefined, keywords: {} };
  for (const key of ownKeys(m, source).filter((name) => !STRUCTURAL.has(name)))
    Object.assign(def.keywords ?? {}, {
      [key]: key === "default" ? (parsedData(m, read(key)) ?? read(key)) : read(key),
    });
  const [properties, pattern] = [read("properties"), read("pattern")];
  if (typeof pattern === "string" && pattern) def.stages = [{ kind: "pattern", ...toJavaScript(pattern) }];
  if (listed(read("enum")).length > 0) Object.assign(def, { type: "enum", inner: read("enum") });
  else if (type === "array") def.inner = applied(m, read("items"), false, depth + 1);
  else if (type === "object" && (depth === 0 || !isNullish(properties))) {
    const [required, shape] = [listed(read("required")), m.object()];
    for (const key of properties instanceof Obj ? ownKeys(m, properties) : [])
      shape.slots.set(key, applied(m, get(m, properties, key), !required.includes(key), depth + 1));
    Object.assign(def, { inner: shape, open: true });
  } else if (type === "object") def.type = "record";
  return m.object(undefined, new Applied(def));
}
