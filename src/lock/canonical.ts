import { isFields } from "../util/json.ts";

export const byText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export const sortedSet = <Text extends string>(texts: Iterable<Text>): Text[] => [...new Set(texts)].sort(byText);

/** The same text for the same data, in whatever order its keys were written. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, it: unknown) =>
    isFields(it) ? Object.fromEntries(Object.entries(it).sort(([a], [b]) => byText(a, b))) : it,
  );
}
