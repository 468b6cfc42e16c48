import path from "node:path";
import { statOrNull } from "../../sources/disk.ts";
import { at, textAt } from "../../sources/json.ts";

/** What npm runs for a package from a registry. `prepare` runs only in a checkout, where it is the build. */
export const INSTALL_HOOKS = ["preinstall", "install", "postinstall"];

export function hooksOf(manifest: unknown, root: string): [hook: string, command: string][] {
  const hooks = INSTALL_HOOKS.flatMap((hook): [string, string][] => {
    const command = textAt(manifest, "scripts", hook)?.trim();
    return command ? [[hook, command]] : [];
  });
  const builds = hooks.every(([hook]) => hook === "postinstall") && at(manifest, "gypfile") !== false;
  return builds && statOrNull(path.join(root, "binding.gyp")) ? [["binding.gyp", "node-gyp rebuild"], ...hooks] : hooks;
}
