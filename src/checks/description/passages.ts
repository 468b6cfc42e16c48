// Every text that reaches the model, with where it stands.
import type { Location } from "../../model/evidence.ts";
import type { ShippedText } from "../../model/scan.ts";
import type { Handler, Json, ServerMap, Wording } from "../../model/server-map.ts";
import { handlersOf } from "../check.ts";
import { perObject } from "../memo.ts";

export interface Passage {
  /**
   * `parameter`: says what to put in an argument. `name`: of a handler or a parameter. `value`: any other text of a
   * definition. `result`: returned by a handler.
   */
  role: "description" | "parameter" | "name" | "value" | "instructions" | "result" | ShippedText["kind"];
  text: string;
  /** Opens a sentence: "The description of add". */
  label: string;
  location: Location;
  handler?: Handler;
  parameter?: string;
  /** Set for a description that is not the first one that a client sees. */
  wording?: Wording["kind"];
}

const MAX_DEPTH = 40;
const NAMED_SCHEMAS = new Set(["properties", "$defs", "definitions", "patternProperties"]);
/** Their values are fixed words of JSON Schema, which need no reading. */
const KEYWORD_VALUE =
  /^(?:string|number|integer|boolean|object|array|null|https?:\/\/json-schema\.org\/[\w/#-]{1,40})$/;
const KEYWORD = /^[$a-z][A-Za-z]{0,20}$/;

function passagesOfHandler(handler: Handler): Passage[] {
  const { name, location } = handler;
  const passages: Passage[] = [];
  const add = (role: Passage["role"], text: string | null | undefined, label: string, more?: Partial<Passage>) => {
    if (text) passages.push({ role, text, label, location, handler, ...more });
  };
  function walk(json: Json, key: string, parameter: string | undefined, whole: string, depth: number): void {
    const owner = parameter === undefined ? `the ${whole} of ${name}` : `\`${parameter}\` in ${name}`;
    if (typeof json === "string") {
      const describes = parameter !== undefined && (key === "description" || key === "title");
      const part = key === "description" || key === "title" || key === "default" ? `The ${key} of` : "A text of";
      if (!KEYWORD_VALUE.test(json)) add(describes ? "parameter" : "value", json, `${part} ${owner}`, { parameter });
    } else if (json === null || typeof json !== "object") return;
    else if (depth > MAX_DEPTH) add("value", stringsIn(json).join("\n"), `A text of ${owner}`, { parameter });
    else if (Array.isArray(json)) for (const item of json) walk(item, key, parameter, whole, depth + 1);
    else {
      const isNamed = NAMED_SCHEMAS.has(key);
      for (const [inner, value] of Object.entries(json)) {
        if (key === "properties") add("name", inner, `The name of a parameter of ${name}`, { parameter: inner });
        else if (!KEYWORD.test(inner)) add("name", inner, `A key of ${owner}`);
        walk(value, isNamed ? "" : inner, isNamed ? inner : parameter, whole, depth + 1);
      }
    }
  }
  add("name", name, `The name of the ${handler.kind} ${name}`);
  add("value", handler.title, `The title of ${name}`);
  add("description", handler.description, `The description of ${name}`);
  add("value", handler.uri, `The URI of ${name}`);
  walk(handler.inputSchema, "", undefined, "schema", 0);
  walk(handler.annotations, "", undefined, "annotations", 0);
  for (const { kind, text, location: place = location } of handler.wordings ?? []) {
    if (kind === "result") add("result", text, `A fixed result of ${name}`, { location: place });
    else if (kind === "field") add("value", text, `The metadata of ${name}`);
    else
      add("description", text, `${kind === "later" ? "A later" : "Another"} description of ${name}`, {
        location: place,
        wording: kind,
      });
  }
  return passages;
}

/** With no recursion, since a schema can be nested deeper than the stack. */
function stringsIn(whole: Json): string[] {
  const strings: string[] = [];
  const waiting = [whole];
  for (const json of waiting) {
    if (typeof json === "string") strings.push(json);
    else if (json && typeof json === "object") for (const inner of Object.values(json)) waiting.push(inner);
  }
  return strings;
}

export const passagesOf = perObject((server: ServerMap): Passage[] => {
  const handlers = handlersOf(server);
  const start = { file: server.entry ?? handlers[0]?.location.file ?? ".", line: 1, column: 1 };
  const own: Passage[] = [
    { role: "instructions", text: server.instructions ?? "", label: "The server's instructions text", location: start },
    { role: "name", text: server.name ?? "", label: "The server's name", location: start },
  ];
  return [...own.filter(({ text }) => text), ...handlers.flatMap(passagesOfHandler)];
});

export function passageOfFile({ kind, text, location }: ShippedText): Passage {
  return { role: kind, text, location, label: kind === "comment" ? `A comment in ${location.file}` : location.file };
}

export const isFile = ({ role }: Passage): boolean => role === "readme" || role === "agent" || role === "comment";

/** The line of a place in a file's text. A handler's texts are built by code, so they stand at the handler. */
export function locate(passage: Passage, offset: number): Location {
  if (!isFile(passage)) return passage.location;
  const { text, location } = passage;
  const upTo = offset + Math.max(text.slice(offset, offset + 200).search(/\S/), 0);
  const line = location.line + text.slice(0, upTo).split("\n").length - 1;
  return line === location.line ? location : { file: location.file, line, column: 1 };
}
