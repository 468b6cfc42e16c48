// The one form of a definition, and what counts as a change to it.
import { LIST_NAMES, type ListName } from "../model/live.ts";
import type { Definition, Definitions, Part } from "../model/lock.ts";
import type { Json } from "../model/server-map.ts";
import { isFields } from "../util/json.ts";
import { byText, canonicalJson, sortedSet } from "./canonical.ts";

const DEEPEST = 200;
const ID_FIELD = { tools: "name", prompts: "name", resources: "uri", resourceTemplates: "uriTemplate" } as const;
/** What people read first comes first in the file. */
const LEADING = ["name", "uri", "uriTemplate", "title", "description"];
/** A server may leave these out for a client of an older revision. */
const LATER_FIELDS = ["title", "annotations", "outputSchema", "icons", "execution", "_meta"];
const DIALECT = /^https?:\/\/json-schema\.org\/draft[-/][\d-]{2,7}\/schema#?$/;
const MOMENT = /\b\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)?)?/g;
const ZONE =
  /\b(Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc)(\/[\w+-]{1,30}){1,2}|\bUTC\b/g;
const TASK_SUPPORT = /^\{("taskSupport":"(forbidden|optional|required)")?\}$/;

/** A tool's or prompt's name, a resource's URI, a template's URI template. Null where it has none. */
export function idOf(kind: ListName, definition: unknown): string | null {
  const id = isFields(definition) ? definition[ID_FIELD[kind]] : null;
  return typeof id === "string" ? id : null;
}

/** Null for what is no definition, or is nested too deeply to be one. */
function canonicalDefinition(kind: ListName, definition: unknown): Definition | null {
  if (idOf(kind, definition) === null || isTooDeep(definition, 0)) return null;
  const fields = Object.entries(ordered(definition as Json, "") as Definition).filter(([, value]) => value !== null);
  const rank = (field: string) => (LEADING.includes(field) ? LEADING.indexOf(field) : LEADING.length);
  return Object.fromEntries(fields.sort(([a], [b]) => rank(a) - rank(b)));
}

export function canonicalList(kind: ListName, list: readonly unknown[]): Definition[] {
  const byContent = new Map(
    list
      .map((it) => canonicalDefinition(kind, it))
      .filter((it) => it !== null)
      .map((it) => [`${idOf(kind, it)}\0${canonicalJson(it)}`, it]),
  );
  return [...byContent].sort(([a], [b]) => byText(a, b)).map(([, definition]) => definition);
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > DEEPEST || Object.values(value).some((it) => isTooDeep(it, depth + 1));
}

/** `required` and `enum` are sets, which Python and Go list in another order on each start. */
function ordered(value: Json, key: string): Json {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((it) => ordered(it, ""));
    const isSet = key === "required" || key === "enum";
    return isSet ? items.sort((a, b) => byText(JSON.stringify(a), JSON.stringify(b))) : items;
  }
  const entries = Object.entries(value).sort(([a], [b]) => byText(a, b));
  return Object.fromEntries(entries.map(([name, it]) => [name, ordered(it, name)]));
}

/** A field without what an SDK or a protocol revision adds to it, none of which can carry words. */
function meaningOf(definition: Definition, field: string): string | undefined {
  const value = Object.hasOwn(definition, field) ? definition[field] : undefined;
  if (value === undefined || value === "") return undefined;
  const isDialect = isFields(value) && typeof value.$schema === "string" && DIALECT.test(value.$schema);
  // A formatter may have put the lock's keys in another order, which its signature allows.
  const text = canonicalJson(isDialect ? { ...value, $schema: undefined } : value);
  if (field === "execution" && TASK_SUPPORT.test(text)) return undefined;
  return text === "{}" || text === "[]" ? undefined : text;
}

/** Servers put today's date or the machine's time zone in their texts. Neither can carry words. */
function withoutClock(text: string): string {
  return text.replace(MOMENT, "\0").replace(ZONE, (name) => (isTimeZone(name) ? "\0" : name));
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** Both are canonical. */
export function changedFields(kind: ListName, locked: Definition, offered: Definition): string[] {
  return sortedSet([...Object.keys(locked), ...Object.keys(offered)]).filter((field) => {
    const now = meaningOf(offered, field);
    if (now === undefined && LATER_FIELDS.includes(field)) return false;
    if (kind === "resources" && field === "size" && typeof offered.size === "number") return false;
    const before = meaningOf(locked, field);
    return now !== before && (!now || !before || withoutClock(now) !== withoutClock(before));
  });
}

export type Standing =
  | { status: "approved"; locked: Definition }
  | { status: "changed"; locked: Definition; fields: string[] }
  | { status: "new" };

/** How something that a server offers stands to the lock. */
export function standingOf(definitions: Definitions, kind: ListName, offered: unknown): Standing {
  const id = idOf(kind, offered);
  const canonical = canonicalDefinition(kind, offered);
  let standing: Standing = { status: "new" };
  for (const locked of definitions[kind].filter((it) => idOf(kind, it) === id)) {
    const fields = canonical ? changedFields(kind, locked, canonical) : ["depth"];
    if (fields.length === 0) return { status: "approved", locked };
    standing = { status: "changed", locked, fields };
  }
  return standing;
}

export function sameInstructions({ instructions }: Definitions, offered: unknown): boolean {
  const [now, before] = [offered ?? "", instructions ?? ""];
  if (now === before) return true;
  return typeof now === "string" && withoutClock(JSON.stringify(now)) === withoutClock(JSON.stringify(before));
}

/** What a server gave over the wire. A part that was not asked for is left out. */
export type Offer = Partial<Record<ListName, readonly unknown[]>> & { instructions?: string | null };

export function canonicalDefinitions(offer: Offer): Definitions {
  const lists = Object.fromEntries(LIST_NAMES.map((kind) => [kind, canonicalList(kind, offer[kind] ?? [])]));
  return { instructions: offer.instructions ?? null, ...(lists as Record<ListName, Definition[]>) };
}

export interface Drift {
  part: Part;
  /** Null for the instructions. */
  id: string | null;
  status: "new" | "changed" | "gone";
  fields: string[];
}

/** Every difference between a listing and the lock, but for the parts that are not pinned yet. */
export function driftOf(locked: { definitions: Definitions; unpinned: Part[] }, offer: Offer): Drift[] {
  const { definitions, unpinned } = locked;
  const drift: Drift[] = [];
  const hasInstructions = offer.instructions !== undefined && !unpinned.includes("instructions");
  if (hasInstructions && !sameInstructions(definitions, offer.instructions))
    drift.push({ part: "instructions", id: null, status: "changed", fields: [] });
  for (const part of LIST_NAMES) {
    const list = offer[part];
    if (!list || unpinned.includes(part)) continue;
    for (const offered of list) {
      const standing = standingOf(definitions, part, offered);
      const fields = standing.status === "changed" ? standing.fields : [];
      if (standing.status !== "approved")
        drift.push({ part, id: idOf(part, offered), status: standing.status, fields });
    }
    const ids = new Set(list.map((it) => idOf(part, it)));
    for (const id of definitions[part].map((it) => idOf(part, it)))
      if (!ids.has(id)) drift.push({ part, id, status: "gone", fields: [] });
  }
  return drift;
}
