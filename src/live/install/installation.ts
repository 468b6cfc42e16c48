// How a finished install is mounted and started.
import path from "node:path";
import type { Mount } from "../../sandbox/types.ts";
import { APP, appIn, isRealFolder } from "./app.ts";
import type { Kept } from "./cache.ts";
import type { Stage } from "./stage.ts";
import type { Installation, Job, Outcome } from "./types.ts";

/** A larger package is mounted read-only, since a copy for each start would be slow. */
const MOST_COPIED_BYTES = 64 * 1024 * 1024;

/** `result.ownBytes` is the size without `node_modules`, where that is a real folder. */
export function installationOf(
  { source }: Job,
  stage: Stage,
  { folder, result, bytes, cached }: Kept<Outcome & { ownBytes?: number }>,
  more: Partial<Pick<Installation, "mounts" | "runtimes">> = {},
): Installation {
  const { ownBytes, notes, ...outcome } = result;
  const access = (ownBytes ?? bytes) > MOST_COPIED_BYTES ? "read" : "copy";
  const mounts: Mount[] = [{ source: appIn(folder), target: APP, access }];
  const modules = path.join(appIn(folder), "node_modules");
  if (access === "copy" && isRealFolder(modules)) {
    mounts.push({ source: modules, target: `${APP}/node_modules`, access: "read" });
  }
  const inside = path.posix.join(APP, stage.own);
  return {
    ...outcome,
    notes: [...stage.notes, ...notes],
    mounts: [...mounts, ...(more.mounts ?? [])],
    runtimes: more.runtimes ?? [],
    folder: inside,
    cwd: source.published && !source.isBundle ? null : inside,
    cached,
  };
}
