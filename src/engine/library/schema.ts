// Schemas, whichever library wrote them. Parsing with one gives the input back with what the schema guarantees.
import { noteValidation } from "../conduct/practices.ts";
import { callFunction } from "../core/calls.ts";
import { asCond, equal, isNullishCond, testText, truthy } from "../core/compare.ts";
import { ALWAYS, type Cond, NEVER, not } from "../core/conditions.ts";
import { catching } from "../core/execute.ts";
import { anyOfValues, copyProperties, get, ownKeys, propertiesOf, set } from "../core/heap.ts";
import { forEachItem, itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { advance, isJudgedMark, marksOf } from "../core/marks.ts";
import { anyOf, merge } from "../core/merge.ts";
import { matches } from "../core/patterns.ts";
import { awaited } from "../core/promises.ts";
import { rejoined } from "../core/summary.ts";
import { derive } from "../core/text.ts";
import {
  type Alternative,
  Host,
  hostOf,
  type Item,
  isConstant,
  isFunction,
  Obj,
  type Single,
  Template,
  Unknown,
  type Value,
} from "../core/values.ts";
import { LIMITS } from "../limits.ts";

export type Stage =
  | { kind: "pattern"; source: string; flags: string }
  | { kind: "text"; test: "starts-with" | "ends-with" | "contains"; operand: Value }
  | { kind: "not-empty" }
  /** A `refine` refuses by a false result; an `inspect` or `transform` by reporting an issue on its second argument. */
  | { kind: "refine" | "inspect" | "transform"; run: Value }
  | { kind: "pipe"; schema: Value };

export interface SchemaDef {
  type:
    | "string"
    | "number"
    | "integer"
    | "boolean"
    | "null"
    | "array"
    | "object"
    | "record"
    | "enum"
    | "union"
    | "lazy"
    | "any";
  description?: Value;
  optional?: boolean;
  nullable?: boolean;
  /** Its JSON Schema names null as a choice. */
  listsNull?: boolean;
  /** It has to be given, although any value will do. */
  isRequired?: boolean;
  coerce?: boolean;
  /** An object keeps the keys that its shape does not name. */
  open?: boolean;
  /** A trusted default is taken as it is, with no stage run on it. */
  default?: { value: Value; isTrusted?: boolean };
  /** Stands in for a value that fails. */
  fallback?: { value: Value };
  /** By type: an object's shape, an element's schema, a list of values, a list of schemas, or a function that gives one. */
  inner?: Value;
  /** The schema of a record's keys. */
  keys?: Value;
  preprocess?: Value;
  stages?: Stage[];
  /** Further JSON Schema keywords. */
  keywords?: Record<string, Value>;
}

export abstract class Schema extends Host {
  readonly def: SchemaDef;

  constructor(def: SchemaDef) {
    super();
    this.def = def;
  }
}

/** A schema with no methods of its own. */
export class PlainSchema extends Schema {}

/** A schema's definition. A plain object of schemas counts as an object schema. */
export function definitionOf(m: Machine, value: Value): SchemaDef | undefined {
  const single = m.options(value).find((option) => option.value instanceof Obj)?.value;
  const def = hostOf(single, Schema)?.def;
  if (def?.type === "lazy") return { ...definitionOf(m, callFunction(m, def.inner)), ...def, type: "any" };
  if (def || !(single instanceof Obj) || single.callable || single.items || single.external) return def;
  const keys = ownKeys(m, single);
  const isShape =
    keys.length === 0 ||
    keys.some((key) => m.options(get(m, single, key)).some((option) => hostOf(option.value, Schema)));
  return isShape ? { type: "object", inner: single } : undefined;
}

export function shapeOf(m: Machine, def: SchemaDef): [string, Value][] {
  const shapes = m.options(def.inner).flatMap(({ value }) => (value instanceof Obj ? [value] : []));
  return [...new Map(shapes.flatMap((shape) => ownKeys(m, shape).map((key) => [key, get(m, shape, key)] as const)))];
}

const refuse = (m: Machine): undefined => void m.raise(new Unknown());
const require = (m: Machine, cond: Cond): void => m.under(not(cond), () => refuse(m));

/** Parses `value`, raising where it does not fit. What is not a known schema lets everything through. */
export function parse(m: Machine, schema: Value, value: Value, depth = 0): Value {
  m.tick();
  const def = depth > LIMITS.markDepth * 2 ? undefined : definitionOf(m, schema);
  if (!def) return value;
  if (depth === 0) noteValidation(m, value);
  // An answer from outside is no better known for having been parsed.
  if (
    depth === 0 &&
    def.type !== "string" &&
    m.options(value).every(({ value }) => value instanceof Unknown && !value.marks.some(isJudgedMark))
  ) {
    m.mayThrow();
    return value;
  }
  if (!def.fallback) return parseDefined(m, def, value, depth);
  const start = m.pc;
  let parsed: Value;
  const thrown = catching(m, false, () => {
    parsed = parseDefined(m, def, value, depth);
  });
  const failed = anyOf(m, thrown);
  m.pc = rejoined(m, start, [m.pc, failed]);
  return m.choose(failed, def.fallback.value, parsed);
}

function parseDefined(m: Machine, def: SchemaDef, given: Value, depth: number): Value {
  const value = def.preprocess ? awaited(m, callFunction(m, def.preprocess, given)) : given;
  const present = () =>
    runStages(
      m,
      def,
      m.each(value, (single) => parseType(m, def, single, depth)),
      depth,
    );
  if (!def.optional && !def.nullable && !def.default) return present();
  const absent = () => {
    const fallback = def.default?.value;
    if (!def.default) return undefined;
    if (def.default.isTrusted) return isFunction(fallback) ? callFunction(m, fallback) : fallback;
    return runStages(
      m,
      { ...def, stages: def.stages?.filter((stage) => stage.kind === "transform") },
      defaultOf(m, def, fallback, depth),
      depth,
    );
  };
  return m.branch(isNullishCond(m, value), absent, present);
}

function defaultOf(m: Machine, def: SchemaDef, fallback: Value, depth: number): Value {
  const value = isFunction(fallback) ? callFunction(m, fallback) : fallback;
  return def.type === "object" && value instanceof Obj ? parseObject(m, def, value, depth) : value;
}

function parseType(m: Machine, def: SchemaDef, value: Single, depth: number): Value {
  switch (def.type) {
    case "string":
      if (value instanceof Unknown) return typed(value, "string");
      if (isConstant(value)) return typeof value === "string" || def.coerce ? String(value) : refuse(m);
      return value instanceof Template || def.coerce ? value : refuse(m);
    case "number":
    case "integer":
    case "boolean": {
      const type = def.type === "boolean" ? "boolean" : "number";
      if (value instanceof Unknown || value instanceof Template) return derive(m, value, type, { kind: "inert" }, type);
      if (isConstant(value) && def.coerce) return type === "number" ? Number(value) : Boolean(value);
      return typeof value === type ? value : refuse(m);
    }
    case "null":
      require(m, isNullishCond(m, value));
      return null;
    case "enum":
      return parseEnum(m, def, value);
    case "array":
      return isConstant(value) ? refuse(m) : parseList(m, def, value, depth);
    case "object":
      return isConstant(value) ? refuse(m) : parseObject(m, def, value, depth);
    case "record":
      return parseRecord(m, def, value, depth);
    case "union":
      return parseUnion(m, def, value, depth);
    default:
      return value;
  }
}

/** The same unknown, now known to be a text. */
function typed(value: Unknown, type: "string"): Value {
  if (value.type === type && value.known) return value;
  value.derived ??= new Map();
  if (!value.derived.has(type)) {
    const text = new Unknown(value.marks, type);
    text.known = value.known ?? "present";
    value.derived.set(type, text);
  }
  return value.derived.get(type);
}

function parseEnum(m: Machine, def: SchemaDef, value: Single): Value {
  const values = itemsOf(m, def.inner);
  const closed =
    values.length > 0 && values.length <= LIMITS.constants && values.every((item) => isConstant(item.value));
  if (!closed)
    return isConstant(value) ? value : new Unknown(advance(m, marksOf(m, value), { kind: "inert" }), "string");
  // Choosing freely among them, instead of testing for each, keeps the path condition as it is.
  if (marksOf(m, value).some(isJudgedMark))
    return anyOfValues(
      m,
      values.map((item) => item.value),
    );
  const choices = values.map((item) => ({ value: item.value, when: equal(m, value, item.value) }));
  require(m, anyOf(m, choices));
  return m.narrow(merge(m, choices));
}

function parseList(m: Machine, def: SchemaDef, value: Single, depth: number): Value {
  const items: Item[] = [];
  forEachItem(m, itemsOf(m, value), (item) =>
    items.push({ ...item, value: parse(m, def.inner, item.value, depth + 1) }),
  );
  return m.list(items);
}

function parseObject(m: Machine, def: SchemaDef, value: Single, depth: number): Value {
  const fields = shapeOf(m, def).map(
    ([key, schema]) => [key, parse(m, schema, get(m, value, key), depth + 1)] as const,
  );
  const parsed = m.object();
  // A shape that is not wholly known may name any key.
  if (def.open || !(def.inner instanceof Obj) || def.inner.rest !== undefined || def.inner.entries)
    copyProperties(m, parsed, value);
  for (const [key, field] of fields) if (field !== undefined) parsed.slots.set(key, field);
  return parsed;
}

/** A record that limits nothing is left as it is, so that its fields keep their names. */
function parseRecord(m: Machine, def: SchemaDef, value: Single, depth: number): Value {
  const limits = (schema: Value) => {
    const { type, stages = [] } = definitionOf(m, schema) ?? { type: "any" };
    return stages.length > 0 || /^(enum|number|integer|boolean)$/.test(type);
  };
  if (isConstant(value) || ![def.keys, def.inner].some(limits)) return value;
  const parsed = m.object();
  forEachItem(m, propertiesOf(m, value), (item) =>
    set(m, parsed, parse(m, def.keys, item.key, depth + 1), parse(m, def.inner, item.value, depth + 1)),
  );
  return parsed;
}

function parseUnion(m: Machine, def: SchemaDef, value: Single, depth: number): Value {
  const options = itemsOf(m, def.inner);
  const results: Alternative<Value>[] = [];
  const entry = m.pc;
  let untried = entry;
  for (const [index, option] of options.entries()) {
    // Which option an unknown takes is the caller's choice.
    const chosen = isConstant(value) || index === options.length - 1 ? ALWAYS : m.logic.atom();
    m.pc = m.logic.and(untried, chosen);
    if (m.pc === NEVER) continue;
    catching(m, false, () => {
      const result = parse(m, option.value, value, depth + 1);
      if (m.pc !== NEVER) results.push({ value: result, when: m.pc });
    });
    untried = m.logic.and(untried, not(m.pc));
  }
  m.pc = entry;
  if (options.length === 0) return value;
  require(m, anyOf(m, results));
  return merge(m, results);
}

function runStages(m: Machine, def: SchemaDef, start: Value, depth: number): Value {
  let value = start;
  for (const stage of def.stages ?? []) {
    if (m.pc === NEVER) break;
    if (stage.kind === "pattern") require(m, matches(m, value, stage.source, stage.flags));
    else if (stage.kind === "text") require(m, testText(m, stage.test, value, stage.operand));
    else if (stage.kind === "not-empty") require(m, asCond(value !== ""));
    else if (stage.kind === "pipe") value = parse(m, stage.schema, value, depth + 1);
    else {
      const context = m.object({ addIssue: m.native(refuse) });
      const result = awaited(m, callFunction(m, stage.run, value, context));
      if (stage.kind === "refine") require(m, truthy(m, result));
      if (stage.kind === "transform") value = result;
    }
  }
  return m.narrow(value);
}
