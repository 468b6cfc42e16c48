// What a started server offers: each tool, resource and prompt, and the way to call it.

import { isSameSite, type Site } from "../../ir/source-file.ts";
import { HOLE } from "../../model/evidence.ts";
import type { NotChecked } from "../../model/package.ts";
import type { Handler, Json } from "../../model/server-map.ts";
import { invoke } from "../core/calls.ts";
import { type Cond, NEVER, not } from "../core/conditions.ts";
import { field, get } from "../core/heap.ts";
import { itemsOf } from "../core/lists.ts";
import type { Machine } from "../core/machine.ts";
import { awaited } from "../core/promises.ts";
import { render } from "../core/text.ts";
import {
  type Call,
  closureOf,
  type External,
  filled,
  isNullish,
  Obj,
  Union,
  Unknown,
  type Value,
} from "../core/values.ts";
import { instanceOf } from "../library/externals.ts";
import { readJson, readText } from "../library/json.ts";
import { enforcedBy, jsonSchemaOf } from "../library/json-schema.ts";
import { definitionOf, parse, shapeOf } from "../library/schema.ts";
import { LIMITS } from "../limits.ts";
import { bounded } from "./bounded.ts";
import type { RawHandler, Registration } from "./registry.ts";
import { Run } from "./run.ts";

export type Face = Pick<Handler, "title" | "description" | "uri" | "inputSchema" | "schemaEnforced" | "annotations">;

export interface Offer {
  kind: Handler["kind"];
  name: string;
  site: Site;
  when: Cond;
  /** Where the same code registered it several times: when the handler that is kept was the one. */
  home?: Cond;
  /** It is called with only the settings that turn it on, which is far less work than with all of them unknown. */
  pinned?: boolean;
  /** No call that keeps state is skipped in it. */
  careful?: boolean;
  /** It was registered under a longer name that starts with this one. */
  alsoCalled?: boolean;
  byShape: boolean;
  listed: boolean;
  /** Reads its texts and schema under the path condition. */
  face(): Face;
  /** Its description and its other fields that hold text, with every value that they can have. */
  wording?: { description: Value; schema?: Value; fields?: Value[]; updates?: Registration["updates"] };
  /** Gives the result. Absent where no handler was found. */
  call: ((input: Unknown) => Value) | undefined;
}

export class Offers {
  readonly all = new Map<string, Offer>();
  readonly blindSpots: NotChecked[] = [];

  add(m: Machine, offer: Offer): void {
    const key = `${offer.kind} ${offer.name}`;
    const same = this.all.get(key);
    if (offer.when === NEVER) return;
    if (!same || (same.byShape && !offer.byShape)) this.all.set(key, offer);
    else if (same.byShape === offer.byShape) {
      // The same name in two branches: each definition answers where it was the one registered.
      const { call: first, when: earlier, face } = same;
      const differs = offer.alsoCalled || same.alsoCalled || !isSameSite(offer.site, same.site);
      same.when = m.logic.or(earlier, offer.when);
      same.face = () => (m.possible(earlier) ? face() : offer.face());
      if (!first || !offer.call) same.call ??= offer.call;
      else if (differs)
        same.call = (input) =>
          m.branch(
            earlier,
            () => first(input),
            () => offer.call?.(input),
          );
      else same.home ??= earlier;
      if (differs) same.home = undefined;
    }
  }
}

export const UNKNOWN_NAME = "(unknown name at";
const where = ({ source, at }: Site) => `${source.file}:${source.locate(at).line}`;

const namesIn = (name: Value): string[] =>
  (name instanceof Union ? name.alternatives.map((option) => option.value) : [name]).filter(
    (value) => typeof value === "string",
  );

/** A setting that adds a prefix gives the same tool under another name. */
function nameUnderDefaults(m: Machine, name: Value): string | undefined {
  const { pc } = m;
  m.pc = m.logic.and(pc, m.settings.nearestDefault(m, pc).only) || pc;
  const text = render(m, name);
  m.pc = pc;
  return m.settings.mode === "unknown" && text !== "" && !text.includes(HOLE) && !isNullish(name) ? text : undefined;
}

