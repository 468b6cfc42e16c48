import fs from "node:fs";
import path from "node:path";
import { statOrNull } from "../../util/disk.ts";
import { openAnyFolder } from "../part-of-package.ts";
import { standsForFolder } from "../projects/find.ts";
import type { TargetKind } from "../source.ts";
import { localPath } from "./local-path.ts";

/** A folder, or the manifest that stands for it. */
export const folderTarget: TargetKind = {
  accepts: (target, { cwd }) => folderOf(target, cwd) !== null,
  async open(target, { cwd }) {
    const root = fs.realpathSync.native(folderOf(target, cwd) ?? target);
    return openAnyFolder(root, { label: target, published: false, ceiling: null });
  },
};

function folderOf(target: string, cwd: string): string | null {
  const file = localPath(target, cwd);
  const stats = statOrNull(file);
  if (stats?.isDirectory()) return file;
  return stats && standsForFolder(file) ? path.dirname(file) : null;
}
