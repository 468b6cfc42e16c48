// Type hints as the schemas that pydantic makes of them.
import { callFunction } from "../../../engine/core/calls.ts";
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { mix } from "../../../engine/core/text.ts";
import { externalOf, hostOf, isNullish, Obj, type Value } from "../../../engine/core/values.ts";
import { PlainSchema, type SchemaDef, type Stage } from "../../../engine/library/schema.ts";
import { LIMITS } from "../../../engine/limits.ts";
import { table } from "../../table.ts";
import { findInClass, infoOf } from "./classes.ts";
import { Class, Form, inherits, plain } from "./kinds.ts";
import { instanceFrom, validatorsOf } from "./pydantic.ts";
import { defaultOf, type Field, fieldsOf, membersOf, memberWith } from "./records.ts";
import { searchPattern } from "./regexes.ts";

const SCALARS = table<SchemaDef["type"]>({
  "str|bytes|constr|StrictStr|SecretStr|LiteralString|AnyStr|AnyUrl|Json": "string",
  "int|conint|StrictInt|PositiveInt|NonNegativeInt|NegativeInt": "integer",
  "float|confloat|StrictFloat|PositiveFloat|NonNegativeFloat": "number",
  "bool|StrictBool": "boolean",
});
const LISTS = /^(list|List|set|Set|frozenset|FrozenSet|tuple|Tuple|Sequence|Iterable|Collection|conlist)$/;
const MAPPINGS = /^(dict|Dict|(Mutable)?Mapping)$/;
/** Parsed into a value that holds none of the caller's own characters. */
const PARSED = /(^|\.)(datetime|date|time|timedelta|UUID\d?|Decimal|IPv[46]Address|IPvAnyAddress)$/;
const KEYWORDS = {
  title: "title",
  examples: "examples",
  ge: "minimum",
  le: "maximum",
  gt: "exclusiveMinimum",
  lt: "exclusiveMaximum",
  min_length: "minLength",
  max_length: "maxLength",
};

export const schemaFrom = (m: Machine, def: SchemaDef): Obj => m.object(undefined, new PlainSchema(def));
const transform = (m: Machine, change: (value: Value) => Value): Stage => ({
  kind: "transform",
  run: m.native((_, { args }) => change(args[0])),
});
const withStages = (def: SchemaDef, stages: Stage[]): SchemaDef => ({
  ...def,
  stages: [...(def.stages ?? []), ...stages],
});

/** `within` holds the classes whose schemas are being made, so that one that names itself comes to an end. */
export function schemaOfHint(m: Machine, given: Value, within: Obj[] = []): SchemaDef {
  m.tick();
  const hint = m.options(given).findLast(({ value }) => value !== undefined)?.value;
  if (hint === null) return { type: "null" };
  const form = hostOf(hint, Form);
  const isBuiltin = hint instanceof Obj && hint.slots.has("%builtin");
  if (hint instanceof Obj && hostOf(hint, Class) && !isBuiltin) return ofClass(m, hint, within);
  const path = externalOf(hint)?.path ?? "";
  if (PARSED.test(form?.origin ?? path))
    return { type: "string", stages: [transform(m, (value) => mix(m, [value], { kind: "inert" }))] };
  const isPath = /^(Pure)?(Posix)?Path$/.test(path) || /^(File|Directory)Path$/.test(form?.origin ?? "");
  const pathClass = () => get(m, m.language.importModule(m, "pathlib", "library"), "Path");
  if (isPath) return { type: "string", stages: [transform(m, (value) => callFunction(m, pathClass(), value))] };
  return ofForm(m, form ?? new Form(isBuiltin ? infoOf(hint).name : "Any"), within);
}

function ofForm(m: Machine, form: Form, within: Obj[]): SchemaDef {
  const { origin, args } = form;
  const inner = (hint: Value) => schemaOfHint(m, hint, within);
  const scalar = SCALARS.get(origin);
  if (scalar) return constrained({ type: scalar }, form);
  if (/^(Any)?HttpUrl$/.test(origin))
    return {
      type: "string",
      keywords: { format: "uri" },
      stages: [{ kind: "pattern", source: "^https?://", flags: "" }],
    };
  if (LISTS.test(origin)) {
    const isMixed = /^tuple$/i.test(origin) && args.length > 1 && hostOf(args[1], Form)?.origin !== "Ellipsis";
    return { type: "array", inner: schemaFrom(m, isMixed ? union(m, args.map(inner)) : inner(args[0])) };
  }
  if (MAPPINGS.test(origin)) return { type: "record", inner: schemaFrom(m, inner(args[1])) };
  switch (origin) {
    case "Literal": {
      const values = args.flatMap((value) => hostOf(value, Form)?.args ?? [plain(m, value)]);
      return {
        type: "enum",
        inner: m.listOf(values.filter((value) => value !== null)),
        nullable: values.includes(null),
      };
    }
    case "Optional":
      return union(m, [inner(args[0]), { type: "null" }]);
    case "Union":
      return union(m, args.map(inner));
    case "Annotated":
      return args.slice(1).reduce((def: SchemaDef, marker) => marked(m, def, marker), inner(args[0]));
    case "NotRequired":
    case "Required":
    case "Final":
    case "ReadOnly":
      return { ...inner(args[0]), optional: origin === "NotRequired" };
    default:
      return { type: "any" };
  }
}

