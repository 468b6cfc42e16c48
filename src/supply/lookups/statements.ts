// The in-toto statements inside attestations. The registry checks their certificates when it takes them in.
import type { ArchiveDigest } from "../../sources/archive/stored.ts";
import { listAt, parseOrNull, textAt } from "../../util/json.ts";

export const decodedStatement = (base64: string | null): unknown =>
  parseOrNull(Buffer.from(base64 ?? "", "base64").toString());

/** Null where it gives no hash of that kind. */
export function covers(statement: unknown, digest: ArchiveDigest | null): boolean | null {
  const hashes = listAt(statement, "subject").flatMap((it) => textAt(it, "digest", digest?.algorithm ?? "") ?? []);
  return hashes.length > 0 ? hashes.some((hash) => hash.toLowerCase() === digest?.hex) : null;
}

export const commitOrNull = (text: string | null): string | null => (/^[0-9a-f]{40}$/.test(text ?? "") ? text : null);
