import { crc32, inflateRawSync } from "node:zlib";
import yauzl from "yauzl";
import { TargetError } from "../../model/errors.ts";
import { shown } from "../../util/messages.ts";
import { checkEntryCount } from "../limits.ts";
import type { Archive, Entry } from "./entries.ts";
import { entrySegments, sharedFolders } from "./entry-path.ts";

const STORED = 0;
const DEFLATED = 8;
const TYPE_BITS = 0o170000;

export function zipArchive(bytes: Buffer, label: string): Archive {
  const broken = (problem: string) => new TargetError(`${shown(label)} ${problem}. Download or pack it again.`);

  async function contentOf(zip: yauzl.ZipFile, entry: yauzl.Entry): Promise<Buffer> {
    if (entry.isEncrypted()) throw broken("is encrypted");
    if (![STORED, DEFLATED].includes(entry.compressionMethod)) throw broken("is compressed in an unusual way");
    const header = await zip.readLocalFileHeaderPromise(entry);
    // An installer that streams the archive goes by this copy of the name, and would write another file.
    if (!header.fileName.equals(entry.fileNameRaw)) throw broken("gives one entry two names");
    const packed = bytes.subarray(header.fileDataStart, header.fileDataStart + entry.compressedSize);
    const options = { maxOutputLength: entry.uncompressedSize + 1 };
    const content = entry.compressionMethod === STORED ? packed : inflateRawSync(packed, options);
    if (content.length !== entry.uncompressedSize || crc32(content) !== entry.crc32) throw broken("is damaged");
    return content;
  }

  return {
    layoutOf,
    async read(visit) {
      const zip = await yauzl.fromBufferPromise(withoutSignature(bytes), { decodeStrings: false }).catch(() => {
        throw broken("is cut off, or is not a zip archive");
      });
      checkEntryCount(label, zip.entryCount);
      try {
        for await (const entry of zip.eachEntry()) visit(describe(entry))?.(await contentOf(zip, entry));
      } catch (error) {
        throw error instanceof TargetError || (error instanceof Error && "syscall" in error)
          ? error
          : broken("is damaged");
      }
    },
  };
}

/** `mcpb sign` appends a block that the zip's last record may or may not count as its comment. */
function withoutSignature(bytes: Buffer): Buffer {
  const start = bytes.toString("latin1", bytes.length - 12) === "MCPB_SIG_END" ? bytes.lastIndexOf("MCPB_SIG_V1") : -1;
  return start >= 22 && bytes.readUInt16LE(start - 2) === 0 ? bytes.subarray(0, start) : bytes;
}

function describe(entry: yauzl.Entry): Entry {
  const path = yauzl.getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false);
  const isLink = ((entry.externalFileAttributes >>> 16) & TYPE_BITS) === 0o120000;
  // pip writes an entry as a plain file whatever its mode says, so code marked as a link still runs.
  const type = path.endsWith("/") ? "folder" : isLink && !/\.(pyw?|pth)$/.test(path) ? "link" : "file";
  return { path, type, size: entry.uncompressedSize };
}

/** A wheel as pip installs it, a Go module without its `name@version/`, or else what lies under the shared folders. */
function layoutOf(paths: string[]) {
  if (paths.some((it) => /^[^/]+\.dist-info\/WHEEL$/.test(it))) {
    return (entryPath: string) => entrySegments(entryPath, /^[^/]+\.data\/(pure|plat)lib\//.test(entryPath) ? 2 : 0);
  }
  const shared = sharedFolders(paths);
  const versioned = shared.findIndex((name) => /@v\d+\.\d+\.\d/.test(name));
  return (entryPath: string) => entrySegments(entryPath, versioned < 0 ? shared.length : versioned + 1);
}
