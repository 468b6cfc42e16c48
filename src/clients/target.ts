// Tells a client's config from the other files that can be a target.
import path from "node:path";
import { TargetError } from "../model/errors.ts";
import { standsForFolder } from "../sources/projects/find.ts";
import { readSavedText, realPathOrNull } from "../util/disk.ts";
import { placeOfFile } from "./find.ts";
import type { Machine } from "./machine.ts";
import { type ClientConfig, readClientConfig } from "./read.ts";
import { itemsOf, nodeAt } from "./tree.ts";

const MAY_LIST_SERVERS = /\b(mcpServers|(mcp_|context_)?servers|extensions|mcp)["']?\s*[:=.\]]/;

/** Null for a file of another kind. */
export async function configAt(file: string, machine: Machine): Promise<ClientConfig | null> {
  const place = placeOfFile(file, machine);
  if (place.client || /^mcp([-_](config|settings|servers))?\.json$/i.test(path.basename(file))) {
    const config = await readClientConfig(place, machine);
    return place.client || !listsTools(config) ? config : null;
  }
  const real = realPathOrNull(file) ?? file;
  const text = standsForFolder(file) ? null : readSavedText(path.dirname(real), path.basename(real));
  // No other kind of target is written in these formats.
  const isOnlyForConfigs = /\.(toml|ya?ml)$/i.test(file);
  if (text?.trim() === "" && isOnlyForConfigs) return readClientConfig(place, machine);
  if (!MAY_LIST_SERVERS.test(text ?? "")) return null;
  try {
    const config = await readClientConfig(place, machine);
    const isBroken = config.document.format !== "json" && config.errors.length > 0;
    return (config.listsServers || isBroken) && !listsTools(config) ? config : null;
  } catch (error) {
    if (error instanceof TargetError && !isOnlyForConfigs) return null;
    throw error;
  }
}

/** A saved `tools/list` must not escape its review by a key that it adds. */
function listsTools({ document: { root } }: ClientConfig): boolean {
  const lists = [root, nodeAt(root, "tools"), nodeAt(root, "result", "tools")];
  return lists.flatMap(itemsOf).some((tool) => nodeAt(tool, "name"));
}
