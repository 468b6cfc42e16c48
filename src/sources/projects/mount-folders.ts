import { TargetError } from "../../model/errors.ts";
import type { Package } from "../../model/package.ts";
import { isInside, realPathOrNull, relativeWithSlashes, statOrNull } from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import { mount } from "../dependencies/mount.ts";
import { listFiles } from "../listing.ts";
import { projectsAt } from "./find.ts";
import type { Project, Surroundings } from "./project.ts";

/** Mounts the projects of the same repository that a project depends on, directly or through one another. */
export function mountFolders(pkg: Package, project: Project, where: Surroundings, repository: string): void {
  const queue = [project];
  for (const { folders, ecosystem } of queue) {
    for (const [name, wanted] of folders) {
      const root = realPathOrNull(wanted);
      if (!root || root === pkg.root || !isInside(repository, root) || !statOrNull(root)?.isDirectory()) continue;
      if (!/^[a-z0-9]/i.test(name) || Object.hasOwn(pkg.dependencies, name)) continue;
      const prefix = relativeWithSlashes(pkg.root, root);
      try {
        const { files, skipped } = listFiles(root, prefix, new Set([pkg.root]));
        const sibling = projectsAt({ ...where, root, label: prefix }, files).find((it) => it.ecosystem === ecosystem);
        mount(pkg, name, { version: sibling?.version ?? null, root, files, prefix, skipped });
        if (!sibling) continue;
        queue.push(sibling);
        addRequirements(pkg, sibling);
      } catch (error) {
        if (!(error instanceof TargetError)) throw error;
        pkg.skipped.push({ what: `the workspace package ${shown(name)}`, why: error.message });
      }
    }
  }
}

/** What is known already stands, unless it says less. */
export function addRequirements(pkg: Package, { requirements }: Project): void {
  const known = new Map(Object.entries(pkg.requirements ?? {}));
  for (const [name, requirement] of requirements) {
    const earlier = known.get(name);
    if (!earlier) known.set(name, requirement);
    else if (earlier.range === null && earlier.version) known.set(name, { ...earlier, range: requirement.range });
  }
  pkg.requirements = Object.fromEntries(known);
}
