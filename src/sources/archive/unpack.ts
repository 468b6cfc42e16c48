import fs from "node:fs";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import type { NotChecked } from "../../model/package.ts";
import { errorCode, fileProblem, shown } from "../../util/messages.ts";
import { checkEntryCount, checkFileSize, checkNesting, checkUnpackedSize, fewNotes } from "../limits.ts";
import type { Archive, Entry, Layout } from "./entries.ts";
import { entrySegments } from "./entry-path.ts";

const BAD_NAME = new Set(["EEXIST", "ENOTDIR", "EISDIR", "ENAMETOOLONG"]);

const WHY_NOT = {
  link: "it is a link, and links are not unpacked",
  submodule: "it is a submodule, and those are not fetched",
  other: "it is not a regular file",
};

/**
 * Writes an archive's regular files into an empty folder, and says what it left out.
 * It makes no links, so no later entry can be written through one.
 */
export async function unpack(archive: Archive, label: string, destination: string): Promise<NotChecked[]> {
  const layout = archive.layoutOf(await survey(archive, label));
  const skipped: NotChecked[] = [];
  await archive.read((entry) => {
    const plan = planEntry(entry, layout, label);
    if (typeof plan === "string") return (content) => writeEntry(entry, content, path.join(destination, plan), label);
    if (plan) skipped.push(plan);
    return undefined;
  });
  return fewNotes(skipped);
}

/** Holds the archive to the limits before anything is written, and lists its files. */
async function survey(archive: Archive, label: string): Promise<string[]> {
  const paths: string[] = [];
  const folders = new Set<string>();
  let entries = 0;
  let bytes = 0;
  await archive.read((entry) => {
    bytes += entry.size;
    checkUnpackedSize(label, bytes);
    checkNesting(label, entry.path.split("/").length - 2);
    if (entry.type === "file" && entrySegments(entry.path, 0)) {
      checkFileSize(label, entry.path, entry.size);
      paths.push(entry.path);
      // Folders need no entry of their own to be made.
      for (let it = path.posix.dirname(entry.path); !folders.has(it); it = path.posix.dirname(it)) folders.add(it);
    }
    entries++;
    checkEntryCount(label, Math.max(entries, paths.length + folders.size));
    return undefined;
  });
  return paths;
}

/** Where to write an entry, or why not to. Null where there is nothing to say. */
function planEntry(entry: Entry, layout: Layout, label: string): string | NotChecked | null {
  if (entry.type === "folder") return null;
  const segments = layout(entry.path);
  if (!segments?.length) return { what: shown(entry.path), why: "its path in the archive is outside the package" };
  if (segments.some((segment) => segment.toLowerCase() === ".git")) return null;
  const file = segments.join("/");
  if (entry.type !== "file") return { what: shown(file), why: WHY_NOT[entry.type] };
  return checkFileSize(label, file, entry.size) ?? file;
}

function writeEntry(entry: Entry, content: Buffer, file: string, label: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  } catch (error) {
    if (!BAD_NAME.has(errorCode(error))) throw error;
    const problem = errorCode(error) === "ENAMETOOLONG" ? fileProblem(error) : "a file and a folder share a name";
    throw new TargetError(`${shown(label)} cannot be unpacked at ${shown(entry.path)}: ${problem}. Pack it again.`);
  }
}
