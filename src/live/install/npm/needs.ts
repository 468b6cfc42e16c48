// What a package.json asks to have installed.
import { isPackageName } from "../../../sources/npm/spec.ts";
import { at, entriesAt, type Fields, textAt, textsIn } from "../../../util/json.ts";

export interface Need {
  /** The name that it is imported by. */
  key: string;
  declared: string;
  /** The server may start without it. */
  optional: boolean;
}

export function needsOf(manifest: Fields, options: { development: boolean }): Need[] {
  const needs = new Map<string, Need>();
  const development = options.development ? ["devDependencies"] : [];
  // Later sections win, as they do in npm.
  for (const section of ["peerDependencies", ...development, "dependencies", "optionalDependencies"]) {
    for (const [key, declared] of entriesAt(manifest, section)) {
      if (typeof declared !== "string" || !isPackageName(key)) continue;
      if (section === "peerDependencies" && at(manifest, "peerDependenciesMeta", key, "optional")) continue;
      needs.set(key, { key, declared, optional: /^(optional|dev)/.test(section) });
    }
  }
  return [...needs.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
}

export function isBundled(manifest: Fields, key: string): boolean {
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies;
  return bundled === true ? at(manifest, "dependencies", key) !== undefined : textsIn(bundled).includes(key);
}

/** The range that a project forces on a package throughout its tree. Overrides for one branch are not applied. */
export function overrideIn(manifest: Fields, key: string): string | null {
  const forced =
    textAt(manifest, "overrides", key) ??
    textAt(manifest, "pnpm", "overrides", key) ??
    textAt(manifest, "resolutions", key);
  return forced?.startsWith("$") ? textAt(manifest, "dependencies", forced.slice(1)) : forced;
}

let libc: string | undefined;

export function suitsMachine(manifest: Fields): boolean {
  const allows = (field: string, own: () => string) => {
    const listed = textsIn([manifest[field]].flat());
    if (listed.length === 0 || listed.includes("any")) return true;
    return listed.includes(own()) || listed.every((it) => it.startsWith("!") && it !== `!${own()}`);
  };
  const ownLibc = () => (libc ??= at(process.report.getReport(), "header", "glibcVersionRuntime") ? "glibc" : "musl");
  return allows("os", () => process.platform) && allows("cpu", () => process.arch) && allows("libc", ownLibc);
}
