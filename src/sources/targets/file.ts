import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { languageOf } from "../code-files.ts";
import { foldersUpFrom, isSharedFolder, relativeWithSlashes, statOrNull } from "../disk.ts";
import { textAt } from "../json.ts";
import { checkFileSize, LimitError } from "../limits.ts";
import { type Listing, listFiles, listNearby } from "../listing.ts";
import { peekManifest } from "../manifest.ts";
import { shown } from "../messages.ts";
import { readPackage } from "../package-folder.ts";
import type { TargetKind } from "../source.ts";
import { workspaceAround, workspaceAt } from "../workspace.ts";
import { localPath } from "./local-path.ts";

/** The file's own folder and four above it. */
const FOLDERS_SEARCHED = 5;

/** One file of code: the server starts there, and may import what lies around it. */
export const fileTarget: TargetKind = {
  accepts(target, { cwd }) {
    const file = localPath(target, cwd);
    return statOrNull(file)?.isFile() === true && (languageOf(file) !== null || path.extname(file) === "");
  },

  async open(target, { cwd }) {
    const file = fs.realpathSync.native(localPath(target, cwd));
    fs.accessSync(file, fs.constants.R_OK);
    const tooLarge = checkFileSize(target, path.basename(file), fs.statSync(file).size);
    if (tooLarge) throw new TargetError(`${shown(target)} cannot be reviewed: ${tooLarge.why}. Name a source file.`);

    const packageRoot = packageRootAbove(file);
    const root = packageRoot ?? path.dirname(file);
    const entry = relativeWithSlashes(root, file);
    const listing = (packageRoot && listPackage(root, target)) || { files: listNearby(root), skipped: [] };
    if (!listing.files.includes(entry)) listing.files = [...listing.files, entry].sort();

    const workspace = packageRoot ? ((await workspaceAround(root, null)) ?? (await workspaceAt(root))) : null;
    const folder = { root, label: target, fallbackName: path.basename(file), published: false, ceiling: null };
    const main = readPackage(folder, workspace, listing);
    main.package.entry = entry;
    return { main, members: [] };
  },
};

function packageRootAbove(file: string): string | null {
  const candidates: string[] = [];
  for (const folder of [...foldersUpFrom(path.dirname(file))].slice(0, FOLDERS_SEARCHED)) {
    if (isSharedFolder(folder) || path.basename(folder) === "node_modules") break;
    if (statOrNull(path.join(folder, "package.json"))) candidates.push(folder);
    if (statOrNull(path.join(folder, ".git"))) break;
  }
  return candidates.find((folder) => !onlySetsModuleType(folder)) ?? candidates[0] ?? null;
}

/** Builds leave a `{"type": "module"}` in dist/, which is not the package's manifest. */
function onlySetsModuleType(folder: string): boolean {
  const manifest = peekManifest(folder);
  return manifest !== null && textAt(manifest, "name") === null && !("dependencies" in manifest);
}

function listPackage(root: string, label: string): Listing | null {
  try {
    return listFiles(root, label);
  } catch (error) {
    if (error instanceof LimitError) return null;
    throw error;
  }
}
