import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { cacheFolder } from "../cache-folder.ts";
import { childrenOf, statOrNull } from "../disk.ts";
import { fileProblem, shown } from "../messages.ts";
import { type Digest, FILES, findStored, NOTES, type Stored, storedFolder } from "./stored.ts";

const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/** Unpacks an archive into the cache, unless it is there already. With `expected`, it must have that hash. */
export async function storeArchive(archive: Buffer, label: string, expected?: Digest): Promise<Stored> {
  const algorithm = expected?.algorithm ?? "sha512";
  const digest = { algorithm, hex: createHash(algorithm).update(archive).digest("hex") };
  if (expected && expected.hex !== digest.hex) {
    throw new TargetError(
      `The download of ${shown(label)} fails its ${algorithm} integrity check, so it is damaged or was tampered with. ` +
        "Try again, and tell the registry's owner if it persists.",
    );
  }
  try {
    return findStored(digest) ?? (await unpackAtomically(archive, label, digest));
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    throw new TargetError(
      `The cache at ${cacheFolder()} cannot be written: ${fileProblem(error)}. Set MCPASSAY_CACHE to another folder.`,
    );
  }
}

/** The package appears whole or not at all, whether this run is killed or races another. */
async function unpackAtomically(archive: Buffer, label: string, digest: Digest): Promise<Stored> {
  const { unpackTar } = await import("./unpack.ts");
  const destination = storedFolder(digest);
  const scratch = path.join(cacheFolder(), "unpacking");
  for (const folder of [scratch, path.dirname(destination)]) fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  removeAbandoned(scratch);
  const draft = fs.mkdtempSync(scratch + path.sep);
  try {
    fs.mkdirSync(path.join(draft, FILES));
    const skipped = await unpackTar(archive, label, path.join(draft, FILES));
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
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

function removeAbandoned(scratch: string): void {
  for (const { name } of childrenOf(scratch)) {
    const draft = path.join(scratch, name);
    const age = Date.now() - (statOrNull(draft)?.mtimeMs ?? Date.now());
    if (age > ABANDONED_AFTER_MS) fs.rmSync(draft, { recursive: true, force: true });
  }
}
