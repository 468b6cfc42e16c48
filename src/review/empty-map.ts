import path from "node:path";
import type { NotChecked, Package } from "../model/package.ts";
import { emptyServerMap, type ServerMap } from "../model/server-map.ts";
import { binaryKind } from "../sources/binaries.ts";
import { ecosystemOf, ecosystemOfLanguage, languageOf, mainLanguage } from "../sources/code-files.ts";
import { isProduct } from "../sources/projects/find.ts";
import { peekManifest } from "../sources/projects/manifest.ts";
import { ONLY_ANALYSED } from "../sources/unread.ts";
import { readSavedText } from "../util/disk.ts";
import { entriesAt } from "../util/json.ts";
import { shown } from "../util/messages.ts";

const FILES_SNIFFED = 2_000;
const DOWNLOADS_RELEASE = /\/releases\b[\s\S]{0,2000}\/download\b/;
const REVIEW_SOURCE = "Compiled code is not analysed: review its source, as a repository or go:module.";

export function analysisFailed(pkg: Package, failure: string): ServerMap {
  const why = `The analysis did not finish: ${shown(failure, 300)}. Read the code yourself, and report this to mcpassay.`;
  return emptyMap(pkg, { what: "the whole server", why });
}

/** `members` counts the other projects that were searched too; `missing` are dependencies that could not be had. */
export function noServerFound(pkg: Package, members: number, missing: string[]): ServerMap {
  return emptyMap(pkg, { what: "the whole target", why: `No MCP server was found${reason(pkg, members, missing)}` });
}

/** The target that reviews a dependency of this package by itself. */
export function targetFor({ ecosystem }: Package, dependency: string): string {
  return `${ecosystem === "unknown" ? "npm" : ecosystem}:${shown(dependency)}`;
}

function reason(pkg: Package, members: number, missing: string[]): string {
  const language = languageOfPackage(pkg);
  const [dependency] = missing;
  if (dependency)
    return `: it may be in ${shown(dependency)}, which could not be read. Review ${targetFor(pkg, dependency)}.`;
  const wrapped = pkg.entry ? null : wrappedBinary(pkg);
  const isForeign = language !== null && !ecosystemOfLanguage(language);
  if (wrapped && !(isForeign && language !== "Shell")) return `: ${wrapped}. ${REVIEW_SOURCE}`;
  if (isForeign) return `: the code is ${language}, and ${ONLY_ANALYSED}. Read it yourself.`;
  if (members > 0) return " in any package of this monorepo. Name the file that starts the server.";
  if (pkg.entry) return ` starting from ${shown(pkg.entry)}. Name the file that starts the server, or its folder.`;
  if (!language) return ": there is no source code here. Name the server's folder or package.";
  return " in this code. Name the server's own folder, or the file that starts it.";
}

/** How the package brings a compiled program: in itself, or in one dependency for each system. */
function wrappedBinary({ root, files, skipped }: Package): string | null {
  // A program over the limit on a file is among those left out.
  const large = skipped.filter(({ what, why }) => why.includes("over the limit") && !/\.(?!exe$)\w+$/.test(what));
  for (const file of files
    .filter((it) => !languageOf(it) && (isProduct(it) || /^(dist|build|vendor)\//.test(it)))
    .slice(0, FILES_SNIFFED)) {
    const kind = binaryKind(path.join(root, file));
    if (kind) return `the package holds ${shown(file)}, which is ${kind}`;
  }
  if (large[0]) return `the package holds ${large[0].what}, which seems to be a compiled program`;
  const names = entriesAt(peekManifest(root), "optionalDependencies").map(([name]) => name);
  const perSystem = names.find((name) => /(linux|darwin|win32|windows)[-_](x64|arm64|amd64)/.test(name));
  if (perSystem) return `the package starts a compiled program from ${shown(perSystem)} or its like`;
  const downloader = files
    .filter(ecosystemOf)
    .slice(0, 20)
    .find((file) => DOWNLOADS_RELEASE.test(readSavedText(root, file) ?? ""));
  return downloader ? `${shown(downloader)} seems to download the program that runs` : null;
}

function languageOfPackage(pkg: Package): string | null {
  return mainLanguage(pkg.entry ? [pkg.entry] : pkg.files);
}

function emptyMap(pkg: Package, blindSpot: NotChecked): ServerMap {
  return { ...emptyServerMap(languageOfPackage(pkg) ?? "unknown"), blindSpots: [blindSpot] };
}
