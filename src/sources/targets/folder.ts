import fs from "node:fs";
import path from "node:path";
import { statOrNull } from "../disk.ts";
import { openFolder } from "../package-folder.ts";
import { openInnerFolder } from "../part-of-package.ts";
import { MANIFESTS } from "../projects.ts";
import type { TargetKind } from "../source.ts";
import { localPath } from "./local-path.ts";

/** A folder, or the manifest that stands for it. */
export const folderTarget: TargetKind = {
  accepts: (target, { cwd }) => folderOf(target, cwd) !== null,
  async open(target, { cwd }) {
    const root = fs.realpathSync.native(folderOf(target, cwd) ?? target);
    const origin = { label: target, published: false, ceiling: null };
    const main = await openInnerFolder(root, origin);
    return main ? { main, members: [] } : openFolder({ ...origin, root });
  },
};

function folderOf(target: string, cwd: string): string | null {
  const file = localPath(target, cwd);
  const stats = statOrNull(file);
  if (stats?.isDirectory()) return file;
  return stats && MANIFESTS.includes(path.basename(file)) ? path.dirname(file) : null;
}
