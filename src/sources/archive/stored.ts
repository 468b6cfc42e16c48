import path from "node:path";
import type { NotChecked } from "../../model/package.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { readTextInside, realPathOrNull } from "../../util/disk.ts";
import { parseOrNull } from "../../util/json.ts";
import { cacheFolder } from "../cache-folder.ts";
import { markUsed } from "../eviction.ts";

/** The hash of an archive. */
export interface ArchiveDigest {
  algorithm: "sha512" | "sha384" | "sha256" | "sha1";
  hex: string;
}

/** What a package is stored under: its archive's hash, or its commit. */
export type Digest = ArchiveDigest | { algorithm: "git"; hex: string };

/** An archive, unpacked in the cache. */
export interface Stored {
  root: string;
  skipped: NotChecked[];
}

export const FILES = "files";
export const NOTES = "skipped.json";

export function storedFolder(digest: Digest): string {
  // 160 bits keep paths short enough for Windows.
  return path.join(cacheFolder(), "packages", `${digest.algorithm}-${digest.hex.slice(0, 40)}`);
}

export function findStored(digest: Digest): Stored | null {
  // A registry chooses the text of a hash, and it becomes part of a path.
  if (!/^[0-9a-f]{40,128}$/.test(digest.hex)) return null;
  markUsed(storedFolder(digest));
  const root = realPathOrNull(path.join(storedFolder(digest), FILES));
  const skipped = root && parseOrNull(readTextInside(path.dirname(root), NOTES, SOURCE_LIMITS.manifestBytes));
  return root && Array.isArray(skipped) ? { root, skipped } : null;
}
