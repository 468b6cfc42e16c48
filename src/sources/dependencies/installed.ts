import path from "node:path";
import { foldersUpFrom, realPathOrNull } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import { isPackageName } from "../npm/spec.ts";
import { peekManifest } from "../projects/manifest.ts";

export interface Installed {
  root: string;
  version: string | null;
}

/**
 * Where Node would find a dependency from a real folder: beside it, hoisted, or behind pnpm's links.
 * `realName` is what an alias stands for.
 */
export function findInstalled(name: string, realName: string, from: string, ceiling: string | null): Installed | null {
  if (!isPackageName(name)) return null;
  for (const folder of foldersUpFrom(from, ceiling)) {
    const place = path.join(folder, "node_modules", name);
    const root = realPathOrNull(place);
    const manifest = root && peekManifest(root);
    if (!root || !manifest) continue;
    // A link could lead to any folder of the user's; follow it only to the package that it claims to be.
    if (root !== place && textAt(manifest, "name") !== realName) continue;
    return { root, version: textAt(manifest, "version") };
  }
  return null;
}
