import path from "node:path";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { foldersUpFrom, isSharedFolder, readSavedText, statOrNull } from "../../util/disk.ts";
import { at, textAt, textsIn } from "../../util/json.ts";
import { shown, withCommas } from "../../util/messages.ts";
import { LimitError } from "../limits.ts";
import { matchFolders } from "./folder-pattern.ts";
import { peekManifest } from "./manifest.ts";

/** A monorepo. */
export interface Workspace {
  root: string;
  /** The real folders of its packages. */
  members: string[];
  byName: Map<string, string>;
}

/** The monorepo whose root is this folder. */
export async function workspaceAt(root: string): Promise<Workspace | null> {
  const members = matchFolders(root, await patternsAt(root)).filter((it) => statOrNull(path.join(it, "package.json")));
  if (members.length === 0) return null;
  if (members.length > SOURCE_LIMITS.workspacePackages) {
    throw new LimitError(root, `holds more than the limit of ${withCommas(SOURCE_LIMITS.workspacePackages)} packages`);
  }
  const byName = new Map<string, string>();
  for (const member of members) {
    const name = textAt(peekManifest(member), "name");
    if (name && !byName.has(name)) byName.set(name, member);
  }
  return { root, members, byName };
}

/** The monorepo that this folder is a package of. */
export async function workspaceAround(folder: string, ceiling: string | null): Promise<Workspace | null> {
  for (const above of foldersOfRepository(folder, ceiling).slice(1)) {
    // A monorepo too large to review whole must not stop the review of one package in it.
    const workspace = await workspaceAt(above).catch(() => null);
    if (workspace?.members.includes(folder)) return workspace;
  }
  return null;
}

/** The folder and those above it that may belong with it: up to its repository's root, and short of a shared folder. */
export function foldersOfRepository(folder: string, ceiling: string | null): string[] {
  const folders: string[] = [];
  for (const above of foldersUpFrom(folder, ceiling)) {
    if (isSharedFolder(above)) break;
    folders.push(above);
    if (isRepositoryRoot(above)) break;
  }
  return folders;
}

export function repositoryAround(folder: string, ceiling: string | null): string | null {
  // A home folder under version control is not the package's repository.
  return ceiling ?? [...foldersUpFrom(folder)].find((it) => isRepositoryRoot(it) && !isSharedFolder(it)) ?? null;
}

function isRepositoryRoot(folder: string): boolean {
  return statOrNull(path.join(folder, ".git")) !== null;
}

async function patternsAt(folder: string): Promise<string[]> {
  const declared = at(peekManifest(folder), "workspaces");
  const lists = [declared, at(declared, "packages")];
  const pnpm = readSavedText(folder, "pnpm-workspace.yaml");
  const subject = `The pnpm-workspace.yaml in ${shown(folder)}`;
  if (pnpm !== null) lists.push(at((await import("../formats/yaml.ts")).parseYaml(pnpm, subject), "packages"));
  return lists.flatMap(textsIn);
}
