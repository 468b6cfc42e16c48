import type { NotChecked, Package } from "../model/package.ts";
import { emptyServerMap, type ServerMap } from "../model/server-map.ts";
import { ecosystemOf, languageOf as languageOfFile, mainLanguage } from "../sources/code-files.ts";
import { shown } from "../sources/messages.ts";

export function analysisFailed(pkg: Package, failure: string): ServerMap {
  const why = `The analysis did not finish: ${shown(failure, 300)}. Read the code yourself, and report this to mcpassay.`;
  return emptyMap(pkg, { what: "the whole server", why });
}

/** `members` counts the workspace packages that were searched too; `missing` are dependencies that could not be had. */
export function noServerFound(pkg: Package, members: number, missing: string[]): ServerMap {
  return emptyMap(pkg, { what: "the whole target", why: `No MCP server was found${reason(pkg, members, missing)}` });
}

function reason(pkg: Package, members: number, missing: string[]): string {
  const language = languageOf(pkg);
  const [dependency] = missing.map((name) => shown(name));
  if (dependency) return `: it may be in ${dependency}, which could not be read. Review npm:${dependency}.`;
  if (members > 0) return " in any package of this monorepo. Name the file that starts the server.";
  if (language && !pkg.files.some((file) => languageOfFile(file) === language && ecosystemOf(file))) {
    return `: the code is ${language}, and only JavaScript, TypeScript, Python and Go are analysed. Read it yourself.`;
  }
  if (pkg.entry) return ` starting from ${shown(pkg.entry)}. Name the file that starts the server, or its folder.`;
  if (!language) return ": there is no source code here. Name the server's folder or npm package.";
  return " in this code. Name the server's own folder, or the file that starts it.";
}

function languageOf(pkg: Package): string | null {
  return mainLanguage(pkg.entry ? [pkg.entry] : pkg.files);
}

function emptyMap(pkg: Package, blindSpot: NotChecked): ServerMap {
  return { ...emptyServerMap(languageOf(pkg) ?? "unknown"), blindSpots: [blindSpot] };
}
