import os from "node:os";
import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { requirementOf } from "../../model/package.ts";
import type { Sdk } from "../../model/review.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { isInside, readSavedText, realPathOrNull, statOrNull } from "../../util/disk.ts";
import type { Clients, FetchedPackage } from "../clients.ts";
import { checksumIn, parseGoMod, replacementOf } from "../go/go-mod.ts";
import { escaped, isImportPath, isModuleVersion, modulesAbove } from "../go/module-path.ts";
import { listFiles } from "../listing.ts";
import type { Source } from "../source.ts";
import type { Finder, Obtained } from "./finder.ts";

export class GoFinder implements Finder {
  constructor(
    private readonly source: Source,
    private readonly clients: Clients,
  ) {}

  /** `wanted` is a module, or a package in one. */
  async obtain(wanted: string): Promise<Obtained> {
    const name = isImportPath(wanted) ? modulesAbove(wanted).find((it) => this.rangeOf(it)) : undefined;
    const required = name && this.rangeOf(name);
    if (!name || !required) throw new TargetError("No go.mod requires it, so it was not fetched.");
    const found = this.#vendored(name, required) ?? (await this.#fetched(name, required));
    const { files, skipped } = listFiles(found.root, name);
    const { root, version, notes } = found;
    return { name, version, root, files, prefix: `vendor/${name}`, notes, skipped: [...found.skipped, ...skipped] };
  }

  async sdk(name: string): Promise<Sdk> {
    const { range = null, version = null, versionFrom = "unknown" } = requirementOf(this.source.package, name) ?? {};
    return { name, version, versionFrom, range };
  }

  likelySdks(): string[] {
    return [];
  }

  rangeOf(name: string): string | null {
    return requirementOf(this.source.package, name)?.range ?? null;
  }

  #vendored(module: string, version: string): FetchedPackage | null {
    const vendor = path.join(this.source.package.root, "vendor");
    const root = statOrNull(path.join(vendor, "modules.txt")) && realPathOrNull(path.join(vendor, module));
    return root && isInside(vendor, root) ? { root, version, skipped: [] } : null;
  }

  async #fetched(required: string, requiredVersion: string): Promise<FetchedPackage> {
    const { root } = this.source.package;
    const replacement = replacementOf(parseGoMod(readSavedText(root, "go.mod") ?? ""), required);
    const { path: module, version } = replacement ?? { path: required, version: requiredVersion };
    if (!version || !isImportPath(module) || !isModuleVersion(version)) {
      throw new TargetError(
        "go.mod takes it from outside the repository, or at no valid version. Review it by itself.",
      );
    }
    const downloaded = await inGoCache(module, version);
    if (downloaded) return { root: downloaded, version, skipped: [] };
    const checksum = checksumIn(readSavedText(root, "go.sum", SOURCE_LIMITS.fileBytes) ?? "", module, version);
    const fetched = await (await this.clients.go()).fetchModule({ path: module, wanted: version, checksum });
    if (fetched.module !== module) throw new TargetError("The proxy has no such module. Check go.mod.");
    return fetched;
  }
}

/** Where the user's go has unpacked it already. */
async function inGoCache(module: string, version: string): Promise<string | null> {
  const { GOMODCACHE, GOPATH } = (await import("../go/settings.ts")).goVariables();
  const cache =
    GOMODCACHE ?? path.join(GOPATH?.split(path.delimiter)[0] ?? path.join(os.homedir(), "go"), "pkg", "mod");
  return realPathOrNull(path.join(cache, escaped(`${module}@${version}`)));
}
