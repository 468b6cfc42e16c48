// Which files of a target are copied for the sandbox. The target itself is never mounted.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { MountedPackage, NotChecked } from "../../model/package.ts";
import { binaryKind } from "../../sources/binaries.ts";
import { languageOf } from "../../sources/code-files.ts";
import { listNearby } from "../../sources/listing.ts";
import { ecosystemsAt } from "../../sources/projects/find.ts";
import type { Source } from "../../sources/source.ts";
import { childrenOf, foldersUpFrom, isInside, isSharedFolder, readSavedText } from "../../util/disk.ts";
import { shown } from "../../util/messages.ts";
import { isPrivate } from "./private-files.ts";
import type { Job } from "./types.ts";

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
