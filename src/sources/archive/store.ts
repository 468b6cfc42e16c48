import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { shown } from "../../util/messages.ts";
import { cacheFolder, cacheProblem } from "../cache-folder.ts";
import { evictUnused } from "../eviction.ts";
import { removeFolder } from "../folders.ts";
import type { Archive } from "./entries.ts";
import { type ArchiveDigest, type Digest, FILES, findStored, NOTES, type Stored, storedFolder } from "./stored.ts";
import { unpack } from "./unpack.ts";

export function digestOf(bytes: Buffer, algorithm: ArchiveDigest["algorithm"] = "sha512"): ArchiveDigest {
  return { algorithm, hex: createHash(algorithm).update(bytes).digest("hex") };
}

/** Unpacks a tar or a zip into the cache, unless it is there already. With `expected`, it must have that hash. */
export async function storeArchive(bytes: Buffer, label: string, expected?: ArchiveDigest): Promise<Stored> {
  const digest = digestOf(bytes, expected?.algorithm);
  if (expected && expected.hex !== digest.hex) throw tamperedWith(label, digest.algorithm);
  return store(digest, label, async () =>
    bytes.toString("latin1", 0, 2) === "PK" && (bytes[2] ?? 0) < 8
      ? (await import("./read-zip.ts")).zipArchive(bytes, label)
      : (await import("./read-tar.ts")).tarArchive(bytes, label),
  );
}

export function tamperedWith(label: string, check: string): TargetError {
  return new TargetError(
    `The download of ${shown(label)} fails its ${check} integrity check, so it is damaged or was tampered with. ` +
      "Try again, and tell the registry's owner if it persists.",
  );
}

/** `open` is called only where the cache lacks it. */
export async function store(digest: Digest, label: string, open: () => Promise<Archive>): Promise<Stored> {
  return findStored(digest) ?? inScratch(async (draft) => unpackAtomically(await open(), label, digest, draft));
}

/** Lends an empty folder in the cache. */
export async function inScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  try {
    const scratch = path.join(cacheFolder(), "unpacking");
    for (const it of [scratch, path.join(cacheFolder(), "packages")])
      fs.mkdirSync(it, { recursive: true, mode: 0o700 });
    evictUnused(scratch);
    const folder = fs.mkdtempSync(scratch + path.sep);
    return await work(folder).finally(() => removeFolder(folder));
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new TargetError(cacheProblem(error));
  }
}

/** The package appears whole or not at all, whether this run is killed or races another. */
async function unpackAtomically(archive: Archive, label: string, digest: Digest, draft: string): Promise<Stored> {
  const destination = storedFolder(digest);
  fs.mkdirSync(path.join(draft, FILES));
  const skipped = await unpack(archive, label, path.join(draft, FILES));
  fs.writeFileSync(path.join(draft, NOTES), JSON.stringify(skipped));
  try {
    fs.renameSync(draft, destination);
  } catch {
    const winner = findStored(digest);
    if (winner) return winner;
    // Something has half deleted an earlier copy.
    fs.rmSync(destination, { recursive: true, force: true });
    fs.renameSync(draft, destination);
  }
  return { root: fs.realpathSync.native(path.join(destination, FILES)), skipped };
}
