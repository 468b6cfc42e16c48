import type { Handler, Json } from "../../model/server-map.ts";

export interface Parameter {
  name: string;
  type: string;
  /** It has a bound, a format or a list of values, or is of a type that needs none. */
  bounded: boolean;
}

const BOUNDS = ["enum", "const", "pattern", "format", "maxLength", "maximum", "exclusiveMaximum", "maxItems"];

const fieldsOf = (value: Json | undefined) =>
  value && typeof value === "object" && !Array.isArray(value) ? value : {};

function isBounded(schema: Json): boolean {
  const fields = fieldsOf(schema);
  if (Array.isArray(fields.anyOf)) return fields.anyOf.every(isBounded);
  return fields.type === "boolean" || fields.type === "null" || BOUNDS.some((key) => key in fields);
}

export function parametersOf({ inputSchema }: Handler): Parameter[] {
  return Object.entries(fieldsOf(fieldsOf(inputSchema).properties)).map(([name, schema]) => {
    const { type } = fieldsOf(schema);
    return { name, type: typeof type === "string" ? type : "any", bounded: isBounded(schema) };
  });
}

/** By the SDK, or by a schema that the handler applies itself. */
export const isValidated = ({ schemaEnforced, conduct }: Handler): boolean =>
  schemaEnforced || !!conduct?.practices.some(({ kind }) => kind === "validation");
