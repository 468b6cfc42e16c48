import type { NotChecked } from "../../model/package.ts";
import type { ServerMap } from "../../model/server-map.ts";
import { isUnknown } from "../../model/supply.ts";
import type { CheckContext } from "../check.ts";
import { listed } from "../wording.ts";

/** One line for each reason. The checklist has the rest. */
export function supplyNotChecked(_server: ServerMap, { supply }: CheckContext): NotChecked[] {
  if (!supply?.hasManifest) return [];
  const { release, comparison, advisories, tree, published } = supply;
  const reasons: [what: string, why: string | false | undefined][] = [
    ["known vulnerabilities", advisories.gaps[0]],
    ["some dependencies", advisories.checked > 0 && tree.gaps[0]],
    // Nobody expects a registry's facts of a checkout.
    ["its publisher", published && isUnknown(release) && release.unknown],
    ["its repository", published && isUnknown(comparison) && comparison.unknown],
  ];
  return [...new Set(reasons.flatMap(([, why]) => why || []))].map((why) => ({
    what: listed(reasons.filter((it) => it[1] === why).map(([what]) => what)).replace(/^./, (first) =>
      first.toUpperCase(),
    ),
    why,
  }));
}
