import { at, entriesAt, isFields, textAt } from "../../util/json.ts";
import type { ArchiveDigest } from "../archive/stored.ts";
import { type Question, recall, remember } from "../lookups.ts";
import { isExactVersion } from "./spec.ts";

/** What a registry says of one package: the little of its answer that is needed. */
export interface Catalogue {
  fetchedAt: number;
  tags: Record<string, string>;
  releases: Record<string, Release>;
}

export interface Release {
  tarball: string | null;
  digest: ArchiveDigest | null;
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

export function digestOf(dist: unknown): ArchiveDigest | null {
  const hashes = textAt(dist, "integrity")?.split(/\s+/) ?? [];
  for (const algorithm of STRONGEST_FIRST) {
    const base64 = hashes.find((hash) => hash.startsWith(`${algorithm}-`))?.slice(algorithm.length + 1);
    if (base64) return { algorithm, hex: Buffer.from(base64.split("?")[0] ?? "", "base64").toString("hex") };
  }
  const shasum = textAt(dist, "shasum");
  return shasum && /^[0-9a-f]{40}$/i.test(shasum) ? { algorithm: "sha1", hex: shasum.toLowerCase() } : null;
}

export function readCatalogue(registry: URL, name: string): Catalogue | null {
  const saved = recall(questionOf(registry, name));
  return isFields(at(saved, "tags")) && isFields(at(saved, "releases")) ? (saved as Catalogue) : null;
}

export function saveCatalogue(registry: URL, name: string, catalogue: Catalogue): void {
  remember(questionOf(registry, name), catalogue);
}

const questionOf = (registry: URL, name: string): Question => ["npm", name, registry.host + registry.pathname];
