import fs from "node:fs";
import path from "node:path";
import { megabytes, SOURCE_LIMITS } from "../../model/source-limits.ts";
import { statOrNull } from "../../util/disk.ts";
import { LimitError } from "../limits.ts";
import { openFolder } from "../package-folder.ts";
import type { TargetKind } from "../source.ts";
import { holdsBundle } from "./bundle.ts";
import { localPath } from "./local-path.ts";

const EXTENSION = /\.(tgz|tar\.gz|tar|whl|zip|mcpb|dxt)$/i;

export const archiveTarget: TargetKind = {
  accepts: (target, { cwd }) => EXTENSION.test(target) && statOrNull(localPath(target, cwd))?.isFile() === true,

  async open(target, { cwd }) {
    const file = localPath(target, cwd);
    if (fs.statSync(file).size > SOURCE_LIMITS.archiveBytes) {
      throw new LimitError(target, `is larger than the limit of ${megabytes(SOURCE_LIMITS.archiveBytes)} an archive`);
    }
    const { storeArchive } = await import("../archive/store.ts");
    const { root, skipped } = await storeArchive(fs.readFileSync(file), target);
    const fallbackName = path.basename(file).replace(EXTENSION, "");
    const folder = { root, skipped, label: target, fallbackName, published: true, ceiling: root };
    // An npm package may carry the manifest of a bundle, and is still started as npm does it.
    if (!/\.(mcpb|dxt|zip)$/i.test(target) || !holdsBundle(root)) return openFolder(folder);
    return { main: (await import("../bundle.ts")).readBundle(folder), members: [] };
  },
};
