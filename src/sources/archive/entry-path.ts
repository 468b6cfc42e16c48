/** The parts of an entry's path once `strip` leading ones are gone; null where it could land outside the package. */
export function entrySegments(entryPath: string, strip: number, platform = process.platform): string[] | null {
  if (/^([\\/]|[a-z]:)/i.test(entryPath) || entryPath.includes("\0")) return null;
  if (entryPath.split(/[\\/]/).includes("..")) return null;
  const segments = entryPath
    .split(platform === "win32" ? /[\\/]/ : "/")
    .slice(strip)
    .filter((segment) => segment !== "" && segment !== ".");
  return platform === "win32" && segments.some(isSpecialOnWindows) ? null : segments;
}

/** Streams, devices, and endings that Windows drops. */
function isSpecialOnWindows(segment: string): boolean {
  return /[:<>"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(segment);
}

/**
 * How many leading folders to drop from the paths of an archive's files; null where that is ambiguous.
 * npm drops one from every path, whatever its name, so an archive that npm can install is unpacked just as npm would.
 */
export function foldersToStrip(paths: string[]): number | null {
  const split = paths.map((it) => it.split("/"));
  const manifestFolders = split.filter((it) => it.length === 2 && it[1] === "package.json").map((it) => it[0]);
  if (manifestFolders.length === 0) return sharedFolders(paths).length;
  const isFlat = ["package.json", "pyproject.toml", "go.mod"].some((it) => paths.includes(it));
  return isFlat && !manifestFolders.includes("package") ? null : 1;
}

/** The leading folders that all of the paths have in common. */
export function sharedFolders(paths: string[]): string[] {
  const split = paths.map((it) => it.split("/"));
  const first = split[0] ?? [];
  let shared = 0;
  while (first.length > 0 && split.every((it) => it.length > shared + 1 && it[shared] === first[shared])) shared++;
  return first.slice(0, shared);
}
