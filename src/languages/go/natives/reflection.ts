// `reflect`, as far as servers use it: to call a typed handler, and to fill or describe a struct by its tags.
import { invoke } from "../../../engine/core/calls.ts";
import { asValue } from "../../../engine/core/compare.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { mix } from "../../../engine/core/text.ts";
import { hostOf, isList, MISSING, Obj, type Value } from "../../../engine/core/values.ts";
import { some } from "../../table.ts";
import { signatureOf, TYPE_ARGUMENT, typeOfValue } from "../runtime/assertions.ts";
import { length } from "../runtime/collections.ts";
import { isTuple, tuple } from "../runtime/errors.ts";
import { byMember, foreign, type MemberNative } from "../runtime/foreign.ts";
import { isEqual } from "../runtime/operators.ts";
import { programOf, typeAt } from "../runtime/packages.ts";
import { Pointer, pointeeOf, pointerTo, storeThrough } from "../runtime/pointers.ts";
import { isStruct, pointedAt, zeroOf } from "../runtime/structs.ts";
import { type Field, fieldsOf, type Type, tagValue, underlying } from "../types.ts";

const KINDS = {
  string: "String",
  boolean: "Bool",
  pointer: "Pointer",
  slice: "Slice",
  channel: "Chan",
  map: "Map",
  struct: "Struct",
  function: "Func",
};

function kindOf(type: Type): Value {
  const shape = underlying(type);
  if (shape.kind === "number") return shape.name.replace(/^./, (letter) => letter.toUpperCase());
  if (shape.kind === "foreign" || shape.kind === "parameter") return some("string");
  return KINDS[shape.kind as keyof typeof KINDS] ?? "Interface";
}

/** Equal types are one object, so that `==` works on them. */
function typeObject(m: Machine, type: Type | undefined): Value {
  if (!type)
    return Object.assign(some(), {
      external: { module: "reflect", library: m.language.library("reflect"), path: "Unknown#" },
    });
  const key =
    type.kind === "named" && type.args.length === 0
      ? type.declared
      : type.kind === "foreign"
        ? `type ${type.module}.${type.name}`
        : Object.keys(type).every((name) => name === "kind" || name === "ref")
          ? `type ${type.kind}`
          : type;
  return m.singleton(key, () => foreign(m, "reflect", "Type", { "%type": programOf(m).types.refOf(type) }));
}

export const reflectedType = (m: Machine, object: Value): Type => typeAt(m, get(m, object, "%type"));

function dynamicType(m: Machine, value: Value): Type | undefined {
  const type = typeOfValue(m, value);
  return type && value instanceof Obj && isStruct(value) && pointedAt.has(value)
    ? { kind: "pointer", element: type }
    : type;
}

const valueObject = (m: Machine, pointer: Value, type: Type | undefined) =>
  foreign(m, "reflect", "Value", { "%pointer": pointer, "%type": type && programOf(m).types.refOf(type) });
const holding = (m: Machine, value: Value, type = dynamicType(m, value)) =>
  valueObject(m, m.object(undefined, new Pointer(m.object({ "%target": value }), "%target")), type);
const heldBy = (m: Machine, object: Value) => pointeeOf(m, get(m, object, "%pointer"));

function fieldObject(m: Machine, { name, type, tag, embedded }: Field, at: number): Obj {
  const fields = {
    Name: name,
    Type: typeObject(m, type),
    Tag: foreign(m, "reflect", "StructTag", { "%text": tag }),
    Anonymous: embedded,
  };
  return foreign(m, "reflect", "StructField", {
    ...fields,
    PkgPath: /^\p{Lu}/u.test(name) ? "" : "main",
    Index: m.listOf([at]),
  });
}

/** Falls back on the library's description where the type is not known. */
const onType =
  (native: (m: Machine, type: Type, args: Value[], self: Value) => Value): MemberNative =>
  (m, args, { self }) =>
    typeof get(m, self, "%type") === "string" ? native(m, reflectedType(m, self), args, self) : MISSING;

const partsOf = (type: Type, key: "params" | "results") => {
  const shape = underlying(type);
  return shape.kind === "function" ? shape[key] : [];
};
const elementOf = (type: Type) => {
  const shape = underlying(type);
  return "element" in shape ? shape.element : undefined;
};

