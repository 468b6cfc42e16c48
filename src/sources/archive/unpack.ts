import fs from "node:fs";
import path from "node:path";
import type { ReadEntry } from "tar";
import { TargetError } from "../../model/errors.ts";
import type { NotChecked } from "../../model/package.ts";
import { checkEntryCount, checkFileSize, checkNesting, fewNotes } from "../limits.ts";
import { errorCode, fileProblem, shown } from "../messages.ts";
import { entrySegments, foldersToStrip } from "./entry-path.ts";
import { checkUnpackedSize, readTar } from "./read-tar.ts";

const REGULAR = new Set(["File", "OldFile", "ContiguousFile"]);
const BAD_NAME = new Set(["EEXIST", "ENOTDIR", "EISDIR", "ENAMETOOLONG"]);

/**
 * Writes an archive's regular files into an empty folder, and says what it left out.
 * It makes no links, so no later entry can be written through one.
 */
export async function unpackTar(archive: Buffer, label: string, destination: string): Promise<NotChecked[]> {
  const strip = await survey(archive, label);
  const skipped: NotChecked[] = [];
  await readTar(archive, label, (entry) => {
    const plan = planEntry(entry, strip, label);
    if (typeof plan === "string") return writeEntry(entry, path.join(destination, plan), label);
    if (plan) skipped.push(plan);
    entry.resume();
  });
  return fewNotes(skipped);
}

/** Holds the archive to the limits before anything is written, and finds how deep its package lies. */
async function survey(archive: Buffer, label: string): Promise<number> {
  const paths: string[] = [];
  const folders = new Set<string>();
  let entries = 0;
  let bytes = 0;
  await readTar(archive, label, (entry) => {
    bytes += entry.size;
    checkUnpackedSize(label, bytes);
    checkNesting(label, entry.path.split("/").length - 2);
    if (REGULAR.has(entry.type) && entrySegments(entry.path, 0)) {
      checkFileSize(label, entry.path, entry.size);
      paths.push(entry.path);
      // Folders need no entry of their own to be made.
      for (let it = path.posix.dirname(entry.path); !folders.has(it); it = path.posix.dirname(it)) folders.add(it);
    }
    entries++;
    checkEntryCount(label, Math.max(entries, paths.length + folders.size));
    entry.resume();
  });
  const strip = foldersToStrip(paths);
  if (strip !== null) return strip;
  throw new TargetError(
    `${shown(label)} has a package.json both at its top and one folder down. Unpack it and review the folder you mean.`,
  );
}

/** Where to write an entry, or why not to. Null where there is nothing to say. */
function planEntry(entry: ReadEntry, strip: number, label: string): string | NotChecked | null {
  if (entry.type === "Directory") return null;
  const segments = entrySegments(entry.path, strip);
  if (!segments?.length) return { what: shown(entry.path), why: "its path in the archive is outside the package" };
  if (segments.includes(".git")) return null;
  const file = segments.join("/");
  if (entry.type.endsWith("Link")) return { what: shown(file), why: "it is a link, and links are not unpacked" };
  if (!REGULAR.has(entry.type)) return { what: shown(file), why: "it is not a regular file" };
  return checkFileSize(label, file, entry.size) ?? file;
}

function writeEntry(entry: ReadEntry, file: string, label: string): void {
  const chunks: Buffer[] = [];
  entry.on("end", () => {
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, Buffer.concat(chunks));
    } catch (error) {
      if (!BAD_NAME.has(errorCode(error))) throw error;
      const problem = errorCode(error) === "ENAMETOOLONG" ? fileProblem(error) : "a file and a folder share a name";
      throw new TargetError(`${shown(label)} cannot be unpacked at ${shown(entry.path)}: ${problem}. Pack it again.`);
    }
  });
  entry.on("data", (chunk) => chunks.push(chunk));
}
