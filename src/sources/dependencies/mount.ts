import type { MountedPackage, NotChecked, Package } from "../../model/package.ts";
import { shown } from "../../util/messages.ts";

/** Lets the analysis enter another package. What was left out of that is noted under its prefix. */
export function mount(
  pkg: Package,
  name: string,
  { skipped, ...mounted }: MountedPackage & { skipped: NotChecked[] },
): void {
  pkg.dependencies[name] = mounted;
  pkg.skipped.push(...skipped.map((note) => ({ ...note, what: `${shown(mounted.prefix)}/${note.what}` })));
}
