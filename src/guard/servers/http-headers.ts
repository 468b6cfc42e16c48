// Over HTTP, a stateless request repeats some of its fields in headers. A client that speaks stdio leaves that to us.
import { isFields } from "../../util/json.ts";
import { type Request, statelessVersion } from "../wire/messages.ts";

const NAMED_BY: [method: RegExp, field: string][] = [
  [/^(tools\/call|prompts\/get|events\/(poll|stream|subscribe|unsubscribe))$/, "name"],
  [/^resources\/read$/, "uri"],
  [/^tasks\/(get|update|cancel)$/, "taskId"],
];
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export function mirroredHeaders({ method, params }: Request, schemaOf: (tool: string) => unknown) {
  const version = statelessVersion(params);
  if (version === undefined) return null;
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
