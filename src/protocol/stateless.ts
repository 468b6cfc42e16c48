// The stateless revision says in each request what earlier ones agreed on at the start.
import { type Fields, isFields, textAt } from "../util/json.ts";

export const STATELESS_VERSION = "2026-07-28";

/** The keys of a request's `_meta` that say it. */
export const META = {
  version: "io.modelcontextprotocol/protocolVersion",
  capabilities: "io.modelcontextprotocol/clientCapabilities",
  client: "io.modelcontextprotocol/clientInfo",
};

/** The revision that a stateless request names. */
export const statelessVersion = (params: Fields): string | null => textAt(params, "_meta", META.version);

const NAMED_BY: [method: RegExp, field: string][] = [
  [/^(tools\/call|prompts\/get|events\/(poll|stream|subscribe|unsubscribe))$/, "name"],
  [/^resources\/read$/, "uri"],
  [/^tasks\/(get|update|cancel)$/, "taskId"],
];
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Over HTTP, such a request repeats some of its fields in headers. Null for any other request. */
export function mirroredHeaders(
  { method, params }: { method: string; params: Fields },
  schemaOf: (tool: string) => unknown,
) {
  const version = statelessVersion(params);
  if (version === null) return null;
  const headers: Record<string, string> = { "mcp-protocol-version": encoded(version), "mcp-method": encoded(method) };
  const name = params[NAMED_BY.find(([methods]) => methods.test(method))?.[1] ?? ""];
  if (typeof name !== "string") return headers;
  headers["mcp-name"] = encoded(name);
  if (method === "tools/call") mirrorArguments(schemaOf(name), params.arguments, headers);
  return headers;
}

function mirrorArguments(schema: unknown, value: unknown, headers: Record<string, string>): void {
  if (!isFields(schema)) return;
  const mark = schema["x-mcp-header"];
  if (typeof mark === "string" && HEADER_NAME.test(mark) && /^(string|number|boolean)$/.test(typeof value)) {
    headers[`mcp-param-${mark.toLowerCase()}`] = encoded(String(value));
  }
  if (!isFields(schema.properties) || !isFields(value)) return;
  for (const [key, property] of Object.entries(schema.properties)) mirrorArguments(property, value[key], headers);
}

function encoded(value: string): string {
  const isPlain = /^[\t -~]+$/.test(value) && value === value.trim() && !/^=\?base64\?.*\?=$/.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}
