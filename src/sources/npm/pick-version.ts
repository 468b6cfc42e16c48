import rcompare from "semver/functions/rcompare.js";
import satisfies from "semver/functions/satisfies.js";
import valid from "semver/functions/valid.js";
import validRange from "semver/ranges/valid.js";
import { textAt } from "../../util/json.ts";
import type { Catalogue } from "./catalogue.ts";

/** The version that npm would install: a tag's; else `latest` if it is in range; else the newest, avoiding deprecated. */
export function pickVersion(
  catalogue: Pick<Catalogue, "tags"> & { releases: Record<string, { deprecated: unknown }> },
  wanted: string,
  among = Object.keys(catalogue.releases),
): string | null {
  const tagged = textAt(catalogue.tags, wanted);
  if (tagged !== null) return among.includes(tagged) ? tagged : null;
  const { latest } = catalogue.tags;
  const inRange = newestFirst(among).filter((it) => satisfies(it, wanted) || (wanted === "*" && it === latest));
  const current = inRange.filter((version) => !catalogue.releases[version]?.deprecated);
  return current.find((version) => version === latest) ?? current[0] ?? inRange[0] ?? null;
}

export function newestFirst(versions: string[]): string[] {
  return versions.filter((version) => valid(version)).sort(rcompare);
}

/** True too where `wanted` is no range at all, such as a tag. */
export function mayMean(wanted: string, version: string): boolean {
  return validRange(wanted) === null || satisfies(version, wanted, { includePrerelease: true });
}
