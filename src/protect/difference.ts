// What changes in an entry, for the user to read. The file's own lines would show its secrets, and its neighbours'.
import { isDeepStrictEqual } from "node:util";
import { MASK, printable } from "../checks/secrets.ts";
import type { Setup } from "../clients/configured.ts";
import { ENV_KEYS, HEADER_KEYS } from "../clients/entry.ts";
import { literalPart } from "../clients/references.ts";
import type { Json } from "../model/server-map.ts";
import { isValues, type Values } from "./patch.ts";

function* fieldsOf(value: Json, keys: string[] = []): Generator<[string, Json]> {
  if (isValues(value)) for (const [key, inner] of Object.entries(value)) yield* fieldsOf(inner, [...keys, key]);
  else yield [keys.join("."), value];
}

/** One line for each field that goes (`-`) or comes (`+`). `before` is the value of `setup`'s entry. */
export function difference(before: Values, after: Values, setup: Setup): string[] {
  const secrets = setup.secrets.map(({ value }) => value);
  secrets.sort((a, b) => b.length - a.length);
  const masked = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(masked);
    const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), `${value}`);
    return text === `${value}` ? value : text;
  };
  const shown = (name: string, value: Json) => {
    const isHanded = name.split(".").some((key) => [...ENV_KEYS, ...HEADER_KEYS, "apiKey"].includes(key));
    const isHarmless = name.endsWith("MCPASSAY_STATE") || /^(\w+ )?$/.test(literalPart(`${value}`));
    return isHanded && !isHarmless ? MASK : JSON.stringify(printable(masked(value))).replaceAll('","', '", "');
  };
  const only = (sign: string, own: Values, other: Values) => {
    const others = new Map(fieldsOf(other));
    const changed = [...fieldsOf(own)].filter(([name, value]) => !isDeepStrictEqual(others.get(name), value));
    return changed.map(([name, value]) => `${sign} ${name}: ${shown(name, value)}`);
  };
  return [...only("-", before, after), ...only("+", after, before)];
}
