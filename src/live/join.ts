// Adds what a running server listed, and was seen to do, to the map of its code.
import { observedEffects } from "../checks/live/effects.ts";
import { spaced } from "../checks/wording.ts";
import { HOLE, type Location } from "../model/evidence.ts";
import type { Fields, Listing, LiveRecord } from "../model/live.ts";
import { type Handler, type Json, listedOnly, type ServerMap, type Wording } from "../model/server-map.ts";
import { fieldsOf } from "./client/wire.ts";

const OWN_FIELDS = new Set(["name", "title", "description", "inputSchema", "arguments", "annotations", "icons"]);
const SHORTEST_WORDING = 24;
const FIELDS = { tool: "tools", prompt: "prompts", resource: "resources" } as const;

const textOf = (value: Json | undefined) => (typeof value === "string" ? value : null);

/** Keys too: a client may show the model all of an entry. */
function textsUnder(value: Json): string[] {
  if (typeof value === "string") return value.length >= SHORTEST_WORDING ? [value] : [];
  return value && typeof value === "object" ? Object.entries(value).flat().flatMap(textsUnder) : [];
}

function entriesOf({ tools, prompts, resources, resourceTemplates }: Listing, kind: Handler["kind"]): Fields[] {
  return { tool: tools, prompt: prompts, resource: [...resources, ...resourceTemplates] }[kind];
}

function handlerOf(entry: Fields, kind: Handler["kind"], location: Location): Handler {
  const uri = textOf(entry.uri) ?? textOf(entry.uriTemplate);
  const named = (Array.isArray(entry.arguments) ? entry.arguments : []).map(fieldsOf);
  const properties = named.map(({ name, description = null }) => [textOf(name), { type: "string", description }]);
  const others = Object.entries(entry).filter(([key]) => !OWN_FIELDS.has(key));
  return {
    kind,
    name: textOf(entry.name) ?? "",
    title: textOf(entry.title),
    description: textOf(entry.description),
    ...(uri !== null && { uri }),
    inputSchema:
      kind === "prompt" ? { type: "object", properties: Object.fromEntries(properties) } : (entry.inputSchema ?? null),
    schemaEnforced: false,
    annotations: fieldsOf(entry.annotations),
    location,
    ...listedOnly(),
    wordings: textsUnder(others).map((text) => ({ kind: "field", text })),
  };
}

const variant = (text: string): Wording => ({ kind: "variant", text });

function withWordings(handler: Handler, more: Wording[]): Handler {
  const known = new Set([handler.description, ...(handler.wordings ?? []).map(({ text }) => text)]);
  const fresh = more.filter(({ text }) => !known.has(text) && known.add(text));
  return { ...handler, wordings: [...(handler.wordings ?? []), ...fresh] };
}

/** The code says what it does, and the wire what it says. The text in the code stays, as one that it may have too. */
function withLiveText(coded: Handler, live: Handler): Handler {
  const { title, description, inputSchema, annotations } = live;
  const wordings = (coded.wordings ?? []).filter(
    ({ kind, text }) => kind === "remote" || kind === "later" || (text !== HOLE && text !== description),
  );
  const squeezed = (text: string | null) => text?.replace(/\s+/g, "");
  const isSame = squeezed(coded.description) === squeezed(description);
  const earlier = coded.description && !isSame && !coded.description.includes(HOLE) ? [variant(coded.description)] : [];
  const schema = coded.kind === "tool" && { inputSchema, annotations };
  return withWordings({ ...coded, title, description, ...schema, listed: true, wordings }, [
    ...earlier,
    ...(live.wordings ?? []),
  ]);
}

/** A second entry of a name, or one in a later list: all of its text is judged beside the first. */
function withLaterText(first: Handler, later: Handler): Handler {
  const textsOf = (it: Handler) => textsUnder([it.name, it.title, it.inputSchema, it.annotations]);
  const known = new Set(textsOf(first));
  const texts = [later.description ?? [], textsOf(later)].flat();
  return withWordings(first, [...texts.filter((it) => !known.has(it)).map(variant), ...(later.wordings ?? [])]);
}

function joinKind(code: ServerMap, listings: Listing[], kind: Handler["kind"], file: string | null): Handler[] {
  const handlers = [...code[FIELDS[kind]]];
  const keyOf = ({ name, uri }: Handler) => uri ?? name;
  const places = new Map(handlers.map((handler, index) => [keyOf(handler), index] as const).reverse());
  const listed = new Set<string>();
  // A resource that the code lists at run time is data, whose reader was analysed.
  const reader = kind === "resource" ? handlers.findIndex(({ coverage }) => coverage !== "unanalysed") : -1;
  for (const [round, listing] of listings.entries()) {
    for (const [index, entry] of entriesOf(listing, kind).entries()) {
      const line = file ? 1 : index + 1;
      const live = handlerOf(entry, kind, { file: file ?? `${FIELDS[kind]}/list`, line, column: 1 });
      const key = keyOf(live);
      const at = places.get(key) ?? reader;
      const known = handlers[at];
      if (!known) places.set(key, handlers.push({ ...live, conditional: round > 0 }) - 1);
      else if (places.has(key) && !listed.has(key)) handlers[at] = withLiveText(known, live);
      else handlers[at] = withLaterText(known, live);
      listed.add(key);
    }
  }
  return handlers;
}

/** `file` is where a finding is placed that has no line of code. Null where there are no files. */
export function joinLive(code: ServerMap, record: LiveRecord, file: string | null): ServerMap {
  const { listing } = record;
  if (!listing) return code;
  const listings = [listing, ...record.relistings.map((it) => it.listing)];
  const join = (kind: Handler["kind"]) => joinKind(code, listings, kind, file);
  const observed = observedEffects(record);
  const location = { file: file ?? "tools/list", line: 1, column: 1 };
  const transport = record.transport && { kind: record.transport, location, conditional: false, settings: [] };
  const unread = code.blindSpots.map(({ what, why }) => ({
    what,
    why: why.replace(/^No MCP server was found/, "It runs, but its code was not understood. No server was found"),
  }));
  // A list of resources often needs a service that the sandbox lacks.
  const unlisted = (isTools: boolean) =>
    listing.incomplete.flatMap(({ list, why }) =>
      (list === "tools") === isTools ? { what: `all of its ${spaced(list)}`, why } : [],
    );
  const instructions = listings.flatMap((it) => it.instructions ?? []);
  return {
    ...code,
    name: textOf(fieldsOf(listing.serverInfo).name) ?? code.name,
    instructions: instructions.length > 0 ? [...new Set(instructions)].join("\n\n") : code.instructions,
    tools: join("tool").map((tool) => ({
      ...tool,
      observed: observed.get(tool.name)?.map((effect) => ({ ...effect, location: tool.location })) ?? [],
    })),
    prompts: join("prompt"),
    resources: join("resource"),
    transports: code.transports.length === 0 && transport ? [transport] : code.transports,
    blindSpots: [...unread, ...unlisted(true)],
    notChecked: [...code.notChecked, ...unlisted(false)],
  };
}
