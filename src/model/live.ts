import type { Json } from "./server-map.ts";

export type Fields = { [key: string]: Json };

/** What a running server says that it offers. Each entry is as it went over the wire, all pages joined. */
export interface Listing {
  protocolVersion: string;
  serverInfo: Json;
  capabilities: Fields;
  instructions: string | null;
  tools: Fields[];
  prompts: Fields[];
  resources: Fields[];
  resourceTemplates: Fields[];
  /** The lists that did not come whole. */
  incomplete: { list: ListName; why: string }[];
}

export const LIST_NAMES = ["tools", "prompts", "resources", "resourceTemplates"] as const;
export type ListName = (typeof LIST_NAMES)[number];
