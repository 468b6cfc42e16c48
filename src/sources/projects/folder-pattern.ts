import path from "node:path";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { childrenOf } from "../../util/disk.ts";

const MOST_PATTERNS = 2_000;

/**
 * The folders under `root` that workspace patterns name: `*`, `**`, one `{a,b}` and a leading `!`.
 * The patterns are the reviewed party's, so they never become regular expressions, follow links or climb out.
 */
export function matchFolders(root: string, patterns: string[]): string[] {
  const known = new Map<string, string[]>();
  let budget = SOURCE_LIMITS.entries * 10;

  function subfolders(folder: string): string[] {
    const found =
      known.get(folder) ??
      childrenOf(folder)
        .filter((child) => child.isDirectory() && child.name !== "node_modules" && child.name !== ".git")
        .map((child) => path.join(folder, child.name));
    known.set(folder, found);
    budget -= found.length + 1;
    return budget > 0 ? found : [];
  }

  function step(folders: string[], segment: string): string[] {
    if (segment !== "**") return folders.flatMap(subfolders).filter((it) => matchesName(segment, path.basename(it)));
    const all = new Set(folders);
    for (const folder of all) {
      for (const inner of subfolders(folder)) if (matchesName("*", path.basename(inner))) all.add(inner);
    }
    return [...all];
  }

  const expand = (pattern: string) =>
    pattern
      .split(/[\\/]/, SOURCE_LIMITS.nesting)
      .filter((segment) => segment !== "" && segment !== ".")
      .reduce(step, [root]);

  const all = patterns.flatMap(expandBraces).slice(0, MOST_PATTERNS);
  const excluded = new Set(all.filter((it) => it.startsWith("!")).flatMap((it) => expand(it.slice(1))));
  const included = new Set(all.filter((it) => !it.startsWith("!")).flatMap(expand));
  return [...included].filter((folder) => folder !== root && !excluded.has(folder)).sort();
}

function expandBraces(pattern: string): string[] {
  const open = pattern.indexOf("{");
  const close = pattern.indexOf("}", open);
  if (open < 0 || close < 0 || pattern.length > 1_000) return [pattern];
  const choices = pattern.slice(open + 1, close).split(",");
  return choices.map((choice) => pattern.slice(0, open) + choice + pattern.slice(close + 1));
}

export function matchesName(pattern: string, name: string): boolean {
  if (pattern.length > 255 || (name.startsWith(".") && !pattern.startsWith("."))) return false;
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let position = first.length;
  for (const piece of middle) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return name.length - last.length >= position && name.endsWith(last);
}
