import path from "node:path";
import { statOrNull } from "../../util/disk.ts";
import { at, textAt } from "../../util/json.ts";

/** What npm runs for a package from a registry. */
export const INSTALL_HOOKS = ["preinstall", "install", "postinstall"];
/** What it also runs in a checkout, or for a package from a repository. */
const BUILD_HOOKS = ["prepublish", "preprepare", "prepare", "postprepare"];

export function hooksOf(manifest: unknown, root: string, isCheckout = false): [hook: string, command: string][] {
  const hooks = [...INSTALL_HOOKS, ...(isCheckout ? BUILD_HOOKS : [])].flatMap((hook): [string, string][] => {
    const command = textAt(manifest, "scripts", hook)?.trim();
    return command ? [[hook, command]] : [];
  });
  const builds =
    !hooks.some(([hook]) => hook === "preinstall" || hook === "install") && at(manifest, "gypfile") !== false;
  return builds && statOrNull(path.join(root, "binding.gyp")) ? [["binding.gyp", "node-gyp rebuild"], ...hooks] : hooks;
}
