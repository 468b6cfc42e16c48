// Pydantic's models. Only what a caller has a say in is validated: the rest is taken to fit.
import { callFunction, invoke } from "../../../engine/core/calls.ts";
import { get, store } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { deepMarks, isJudgedMark } from "../../../engine/core/marks.ts";
import { Deferred, hostOf, isList, type Native, Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { fromJson } from "../../../engine/library/json.ts";
import { jsonSchemaOf } from "../../../engine/library/json-schema.ts";
import { parse, type SchemaDef } from "../../../engine/library/schema.ts";
import { firstArgument, nothing, table, withMembers } from "../../table.ts";
import { callMethod, hasSpecial } from "./attributes.ts";
import { blankInstance, builtinClass, infoOf } from "./classes.ts";
import { makeDict, removeKey, update, valueAt } from "./dicts.ts";
import { errorClass } from "./errors.ts";
import { keywordsOf, parametersOf, spreadKeywords } from "./functions.ts";
import { keyOf, publicFields, schemaFrom, schemaInClass, schemaOfHint } from "./hints.ts";
import { dumps, loads } from "./json.ts";
import { argument, Descriptor, Form, formOf, inherits, isDict, orElse, type RuntimeModule } from "./kinds.ts";
import { asDict, classWith, copyOf, dataclass, defaultOf, fieldMarker, fieldsOf } from "./records.ts";

interface Validator {
  run: Value;
  fields: Value[];
  mode: Value;
}

function validators(type: Obj, origin: string): Validator[] {
  const members = new Map(
    infoOf(type)
      .mro.toReversed()
      .flatMap((base) => [...base.slots]),
  );
  return [...members.values()].flatMap((member) => {
    const form = hostOf(member, Form);
    if (form?.origin !== origin) return [];
    const [fn, ...fields] = form.args;
    return [{ run: hostOf(fn, Descriptor)?.wrapped ?? fn, fields, mode: form.named.get("mode") }];
  });
}

const validating =
  (origin: string): Native =>
  (m, { args, named }) =>
    m.native((_, inner) => formOf(m, origin, [inner.args[0], ...args], named));

function runValidator(m: Machine, type: Obj, { run, mode }: Validator, value: Value): Value {
  const takesClass = /^(cls|self)$/.test(parametersOf(m, run)[0]?.name ?? "cls");
  const rest = [value, ...(mode === "wrap" ? [m.native(firstArgument)] : []), new Unknown()];
  return callFunction(m, run, ...(takesClass ? [type, ...rest] : rest));
}

export function validatorsOf(m: Machine, type: Obj, field: string): ((value: Value) => Value)[] {
  return validators(type, "field_validator")
    .filter(({ fields }) => fields.includes(field) || fields.includes("*"))
    .map((validator) => (value) => runValidator(m, type, validator, value));
}

const isCallers = (m: Machine, value: Value) => deepMarks(m, value).some(isJudgedMark);

/** An object that the code has built is already what it is, and only a dict or a list still has to be turned into one. */
function validated(m: Machine, def: SchemaDef, given: Value): Value {
  return m.each(given, (value) => {
    const isRaw = !(value instanceof Obj)
      ? typeof value === "object" && value !== null
      : def.type === "object"
        ? isDict(value)
        : isList(value) && itemsOf(m, value).every((item) => item.value instanceof Unknown);
    return isRaw && (value instanceof Unknown || def.type === "string" || value instanceof Obj)
      ? parse(m, schemaFrom(m, def), value, 1)
      : value;
  });
}

function initialise(m: Machine, self: Obj, given: Value): Obj {
  const type = self.parent as Obj;
  const before = validators(type, "model_validator").filter(({ mode }) => mode !== "after");
  const data = before.reduce((value: Value, validator) => runValidator(m, type, validator, value) ?? value, given);
  const fields = publicFields(m, type);
  if (fields.length === 0 || get(m, get(m, type, "model_config"), "extra") === "allow") update(m, self, data);
  for (const field of fields) {
    const key = hostOf(field.default, Form) ? keyOf(field) : field.name;
    const value = m.each(data, (dict) => orElse(m, valueAt(m, dict, key), () => valueAt(m, dict, field.name)));
    const checks = () => validatorsOf(m, type, field.name).reduce((checked, check) => check(checked), m.narrow(value));
    const settled = isCallers(m, value)
      ? validated(m, schemaInClass(m, type, field), value)
      : m.each(value, (single) => (single === undefined ? single : checks()));
    store(
      m,
      self,
      field.name,
      orElse(m, settled, () => defaultOf(m, field.default) ?? null),
    );
  }
  return finish(m, self);
}

function finish(m: Machine, self: Obj): Obj {
  const type = self.parent as Obj;
  for (const { name, default: written } of fieldsOf(m, type))
    if (name.startsWith("_")) store(m, self, name, defaultOf(m, written));
  if (hasSpecial(m, self, "model_post_init")) callMethod(m, self, "model_post_init", [null]);
  for (const { run, mode } of validators(type, "model_validator")) if (mode === "after") callFunction(m, run, self);
  return self;
}

/** The instance for fields that its schema has parsed. */
export function instanceFrom(m: Machine, type: Obj, parsed: Value): Value {
  if (!inherits(type, "BaseModel"))
    return invoke(m, type, { self: undefined, args: [], named: spreadKeywords(m, parsed) });
  const self = blankInstance(m, type);
  for (const validator of validators(type, "model_validator"))
    if (validator.mode !== "after") runValidator(m, type, validator, parsed);
  for (const field of publicFields(m, type))
    self.slots.set(
      field.name,
      orElse(m, get(m, parsed, keyOf(field)), () => null),
    );
  if (parsed instanceof Obj) self.rest = parsed.rest;
  return finish(m, self);
}

function dump(m: Machine, self: Obj, named: Map<string, Value> | undefined): Value {
  const dict = asDict(m, self) as Obj;
  for (const { value } of itemsOf(m, named?.get("exclude"))) removeKey(m, dict, value);
  return dict;
}

const jsonSchema = (m: Machine, hint: Value) => fromJson(m, jsonSchemaOf(m, schemaFrom(m, schemaOfHint(m, hint))));

function fieldInfos(m: Machine, type: Obj): Obj {
  const infos = publicFields(m, type).map((field) => {
    const fallback = defaultOf(m, field.default);
    const description = hostOf(field.default, Form)?.named.get("description") ?? null;
    const info = m.object({ annotation: field.annotation, default: fallback, description, alias: null });
    return [field.name, withMembers(m, info, table({ is_required: () => fallback === undefined }))];
  });
  return m.object(Object.fromEntries(infos));
}

export const baseModel = (m: Machine): Obj =>
  builtinClass(m, "BaseModel", () => ({
    methods: {
      __init__: (_, self, call) => void initialise(m, self, keywordsOf(m, call)),
      "%prepare": (_, type) => {
        type.slots.set("model_fields", new Deferred(() => fieldInfos(m, type)));
        return void type.hidden?.add("model_fields");
      },
      "model_dump|dict": (_, self, { named }) => dump(m, self, named),
      "model_dump_json|json": (_, self, { named }) => dumps(m, dump(m, self, named)),
      "model_copy|copy": (_, self, { named }) => copyOf(m, self, named?.get("update")),
      __iter__: (_, self) => callMethod(m, asDict(m, self), "items"),
    },
    classMethods: {
      "model_validate|parse_obj|model_validate_strings": (_, type, call) =>
        m.each(argument(call, 0, "obj"), (data) =>
          data instanceof Obj && data.parent === type ? data : initialise(m, blankInstance(m, type), data),
        ),
      "model_validate_json|parse_raw": (_, type, { args }) => initialise(m, blankInstance(m, type), loads(m, args[0])),
      "model_construct|construct": (_, type, call) => copyOf(m, blankInstance(m, type), keywordsOf(m, call)),
      "model_json_schema|schema": (_, type) => jsonSchema(m, type),
      "model_rebuild|update_forward_refs": () => undefined,
    },
  }));

const createModel: Native = (m, { args: [name], named }) => {
  const fields = [...(named ?? [])]
    .filter(([key]) => !key.startsWith("__") && key !== "**")
    .map(([key, value]) => ({
      name: key,
      annotation: isList(value) ? get(m, value, 0) : value,
      default: isList(value) ? get(m, value, 1) : undefined,
    }));
  return classWith(m, name, named?.get("__base__") ?? baseModel(m), fields);
};

/** A type such as `HttpUrl`, which gives a text back when it is called on one, or a marker that keeps its arguments. */
function named(m: Machine, name: string): Obj {
  const form = formOf(m, name);
  form.callable = (_, call) =>
    /Url$|^Secret/.test(name) ? argument(call, 0, "url") : formOf(m, name, call.args, call.named);
  return form;
}

export const PYDANTIC: RuntimeModule = {
  functions: {
    "Field|PrivateAttr|FieldInfo": fieldMarker,
    "field_validator|validator": validating("field_validator"),
    "model_validator|root_validator": validating("model_validator"),
    "validate_call|validate_arguments|computed_field|field_serializer|model_serializer": (m, { args }) =>
      args[0] instanceof Obj ? args[0] : m.native(firstArgument),
    ConfigDict: (m, call) => makeDict(m, call),
    create_model: createModel,
    dataclass,
    to_json: (m, { args }) => dumps(m, args[0]),
    to_jsonable_python: firstArgument,
    TypeAdapter: (m, { args: [hint] }) =>
      withMembers(
        m,
        m.object(),
        table({
          validate_python: (_, { args }) => validated(m, schemaOfHint(m, hint), args[0]),
          validate_json: (_, { args }) => validated(m, schemaOfHint(m, hint), loads(m, args[0])),
          json_schema: () => jsonSchema(m, hint),
          "dump_python|dump_json": firstArgument,
          rebuild: nothing,
        }),
      ),
  },
  values: {
    "BaseModel|RootModel": baseModel,
    ValidationError: (m) => errorClass(m, "ValidationError"),
    "dataclasses|fields|types|networks|v1|main|functional_validators": (m) =>
      m.language.importModule(m, "pydantic", "library"),
  },
  other: (m, name) => (/^([A-Z]|con[a-z]+$)/.test(name) && name !== "BaseSettings" ? named(m, name) : undefined),
};
