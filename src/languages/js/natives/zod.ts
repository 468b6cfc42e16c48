// zod 3 and 4, as builders of the engine's schemas.
import { callFunction } from "../../../engine/core/calls.ts";
import { truthy } from "../../../engine/core/compare.ts";
import { NEVER } from "../../../engine/core/conditions.ts";
import { copyProperties, get } from "../../../engine/core/heap.ts";
import { itemsOf } from "../../../engine/core/lists.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import {
  Accessor,
  type Call,
  closureOf,
  filled,
  hostOf,
  isFunction,
  MISSING,
  type Native,
  Obj,
  type Value,
} from "../../../engine/core/values.ts";
import type { LibraryNative } from "../../../engine/language.ts";
import { definitionOf, parse, Schema, type SchemaDef, type Stage, shapeOf } from "../../../engine/library/schema.ts";
import { some, table } from "../../table.ts";
import { asPromise } from "../runtime/promises.ts";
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

class ZodSchema extends Schema {
  override get(m: Machine, self: Obj, key: string): Value | typeof MISSING {
    const { def } = this;
    if (key === "description") return def.description;
    if (key === "shape") return def.type === "object" ? def.inner : undefined;
    if (key === "options" || key === "element" || key === "values") return def.inner;
    if (key === "value") return itemsOf(m, def.inner)[0]?.value;
    if (key === "enum" || key === "Enum" || key === "Values")
      return m.object(Object.fromEntries(itemsOf(m, def.inner).map(({ value }) => [String(value), value])));
    if (key === "_def" || key === "def" || key === "_zod")
      return Object.assign(m.object({ description: def.description, def: filled() }), { rest: filled() });
    if (key === "~standard")
      return m.object({
        vendor: "zod",
        validate: m.native((_, { args }) => m.object({ value: parse(m, self, args[0]) })),
      });
    return MISSING;
  }

  override method(name: string): Native | undefined {
    const format = FORMATS.get(name);
    const method = METHODS.get(name);
    if (!method && !format) return KNOWN_TO_CHANGE_NOTHING.test(name) ? (_, { self }) => self : undefined;
    return (m, call) => (method ? method(m, this.def, call) : make(m, withFormat(this.def, name)));
  }
}

const KNOWN_TO_CHANGE_NOTHING =
  /^(trim|toLowerCase|toUpperCase|normalize|finite|safe|multipleOf|step|brand|readonly|strict|strip|openapi|register|clone|innerType|sourceType|removeCatch|length|size|rest|emoji|jwt|cidr|base64url|lowercase|uppercase|overwrite|mime|args|returns|implement)$/;

const make = (m: Machine, def: SchemaDef): Obj => m.object(undefined, new ZodSchema(def));
function reshaped(m: Machine, def: SchemaDef, change: (key: string, field: Value) => Value): Obj {
  const fields = shapeOf(m, def).map(([key, field]) => [key, change(key, field)] as const);
  return make(m, {
    ...def,
    stages: undefined,
    inner: m.object(Object.fromEntries(fields.filter(([, field]) => field !== undefined))),
  });
}

function extended(m: Machine, def: SchemaDef, more: Value): Obj {
  const shape = m.object();
  copyProperties(m, shape, def.inner);
  copyProperties(m, shape, hostOf(more, Schema)?.def.inner ?? more);
  return make(m, { ...def, inner: shape });
}

function both(m: Machine, left: SchemaDef, right: Value): Obj {
  const other = anything(m, right);
  return left.type === "object" && other.type === "object"
    ? extended(m, (other.stages ?? []).reduce(staged, left), right)
    : make(m, left.type === "object" ? { ...left, open: true } : left);
}

/** A `check` is given one object, with the value and a list to push issues on. */
const asInspection = (m: Machine, check: Value): Stage => ({
  kind: "inspect",
  run: m.native((_, { args: [value, context] }) =>
    callFunction(m, check, m.object({ value, issues: m.object({ push: get(m, context, "addIssue") }) })),
  ),
});

const masked = (m: Machine, mask: Value, key: string) => mask === undefined || truthy(m, get(m, mask, key)) !== NEVER;
const changes =
  (change: (def: SchemaDef, args: Value[], m: Machine) => SchemaDef) =>
  (m: Machine, def: SchemaDef, { args }: Call) =>
    make(m, change(def, args, m));
