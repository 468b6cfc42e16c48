// Reads JSON-RPC, and accepts only what every other reader would take the same way.
import { isFields } from "../../util/json.ts";
import { ambiguityOf, canonical, folded, type JsonObject, type JsonPath, nodeAt, textOf } from "./json-text.ts";

/** An id as JSON text: `7`, or `"7"` with its quotes. */
export type Id = string;

interface Sent {
  /** What is forwarded. */
  text: string;
  method: string;
  params: JsonObject;
}
export type Request = Sent & { kind: "request"; id: Id };
export type Notification = Sent & { kind: "notification" };

export interface Reply {
  kind: "reply";
  text: string;
  /** Null in an error about something that could not be read. */
  id: Id | null;
  /** Null in an error. */
  result: JsonObject | null;
  error: JsonObject | null;
}

export interface Unreadable {
  kind: "unreadable";
  why: string;
  id: Id | null;
  /** What it seems meant to be. */
  meant: "request" | "reply" | "text" | "other";
}

export type Message = Request | Notification | Reply;

export interface Line {
  isBatch: boolean;
  items: (Message | Unreadable)[];
}

/** The keys that a decision rests on. */
const ENVELOPE = new Set(["id", "method", "params", "result", "error"]);
const CONTENTS = new Set(["name", "arguments", "uri", "tools", "prompts", "resourceTemplates", "instructions"]);
const FOLDED = new Map([...ENVELOPE, ...CONTENTS].map((key) => [folded(key), key]));

export function readLine(line: string): Line {
  let text = line.trim();
  if (text === "") return { isBatch: false, items: [] };
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { isBatch: false, items: [{ kind: "unreadable", why: "it is not JSON", id: null, meant: "text" }] };
  }
  // In valid JSON these are only spacing, but a reader of lines would cut a second message out at them.
  if (text.includes("\r") || text.includes("\n")) text = text.replace(/[\r\n]/g, " ");
  const ambiguity = ambiguityOf(text, value);
  if (!Array.isArray(value) || value.length === 0) {
    return { isBatch: false, items: [ambiguity ? ambiguous(value, ambiguity) : readMessage(text, value)] };
  }
  if (ambiguity) return { isBatch: true, items: value.map((item) => ambiguous(item, ambiguity)) };
  const nodes = nodeAt(text, [])?.children ?? [];
  return { isBatch: true, items: nodes.map((node, at) => readMessage(textOf(text, node), value[at])) };
}

function ambiguous(value: unknown, why: string): Unreadable {
  const id = isFields(value) && (typeof value.id === "string" || Number.isSafeInteger(value.id));
  return unreadable(value, id ? JSON.stringify(value.id) : null, why);
}

function unreadable(value: unknown, id: Id | null, why: string): Unreadable {
  const meant = !isFields(value) || id === null ? "other" : "method" in value ? "request" : "reply";
  return { kind: "unreadable", why, id, meant };
}

function readMessage(text: string, value: unknown): Message | Unreadable {
  if (!isFields(value)) return unreadable(value, null, "it is not a JSON-RPC message");
  const id = idOf(value.id, text, ["id"]);
  const { method, params, result, error } = value;
  const lookAlike = lookAlikeIn(value, ENVELOPE) ?? lookAlikeIn(params ?? result, CONTENTS);
  if (lookAlike) return unreadable(value, id, `a key in it differs from "${lookAlike}" only by case`);

  if (method !== undefined) {
    if (typeof method !== "string" || result !== undefined || error !== undefined) {
      return unreadable(value, id, "it is neither a request nor a reply");
    }
    if (params != null && !isFields(params)) return unreadable(value, id, "its params are not an object");
    if (id !== null) return { kind: "request", text, id, method, params: params ?? {} };
    if (value.id !== undefined) return unreadable(value, id, "its id is neither a string nor a number");
    return { kind: "notification", text, method, params: params ?? {} };
  }
  if (isFields(error) && result == null) return { kind: "reply", text, id, result: null, error };
  if (isFields(result) && error == null && id !== null) return { kind: "reply", text, id, result, error: null };
  return unreadable(value, id, "it is neither a request nor a reply");
}

function lookAlikeIn(value: unknown, keys: Set<string>): string | undefined {
  if (!isFields(value)) return undefined;
  for (const key in value) {
    const like = keys.has(key) ? undefined : FOLDED.get(folded(key));
    if (like && keys.has(like)) return like;
  }
}

export function cancelledId(message: Message): Id | null {
  if (message.kind !== "notification" || message.method !== "notifications/cancelled") return null;
  return idOf(message.params.requestId, message.text, ["params", "requestId"]);
}

/** `value` is what stands at `path` in `text`. */
function idOf(value: unknown, text: string, path: JsonPath): Id | null {
  if (typeof value === "string" || Number.isSafeInteger(value)) return JSON.stringify(value);
  const node = typeof value === "number" && Number.isFinite(value) ? nodeAt(text, path) : undefined;
  return node ? canonical(text, node) : null;
}

/** The id of a message of which only the two ends were kept. The SDKs write it first or last. */
export function idAtEnds(head: string, tail: string): Id | null {
  const first = /^\s*\{\s*(?:"jsonrpc":\s*"2\.0",\s*)?"id":\s*(-?(?:0|[1-9]\d*)|"[\w .:/-]*")\s*,/.exec(head);
  const last = /[,{]\s*"id":\s*(-?(?:0|[1-9]\d*)|"[\w .:/-]*")\s*(?:,\s*"jsonrpc":\s*"2\.0"\s*)?\}\s*$/.exec(tail);
  return (first ?? last)?.[1] ?? null;
}

export const errorReply = (id: Id | null, error: object): string =>
  `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify(error)}}`;

export const joined = (texts: string[], isBatch: boolean): string => (isBatch ? `[${texts}]` : (texts[0] ?? ""));