export const REFLECTION = byMember({
  TypeOf: (m, [value]) => typeObject(m, dynamicType(m, value)),
  TypeFor: (m, _, { named }) => typeObject(m, typeAt(m, named?.get(TYPE_ARGUMENT))),
  ValueOf: (m, [value]) => holding(m, value),
  Indirect: (m, [value]) => {
    const type = reflectedType(m, value);
    return type.kind === "pointer" ? holding(m, pointeeOf(m, heldBy(m, value)), type.element) : value;
  },
  New: (m, [object]) => {
    const element = reflectedType(m, object);
    return holding(m, pointerTo(m, zeroOf(m, element), element), { kind: "pointer", element });
  },
  Zero: (m, [object]) => holding(m, zeroOf(m, reflectedType(m, object)), reflectedType(m, object)),
  VisibleFields: (m, [object]) =>
    m.listOf(fieldsOf(reflectedType(m, object)).map((field, at) => fieldObject(m, field, at))),
  DeepEqual: (m, [left, right]) =>
    asValue(m, left instanceof Obj || right instanceof Obj ? m.logic.atom() : isEqual(m, left, right)),
  "Type#|Value#.Kind": onType((_, type) => kindOf(type)),
  "Type#|Value#.NumField": onType((_, type) => fieldsOf(type).length),
  "Type#.NumIn": onType((_, type) => partsOf(type, "params").length),
  "Type#.NumOut": onType((_, type) => partsOf(type, "results").length),
  "Type#.In": onType((m, type, [at]) => typeObject(m, partsOf(type, "params")[Number(at)])),
  "Type#.Out": onType((m, type, [at]) => typeObject(m, partsOf(type, "results")[Number(at)])),
  "Type#.Elem": onType((m, type) => typeObject(m, elementOf(type))),
  "Type#.Name": onType((_, type) => (type.kind === "named" ? type.declared.name : some("string"))),
  "Type#.Field": onType((m, type, [at]) => {
    const field = fieldsOf(type)[Number(at)];
    return field ? fieldObject(m, field, Number(at)) : typeObject(m, undefined);
  }),
  "StructField#.IsExported": (m, _, { self }) => get(m, self, "PkgPath") === "",
  "StructTag#.Get|Lookup": (m, [key], { self }, { path }) => {
    const value = tagValue(String(get(m, self, "%text")), String(key));
    return path.endsWith("Get") ? (value ?? "") : tuple(m, value ?? "", value !== undefined);
  },
  "Value#.Type": (m, _, { self }) => typeObject(m, get(m, self, "%type") ? reflectedType(m, self) : undefined),
  "Value#.Interface|String|Int|Uint|Float|Bool": (m, _, { self }) => heldBy(m, self),
  "Value#.Addr": onType((m, element, _, self) =>
    holding(m, isStruct(heldBy(m, self)) ? heldBy(m, self) : get(m, self, "%pointer"), { kind: "pointer", element }),
  ),
  "Value#.Elem": (m, _, { self }) => {
    const [held, element] = [heldBy(m, self), elementOf(reflectedType(m, self))];
    return hostOf(held, Pointer) ? valueObject(m, held, element) : holding(m, held, element ?? dynamicType(m, held));
  },
  "Value#.Field|FieldByName": (m, [key], { self }) => {
    const [held, fields] = [heldBy(m, self), fieldsOf(reflectedType(m, self))];
    const field = fields.find(({ name }, at) => name === key || at === key);
    if (!field || !(held instanceof Obj)) return holding(m, mix(m, [held]));
    return valueObject(m, m.object(undefined, new Pointer(held, field.name, field.type)), field.type);
  },
  "Value#.Set": (m, [value], { self }) => storeThrough(m, get(m, self, "%pointer"), heldBy(m, value)),
  "Value#.SetString|SetInt|SetUint|SetFloat|SetBool": (m, [value], { self }) =>
    storeThrough(m, get(m, self, "%pointer"), value),
  "Value#.Convert": (_m, _, { self }) => self,
  "Value#.Len": (m, _, { self }) => length(m, heldBy(m, self)),
  "Value#.IsNil|IsZero": (m, _, { self }, { path }) =>
    asValue(m, isEqual(m, heldBy(m, self), path.endsWith("Nil") ? null : undefined)),
  "Value#.CanInterface|CanSet|CanAddr|IsValid": () => true,
  "Value#.Call": (m, [given], { self }) => {
    const callee = heldBy(m, self);
    const results = invoke(m, callee, {
      self: undefined,
      args: itemsOf(m, given).map(({ value }) => heldBy(m, value)),
    });
    const types = signatureOf(m, m.options(callee)[0]?.value)?.results ?? [];
    const isSeveral = m.options(results).some(({ value }) => isTuple(value) && isList(value));
    return m.listOf(
      isSeveral || types.length > 1
        ? types.map((type, at) => holding(m, get(m, results, at), type))
        : [holding(m, results, types[0])],
    );
  },
});