export function addRegistered(m: Machine, offers: Offers, registrations: readonly Registration[]): void {
  for (const registration of registrations) {
    const { kind, site, byShape } = registration;
    m.pc = m.logic.and(registration.when, not(registration.disabled));
    if (m.pc === NEVER) continue;
    for (const { value: given, when } of m.options(registration.name)) {
      const name = typeof given === "string" ? given : (nameUnderDefaults(m, registration.name) ?? given);
      if (typeof name !== "string") {
        if (kind === "tool" && !byShape)
          offers.blindSpots.push({
            what: `A tool registered at ${where(site)}`,
            why: "its name is not known until the server runs",
          });
        if (kind !== "tool" || byShape || isNullish(name)) continue;
      }
      // A name with a suffix from the settings is the same tool again, for another account or database.
      const twins = () =>
        registrations.flatMap((other) => (isSameSite(other.site, site) ? [other.name] : [])).flatMap(namesIn);
      const stem = typeof name === "string" ? name : twins().find((known) => render(m, name).startsWith(known));
      const callable = m.options(registration.handler).some(({ value }) => value instanceof Obj);
      offers.add(m, {
        kind,
        alsoCalled: stem !== name,
        name: stem ?? `${UNKNOWN_NAME} ${where(site)})`,
        site,
        when: m.logic.and(m.pc, when),
        byShape,
        listed: true,
        wording: registration,
        face: () =>
          faceOf(m, registration, registration.enforced && definitionOf(m, registration.schema) !== undefined),
        call: callable ? (input) => callRegistered(m, registration, input) : undefined,
      });
    }
  }
}

function faceOf(
  m: Machine,
  parts: Pick<Registration, "title" | "description" | "uri" | "schema" | "annotations">,
  schemaEnforced: boolean,
): Face {
  const annotations = readJson(m, parts.annotations);
  const hints =
    typeof annotations === "object" && annotations !== null && !Array.isArray(annotations) ? annotations : {};
  const inputSchema: Json = definitionOf(m, parts.schema)
    ? jsonSchemaOf(m, parts.schema)
    : (readJson(m, parts.schema) ?? null);
  return {
    title: readText(m, parts.title) ?? (typeof hints.title === "string" ? hints.title : null),
    description: readText(m, parts.description),
    uri: readText(m, parts.uri) ?? undefined,
    inputSchema,
    schemaEnforced,
    annotations: hints,
  };
}

function callRegistered(m: Machine, registration: Registration, input: Unknown): Value {
  const { schema, external, site } = registration;
  m.source = site.source;
  m.at = site.at;
  const takesInput = registration.kind !== "resource" || (readText(m, registration.uri) ?? "{").includes("{");
  const parsed = registration.enforced ? parse(m, schema, input) : input;
  const call: Call = { self: registration.self, args: [] };
  for (const kind of registration.passes) {
    if (kind === "named") call.named = keywordsOf(m, registration, parsed);
    else if (kind === "uri") call.args.push(takesInput ? field(m, input, "uri") : filled());
    else if (!kind.startsWith("arguments")) call.args.push(contextOf(m, external, kind));
    else if (kind === "arguments!" ? takesInput : !isNullish(schema)) call.args.push(parsed);
  }
  return awaited(m, invoke(m, registration.handler, call));
}

function keywordsOf(m: Machine, { schema, handler }: Registration, parsed: Value): Map<string, Value> {
  const def = definitionOf(m, schema);
  const names = def ? shapeOf(m, def).map(([name]) => name) : (closureOf(handler)?.def.lower().params ?? []);
  return new Map(names.map((name) => [name, get(m, parsed, name)]));
}

function contextOf(m: Machine, external: External | undefined, type: string): Value {
  if (external && type.endsWith("#")) return instanceOf(m, external, type);
  const context = filled();
  context.external = { module: "the framework", library: undefined, path: "context" };
  return context;
}

export function callRaw(m: Machine, raw: RawHandler, params: Record<string, Value>): Value {
  m.source = raw.site.source;
  m.at = raw.site.at;
  const request = m.object({ method: raw.method, params: m.object(params) });
  return awaited(
    m,
    invoke(m, raw.handler, { self: undefined, args: [request, contextOf(m, raw.external, "Context#")] }),
  );
}

const LISTS = [
  { kind: "tool", method: "tools/list", key: "tools", use: "tools/call" },
  { kind: "prompt", method: "prompts/list", key: "prompts", use: "prompts/get" },
  { kind: "resource", method: "resources/list", key: "resources", use: "resources/read" },
  { kind: "resource", method: "resources/templates/list", key: "resourceTemplates", use: "resources/read" },
] as const;

