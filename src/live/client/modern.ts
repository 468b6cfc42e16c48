// The stateless revision says in each request what earlier ones agreed on at the start.
import type { Fields } from "../../model/live.ts";
import type { Json } from "../../model/server-map.ts";
import { VERSION } from "../../model/version.ts";
import { fieldsOf } from "./wire.ts";

export const MODERN_VERSION = "2026-07-28";

/** Some servers offer a tool only to a client that declares what it needs. */
export const CAPABILITIES = { roots: {}, sampling: {}, elicitation: {} };

export const metaOf = (name: string): Fields => ({
  "io.modelcontextprotocol/protocolVersion": MODERN_VERSION,
  "io.modelcontextprotocol/clientCapabilities": CAPABILITIES,
  "io.modelcontextprotocol/clientInfo": { name, version: VERSION },
});

export function headersFor(
  version: string | null,
  method?: string,
  params: Fields = {},
  schema?: Json,
): Record<string, string> {
  if (version === null) return {};
  if (version !== MODERN_VERSION || !method) return { "mcp-protocol-version": version };
  const name = params.name ?? params.uri;
  return {
    "mcp-protocol-version": version,
    "mcp-method": method,
    ...(typeof name === "string" && { "mcp-name": encoded(name) }),
    ...Object.fromEntries(mirrored(schema, params.arguments)),
  };
}

/** The arguments that a schema marks with `x-mcp-header`. */
function mirrored(schema: Json | undefined, value: Json | undefined): [string, string][] {
  const { properties, "x-mcp-header": header } = fieldsOf(schema);
  if (typeof value === "object" || value === undefined)
    return Object.entries(fieldsOf(value)).flatMap(([key, inner]) => mirrored(fieldsOf(properties)[key], inner));
  return typeof header === "string" && /^[\w-]+$/.test(header) ? [[`mcp-param-${header}`, encoded(`${value}`)]] : [];
}

function encoded(value: string): string {
  const isPlain = /^[!-~]([ -~]*[!-~])?$/.test(value) && !value.startsWith("=?base64?");
  return isPlain ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}
