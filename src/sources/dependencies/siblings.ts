import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import type { Package } from "../../model/package.ts";
import { isInside, realPathOrNull, relativeWithSlashes } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import { listFiles } from "../listing.ts";
import { isPackageName } from "../npm/spec.ts";
import { declaredDependencies, type Manifest, peekManifest } from "../projects/manifest.ts";
import type { Workspace } from "../projects/workspace.ts";
import { mount } from "./mount.ts";

/** Mounts the packages of the same repository that a package depends on, directly or through one another. */
export function mountSiblings(pkg: Package, manifest: Manifest, workspace: Workspace | null, repository: string): void {
  const queue = [{ folder: pkg.root, manifest }];
  for (const from of queue) {
    // A bundler puts development dependencies into the build, so the package's own count too.
    for (const [name, spec] of declaredDependencies(from.manifest, { development: from.folder === pkg.root })) {
      if (!isPackageName(name) || Object.hasOwn(pkg.dependencies, name)) continue;
      const folder = siblingFolder(name, spec, from.folder, workspace);
      const sibling = folder && folder !== pkg.root && isInside(repository, folder) ? peekManifest(folder) : null;
      if (!folder || !sibling) continue;
      const prefix = relativeWithSlashes(pkg.root, folder);
      try {
        const { files, skipped } = listFiles(folder, prefix);
        mount(pkg, name, { version: textAt(sibling, "version"), root: folder, files, prefix, skipped });
        queue.push({ folder, manifest: sibling });
      } catch (error) {
        if (!(error instanceof TargetError)) throw error;
        pkg.skipped.push({ what: `the workspace package ${name}`, why: error.message });
      }
    }
  }
}

function siblingFolder(name: string, spec: string, from: string, workspace: Workspace | null): string | null {
  const relative = /^(?:file:|link:|portal:|workspace:(?=\.)|(?=\.\.?\/))(.+)$/.exec(spec)?.[1];
  if (relative) return realPathOrNull(path.resolve(from, relative));
  if (spec.includes(":") && !spec.startsWith("workspace:")) return null;
  const alias = /^workspace:(@?[^@]+)@/.exec(spec)?.[1];
  return workspace?.byName.get(alias ?? name) ?? null;
}
