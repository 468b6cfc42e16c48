import { TargetError } from "../../model/errors.ts";
import { shown, shownTarget } from "../../util/messages.ts";
import { readPackage } from "../package-folder.ts";
import { isVersion, parseRequirement } from "../python/requirement.ts";
import type { TargetKind } from "../source.ts";

export const pypiTarget: TargetKind = {
  accepts: (target) => /^pypi:/i.test(target),

  async open(target, { pypi }) {
    const { name, range } = parseSpec(target.slice("pypi:".length));
    const { root, skipped, notes = [], version } = await (await pypi()).fetchPackage(name, range);
    const main = readPackage(
      { root, skipped: [...notes, ...skipped], label: target, published: true, ceiling: root },
      null,
    );
    // The index's name and version, since the metadata inside may claim to be any package.
    const ownSpelling = parseRequirement(main.package.name)?.name === name ? main.package.name : name;
    Object.assign(main.package, { name: ownSpelling, version, ecosystem: "pypi" });
    return { main: { ...main, fromRegistry: true }, members: [] };
  },
};

/** A requirement as pip takes it, or `name@version` as uvx does. */
function parseSpec(text: string): { name: string; range: string } {
  const [, head, tail = ""] = /^([^@]*)@([^@]*)$/.exec(text.trim()) ?? [];
  const { name, range } =
    parseRequirement(tail === "latest" ? `${head}` : isVersion(tail) ? `${head}==${tail}` : text) ?? {};
  if (name && typeof range === "string") return { name, range };
  const asked = shown(text.replace(/\w+:\/\/\S*/, shownTarget));
  throw new TargetError(`pypi:${asked} does not name a package. Write pypi:name, with ==version if you want one.`);
}
