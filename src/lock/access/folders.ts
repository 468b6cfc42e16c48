// The folders that a server needs.
import path from "node:path";
import { changeOf, runsOnHost } from "../../checks/effects.ts";
import { writes } from "../../checks/privilege/writing.ts";
import { HOLE } from "../../model/evidence.ts";
import { type Launch, PACKAGE_ROOT } from "../../model/package.ts";
import type { Folders } from "../../model/policy.ts";
import type { Effect, ServerMap } from "../../model/server-map.ts";
import type { Examined } from "../../review/examined.ts";
import { isInside, isSharedFolder, relativeWithSlashes, statOrNull } from "../../util/disk.ts";
import { sortedSet } from "../canonical.ts";
import type { Place } from "../job.ts";
import { valuesOf } from "../launch.ts";

/** A folder of its own in the home folder, which the analysis shows as an unknown start. */
const OWN_FOLDER = new RegExp(
  `^(?:~|${HOLE})/((?:\\.config|\\.cache|\\.local/(?:share|state))/[\\w.@-]+|\\.[\\w-][\\w.-]+)(?:/|$)`,
);
/** A project's, or too dear to grant because the code asks. */
const NEVER_GRANTED =
  /^\.(git\w*|env\b.*|vscode|next|config|cache|local|ssh|gnupg|aws|kube|docker|azure|netrc|\w+rc|\w*_?profile|claude.*|cursor|codex)$|mcpassay|^\.config\/(gh|gcloud|systemd|autostart)$/i;

function folderText(folder: string, { base, home }: Place): string {
  if (isInside(base, folder) && !isSharedFolder(base))
    return `./${relativeWithSlashes(base, folder)}`.replace(/\/\.?$/, "");
  return isInside(home, folder) ? `~/${relativeWithSlashes(home, folder)}`.replace(/\/\.?$/, "") : folder;
}

/** The folders and files that the launch names. */
function givenPaths(launch: Launch, { cwd, home }: Place): { folders: string[]; files: string[] } {
  const given: ReturnType<typeof givenPaths> = { folders: [], files: [] };
  for (const value of valuesOf(launch).flatMap((it) => (/^\w+:\/\/(?!\/)/.test(it) ? [] : it.split(/[,;]/)))) {
    const text = value.replace(/^(sqlite:\/\/\/|file:\/\/)/, "");
    if (text.includes("\0") || !/^([.~]{1,2}(\/|$)|\/|[a-z]:[\\/])|^[\w.-]+(\/[\w.-]+)+$|\.(db|sqlite3?)$/i.test(text))
      continue;
    const file = path.resolve(
      cwd,
      text.replace(/^~(?=\/|$)/, () => home),
    );
    const stats = statOrNull(file);
    // `/mcp` is the path of a URL, and `owner/name` a repository.
    const parent = path.dirname(file);
    if (!stats && (parent === path.parse(file).root || !statOrNull(parent))) continue;
    given[(stats ? stats.isDirectory() : path.extname(file) === "") ? "folders" : "files"].push(file);
  }
  return given;
}

function ownFolders(effects: Effect[]): Folders {
  const folders: Folders = { read: [], write: [] };
  for (const effect of effects.filter(({ kind }) => kind === "file")) {
    const own = OWN_FOLDER.exec(effect.text)?.[1];
    if (own && !NEVER_GRANTED.test(own)) folders[changeOf(effect) ? "write" : "read"].push(`~/${own}`);
  }
  return folders;
}

export function toolsSavingInside({ tools }: ServerMap): string[] {
  const savesInside = (it: Effect) =>
    it.kind === "file" && it.action === "write" && it.text.startsWith(`${PACKAGE_ROOT}/`);
  return tools.filter(({ effects }) => effects.some(savesInside)).map(({ name }) => name);
}

export function tidy({ read, write }: Folders): Folders {
  return { read: sortedSet(read.filter((it) => !write.includes(it))), write: sortedSet(write) };
}

/** Where its path arguments may lead, and what it uses for itself. `kinds` are those of all its tools' arguments. */
export function foldersOf({ code, launch }: Examined, effects: Effect[], kinds: Set<string>, place: Place) {
  const given = givenPaths(launch, place);
  const isLocal = (it: Effect) => it.kind === "file" || it.kind === "sql";
  const changesFiles =
    kinds.has("write") ||
    effects.some((it) => isLocal(it) && (changeOf(it) || it.kind === "sql")) ||
    code.tools.some((it) => writes(it) && (it.coverage !== "complete" || it.effects.some(runsOnHost)));
  const worksOnFiles = kinds.has("read") || kinds.has("write") || kinds.has("subpath") || effects.some(runsOnHost);
  // The whole home folder is granted only where the launch names it.
  const fallback = worksOnFiles && !isSharedFolder(place.base) && place.base !== place.home ? [place.base] : [];
  const folders = (given.folders.length > 0 ? given.folders : fallback).map((it) => folderText(it, place));
  const own = ownFolders(effects);
  for (const file of given.files) {
    const isData = changesFiles && (!statOrNull(file) || /\.(db|sqlite3?|duckdb|jsonl)$/i.test(file));
    // A database keeps its journal beside itself.
    const holder = isData && !isSharedFolder(path.dirname(file)) ? path.dirname(file) : file;
    own[isData ? "write" : "read"].push(folderText(holder, place));
  }
  return { folders: tidy(changesFiles ? { read: [], write: folders } : { read: folders, write: [] }), own };
}
