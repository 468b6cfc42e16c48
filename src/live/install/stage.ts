// The copy of a target that goes into the sandbox. The target itself is never mounted.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { MountedPackage, NotChecked } from "../../model/package.ts";
import type { Mount } from "../../sandbox/types.ts";
import { binaryKind } from "../../sources/binaries.ts";
import { languageOf } from "../../sources/code-files.ts";
import { walk } from "../../sources/folders.ts";
import { listNearby } from "../../sources/listing.ts";
import { ecosystemsAt } from "../../sources/projects/find.ts";
import type { Source } from "../../sources/source.ts";
import {
  childrenOf,
  foldersUpFrom,
  isInside,
  isSharedFolder,
  readSavedText,
  readStart,
  statOrNull,
} from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import type { Kept } from "./cache.ts";
import { isPrivate } from "./private-files.ts";
import type { Installation, Job, Outcome } from "./types.ts";

/** Where the copy is, inside. */
export const APP = "/app";

/** A larger package is mounted read-only, since a copy for each start would be slow. */
const MOST_COPIED_BYTES = 64 * 1024 * 1024;
const SHARED_SETTINGS = /^(package|[jt]sconfig[\w.-]*)\.json$/;

export interface Stage {
  /** The real folder that becomes `APP`: the package's, or that of its monorepo. */
  top: string;
  /** From `top`. */
  files: string[];
  /** The package's folder from `top`, "" for the same. */
  own: string;
  /** The packages of the same repository that it needs, by name, from `top`. */
  siblings: Map<string, string>;
  notes: NotChecked[];
}

/** `more` are files of the package that a review does not list. */
export function stageOf({ source, entry }: Job, more: string[] = []): Stage {
  const { root, dependencies } = source.package;
  const siblings = Object.entries(dependencies).filter(([, mounted]) => isSibling(root, mounted));
  const folders = [root, source.projectRoot, ...siblings.map(([, mounted]) => mounted.root)];
  const top = [...foldersUpFrom(root)].find((above) => folders.every((it) => isInside(above, it))) ?? root;
  const fromTop = (folder: string, files: string[]) => files.map((it) => path.relative(top, path.join(folder, it)));
  const listed = new Set([
    ...fromTop(root, [...ownFiles(source, entry), ...more]),
    ...siblings.flatMap(([, mounted]) => fromTop(mounted.root, mounted.files)),
    ...(top === root ? [] : filesIn(top).filter((name) => SHARED_SETTINGS.test(name))),
  ]);
  // What a registry publishes is nobody's secret, and may be needed.
  const withheld = source.fromRegistry ? [] : [...listed].filter((file) => isPrivate(top, file));
  for (const file of withheld) listed.delete(file);
  return {
    top,
    files: [...listed].sort(),
    own: path.relative(top, root),
    siblings: new Map(siblings.map(([name, mounted]) => [name, path.relative(top, mounted.root)])),
    notes: noteOnWithheld(withheld.filter((file) => !/\.(example|sample|template)$/.test(file))),
  };
}

function isSibling(root: string, mounted: MountedPackage): boolean {
  const isInstalled = /(^|\/)(node_modules|site-packages|vendor)(\/|$)/.test(mounted.prefix);
  return !isInstalled && path.resolve(root, mounted.prefix) === mounted.root;
}

const filesIn = (folder: string) => childrenOf(folder).flatMap((child) => (child.isFile() ? child.name : []));

/** Around a script that belongs to no project may lie anything of the user's: only what its code names goes with it. */
function ownFiles({ package: pkg, isBundle, known }: Source, entry: string | null): string[] {
  const isProject = isBundle || (ecosystemsAt(pkg.root).length > 0 && !isSharedFolder(pkg.root));
  if (!entry || (!known && (isProject || !pkg.entry))) return pkg.files;
  const nearby = known ? listNearby(pkg.root) : pkg.files;
  const taken = new Set([entry]);
  for (const file of taken) {
    const isCode = file === entry ? !binaryKind(path.join(pkg.root, file)) : languageOf(file) !== null;
    const text = isCode ? (readSavedText(pkg.root, file) ?? "") : "";
    const words = new Set([...(text.match(/[\w-]+/g) ?? []), ...(text.match(/[\w.-]+/g) ?? [])]);
    for (const other of text ? nearby : []) {
      const { dir, name, base } = path.posix.parse(other);
      const isModule = languageOf(other) !== null && languageOf(other) === (languageOf(file) ?? languageOf(other));
      const isInReach = dir === "" || dir === path.posix.dirname(file) || words.has(path.posix.basename(dir));
      const isImplied = /^(index|__init__)$/.test(name) || other.endsWith(".go");
      if (isInReach && (words.has(base) || (isModule && (isImplied || words.has(name))))) taken.add(other);
    }
  }
  return [...taken, ...(known ? [] : nearby.filter((file) => file === "package.json"))];
}

function noteOnWithheld(files: string[]): NotChecked[] {
  const named = files.slice(0, 3).map((file) => shown(file, 60));
  const what = `the server's behaviour with ${named.join(", ")}${files.length > 3 ? ` and ${files.length - 3} more` : ""}`;
  return files.length > 0 ? [{ what, why: "files that may hold credentials are kept out of the sandbox" }] : [];
}

/** Names the content of the copy, wherever the target lies. */
export function hashOf({ top, files, own }: Stage): string {
  const hash = createHash("sha256").update(own);
  for (const file of files) {
    const content = fs.readFileSync(path.join(top, file));
    hash.update(`\0${file}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex");
}

/** Makes no links. An archive's modes were dropped when it was unpacked, so what looks like a program may be run. */
export function copyFiles(from: string, files: string[], to: string): void {
  for (const folder of new Set([".", ...files.map((file) => path.dirname(file))])) {
    fs.mkdirSync(path.join(to, folder), { recursive: true });
  }
  for (const file of files) {
    const copy = path.join(to, file);
    fs.copyFileSync(path.join(from, file), copy, fs.constants.COPYFILE_FICLONE);
    fs.chmodSync(copy, /^(2321|7f454c46)/.test(readStart(copy).toString("hex", 0, 4)) ? 0o755 : 0o644);
  }
}

/** Undoes a strict umask, and the modes that a script has set, since the server may run as another user. */
export function makeReadable(folder: string): void {
  walk(folder, (file, stats) => {
    const mode = stats.isDirectory() || stats.mode & 0o100 ? 0o755 : 0o644;
    if (!stats.isSymbolicLink() && (stats.mode & 0o7777) !== mode) fs.chmodSync(file, mode);
  });
}

export const appIn = (folder: string) => path.join(folder, "app");

/** For the steps of an install. */
export const writableApp = (draft: string): Mount => ({ source: appIn(draft), target: APP, access: "write" });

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
  // A script may have left a link there, which a mount would follow on this machine.
  if (access === "copy" && statOrNull(modules) && fs.lstatSync(modules).isDirectory()) {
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