const textStage = (test: "starts-with" | "ends-with" | "contains") =>
  changes((def, [operand]) => staged(def, { kind: "text", test, operand }));

const METHODS = table<(m: Machine, def: SchemaDef, call: Call) => Value>({
  describe: changes((def, [description]) => ({ ...def, description })),
  meta: (m, def, { args }) =>
    args.length === 0
      ? m.object({ description: def.description })
      : make(m, { ...def, description: get(m, args[0], "description") ?? def.description }),
  "optional|nullish|exactOptional": changes((def) => ({ ...def, optional: true })),
  nullable: changes((def) => ({ ...def, nullable: true })),
  "unwrap|nonoptional|removeDefault": changes((def) => ({
    ...def,
    optional: false,
    nullable: false,
    default: undefined,
  })),
  "default|prefault": changes((def, [value]) => ({ ...def, default: { value } })),
  catch: changes((def, [value]) => ({ ...def, fallback: { value: isFunction(value) ? some() : value } })),
  int: changes((def) => ({ ...def, type: "integer" })),
  "min|gte|gt": changes((def, [value]) => bound(def, "min", value)),
  "max|lte|lt": changes((def, [value]) => bound(def, "max", value)),
  "nonempty|positive": changes((def) => bound(def, "min", def.type === "number" ? 0 : 1)),
  nonnegative: changes((def) => bound(def, "min", 0)),
  "negative|nonpositive": changes((def) => bound(def, "max", 0)),
  regex: changes((def, [pattern]) => withPattern(def, pattern)),
  startsWith: textStage("starts-with"),
  endsWith: textStage("ends-with"),
  includes: textStage("contains"),
  refine: changes((def, [run]) => staged(def, { kind: "refine", run })),
  superRefine: changes((def, [run]) => staged(def, { kind: "inspect", run })),
  check: changes((def, checks, m) =>
    checks.reduce(
      (all: SchemaDef, check) =>
        closureOf(check) ? staged(all, asInspection(m, check)) : (changeOf(check)?.(all) ?? all),
      def,
    ),
  ),
  transform: changes((def, [run]) => staged(def, { kind: "transform", run })),
  pipe: changes((def, [schema]) => staged(def, { kind: "pipe", schema })),
  array: (m, _, { self }) => make(m, { type: "array", inner: self }),
  or: (m, _, { self, args }) => make(m, { type: "union", inner: m.listOf([self, args[0]]) }),
  and: (m, def, { args }) => both(m, def, args[0]),
  "passthrough|loose|catchall": changes((def) => ({ ...def, open: true })),
  "extend|safeExtend|merge|augment": (m, def, { args }) => extended(m, def, args[0]),
  pick: (m, def, { args }) => reshaped(m, def, (key, field) => (masked(m, args[0], key) ? field : undefined)),
  omit: (m, def, { args }) => reshaped(m, def, (key, field) => (masked(m, args[0], key) ? undefined : field)),
  "partial|deepPartial": (m, def, { args }) =>
    reshaped(m, def, (key, field) =>
      masked(m, args[0], key) ? make(m, { ...anything(m, field), optional: true }) : field,
    ),
  required: (m, def, { args }) =>
    reshaped(m, def, (key, field) =>
      masked(m, args[0], key) ? make(m, { ...anything(m, field), optional: false }) : field,
    ),
  keyof: (m, def) => make(m, { type: "enum", inner: m.listOf(shapeOf(m, def).map(([key]) => key)) }),
  "extract|exclude": changes((def) => def),
  "isOptional|isNullable": (_, def) => !!(def.optional || def.default),
  "parse|decode": (m, _, { self, args }) => parse(m, self, args[0]),
  parseAsync: (m, _, { self, args }) => asPromise(m, () => parse(m, self, args[0])),
  "safeParse|safeParseAsync|spa": (m, _, { self, args }) => safeParse(m, self, args[0]),
  toJSONSchema: (m, _, { self }) => toJsonSchema(m, self),
});

