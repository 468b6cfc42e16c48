// From plain data to Go's values, as `encoding/json` and its like go by struct tags.

import { isNullishCond } from "../../../engine/core/compare.ts";
import { not } from "../../../engine/core/conditions.ts";
import { element, field, get, hasContent, ownKeys, set } from "../../../engine/core/heap.ts";
import { liveItems, putEntry } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { derive } from "../../../engine/core/text.ts";
import { hostOf, isNullish, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { isDescribed } from "../../../libraries/go/index.ts";
import { ANY, type Field, fieldsOf, isBytes, pointee, type Type, tagValue, underlying } from "../types.ts";
import { typeOfValue } from "./assertions.ts";
import { makeMap, sliceOf } from "./collections.ts";
import { lowerCamel } from "./encoding.ts";
import { Foreign } from "./foreign.ts";
import { Pointer, pointerTo } from "./pointers.ts";
import { declaredTypes, makeStruct, Struct, zeroOf } from "./structs.ts";

const TAGS = ["json", "mapstructure", "yaml", "toml", "zog"];
/** A library's types that hold nothing but what their own syntax allows. */
const PARSED_TYPE = /^(?:Time|Duration|UUID|Number)$/;

export interface Property {
  /** Undefined for a field that is left out, and "" for one whose own fields stand in its place. */
  key: string | undefined;
  optional: boolean;
}

const properties = new WeakMap<Field, Property>();

export function propertyOf(described: Field): Property {
  const known = properties.get(described);
  if (known) return known;
  const { name, tag, embedded, type } = described;
  const [key, ...options] = (TAGS.map((kind) => tagValue(tag, kind)).find((value) => value !== undefined) ?? "").split(
    ",",
  );
  const isInline =
    !key && (embedded || options.includes("inline") || options.includes("squash")) && fieldsOf(type).length > 0;
  const isHidden = (key === "-" && options.length === 0) || !/^\p{Lu}/u.test(name);
  const optional = options.includes("omitempty") || options.includes("omitzero");
  const property = { key: isInline ? "" : isHidden ? undefined : key || name, optional };
  properties.set(described, property);
  return property;
}

export function unknownStruct(m: Machine, type: Type, source: Unknown): Obj {
  return Object.assign(m.object(undefined, new Struct(type, source)), { rest: source });
}

/** Decoders match a field with no tag whatever its case, and a caller's arguments start with a small letter. */
function spelledIn(source: Obj | Unknown, described: Field, keys: string[] = []): string {
  const key = propertyOf(described).key ?? described.name;
  if (source instanceof Unknown) return source.exactly && !described.tag.includes(`"${key}`) ? lowerCamel(key) : key;
  return keys.includes(key) ? key : (keys.find((other) => other.toLowerCase() === key.toLowerCase()) ?? key);
}

const decodesItself = (type: Type) =>
  type.kind === "named" && ["JSON", "Text", "YAML"].some((form) => type.declared.methods.has(`Unmarshal${form}`));

/** A type's own decoder is not run, and may put any of the data into any field. */
const hiddenPart = (m: Machine, source: Unknown, { name, type }: Field) =>
  decode(m, derive(m, source, `%${name}`, { kind: "unknown-call", name: "its own Unmarshal method" }), type);

export function decodeField(m: Machine, source: Unknown, described: Field, owner: Type): Value {
  const { key } = propertyOf(described);
  if (key !== "" && decodesItself(owner) && (key === undefined || described.tag === ""))
    return hiddenPart(m, source, described);
  if (key === "") return decodeUnknown(m, source, pointee(described.type));
  if (key === undefined && source.exactly) return zeroOf(m, described.type);
  return decode(m, field(m, source, spelledIn(source, described)), described.type);
}

/** The same unknown, known to be a string. One that is missing is empty. */
function asString(source: Unknown): Value {
  if (source.type === "string" && source.known) return source;
  source.derived ??= new Map();
  if (!source.derived.has("%string")) {
    const { known = "present", absolute, compare } = source;
    source.derived.set("%string", Object.assign(new Unknown(source.marks, "string"), { known, absolute, compare }));
  }
  return source.derived.get("%string");
}

export function decodeUnknown(m: Machine, source: Unknown, type: Type): Value {
  const shape = underlying(type);
  const tagged = (value: Value) => {
    if (type.kind === "named" && type.declared.methods.size > 0 && value instanceof Unknown)
      declaredTypes.set(value, type);
    return value;
  };
  if (shape.kind === "string" || isBytes(type)) return tagged(asString(source));
  const anyElement = (of: Type) => ({
    value: decode(m, element(m, source), pointee(of)),
    when: hasContent(m, source),
    many: true,
  });
  switch (shape.kind) {
    case "number":
    case "boolean":
      return tagged(source.type === shape.kind ? source : derive(m, source, shape.kind, { kind: "inert" }, shape.kind));
    case "struct":
      return unknownStruct(m, type, source);
    case "pointer":
      return m.choose(
        isNullishCond(m, source),
        null,
        pointerTo(m, decodeUnknown(m, source, shape.element), shape.element),
      );
    case "slice":
      return sliceOf(type, m.list([anyElement(shape.element)]));
    case "map": {
      if (shape.element.kind === "any" || shape.element.kind === "string") return tagged(source);
      const key = source.exactly ? field(m, source, "{}") : derive(m, source, "{}", { kind: "part" }, "string");
      return Object.assign(makeMap(m, type), { entries: [{ key, ...anyElement(shape.element) }] });
    }
    case "foreign": {
      const library = m.language.library(shape.module);
      // What a wrapper gives may be of a type that is described, although the wrapper is not.
      const isKnown = source.external && (isDescribed(source.external.library) || !isDescribed(library));
      if (isKnown || shape.name === "RawMessage") return source;
      const isParsed = PARSED_TYPE.test(shape.name);
      if (source.exactly && !isParsed) return source;
      const { marks } = isParsed ? (derive(m, source, shape.name, { kind: "inert" }) as Unknown) : source;
      const external = { module: shape.module, library, path: `${shape.name}#` };
      return Object.assign(new Unknown(marks), { external });
    }
    default:
      return source;
  }
}

/** Plain data as a value of this type. */
export function decode(m: Machine, data: Value, type: Type, depth = 0): Value {
  m.tick();
  const shape = underlying(type);
  return m.each(data, (source) => {
    if (isNullish(source) || depth > LIMITS.jsonDepth) return zeroOf(m, type);
    if (source instanceof Unknown) return decodeUnknown(m, source, type);
    if (shape.kind === "pointer") return pointerTo(m, decode(m, source, shape.element, depth + 1), shape.element);
    if (!(source instanceof Obj) || (shape.kind === "foreign" && shape.name === "RawMessage")) return source;
    const inner = (value: Value) => decode(m, value, "element" in shape ? shape.element : ANY, depth + 1);
    if (source.items) return m.list(liveItems(m, source).map((item) => ({ ...item, value: inner(item.value) })));
    if (shape.kind === "struct") return fill(m, makeStruct(m, type, new Map()), type, source, depth);
    const map = Object.assign(makeMap(m, shape.kind === "map" ? type : ANY), { rest: source.rest });
    map.entries = ownKeys(m, source).map((key) => {
      const value = get(m, source, key);
      return { key, value: inner(value), when: not(isNullishCond(m, value)) };
    });
    return map;
  });
}

/** Writes into a struct those of its fields that the data has. */
function fill(m: Machine, struct: Obj, type: Type, source: Obj | Unknown, depth: number): Obj {
  const keys = source instanceof Obj ? ownKeys(m, source) : [];
  for (const described of fieldsOf(type)) {
    const { key } = propertyOf(described);
    if (key === undefined && source instanceof Unknown && decodesItself(type))
      set(m, struct, described.name, hiddenPart(m, source, described));
    if (key === undefined) continue;
    const given = key === "" ? source : get(m, source, spelledIn(source, described, keys));
    if (isNullish(given)) continue;
    const old = get(m, struct, described.name);
    const inner = hostOf(old, Struct);
    // The fields that the data does not name keep their values, however deep they are.
    const keepsOld = inner && !inner.source && (key === "" || given instanceof Obj) && depth < LIMITS.markDepth;
    if (keepsOld && old instanceof Obj && (given instanceof Obj || given instanceof Unknown))
      fill(m, old, inner.type, given, depth + 1);
    else
      set(
        m,
        struct,
        described.name,
        decode(m, given, key === "" ? pointee(described.type) : described.type, depth + 1),
      );
  }
  return struct;
}

/** Stores plain data through a pointer. */
export function decodeInto(m: Machine, target: Value, data: Value, depth = 0): undefined {
  m.each(target, (single) => {
    if (!(single instanceof Obj) || depth > 2) return;
    const { host } = single;
    if (host instanceof Pointer) {
      const held = host.read(m);
      if (m.options(held).every(({ value }) => hostOf(value, Struct) || hostOf(value, Pointer)))
        return decodeInto(m, held, data, depth + 1);
      const type = host.type ?? typeOfValue(m, held) ?? ANY;
      return void host.write(
        m,
        decode(m, data, type.kind === "pointer" && fieldsOf(type).length > 0 ? type.element : type),
      );
    }
    return m.each(data, (source) => {
      if (!(source instanceof Obj || source instanceof Unknown)) return;
      if (host instanceof Struct) fill(m, single, host.type, source, 0);
      else if (source instanceof Unknown && host instanceof Foreign) {
        m.journal.beforeChange(single);
        single.rest = source;
      } else if (source instanceof Obj) {
        // A library's struct has no tags to read here, so each field is taken to be named as in JSON, with a capital.
        for (const key of ownKeys(m, source)) {
          if (single.entries) putEntry(m, single, key, get(m, source, key));
          else
            set(
              m,
              single,
              key.replace(/^./, (letter) => letter.toUpperCase()),
              get(m, source, key),
            );
        }
      }
      return undefined;
    });
  });
}
