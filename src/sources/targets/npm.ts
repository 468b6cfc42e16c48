import { parseNpmSpec } from "../npm/spec.ts";
import { readPackage } from "../package-folder.ts";
import type { TargetKind } from "../source.ts";

export const npmTarget: TargetKind = {
  accepts: (target) => /^npm:/i.test(target),

  async open(target, { npm }) {
    const spec = parseNpmSpec(target.slice("npm:".length));
    const { root, skipped, version } = await (await npm()).fetchPackage(spec);
    // What npm installs is one package, whatever workspaces its manifest still names.
    const main = readPackage({ root, skipped, label: target, published: true, ceiling: root }, null);
    // The registry's name and version, since the manifest inside may claim to be any package.
    Object.assign(main.package, { name: spec.name, version, ecosystem: "npm" });
    return { main: { ...main, fromRegistry: true }, members: [] };
  },
};