const BUILDERS = table<(m: Machine, args: Value[]) => SchemaDef>({
  string: () => ({ type: "string" }),
  "number|bigint|float32|float64|nan|date": () => ({ type: "number" }),
  "int|int32|uint32": () => ({ type: "integer" }),
  "boolean|stringbool": () => ({ type: "boolean" }),
  "null|undefined|void": () => ({ type: "null", optional: true }),
  "literal|enum|nativeEnum|createZodEnum": (m, [values]) => ({ type: "enum", inner: valuesOf(m, values) }),
  "array|set": (_, [inner]) => ({ type: "array", inner }),
  "object|strictObject": (m, [inner]) => ({ type: "object", inner: inner ?? m.object() }),
  looseObject: (_, [inner]) => ({ type: "object", inner, open: true }),
  "record|partialRecord|map": (_, args) => {
    const [inner, keys] = args.filter((value) => hostOf(value, Schema)).reverse();
    return { type: "record", inner, keys };
  },
  tuple: (m, [inner]) => ({ type: "array", inner: make(m, { type: "union", inner }) }),
  union: (_, [inner]) => ({ type: "union", inner }),
  discriminatedUnion: (_, [, inner]) => ({ type: "union", inner }),
  "optional|nullish": (m, [inner]) => ({ ...anything(m, inner), optional: true }),
  nullable: (m, [inner]) => ({ ...anything(m, inner), nullable: true }),
  lazy: (_, [inner]) => ({ type: "lazy", inner }),
  preprocess: (m, [preprocess, inner]) => ({ ...anything(m, inner), preprocess }),
  transform: (_, [run]) => ({ type: "any", stages: [{ kind: "transform", run }] }),
  pipe: (m, [first, schema]) => staged(anything(m, first), { kind: "pipe", schema }),
  custom: (_, [run]) => ({ type: "any", stages: closureOf(run) && [{ kind: "refine", run }] }),
  "any|unknown|never|instanceof|instanceOf|function|promise|symbol|json|file|templateLiteral": () => ({
    type: "any",
  }),
});

/** zod 4 makes every class with one function. An inlined copy is known by that, and each schema by what it is made from. */
function fromDefinition(m: Machine, given: Value): SchemaDef {
  const field = (key: string) => get(m, given, key);
  const type = String(field("type"));
  const wrapped = () => anything(m, field("innerType"));
  if (type === "default" || type === "prefault") return { ...wrapped(), default: { value: field("defaultValue") } };
  if (type === "readonly" || type === "nonoptional" || type === "catch") return wrapped();
  if (type === "intersection")
    return definitionOf(m, both(m, anything(m, field("left")), field("right"))) ?? { type: "any" };
  const parts = [
    "shape",
    "element",
    "entries",
    "values",
    "options",
    "innerType",
    "valueType",
    "getter",
    "transform",
    "in",
  ]
    .map(field)
    .find((part) => part !== undefined);
  const def = BUILDERS.get(type)?.(m, [parts, field("out")]) ?? { type: "any" };
  const open = hostOf(field("catchall"), Schema) !== undefined && type === "object";
  return withFormat(
    { ...def, open, coerce: field("coerce") === true },
    type === "string" ? String(field("format")) : "",
  );
}

const zod: LibraryNative = (m, call, { path }) => {
  const { args } = call;
  const name = path.slice(path.lastIndexOf(".") + 1).replace(/^_|Type$/g, "");
  if (name === "$constructor") return m.native((_, made) => make(m, fromDefinition(m, made.args[0])));
  if (name === "toJSONSchema" || name === "zodToJsonSchema" || path === "") return toJsonSchema(m, args[0]);
  if (name === "intersection") return both(m, anything(m, args[0]), args[1]);
  if (name === "regex") return action(m, (def) => withPattern(def, args[0]));
  if (name === "refine") return action(m, (def) => staged(def, { kind: "refine", run: args[0] }));
  if (/^(safeParse|parse)/.test(name))
    return METHODS.get(name)?.(m, anything(m, args[0]), { self: args[0], args: args.slice(1) });
  const def = BUILDERS.get(name)?.(m, args) ?? (FORMATS.has(name) ? withFormat({ type: "string" }, name) : undefined);
  if (!def) return call.constructing ? MISSING : some();
  const options = args.findLast(
    (value) => value instanceof Obj && value !== def.inner && !value.host && !value.items && !value.callable,
  );
  const described =
    options instanceof Obj && !(options.slots.get("description") instanceof Accessor) && name !== "enum"
      ? get(m, options, "description")
      : undefined;
  return make(m, {
    ...def,
    description: described ?? def.description,
    coerce: path.includes("coerce.") || get(m, options, "coerce") === true,
  });
};

export const ZOD_NATIVES: Record<string, LibraryNative> = { zod };
