import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { requirementOf } from "../../model/package.ts";
import type { Sdk } from "../../model/review.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { isInside, readSavedText, realPathOrNull, statOrNull } from "../../util/disk.ts";
import type { Clients } from "../clients.ts";
import { listFiles } from "../listing.ts";
import { addRequirements } from "../projects/mount-folders.ts";
import type { InstalledDistribution } from "../python/installed.ts";
import { installedFor, readPythonProject } from "../python/project.ts";
import { normalName } from "../python/requirement.ts";
import type { Source } from "../source.ts";
import type { Finder, Obtained } from "./finder.ts";

export class PythonFinder implements Finder {
  constructor(
    private readonly source: Source,
    private readonly clients: Clients,
  ) {}

  async obtain(wanted: string): Promise<Obtained> {
    const name = normalName(wanted);
    const found = this.#installed(name) ?? (await this.#fetched(name));
    const project = readPythonProject(
      { root: found.root, label: name, published: true, ceiling: found.root },
      found.files,
    );
    if (project) addRequirements(this.source.package, project);
    return { ...found, name, prefix: "site-packages" };
  }

  async sdk(name: string): Promise<Sdk> {
    const { range = null, version = null, versionFrom = "unknown" } = requirementOf(this.source.package, name) ?? {};
    if (version || range === null || this.clients.offline) return { name, version, versionFrom, range };
    const newest = await (await this.clients.pypi()).newestInRange(name, range).catch(() => null);
    return { name, version: newest, versionFrom: newest ? "range" : "unknown", range };
  }

  likelySdks(): string[] {
    return ["mcp", "fastmcp"].filter((name) => this.rangeOf(name) !== null);
  }

  rangeOf(name: string): string | null {
    return requirementOf(this.source.package, name)?.range ?? null;
  }

  #installed(name: string): Omit<Obtained, "name" | "prefix"> | null {
    const installed = installedFor({ ...this.source, root: this.source.package.root, label: name }).get(name);
    const files = installed ? recordedFiles(installed) : [];
    // An editable install records only a pointer to its folder.
    if (!installed || !files.some((file) => file.endsWith(".py") && !file.startsWith("__editable__"))) return null;
    return { version: installed.version, root: installed.folder, files, skipped: [] };
  }

  async #fetched(name: string): Promise<Omit<Obtained, "name" | "prefix">> {
    const requirement = requirementOf(this.source.package, name);
    if (!requirement) throw new TargetError("The project does not declare it, so it was not fetched.");
    const { range, version } = requirement;
    if (range === null) throw new TargetError("It is not asked of an index. Install it, then review the folder.");
    const fetched = await (await this.clients.pypi()).fetchPackage(name, version ? `==${version}` : range);
    const { files, skipped } = listFiles(fetched.root, name);
    return { ...fetched, files, skipped: [...fetched.skipped, ...skipped] };
  }
}

/** The files that a distribution's RECORD names, as far as they are really in its `site-packages`. */
function recordedFiles({ folder, info }: InstalledDistribution): string[] {
  const lines = (readSavedText(folder, `${info}/RECORD`) ?? "").split("\n", SOURCE_LIMITS.entries);
  const files = lines.map((line) => path.posix.normalize(/^"(.*?)",|^([^,]*)/.exec(line)?.slice(1).join("") ?? ""));
  return [...new Set(files)].sort().filter((file) => {
    const real = /^(\.\.|\/)|\.pyc$/.test(file) ? null : realPathOrNull(path.join(folder, file));
    const stats = real && isInside(folder, real) ? statOrNull(real) : null;
    return stats?.isFile() && stats.size <= SOURCE_LIMITS.fileBytes;
  });
}
