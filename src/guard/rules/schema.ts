// Checks arguments against a schema that the reviewed party wrote, so the check itself must not be able to hang.
import { createContext, Script } from "node:vm";
import { dereference, type Schema, validate } from "@cfworker/json-schema";
import { isFields } from "../../util/json.ts";
import { folded } from "../wire/json-text.ts";

const PATIENCE_MS = 1000;
/** Without these, the work grows only with the size of the schema times that of the arguments. */
const MAY_RUN_LONG = /"(pattern|patternProperties|\$ref|\$recursiveRef|uniqueItems)":/;

/** Returns why the arguments do not fit, or null. */
export type ArgumentCheck = (value: unknown) => string | null;

export function argumentCheck(given: unknown): ArgumentCheck {
  const text = JSON.stringify(given ?? {});
  const schema: Schema = JSON.parse(text);
  let lookup: ReturnType<typeof dereference> | undefined;
  const check: ArgumentCheck = (value) => {
    lookup ??= prepared(schema);
    const twin = caseTwinIn(value, schema);
    if (twin) return `a name differs from "${twin}" only by case`;
    const { errors } = validate(value, schema, "2020-12", lookup);
    const fault = errors.findLast(({ keyword }) => keyword !== "false") ?? errors[0];
    return fault ? `${fault.instanceLocation.replace("#", "arguments").replaceAll("/", ".")}: ${fault.error}` : null;
  };
  const mayRunLong = MAY_RUN_LONG.test(text);
  return (value) => {
    try {
      return mayRunLong ? withinTime(() => check(value)) : check(value);
    } catch (error) {
      const isLate = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
      return isLate ? "checking them against the schema took too long" : "the schema cannot be applied to them";
    }
  };
}

/** A Go server would take `Mode` for `mode`, and the schema says nothing of `Mode`. */
function caseTwinIn(value: unknown, schema: unknown): string | undefined {
  if (!isFields(schema)) return undefined;
  if (Array.isArray(value)) return value.map((it) => caseTwinIn(it, schema.items)).find(Boolean);
  const { properties } = schema;
  if (!isFields(value) || !isFields(properties)) return undefined;
  const twinOf = (key: string) => Object.keys(properties).find((name) => folded(name) === folded(key));
  return Object.keys(value)
    .map((key) => (Object.hasOwn(properties, key) ? caseTwinIn(value[key], properties[key]) : twinOf(key)))
    .find(Boolean);
}

/** Drops what must not refuse a call that the server would take. */
function prepared(schema: Schema): ReturnType<typeof dereference> {
  const lookup = dereference(schema);
  for (const part of Object.values(lookup)) {
    if (typeof part !== "object") continue;
    // A format is only an annotation, and servers differ on what fits one.
    if (typeof part.format === "string") delete part.format;
    if (typeof part.pattern === "string" && !compiles(part.pattern)) delete part.pattern;
    // Such as a URL, which is never fetched.
    if (typeof part.$ref === "string" && !((part.__absolute_ref__ ?? part.$ref) in lookup)) delete part.$ref;
    // Early drafts and OpenAPI, from which many schemas are generated.
    if (typeof part.required === "boolean") delete part.required;
    for (const bound of ["exclusiveMinimum", "exclusiveMaximum"])
      if (typeof part[bound] === "boolean") delete part[bound];
    if (part.nullable === true && part.type) part.type = [part.type, "null" as const].flat();
  }
  return lookup;
}

function compiles(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

let timed: { script: Script; context: { work?: () => string | null } } | undefined;

/** V8 can interrupt a script, also in the middle of a regular expression. */
function withinTime(work: () => string | null): string | null {
  timed ??= { script: new Script("work()"), context: createContext({}) };
  timed.context.work = work;
  return timed.script.runInContext(timed.context, { timeout: PATIENCE_MS });
}
