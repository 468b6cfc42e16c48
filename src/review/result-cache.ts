// Keeps what the analysis made of a package. A result may quote a secret in the package, so it is stored encrypted,
// under a key that is made of the package's content and of this very copy of mcpassay. A planted file fails to open.

import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { deserialize, serialize } from "node:v8";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Analyser, Outcome } from "../isolation/analyser.ts";
import type { AnalysisRequest } from "../model/analysis.ts";
import { cacheFolder } from "../sources/cache-folder.ts";
import { contentHash } from "../sources/content-hash.ts";
import { markUsed } from "../sources/eviction.ts";
import { childrenOf, statOrNull } from "../util/disk.ts";
import { sha256 } from "../util/sha256.ts";
import { DRAFT_NAME, writePrivate } from "../util/whole-file.ts";

/** Room for a fleet. */
const RESULT_LIMITS = { files: 20_000, bytes: 1024 * 1024 * 1024 };
const EVICTIONS_PER_TURNOVER = 100;
const OWN_NAME = /^[\da-f]{64}$/;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

type Analysing = Pick<Analyser, "analyse">;

export function withResultCache(analyser: Analysing, build = buildOf(), limits = RESULT_LIMITS): Analysing {
  let written = 0;
  return {
    async analyse(request) {
      const identity = await identityOf(request);
      const derived = (use: string) => sha256(`${use}\n${build}\n${identity}`);
      const file = path.join(cacheFolder(), "results", derived("name"));
      const key = Buffer.from(derived("key"), "hex");
      const known = read(file, key);
      if (known) return known;
      const outcome = await analyser.analyse(request);
      // A failure may be the machine's, and a folder may have been edited meanwhile.
      if ("analysis" in outcome && identity === (await identityOf(request))) {
        // Evicting looks at every file, which is too slow to do for each of thousands.
        const isDue = written++ % Math.ceil(limits.files / EVICTIONS_PER_TURNOVER) === 0;
        write(file, key, outcome, isDue ? limits : null);
      }
      return outcome;
    },
  };
}

/** The files beside this one are the build. Their inodes and change times are known to nobody who only has the cache. */
function buildOf(): string {
  const folder = path.dirname(fileURLToPath(import.meta.url));
  const stamps = childrenOf(folder).map(({ name }) => {
    const stats = fs.statSync(path.join(folder, name), { bigint: true, throwIfNoEntry: false });
    return stats?.isFile() ? `${name} ${stats.ino} ${stats.ctimeNs} ${stats.size}` : "";
  });
  return [process.version, ...stamps].join("\n");
}

async function identityOf({ package: pkg, ...request }: AnalysisRequest): Promise<string> {
  const { root, files, dependencies, ...facts } = pkg;
  // With no entry, the hash covers manifests too.
  const { entry: _, ...whole } = pkg;
  const mounted = [];
  for (const [name, { root, files, ...rest }] of Object.entries(dependencies))
    mounted.push([name, rest, await contentHash({ ...whole, root, files })]);
  return JSON.stringify([await contentHash(whole), facts, mounted, request]);
}

function read(file: string, key: Buffer): Outcome | null {
  try {
    const bytes = fs.readFileSync(file);
    const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const packed = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    markUsed(file);
    return deserialize(inflateRawSync(packed));
  } catch {
    return null;
  }
}

function write(file: string, key: Buffer, outcome: Outcome, limits: typeof RESULT_LIMITS | null): void {
  try {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", key, nonce);
    const sealed = [
      nonce,
      cipher.update(deflateRawSync(serialize(outcome), { level: 1 })),
      cipher.final(),
      cipher.getAuthTag(),
    ];
    writePrivate(file, Buffer.concat(sealed));
    if (limits) evict(path.dirname(file), limits);
  } catch {
    // The next run analyses it again.
  }
}

/** Keeps those that were used last. */
function evict(folder: string, limits: typeof RESULT_LIMITS): void {
  const results = childrenOf(folder)
    .filter(({ name }) => OWN_NAME.test(name) || DRAFT_NAME.test(name))
    .map(({ name }) => ({ file: path.join(folder, name), stats: statOrNull(path.join(folder, name)) }))
    .sort((a, b) => (b.stats?.mtimeMs ?? 0) - (a.stats?.mtimeMs ?? 0));
  let bytes = 0;
  for (const [index, { file, stats }] of results.entries()) {
    bytes += stats?.size ?? 0;
    if (index >= limits.files || bytes > limits.bytes) fs.rmSync(file, { force: true });
  }
}
