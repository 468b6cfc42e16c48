// Opens a file or a folder that is part of something larger, from where its imports can be resolved.
import path from "node:path";
import { childrenOf, isSharedFolder, readSavedText, relativeWithSlashes, statOrNull } from "../util/disk.ts";
import { type Ecosystem, ecosystemOf } from "./code-files.ts";
import { LimitError } from "./limits.ts";
import { type Listing, listFiles, listNearby } from "./listing.ts";
import { openFolder, type PackageFolder, readPackage } from "./package-folder.ts";
import { ecosystemsAt, MANIFESTS_OF, namesProject } from "./projects/find.ts";
import { foldersOfRepository, workspaceAround, workspaceAt } from "./projects/workspace.ts";
import { distributionsIn } from "./python/installed.ts";
import { normalName } from "./python/requirement.ts";
import type { OpenedTarget, Source } from "./source.ts";
import { unreadFile } from "./unread.ts";

type Origin = Omit<PackageFolder, "root">;

/** The file's own folder and four above it. A go.mod counts from any height, as it does for Go. */
const FOLDERS_SEARCHED = 5;

const ROOT_MARKS = { ...MANIFESTS_OF, pypi: [...MANIFESTS_OF.pypi, "requirements.txt"] };

const has = (folder: string, name: string) => statOrNull(path.join(folder, name))?.isFile() === true;

/** The server that starts at one real file. */
export async function openFile(file: string, origin: Origin): Promise<Source> {
  const { label, ceiling } = origin;
  const unread = unreadFile(file);
  if (unread) return unread;
  const ecosystem = ecosystemOf(file) ?? (/^#!.*\b(python|uv)/.test(textOf(file)) ? "pypi" : "npm");
  const projectRoot = projectAbove(path.dirname(file), ecosystem, ceiling);
  const top = !projectRoot && ecosystem === "pypi" ? topPythonPackage(path.dirname(file), ceiling) : null;
  const root = projectRoot ?? path.dirname(top ?? file);
  const entry = relativeWithSlashes(root, file);
  const whole = withinLimits(() => (top ? listPythonPackage(top, label) : projectRoot ? listFiles(root, label) : null));
  const listing = whole ?? { files: listNearby(root), skipped: [] };
  if (!listing.files.includes(entry)) listing.files = [...listing.files, entry].sort();

  const workspace = projectRoot ? ((await workspaceAround(root, ceiling)) ?? (await workspaceAt(root))) : null;
  const folder = { ...origin, root, entry: { file: entry, ecosystem }, fallbackName: path.basename(file) };
  return readPackage(folder, workspace, listing);
}

export async function openAnyFolder(root: string, origin: Origin): Promise<OpenedTarget> {
  const main = await openInnerFolder(root, origin);
  return main ? { main, members: [] } : openFolder({ ...origin, root });
}

/** A Go command's folder, or a Python import package. Null for any other folder. */
async function openInnerFolder(folder: string, origin: Origin): Promise<Source | null> {
  if (ecosystemsAt(folder).length > 0) return null;
  const command = mainFileIn(folder);
  if (command && projectAbove(folder, "go", origin.ceiling)) return openFile(command, origin);

  const top = topPythonPackage(folder, origin.ceiling);
  if (!top) return null;
  const root = projectAbove(top, "pypi", origin.ceiling) ?? path.dirname(top);
  const listing = listPythonPackage(top, origin.label, root);
  listing.files = [...listing.files, ...ROOT_MARKS.pypi.filter((name) => has(root, name))].sort();
  return readPackage({ ...origin, root, fallbackName: path.basename(top) }, null, listing);
}

export function mainFileIn(folder: string): string | undefined {
  return childrenOf(folder)
    .filter((child) => child.isFile() && /(?<!_test)\.go$/.test(child.name))
    .map((child) => path.join(folder, child.name))
    .find((file) => /^func main ?\(\)/m.test(textOf(file)));
}

const textOf = (file: string) => readSavedText(path.dirname(file), path.basename(file)) ?? "";

function projectAbove(start: string, ecosystem: Ecosystem, ceiling: string | null): string | null {
  const candidates: string[] = [];
  const manifests = ROOT_MARKS[ecosystem];
  for (const folder of foldersOfRepository(start, ceiling).slice(
    0,
    ecosystem === "go" ? undefined : FOLDERS_SEARCHED,
  )) {
    if (["node_modules", "site-packages"].includes(path.basename(folder))) break;
    if (manifests.some((name) => has(folder, name))) candidates.push(folder);
  }
  // Builds leave a `{"type": "module"}` in dist/, and a Python package may have a module called setup.
  const named = candidates.find((folder) => manifests.some((name) => namesProject(folder, name)));
  return named ?? candidates.find((folder) => !has(folder, "__init__.py")) ?? null;
}

function topPythonPackage(start: string, ceiling: string | null): string | null {
  let top: string | null = null;
  for (let it = start; has(it, "__init__.py") && it !== ceiling && !isSharedFolder(it); it = path.dirname(it)) top = it;
  return top;
}

/** One import package, with its `.dist-info` where it is installed. Paths are from `root`. */
function listPythonPackage(top: string, label: string, root = path.dirname(top)): Listing {
  const info = distributionsIn(root).get(normalName(path.basename(top)))?.info;
  const parts = [top, ...(info ? [path.join(root, info)] : [])].map((folder) => ({
    prefix: `${relativeWithSlashes(root, folder)}/`,
    ...listFiles(folder, label),
  }));
  return {
    files: parts.flatMap(({ prefix, files }) => files.map((file) => prefix + file)).sort(),
    skipped: parts.flatMap(({ prefix, skipped }) => skipped.map((note) => ({ ...note, what: prefix + note.what }))),
  };
}

function withinLimits(list: () => Listing | null): Listing | null {
  try {
    return list();
  } catch (error) {
    if (error instanceof LimitError) return null;
    throw error;
  }
}