function union(m: Machine, options: SchemaDef[]): SchemaDef {
  const others = options.filter(({ type }) => type !== "null");
  const nullable = others.length < options.length || others.some((def) => def.nullable);
  if (others.length === 1 && others[0]) return { ...others[0], nullable, listsNull: nullable };
  const inner = m.listOf(others.map((def) => schemaFrom(m, { ...def, nullable: false, listsNull: false })));
  return { type: "union", inner, nullable, listsNull: nullable };
}

/** Adds what a `Field(…)`, a validator or a text in `Annotated` says. */
function marked(m: Machine, def: SchemaDef, marker: Value): SchemaDef {
  if (typeof marker === "string") return { ...def, description: def.description ?? marker };
  const form = hostOf(marker, Form);
  if (!form) return def;
  if (/^(After|Before|Plain)Validator$/.test(form.origin))
    return withStages(def, [transform(m, (value) => callFunction(m, form.args[0], value))]);
  return constrained(form.origin === "Field" ? withDefault(m, def, marker) : def, form);
}

function constrained(def: SchemaDef, { named }: Form): SchemaDef {
  if (named.size === 0) return def;
  const keywords = { ...def.keywords };
  for (const [name, keyword] of Object.entries(KEYWORDS))
    if (named.has(name))
      keywords[def.type === "array" ? keyword.replace("Length", "Items") : keyword] = named.get(name);
  const written = named.get("pattern") ?? named.get("regex");
  const pattern = searchPattern(written);
  if (typeof written === "string") keywords.pattern = written;
  // Pydantic's own engine has no `$` before a last line break.
  const stages: Stage[] = pattern
    ? [{ kind: "pattern", ...pattern, source: pattern.source.replaceAll("\\n?$", "$") }]
    : [];
  return withStages({ ...def, description: named.get("description") ?? def.description, keywords }, stages);
}

function withDefault(m: Machine, def: SchemaDef, written: Value): SchemaDef {
  const factory = hostOf(written, Form)?.named.get("default_factory");
  const value = factory ? m.native(() => callFunction(m, factory)) : defaultOf(m, written);
  return value === undefined ? def : { ...def, default: { value, isTrusted: true } };
}

export function schemaOfField(m: Machine, field: Pick<Field, "annotation" | "default">, within: Obj[] = []): SchemaDef {
  const def = schemaOfHint(m, field.annotation, within);
  return hostOf(field.default, Form) ? marked(m, def, field.default) : withDefault(m, def, field.default);
}

/** The name under which a field is given. */
export function keyOf({ name, default: written, annotation }: Field): string {
  const markers = [written, ...(hostOf(annotation, Form)?.args ?? [])].map((marker) => hostOf(marker, Form)?.named);
  const alias = markers.map((named) => named?.get("validation_alias") ?? named?.get("alias")).find(Boolean);
  return typeof alias === "string" ? alias : name;
}

export const publicFields = (m: Machine, type: Obj): Field[] =>
  fieldsOf(m, type).filter(({ name }) => !name.startsWith("_") && name !== "model_config");

export function schemaInClass(m: Machine, type: Obj, field: Field, within: Obj[] = []): SchemaDef {
  const stages = validatorsOf(m, type, field.name).map((check) => transform(m, check));
  return withStages(schemaOfField(m, field, [...within, type]), stages);
}

function ofClass(m: Machine, type: Obj, within: Obj[]): SchemaDef {
  if (type.slots.has("__members__")) {
    const values = membersOf(m, type).map((member) => get(m, member, "value"));
    return { type: "enum", inner: m.listOf(values), stages: [transform(m, (value) => memberWith(m, type, value))] };
  }
  const isTypedDict = inherits(type, "TypedDict");
  const isRecord = isTypedDict || inherits(type, "BaseModel") || findInClass(m, type, "%dataclass") === true;
  if (!isRecord || within.includes(type) || within.length > LIMITS.markDepth) return { type: "any" };
  const shape = m.object();
  for (const field of publicFields(m, type)) {
    const def = schemaInClass(m, type, field, within);
    shape.slots.set(keyOf(field), schemaFrom(m, type.slots.get("%total") === false ? { optional: true, ...def } : def));
  }
  const doc = type.slots.get("__doc__") as Value;
  return {
    type: "object",
    inner: shape,
    description: isNullish(doc) ? undefined : doc,
    open: get(m, get(m, type, "model_config"), "extra") === "allow",
    stages: isTypedDict ? [] : [transform(m, (parsed) => instanceFrom(m, type, parsed))],
  };
}
