import { createGunzip } from "node:zlib";
import type { ReadEntry } from "tar";
import { Parser } from "tar/parse";
import { TargetError } from "../../model/errors.ts";
import { errorCode, shown } from "../../util/messages.ts";
import { checkUnpackedSize } from "../limits.ts";
import type { Archive, Entry } from "./entries.ts";
import { entrySegments, foldersToStrip } from "./entry-path.ts";

const CHUNK_BYTES = 256 * 1024;

const TYPES: Partial<Record<ReadEntry["type"], Entry["type"]>> = {
  File: "file",
  OldFile: "file",
  ContiguousFile: "file",
  Directory: "folder",
  Link: "link",
  SymbolicLink: "link",
};

export function tarArchive(bytes: Buffer, label: string): Archive {
  return {
    read: (visit) =>
      readTar(bytes, label, (entry) => {
        const take = visit({ path: entry.path, size: entry.size, type: TYPES[entry.type] ?? "other" });
        const chunks: Buffer[] = [];
        if (!take) entry.resume();
        else entry.on("end", () => take(Buffer.concat(chunks))).on("data", (chunk) => chunks.push(chunk));
      }),
    layoutOf(paths) {
      const strip = foldersToStrip(paths);
      if (strip !== null) return (entryPath) => entrySegments(entryPath, strip);
      throw new TargetError(
        `${shown(label)} has a manifest both at its top and one folder down. Unpack it and review the folder you mean.`,
      );
    },
  };
}

/** Hands each entry of a plain or gzipped tar to `visit`, which must consume it. Touches no file itself. */
async function readTar(archive: Buffer, label: string, visit: (entry: ReadEntry) => void): Promise<void> {
  const broken = (problem: string) => new TargetError(`${shown(label)} ${problem}. Download or pack it again.`);
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  let entries = 0;
  let ended = false;
  let damaged = false;
  let bytes = 0;
  const onEntry = (entry: ReadEntry) => {
    entries++;
    if (!entry.meta) visit(entry);
  };
  parser.on("entry", onEntry).on("ignoredEntry", onEntry);
  parser.on("eof", () => (ended = true)).on("error", () => (damaged = true));

  const gzipped = isGzip(archive);
  try {
    for await (const chunk of gzipped ? createGunzip({ chunkSize: CHUNK_BYTES }).end(archive) : [archive]) {
      // The parser would inflate a second layer by itself, out of sight of the count below.
      if (bytes === 0 && isGzip(chunk)) throw broken("is compressed twice");
      bytes += chunk.length;
      checkUnpackedSize(label, bytes);
      // What follows the end is still inflated, to reach gzip's checksum.
      if (!ended) parser.write(chunk);
      if (damaged) throw broken(entries === 0 ? "is not a tar archive" : "is damaged");
    }
  } catch (error) {
    const code = errorCode(error);
    throw code.startsWith("Z_") ? broken(code === "Z_BUF_ERROR" ? "is cut off" : "is damaged") : error;
  }
  if (ended) return;
  if (entries === 0) throw broken("is not a tar archive");
  parser.end();
  // Some packers leave out the end mark. Only gzip's checksum can show that nothing else is missing.
  if (damaged || !gzipped) throw broken("is cut off");
}

function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}
