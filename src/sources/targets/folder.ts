import fs from "node:fs";
import path from "node:path";
import { statOrNull } from "../disk.ts";
import { openFolder } from "../package-folder.ts";
import type { TargetKind } from "../source.ts";
import { localPath } from "./local-path.ts";

/** A folder, or the package.json that stands for it. */
export const folderTarget: TargetKind = {
  accepts: (target, { cwd }) => folderOf(target, cwd) !== null,
  open(target, { cwd }) {
    const root = fs.realpathSync.native(folderOf(target, cwd) ?? target);
    return openFolder({ root, label: target, published: false, ceiling: null });
  },
};

function folderOf(target: string, cwd: string): string | null {
  const file = localPath(target, cwd);
  const stats = statOrNull(file);
  if (stats?.isDirectory()) return file;
  return stats && path.basename(file) === "package.json" ? path.dirname(file) : null;
}
