import type { Archive, Entry } from "../archive/entries.ts";
import { entrySegments } from "../archive/entry-path.ts";
import type { Git } from "./run.ts";

const TYPES: Record<string, Entry["type"]> = { "100": "file", "120": "link", "160": "submodule" };
const BATCH_BYTES = 32 * 1024 * 1024;
/** More than the line that `cat-file --batch` puts before each file. */
const HEADER_BYTES = 128;

interface Wanted {
  id: string;
  size: number;
  take(content: Buffer): void;
}

/** A commit's files as they are stored. `git archive` and a checkout would both obey its .gitattributes. */
export async function treeArchive(git: Git, commit: string): Promise<Archive> {
  const lines = (await git.run(["ls-tree", "-r", "-l", "-z", commit])).toString().split("\0").filter(Boolean);
  const entries = lines.map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", , id = "", size] = line.slice(0, tab).split(/ +/);
    return { id, path: line.slice(tab + 1), type: TYPES[mode.slice(0, 3)] ?? "other", size: Number(size) || 0 };
  });
  return {
    layoutOf: () => (entryPath) => entrySegments(entryPath, 0),
    async read(visit) {
      let batch: Wanted[] = [];
      let bytes = 0;
      for (const [index, entry] of entries.entries()) {
        const take = visit(entry);
        if (take) {
          batch.push({ ...entry, take });
          bytes += entry.size + HEADER_BYTES;
        }
        if (batch.length === 0 || (bytes < BATCH_BYTES && index < entries.length - 1)) continue;
        await readBatch(git, batch, bytes);
        [batch, bytes] = [[], 0];
      }
    },
  };
}

async function readBatch(git: Git, batch: Wanted[], mostBytes: number): Promise<void> {
  const output = await git.run(["cat-file", "--batch"], batch.map(({ id }) => `${id}\n`).join(""), mostBytes);
  let position = 0;
  for (const { size, take } of batch) {
    const start = output.indexOf("\n", position) + 1;
    take(output.subarray(start, start + size));
    position = start + size + 1;
  }
}
