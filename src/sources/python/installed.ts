import path from "node:path";
import { childrenOf, statOrNull } from "../../util/disk.ts";
import { normalName } from "./requirement.ts";

export interface InstalledDistribution {
  version: string;
  /** The `site-packages` that holds it. */
  folder: string;
  /** The name of its `.dist-info` folder. */
  info: string;
}

/** Of virtualenv or conda. One with a module of its own at the top is a project that was made into one. */
export function isEnvironment(names: string[]): boolean {
  const isMarked = names.includes("pyvenv.cfg") || names.includes("conda-meta");
  return isMarked && !names.some((name) => /\.(py|go|[cm]?[jt]s)$/.test(name));
}

/** What is installed in the environments directly inside a folder, or in the folder itself where it is one. */
export function installedUnder(root: string): Map<string, InstalledDistribution> {
  const environments = [root, ...subfoldersOf(root)].filter((it) => statOrNull(path.join(it, "pyvenv.cfg")));
  const libraries = environments.flatMap(subfoldersOf).filter((it) => /^lib$/i.test(path.basename(it)));
  const folders = [...libraries, ...libraries.flatMap(subfoldersOf)].flatMap(subfoldersOf);
  const sites = folders.filter((it) => path.basename(it) === "site-packages");
  return new Map(sites.reverse().flatMap((site) => [...distributionsIn(site)]));
}

export function distributionsIn(folder: string): Map<string, InstalledDistribution> {
  const found = new Map<string, InstalledDistribution>();
  for (const info of subfoldersOf(folder).map((it) => path.basename(it))) {
    const [, name, version] = /^(.+)-(\d[^-]*)\.dist-info$/.exec(info) ?? [];
    if (name && version) found.set(normalName(name), { version, folder, info });
  }
  return found;
}

/** No links: they could lead to any folder of the user's. */
function subfoldersOf(folder: string): string[] {
  return childrenOf(folder)
    .filter((child) => child.isDirectory())
    .map((child) => path.join(folder, child.name));
}
