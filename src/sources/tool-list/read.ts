import path from "node:path";
import type { Node } from "jsonc-parser";
import { TargetError } from "../../model/errors.ts";
import type { Location } from "../../model/evidence.ts";
import { emptyServerMap, type Handler, type Json, listedOnly, type ServerMap } from "../../model/server-map.ts";
import { megabytes, SOURCE_LIMITS } from "../../model/source-limits.ts";
import { readSavedText } from "../../util/disk.ts";
import { isFields } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { placesIn } from "../../util/places.ts";
import { loneFile, type Source } from "../source.ts";
import { documentsIn, member, nestedTooDeeply } from "./documents.ts";

const DEEPEST = 200;

/** Those that a `Handler` has a place for. */
const OWN_FIELDS = new Set(["name", "title", "description", "inputSchema", "input_schema", "annotations"]);
const SHORTEST_WORDING = 24;

const LISTS = [
  ["tools", "tool", "tools"],
  ["prompts", "prompt", "prompts"],
  ["resources", "resource", "resources"],
  ["resourceTemplates", "resource", "resources"],
] as const;

const NO_CODE = {
  what: "the server's code",
  why: "A saved list holds only what the tools say of themselves, not what they do. Review the server's package or folder for that.",
};

/** A bare array, a result, a JSON-RPC reply, or several replies, as a server with no code. */
export function readToolList(file: string, label: string): Source {
  const source = loneFile(file);
  const name = path.basename(file);
  const text = readSavedText(path.dirname(file), name, SOURCE_LIMITS.toolListBytes);
  if (text === null) {
    const size = megabytes(SOURCE_LIMITS.toolListBytes);
    throw new TargetError(`${shown(label)} cannot be read. A saved list of tools must be readable, and under ${size}.`);
  }
  const server: ServerMap = { ...emptyServerMap("unknown"), blindSpots: [NO_CODE] };
  const locate = placesIn(name, text);
  let lastPage: Node | undefined;
  for (const { tree, start } of documentsIn(text, label)) {
    if (textOf(member(tree, "generator"), "name") === "mcpassay" && member(tree, "reviews") && !member(tree, "tools"))
      throw new TargetError(
        `${shown(label)} is a report of mcpassay. Name a server, or summarise it with mcpassay merge.`,
      );
    const isBatch = tree.type === "array" && tree.children?.some((it) => member(it, "jsonrpc"));
    for (const message of isBatch ? (tree.children ?? []) : [tree]) {
      const result = member(message, "result") ?? message;
      server.name = textOf(member(result, "serverInfo"), "name") ?? server.name;
      server.instructions = textOf(result, "instructions") ?? server.instructions;
      for (const [key, kind, field] of LISTS) {
        const list = key === "tools" && result.type === "array" ? result : member(result, key);
        if (list?.type !== "array") continue;
        if (kind === "tool") lastPage = result;
        for (const item of list.children ?? []) {
          server[field].push(toHandler(item, kind, locate(start + item.offset), label));
        }
      }
      const refusal = textOf(member(message, "error"), "message");
      if (refusal && message === tree && tree.length === text.trim().length) {
        throw new TargetError(`${shown(label)} holds an error, not a list: ${shown(refusal)}. Ask the server again.`);
      }
    }
  }
  if (!lastPage && server.prompts.length + server.resources.length === 0) throw notAList(label, 'it has no "tools"');
  if (textOf(lastPage, "nextCursor")) {
    server.blindSpots.push({
      what: "the rest of the list",
      why: "The file is one page of several. Save the others too.",
    });
  }
  return { ...source, known: server };
}

function toHandler(item: Node, kind: Handler["kind"], location: Location, label: string): Handler {
  const name = textOf(item, "name");
  if (name === null) throw notAList(label, `the entry at line ${location.line} has no "name"`);
  const value = (...keys: string[]) => toJson(keys.map((key) => member(item, key)).find(Boolean), label);
  const annotations = value("annotations");
  const uri = textOf(item, "uri") ?? textOf(item, "uriTemplate");
  return {
    kind,
    name,
    title: textOf(item, "title"),
    description: textOf(item, "description"),
    ...(uri !== null && { uri }),
    // Python's models save the field under their own spelling, unless they are told otherwise.
    inputSchema: kind === "prompt" ? schemaOf(value("arguments")) : value("inputSchema", "input_schema"),
    schemaEnforced: false,
    annotations: isFields(annotations) ? annotations : {},
    location,
    ...listedOnly(),
    wordings: Object.entries(toJson(item, label) ?? {})
      .flatMap(([key, field]) =>
        OWN_FIELDS.has(key) || (kind === "prompt" && key === "arguments") ? [] : textsUnder({ [key]: field }),
      )
      .map((text) => ({ kind: "field", text })),
  };
}

/** Keys too: a client may show the model all of an entry. */
function textsUnder(value: Json): string[] {
  if (typeof value === "string") return value.length >= SHORTEST_WORDING ? [value] : [];
  return value && typeof value === "object" ? Object.entries(value).flat().flatMap(textsUnder) : [];
}

/** A prompt's arguments, in the form that a tool's have. */
function schemaOf(list: Json): Json {
  const named = (Array.isArray(list) ? list : []).flatMap((it) => (isFields(it) ? [it] : []));
  const properties = named.map(({ name, description = null }) => [String(name), { type: "string", description }]);
  return { type: "object", properties: Object.fromEntries(properties) };
}

function toJson(node: Node | undefined, label: string, depth = 0): Json {
  if (depth > DEEPEST) throw nestedTooDeeply(label);
  const inner = (child: Node | undefined) => toJson(child, label, depth + 1);
  const children = node?.children ?? [];
  if (node?.type === "array") return children.map(inner);
  if (node?.type !== "object") return node?.value ?? null;
  return Object.fromEntries(children.map((property) => [property.children?.[0]?.value, inner(property.children?.[1])]));
}

function textOf(node: Node | undefined, name: string): string | null {
  const found = member(node, name);
  return found?.type === "string" ? found.value : null;
}

function notAList(label: string, problem: string): TargetError {
  return new TargetError(
    `${shown(label)} is not a saved tools/list reply: ${problem}. Give the reply, its result or its array of tools.`,
  );
}
