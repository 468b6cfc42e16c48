import path from "node:path";
import type { NotChecked, Package } from "../model/package.ts";
import { relativeWithSlashes } from "../util/disk.ts";
import { textAt } from "../util/json.ts";
import { shown } from "../util/messages.ts";
import { ecosystemOf } from "./code-files.ts";
import { mountSiblings } from "./dependencies/siblings.ts";
import { fewNotes } from "./limits.ts";
import { type Listing, listFiles } from "./listing.ts";
import { ecosystemsAt, projectsAt, projectsBelow } from "./projects/find.ts";
import { readManifest } from "./projects/manifest.ts";
import { addRequirements, mountFolders } from "./projects/mount-folders.ts";
import type { Entry, Surroundings } from "./projects/project.ts";
import { repositoryAround, type Workspace, workspaceAround, workspaceAt } from "./projects/workspace.ts";
import type { OpenedTarget, Source } from "./source.ts";
import { unreadProjects } from "./unread.ts";

export interface PackageFolder extends Surroundings {
  /** Names it in the report, where its manifest does not. */
  fallbackName?: string;
  /** What was left out while unpacking it. */
  skipped?: NotChecked[];
  entry?: Entry;
  /** The folder that the user named, where this is one of several projects in it. */
  within?: string;
}

interface Identity extends Pick<Package, "ecosystem" | "version"> {
  name: string | null;
}

/** Opens a folder that may hold several projects, be one of several, or neither. */
export async function openFolder(folder: PackageFolder): Promise<OpenedTarget> {
  const { root, label, ceiling } = folder;
  const workspace = await workspaceAt(root);
  const manifest = readManifest(root, label);
  // A root that starts something may start it from a member's files.
  const starts = ["bin", "main", "exports"].some((field) => field in (manifest ?? {}));
  const listing = listFiles(root, label, new Set(starts ? [] : workspace?.members));
  const declared = workspace?.members ?? [];
  const found = projectsBelow(root, listing.files, !manifest && !workspace).filter((it) => !declared.includes(it));

  const members = [...declared, ...found].sort().map((member) => () => {
    const own = { ...folder, root: member, within: root, fallbackName: path.basename(member), skipped: [] };
    own.label = `${relativeWithSlashes(root, member)} in ${label}`;
    const inner = new Set(found.filter((it) => it !== member));
    return readPackage(own, declared.includes(member) ? workspace : null, listFiles(member, own.label, inner));
  });
  const files = withoutProjects(root, listing.files, found);
  const main = readPackage(folder, workspace ?? (await workspaceAround(root, ceiling)), { ...listing, files });
  return { main, members: [...members, ...unreadProjects(main, listing.files).map((source) => () => source)] };
}

/** Code in the root's own language stays, unless the project around it is in that language: the root may import it. */
function withoutProjects(root: string, files: string[], projects: string[]): string[] {
  const own = projects.length > 0 ? ecosystemsAt(root) : [];
  const apart = projects.map((folder) => ({
    prefix: `${relativeWithSlashes(root, folder)}/`,
    ecosystems: ecosystemsAt(folder),
  }));
  return files.filter((file) => {
    const ecosystem = own.find((it) => it === ecosystemOf(file));
    return apart.every(
      ({ prefix, ecosystems }) => !file.startsWith(prefix) || (ecosystem && !ecosystems.includes(ecosystem)),
    );
  });
}

export function readPackage(folder: PackageFolder, workspace: Workspace | null, listing?: Listing): Source {
  const { root, label, published, ceiling, entry } = folder;
  const manifest = readManifest(root, label);
  const { files, skipped, generated = [] } = listing ?? listFiles(root, label);
  // In a checkout these are the user's own. Shipped, they may run in place of the source that was read.
  const why = "it holds installed or compiled code, which is not read";
  const shipped = published ? fewNotes(generated.map((it) => ({ what: shown(it), why }))) : [];
  const projects = projectsAt(folder, files, entry);
  const npm =
    manifest && ({ ecosystem: "npm", name: textAt(manifest, "name"), version: textAt(manifest, "version") } as const);
  const identity = identityOf([...(npm && (entry?.ecosystem ?? "npm") === "npm" ? [npm] : []), ...projects], files);
  const pkg: Package = {
    name: identity?.name || (folder.fallbackName ?? path.basename(root)),
    version: identity?.version ?? null,
    ecosystem: identity?.ecosystem ?? (entry && entry.ecosystem !== "npm" ? entry.ecosystem : "unknown"),
    root,
    files,
    ...(entry && { entry: entry.file }),
    dependencies: {},
    skipped: [...(folder.skipped ?? []), ...skipped, ...shipped],
  };
  const repository = (top?: string | null) => repositoryAround(root, ceiling) ?? top ?? folder.within ?? root;
  // A monorepo's root that only lists its packages would be taken for each of their servers.
  const onlyLists = workspace?.root === root && !files.some((file) => ecosystemOf(file) === "npm");
  if (manifest && !onlyLists) mountSiblings(pkg, manifest, workspace, repository(workspace?.root));
  for (const project of projects) {
    addRequirements(pkg, project);
    mountFolders(pkg, project, folder, repository(project.workspace));
  }
  return { package: pkg, manifest: manifest ?? {}, published, ceiling, projectRoot: workspace?.root ?? root };
}

/** Of a folder with manifests of several ecosystems, the one that has a name and most of the code. */
function identityOf(candidates: Identity[], files: string[]): Identity | undefined {
  if (candidates.length < 2) return candidates[0];
  const ecosystems = files.map(ecosystemOf);
  const weight = ({ ecosystem, name }: Identity) => {
    const count = ecosystems.filter((it) => it === ecosystem).length;
    return count > 0 && name ? files.length + count : count;
  };
  return candidates.toSorted((a, b) => weight(b) - weight(a))[0];
}
