// valibot, as a builder of the engine's schemas, and the validators that take a JSON Schema.

import { noteValidation } from "../../../engine/conduct/practices.ts";
import { asValue, equal, isNullishCond, testOpen, truthy } from "../../../engine/core/compare.ts";
import { ALWAYS, type Cond, NEVER } from "../../../engine/core/conditions.ts";
import { get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { matches } from "../../../engine/core/patterns.ts";
import { filled, MISSING, type Value } from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { readJson } from "../../../engine/library/json.ts";
import { enforcedBy } from "../../../engine/library/json-schema.ts";
import { definitionOf, PlainSchema, parse, type SchemaDef, shapeOf } from "../../../engine/library/schema.ts";
import { table } from "../../table.ts";
import {
  action,
  anything,
  bound,
  changeOf,
  FORMATS,
  safeParse,
  staged,
  toJsonSchema,
  valuesOf,
  withFormat,
  withPattern,
} from "./schemas.ts";

const BUILDERS = table<(m: Machine, args: Value[]) => SchemaDef>({
  string: () => ({ type: "string" }),
  "number|bigint|date": () => ({ type: "number" }),
  boolean: () => ({ type: "boolean" }),
  "any|unknown": () => ({ type: "any" }),
  "literal|picklist|enum|enum_": (m, [values]) => ({ type: "enum", inner: valuesOf(m, values) }),
  array: (_, [inner]) => ({ type: "array", inner }),
  "object|strictObject": (_, [inner]) => ({ type: "object", inner }),
  looseObject: (_, [inner]) => ({ type: "object", inner, open: true }),
  record: (_, [keys, inner]) => ({ type: "record", inner, keys }),
  union: (_, [inner]) => ({ type: "union", inner }),
  variant: (_, [, inner]) => ({ type: "union", inner }),
  lazy: (_, [inner]) => ({ type: "lazy", inner }),
  "optional|exactOptional|nullish|nullable": (m, [inner, value]) => ({
    ...anything(m, inner),
    optional: true,
    default: value === undefined ? undefined : { value },
  }),
  pipe: (m, [start, ...steps]) =>
    steps.reduce(
      (def: SchemaDef, schema) =>
        changeOf(schema)?.(def) ?? (definitionOf(m, schema) ? staged(def, { kind: "pipe", schema }) : def),
      anything(m, start),
    ),
});

const ACTIONS = table<(def: SchemaDef, given: Value) => SchemaDef>({
  description: (def, description) => ({ ...def, description }),
  regex: withPattern,
  integer: (def) => ({ ...def, type: "integer" }),
  "minLength|minValue": (def, value) => bound(def, "min", value),
  "maxLength|maxValue": (def, value) => bound(def, "max", value),
  startsWith: (def, operand) => staged(def, { kind: "text", test: "starts-with", operand }),
  check: (def, run) => staged(def, { kind: "refine", run }),
  transform: (def, run) => staged(def, { kind: "transform", run }),
});

const valibot: LibraryNative = (m, { args }, { path }) => {
  const name = path.replace(/Async$/, "");
  if (name === "parse") return parse(m, args[0], args[1]);
  if (name === "safeParse") return safeParse(m, args[0], args[1], ["output", "issues"]);
  if (name === "toJsonSchema") return toJsonSchema(m, args[0]);
  if (FORMATS.has(name)) return action(m, (def) => withFormat(def, name));
  const change = ACTIONS.get(name);
  if (change) return action(m, (def) => change(def, args[0]));
  const def = BUILDERS.get(name)?.(m, args);
  return def ? m.object(undefined, new PlainSchema(def)) : MISSING;
};

/** The condition that a value fits. Such a validator gives no new value, so all that it proves has to be a test. */
function fits(m: Machine, schema: Value, value: Value): Cond {
  const def = definitionOf(m, schema);
  if (!def) return ALWAYS;
  return m.logic.or(def.optional ? isNullishCond(m, value) : NEVER, fitsType(m, def, value));
}

function fitsType(m: Machine, def: SchemaDef, value: Value): Cond {
  const all = (conds: Cond[]) => conds.reduce((every, cond) => m.logic.and(every, cond), ALWAYS);
  switch (def.type) {
    case "enum":
      return itemsOf(m, def.inner).reduce((any: Cond, item) => m.logic.or(any, equal(m, value, item.value)), NEVER);
    case "object":
      return all(shapeOf(m, def).map(([key, field]) => fits(m, field, get(m, value, key))));
    case "array":
      return all(itemsOf(m, value).map((item) => fits(m, def.inner, item.value)));
    case "string":
      return all(
        (def.stages ?? []).map((stage) =>
          stage.kind === "pattern" ? matches(m, value, stage.source, stage.flags) : ALWAYS,
        ),
      );
    default:
      return testOpen(m, value, { kind: "is-number" }, (constant) => truthy(m, typeof constant !== "string"));
  }
}

function validate(m: Machine, schema: Value, value: Value): Value {
  noteValidation(m, value);
  return asValue(m, m.logic.and(fits(m, enforcedBy(m, readJson(m, schema)), value), m.logic.atom()));
}

export const VALIDATOR_NATIVES: Record<string, LibraryNative> = {
  valibot,
  "json-validate": (m, { args: [schema, value] }) => validate(m, schema, value),
  "json-compile": (m, { args: [schema] }) =>
    Object.assign(
      m.native((_, { args: [value] }) => validate(m, schema, value)),
      { rest: filled() },
    ),
};
