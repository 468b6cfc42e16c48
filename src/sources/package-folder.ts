import path from "node:path";
import type { NotChecked, Package } from "../model/package.ts";
import { mountSiblings } from "./dependencies/siblings.ts";
import { relativeWithSlashes } from "./disk.ts";
import { textAt } from "./json.ts";
import { type Listing, listFiles } from "./listing.ts";
import { readManifest } from "./manifest.ts";
import type { OpenedTarget, Source } from "./source.ts";
import { repositoryAround, type Workspace, workspaceAround, workspaceAt } from "./workspace.ts";

export interface PackageFolder extends Pick<Source, "published" | "ceiling"> {
  /** A real path. */
  root: string;
  /** Names it in an error. */
  label: string;
  /** Names it in the report, where its manifest does not. */
  fallbackName?: string;
  /** What was left out while unpacking it. */
  skipped?: NotChecked[];
}

/** Opens a folder that may be a monorepo's root, a package of one, or neither. */
export async function openFolder(folder: PackageFolder): Promise<OpenedTarget> {
  const { root, label, ceiling } = folder;
  const workspace = await workspaceAt(root);
  if (!workspace) return { main: readPackage(folder, await workspaceAround(root, ceiling)), members: [] };

  const manifest = readManifest(root, label) ?? {};
  // A root that starts something may start it from a member's files.
  const starts = ["bin", "main", "exports"].some((field) => field in manifest);
  const listing = listFiles(root, label, new Set(starts ? [] : workspace.members));
  const members = workspace.members.map((member) => () => {
    const memberLabel = `${relativeWithSlashes(root, member)} in ${label}`;
    return readPackage({ ...folder, root: member, label: memberLabel, fallbackName: path.basename(member) }, workspace);
  });
  return { main: readPackage(folder, workspace, listing), members };
}

export function readPackage(folder: PackageFolder, workspace: Workspace | null, listing?: Listing): Source {
  const { root, label, published, ceiling } = folder;
  const manifest = readManifest(root, label);
  const { files, skipped } = listing ?? listFiles(root, label);
  const pkg: Package = {
    name: textAt(manifest, "name") || (folder.fallbackName ?? path.basename(root)),
    version: textAt(manifest, "version"),
    ecosystem: manifest ? "npm" : "unknown",
    root,
    files,
    dependencies: {},
    skipped: [...(folder.skipped ?? []), ...skipped],
  };
  if (manifest) mountSiblings(pkg, manifest, workspace, repositoryAround(root, ceiling) ?? workspace?.root ?? root);
  return { package: pkg, manifest: manifest ?? {}, published, ceiling, projectRoot: workspace?.root ?? root };
}
