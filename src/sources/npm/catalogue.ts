import fs from "node:fs";
import path from "node:path";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import type { Digest } from "../archive/stored.ts";
import { cacheFolder } from "../cache-folder.ts";
import { readTextInside, realPathOrNull } from "../disk.ts";
import { at, entriesAt, isFields, parseOrNull, textAt } from "../json.ts";
import { isExactVersion } from "./spec.ts";

/** What a registry says of one package: the little of its answer that is needed. */
export interface Catalogue {
  fetchedAt: number;
  tags: Record<string, string>;
  releases: Record<string, Release>;
}

export interface Release {
  tarball: string | null;
  digest: Digest | null;
  deprecated: boolean;
}

const STRONGEST_FIRST = ["sha512", "sha384", "sha256", "sha1"] as const;

/** Null where the answer is not a registry's. */
export function toCatalogue(answer: unknown): Catalogue | null {
  if (!isFields(at(answer, "versions")) && textAt(answer, "name") === null) return null;
  const tags = entriesAt(answer, "dist-tags").filter((tag): tag is [string, string] => typeof tag[1] === "string");
  const releases = entriesAt(answer, "versions")
    .filter(([version]) => isExactVersion(version))
    .map(([version, release]) => [version, toRelease(release)] as const);
  return { fetchedAt: Date.now(), tags: Object.fromEntries(tags), releases: Object.fromEntries(releases) };
}

function toRelease(release: unknown): Release {
  // A password in the address must not reach the cache.
  const tarball = textAt(release, "dist", "tarball")?.replace(/^(https?:\/\/)[^/]*@/i, "$1") ?? null;
  return { tarball, digest: digestOf(at(release, "dist")), deprecated: Boolean(at(release, "deprecated")) };
}

function digestOf(dist: unknown): Digest | null {
  const hashes = textAt(dist, "integrity")?.split(/\s+/) ?? [];
  for (const algorithm of STRONGEST_FIRST) {
    const base64 = hashes.find((hash) => hash.startsWith(`${algorithm}-`))?.slice(algorithm.length + 1);
    if (base64) return { algorithm, hex: Buffer.from(base64.split("?")[0] ?? "", "base64").toString("hex") };
  }
  const shasum = textAt(dist, "shasum");
  return shasum && /^[0-9a-f]{40}$/i.test(shasum) ? { algorithm: "sha1", hex: shasum.toLowerCase() } : null;
}

export function readCatalogue(registry: URL, name: string): Catalogue | null {
  const file = catalogueFile(registry, name);
  const folder = realPathOrNull(path.dirname(file));
  const saved = folder && parseOrNull(readTextInside(folder, path.basename(file), SOURCE_LIMITS.metadataBytes));
  return isFields(at(saved, "tags")) && isFields(at(saved, "releases")) ? (saved as Catalogue) : null;
}

export function saveCatalogue(registry: URL, name: string, catalogue: Catalogue): void {
  const file = catalogueFile(registry, name);
  const draft = `${file}.${process.pid}`;
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, JSON.stringify(catalogue));
    fs.renameSync(draft, file);
  } catch {
    // The next run asks again. A cache that cannot be written is reported when a package has to go in it.
  }
}

function catalogueFile(registry: URL, name: string): string {
  // Capitals are escaped too: JSONStream and jsonstream are different packages, on any file system.
  const escaped = (text: string) => text.replace(/[^a-z0-9.@-]/g, (it) => `%${it.charCodeAt(0).toString(16)}`);
  return path.join(cacheFolder(), "npm", escaped(registry.host + registry.pathname), `${escaped(name)}.json`);
}
