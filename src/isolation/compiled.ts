// Loads one of our CommonJS bundles with V8's code from an earlier run. Node's own compile cache needs version 22.
// Only what that run called is kept: reading the code of all functions takes longer than compiling the few more that are needed.
import { isAscii } from "node:buffer";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { writePrivate } from "../util/whole-file.ts";

/** Each version, and each copy that `npx` makes, adds its own. */
const FILES_KEPT = 16;

export interface Bundle<Exports> {
  exports: Exports;
  /** Keeps the code that has been compiled so far. Absent where that was done before. It never throws. */
  save: (() => void) | undefined;
}

/** Each `use` of a bundle calls other parts of it, and has a file of its own. */
export function loadBundle<Exports>(file: string, cacheFolder: string | undefined, use = ""): Bundle<Exports> {
  const descriptor = fs.openSync(file, "r");
  // Inode and change time tie the code to this very copy, and are not known to whoever could plant a file in a cache.
  const { ino, ctimeNs, size } = fs.fstatSync(descriptor, { bigint: true });
  const bytes = fs.readFileSync(descriptor);
  const text = bytes.toString(isAscii(bytes) ? "latin1" : "utf8");
  fs.closeSync(descriptor);
  const key = Buffer.from(`${ino} ${ctimeNs} ${size} ${process.version} ${process.arch}\n`);
  const name = `${path.basename(file, ".cjs")}-${crc32(file + process.version + use).toString(16)}`;
  const store = cacheFolder && path.join(cacheFolder, name);
  const cachedData = store ? read(store, key) : undefined;
  const source = `(function (module, require, __filename, __dirname) {${text}\n})`;
  const script = new Script(source, { filename: file, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, createRequire(file), file, path.dirname(file));
  const isKept = cachedData && !script.cachedDataRejected;
  const save = store && !isKept ? () => write(store, key, () => script.createCachedData()) : undefined;
  return { exports: module.exports, save };
}

function read(store: string, key: Buffer): Buffer | undefined {
  try {
    const stat = fs.lstatSync(store);
    const isPrivate = !process.getuid || (stat.uid === process.getuid() && (stat.mode & 0o022) === 0);
    if (!stat.isFile() || !isPrivate) return undefined;
    const bytes = fs.readFileSync(store);
    const code = bytes.subarray(key.length + 4);
    // V8 does not look for damage, and crashes on it.
    const isWhole = bytes.readUInt32LE(key.length) === crc32(code);
    return isWhole && bytes.subarray(0, key.length).equals(key) ? code : undefined;
  } catch {
    return undefined;
  }
}

function write(store: string, key: Buffer, compile: () => Buffer): void {
  try {
    fs.mkdirSync(path.dirname(store), { recursive: true, mode: 0o700 });
    fs.accessSync(path.dirname(store), fs.constants.W_OK);
    const code = compile();
    const sum = Buffer.alloc(4);
    sum.writeUInt32LE(crc32(code));
    writePrivate(store, Buffer.concat([key, sum, code]));
    dropOldest(path.dirname(store));
  } catch {
    // The next run is only slower.
  }
}

function dropOldest(folder: string): void {
  const files = fs.readdirSync(folder).map((name) => path.join(folder, name));
  const dated = files.map((file) => ({ file, written: fs.lstatSync(file).mtimeMs }));
  for (const { file } of dated.sort((left, right) => right.written - left.written).slice(FILES_KEPT)) fs.rmSync(file);
}
