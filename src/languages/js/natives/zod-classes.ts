// Which of zod's classes a schema belongs to, for code that walks schemas.
import type { SchemaDef } from "../../../engine/library/schema.ts";

/** The wrappers of a schema are kept as flags on it, so each is asked about by itself. */
export function isOfZodClass(def: SchemaDef, name: string): boolean {
  const kind = name.replace(/^.*Zod/, "").toLowerCase();
  const wrappers: Record<string, unknown> = {
    optional: def.optional,
    nullable: def.nullable,
    default: def.default,
    catch: def.fallback,
  };
  if (Object.hasOwn(wrappers, kind)) return Boolean(wrappers[kind]);
  if (kind === "type" || kind === "schema") return true;
  return !Object.values(wrappers).some(Boolean) && kind === (def.type === "integer" ? "number" : def.type);
}
