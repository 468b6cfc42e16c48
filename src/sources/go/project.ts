import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import type { Requirement } from "../../model/package.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { readSavedText, realPathOrNull } from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import { readManifestText } from "../projects/manifest.ts";
import type { Project, Surroundings } from "../projects/project.ts";
import { foldersOfRepository } from "../projects/workspace.ts";
import { parseGoMod, replacementOf } from "./go-mod.ts";

/** Null where the folder has no go.mod. */
export function readGoProject(where: Surroundings): Project | null {
  const text = readManifestText(where.root, "go.mod", where.label);
  if (text === null) return null;
  const goMod = parseGoMod(text);
  if (!goMod.module) {
    throw new TargetError(`The go.mod of ${shown(where.label)} names no module. Add its module line and try again.`);
  }
  const requirements = new Map<string, Requirement>();
  const { workspace, folders } = workspaceOf(where);
  for (const [module, required] of goMod.requires) {
    const replacement = replacementOf(goMod, module);
    if (replacement && !replacement.version) folders.set(module, path.resolve(where.root, replacement.path));
    // A fork's version says nothing of the module that it stands for.
    const version = !replacement ? required : replacement.path === module ? replacement.version : null;
    requirements.set(module, { range: required, version, versionFrom: version ? "lockfile" : "unknown", below: null });
  }
  // Go's own cache keeps a module in a folder named name@version.
  const version = /@(v\d+\.\d+\.\d+[\w.+-]*)$/.exec(where.root)?.[1] ?? null;
  return { ecosystem: "go", name: goMod.module, version, requirements, workspace, folders };
}

/** The other modules of the go.work that this one is part of. They can be imported without being required. */
function workspaceOf({ root, ceiling }: Surroundings): Pick<Project, "workspace" | "folders"> {
  for (const above of foldersOfRepository(root, ceiling)) {
    const text = readSavedText(above, "go.work");
    if (text === null) continue;
    const uses = parseGoMod(text).uses.slice(0, SOURCE_LIMITS.workspacePackages);
    const members = uses.flatMap((use) => realPathOrNull(path.resolve(above, use)) ?? []);
    if (!members.includes(root)) break;
    const moduleAt = (member: string) => parseGoMod(readSavedText(member, "go.mod") ?? "").module ?? "";
    return { workspace: above, folders: new Map(members.map((member) => [moduleAt(member), member])) };
  }
  return { workspace: null, folders: new Map() };
}
