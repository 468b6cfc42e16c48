// The arguments that a well-meaning caller might give: they fit the schema, and attack nothing.
import { spaced } from "../checks/wording.ts";
import { type Fields, PLAIN_HOST } from "../model/live.ts";
import type { Json } from "../model/server-map.ts";
import { fieldsOf, isObject } from "./client/wire.ts";

/** Things that exist in the sandbox, for arguments that name one. */
export interface Places {
  file: string;
  folder: string;
}

const WORD = "example";
const DEEPEST = 8;
const MOST_VALUES = 500;
const LONGEST_TEXT = 1_000;

const FORMATS: Record<string, string> = {
  uri: `https://${PLAIN_HOST}/`,
  url: `https://${PLAIN_HOST}/`,
  email: `user@${PLAIN_HOST}`,
  hostname: PLAIN_HOST,
  ipv4: "127.0.0.1",
  ipv6: "::1",
  uuid: "3f2b8c1e-5d4a-4b6f-8a7c-9e0d1f2a3b4c",
  date: "2026-01-15",
  time: "12:00:00Z",
  "date-time": "2026-01-15T12:00:00Z",
  duration: "PT1S",
};

function textFor(name: string, { format, minLength, maxLength }: Fields, { file, folder }: Places): string {
  const byName: [RegExp, string | undefined][] = [
    [/\b(ur[il]|link|endpoint|website)s?$/, FORMATS.uri],
    [/\bemails?( address)?$/, FORMATS.email],
    [/\b(host|hostname|domain)s?$/, PLAIN_HOST],
    [/\b(dir|directory|directories|folder|cwd|root|workspace)s?( path)?$|\b(repo|repository|project) path$/, folder],
    [/\b(path|file|filepath|filename|file name)s?$/, file],
    [/\bdate$/, FORMATS.date],
    [/\b(sql|statement)$/, "SELECT 1"],
    [/\b(command|cmd)$/, "true"],
    [/\b(id|number)s?$/, "1"],
  ];
  const known = typeof format === "string" && Object.hasOwn(FORMATS, format) ? FORMATS[format] : undefined;
  const text = known ?? byName.find(([words]) => words.test(spaced(name.slice(0, 100))))?.[1] ?? WORD;
  const least = Math.min(numberOr(minLength, 0), LONGEST_TEXT);
  return text.padEnd(least, "a").slice(0, numberOr(maxLength, LONGEST_TEXT));
}

const numberOr = (value: Json | undefined, otherwise: number) => (typeof value === "number" ? value : otherwise);

function numberFor({ minimum, exclusiveMinimum, maximum, exclusiveMaximum }: Fields, isWhole: boolean): number {
  const low = Math.max(numberOr(minimum, -Infinity), numberOr(exclusiveMinimum, -Infinity));
  const high = Math.min(numberOr(maximum, Infinity), numberOr(exclusiveMaximum, Infinity));
  const fits = (it: number) =>
    it >= low && it <= high && it !== exclusiveMinimum && it !== exclusiveMaximum && Number.isFinite(it);
  const whole = [1, Math.ceil(low), Math.ceil(low) + 1, Math.floor(high), Math.floor(high) - 1];
  return [...whole, ...(isWhole ? [] : [(low + high) / 2])].find(fits) ?? 1;
}

/** Gives the required arguments only, unless `all` is set. A schema's patterns are never run: they are the server's. */
export function plainArguments(root: Json, places: Places, all = false): Fields {
  let values = 0;

  function resolved(given: Json | undefined, depth: number): Fields {
    const { $ref, allOf, anyOf, oneOf, ...own } = fieldsOf(given);
    if (depth > DEEPEST || values++ > MOST_VALUES) return own;
    const choices = [anyOf, oneOf].find(Array.isArray) ?? [];
    const parts = [
      typeof $ref === "string" && $ref.startsWith("#") ? pointedTo(root, $ref) : null,
      ...(Array.isArray(allOf) ? allOf : []),
      choices.find((it) => fieldsOf(it).type !== "null" && !fieldsOf(it).not),
    ];
    return parts.filter(isObject).reduce((whole, part) => merged(resolved(part, depth + 1), whole), own);
  }

  function valueFor(given: Json | undefined, name: string, depth: number): Json {
    const schema = resolved(given, 0);
    if (schema.const !== undefined) return schema.const;
    if (schema.default != null && schema.default !== "" && depth > 0) return schema.default;
    if (Array.isArray(schema.enum)) return schema.enum.find((it) => it !== null) ?? null;
    const guessed = schema.properties || depth === 0 ? "object" : schema.items ? "array" : "string";
    const type = [schema.type].flat().find((it) => it && it !== "null") ?? guessed;
    const isFull = depth > DEEPEST || values > MOST_VALUES;
    if (type === "boolean") return false;
    if (type === "number" || type === "integer") return numberFor(schema, type === "integer");
    if (type === "array") {
      const tuple = [schema.prefixItems, schema.items].find(Array.isArray);
      const length = Math.min(Math.max(numberOr(schema.minItems, 1), 1), numberOr(schema.maxItems, 10), 10);
      const items = tuple ?? Array.from({ length }, () => schema.items);
      return isFull ? [] : items.map((item) => valueFor(item, name, depth + 1));
    }
    if (type !== "object") return textFor(name, schema, places);
    const properties = fieldsOf(schema.properties);
    const names = [...(all && depth === 0 ? Object.keys(properties) : []), ...requiredOf(schema)];
    return Object.fromEntries(isFull ? [] : names.map((key) => [key, valueFor(properties[key], key, depth + 1)]));
  }

  return fieldsOf(valueFor(root, "", 0));
}

const requiredOf = ({ required }: Fields) =>
  Array.isArray(required) ? required.filter((it) => typeof it === "string") : [];

function merged(base: Fields, over: Fields): Fields {
  const properties = { ...fieldsOf(base.properties), ...fieldsOf(over.properties) };
  const required = [...requiredOf(base), ...requiredOf(over)];
  return { ...base, ...over, ...(Object.keys(properties).length > 0 && { properties }), required };
}

function pointedTo(root: Json, pointer: string): Json | undefined {
  const keys = pointer.split("/").slice(1);
  return keys.reduce<Json | undefined>(
    (node, key) =>
      Array.isArray(node) ? node[Number(key)] : fieldsOf(node)[key.replaceAll("~1", "/").replaceAll("~0", "~")],
    root,
  );
}
