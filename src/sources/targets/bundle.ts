import fs from "node:fs";
import path from "node:path";
import { readSavedText, realPathOrNull } from "../../util/disk.ts";
import type { TargetKind } from "../source.ts";
import { localPath } from "./local-path.ts";

export function holdsBundle(folder: string): boolean {
  return /"(manifest|dxt)_version"\s*:\s*"\d/.test(readSavedText(folder, "manifest.json") ?? "");
}

/** The manifest.json of a bundle that is not packed. */
export const bundleTarget: TargetKind = {
  accepts(target, { cwd }) {
    const folder = path.basename(target) === "manifest.json" && realPathOrNull(path.dirname(localPath(target, cwd)));
    return !!folder && holdsBundle(folder);
  },

  async open(target, { cwd }) {
    const root = fs.realpathSync.native(path.dirname(localPath(target, cwd)));
    const main = (await import("../bundle.ts")).readBundle({ root, label: target, published: false, ceiling: root });
    return { main, members: [] };
  },
};