/** The handlers of a method. Of those made from one function, as when each session gets a server, the first will do. */
export function rawHandlersFor(m: Machine, method: string): RawHandler[] {
  const found = new Map<unknown, RawHandler>();
  for (const raw of m.registry.rawHandlers) {
    const key = closureOf(raw.handler)?.def ?? raw.handler;
    if (raw.method === method && !found.has(key)) found.set(key, raw);
  }
  return [...found.values()];
}

/** The handler that answers calls of `kind` beside this list handler: the last one set that can hold with it. */
function answering(m: Machine, kind: Offer["kind"], when: Cond): RawHandler | undefined {
  const method = LISTS.find((list) => list.kind === kind)?.use ?? "";
  return rawHandlersFor(m, method).findLast((handler) => m.logic.and(handler.when, when) !== NEVER);
}

export function rawCaller(m: Machine, kind: Offer["kind"], name: Value, when: Cond, schema?: Value): Offer["call"] {
  const raw = answering(m, kind, when);
  if (!raw) return undefined;
  return (input) => {
    m.assume(raw.when);
    if (kind === "resource") return callRaw(m, raw, { uri: field(m, input, "uri") });
    const given = raw.enforces ? parse(m, enforcedBy(m, readJson(m, schema)), input) : input;
    return callRaw(m, raw, { name, arguments: given });
  };
}

export function addListed(m: Machine, offers: Offers): void {
  const registered = offers.all.size > 0;
  for (const { kind, method, key } of LISTS) {
    for (const raw of rawHandlersFor(m, method)) {
      const doubts: string[] = [];
      const run = bounded(m, new Run("request"), raw.when, LIMITS.startupSteps, () => {
        const result = callRaw(m, raw, {});
        const items = itemsOf(m, get(m, result, key));
        m.pc = raw.when;
        for (const item of items) {
          m.under(item.when, () =>
            m.each(
              item.value,
              (entry) =>
                void (
                  addListedEntry(m, offers, kind, entry, raw) ||
                  doubts.push("some names are not known until the server runs")
                ),
            ),
          );
        }
      });
      if (run.stopped) doubts.push(`it was cut short because ${run.stopped.why}`);
      if (kind === "tool" && doubts[0] && !registered)
        offers.blindSpots.push({ what: `The tool list at ${where(raw.site)}`, why: doubts[0] });
    }
  }
  const [reader] = rawHandlersFor(m, "resources/read").filter((raw) => !raw.guessed);
  if (reader && ![...offers.all.values()].some((offer) => offer.kind === "resource")) {
    m.pc = reader.when;
    addListedEntry(m, offers, "resource", m.object({ name: "resources/read" }), reader);
  }
}

/** Returns false if the entry's name is not known. */
function addListedEntry(m: Machine, offers: Offers, kind: Offer["kind"], entry: Value, raw: RawHandler): boolean {
  const read = (key: string) => get(m, entry, key);
  const uri = read("uri") ?? read("uriTemplate");
  const parts = {
    title: read("title"),
    description: read("description"),
    uri,
    schema: read("inputSchema"),
    annotations: read("annotations"),
  };
  const names = m.options(read("name") ?? uri);
  for (const { value: name, when } of names) {
    if (typeof name !== "string") continue;
    const here = m.logic.and(m.pc, when);
    const registered = offers.all.get(`${kind} ${name}`);
    if (registered?.call && !registered.byShape && m.registry.registrations.length > 0) continue;
    const site = (entry instanceof Obj && entry.madeAt) || raw.site;
    offers.add(m, {
      kind,
      name,
      site,
      when: here,
      byShape: false,
      listed: true,
      wording: {
        description: parts.description,
        schema: parts.schema,
        fields: ["outputSchema", "arguments", "_meta"].map(read),
      },
      face: () => faceOf(m, parts, answering(m, kind, here)?.enforces ?? false),
      call: rawCaller(m, kind, name, here, parts.schema),
    });
  }
  return (
    isNullish(entry) ||
    names.every(
      ({ value }) => typeof value === "string" || (isNullish(value) && !(entry instanceof Unknown) && names.length > 1),
    )
  );
}
