import { TargetError } from "../../model/errors.ts";
import type { NotChecked } from "../../model/package.ts";
import type { Sdk } from "../../model/review.ts";
import { isInside } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import type { Clients } from "../clients.ts";
import { listFiles } from "../listing.ts";
import { dependencySpec, isExactVersion, isPackageName, type NpmSpec } from "../npm/spec.ts";
import { declaredDependencies, peekManifest } from "../projects/manifest.ts";
import type { Source } from "../source.ts";
import type { Finder, Obtained } from "./finder.ts";
import { findInstalled, type Installed } from "./installed.ts";
import { lockedVersion } from "./lockfiles.ts";

const LIKELY_SDKS = ["@modelcontextprotocol/sdk", "@modelcontextprotocol/server", "fastmcp"];

/** A package whose manifest may declare a dependency: the one under review, or one mounted into it. */
interface Dependent {
  name: string | null;
  root: string;
  ceiling: string | null;
  declared: Map<string, string>;
}

export class NpmFinder implements Finder {
  readonly #source: Source;
  readonly #clients: Clients;
  readonly #dependents: Dependent[] = [];

  constructor(source: Source, clients: Clients) {
    this.#source = source;
    this.#clients = clients;
    const declared = declaredDependencies(source.manifest, { development: true });
    this.#dependents.push({ name: source.package.name, root: source.package.root, ceiling: source.ceiling, declared });
    for (const sibling of Object.values(source.package.dependencies)) this.#addDependent(sibling.root, source.ceiling);
    if (source.projectRoot !== source.package.root) this.#addDependent(source.projectRoot, source.ceiling, true);
  }

  async obtain(name: string): Promise<Obtained> {
    const { root, version, ceiling, skipped } = await this.#locate(name);
    const listing = listFiles(root, name);
    this.#addDependent(root, ceiling);
    const prefix = `node_modules/${name}`;
    return { name, version, root, files: listing.files, prefix, skipped: [...skipped, ...listing.skipped] };
  }

  likelySdks(): string[] {
    return LIKELY_SDKS.filter((name) => this.#dependentOn(name));
  }

  rangeOf(name: string): string | null {
    return this.#dependentOn(name)?.declared.get(name) ?? null;
  }

  async sdk(name: string): Promise<Sdk> {
    const dependent = this.#dependentOn(name);
    const range = this.rangeOf(name);
    const installed = this.#installed(name, dependent)?.version;
    if (installed) return { name, version: installed, versionFrom: "installed", range };
    const locked = dependent && (await this.#locked(name, dependent));
    if (locked) return { name, version: locked, versionFrom: "lockfile", range };
    const spec = specOf(name, dependent);
    const newest = spec && (isExactVersion(spec.wanted) ? spec.wanted : await this.#newestInRange(spec));
    return { name, version: newest, versionFrom: newest ? "range" : "unknown", range };
  }

  async #newestInRange(spec: NpmSpec): Promise<string | null> {
    if (this.#clients.offline) return null;
    return this.#clients
      .npm()
      .then((npm) => npm.newestInRange(spec))
      .catch(() => null);
  }

  async #locate(name: string): Promise<Installed & { ceiling: string | null; skipped: NotChecked[] }> {
    const dependent = isPackageName(name) ? this.#dependentOn(name) : undefined;
    if (!dependent) throw new TargetError("No package.json declares it, so it was not fetched.");
    const installed = this.#installed(name, dependent);
    if (installed) return { ...installed, ceiling: dependent.ceiling, skipped: [] };
    const locked = await this.#locked(name, dependent);
    // With a lockfile, pnpm's `catalog:` needs no reading.
    const fromCatalog = locked && dependent.declared.get(name)?.startsWith("catalog:");
    const spec = fromCatalog ? { name, wanted: locked } : specOf(name, dependent);
    if (!spec) throw new TargetError("It does not come from a registry. Install it, then review the folder.");
    const fetched = await (await this.#clients.npm()).fetchPackage({ name: spec.name, wanted: locked ?? spec.wanted });
    return { ...fetched, ceiling: fetched.root };
  }

  #installed(name: string, dependent: Dependent | undefined): Installed | null {
    const { root, ceiling } = dependent ?? { root: this.#source.package.root, ceiling: this.#source.ceiling };
    const found = findInstalled(name, specOf(name, dependent)?.name ?? name, root, ceiling);
    return found && (ceiling === null || isInside(ceiling, found.root)) ? found : null;
  }

  /** A lockfile that has fallen behind its manifest is passed over, as an install would. */
  async #locked(name: string, dependent: Dependent): Promise<string | null> {
    const query = { name, declared: dependent.declared.get(name) ?? "", owner: dependent.name };
    const version = await lockedVersion(this.#source, dependent.root, query);
    const wanted = specOf(name, dependent)?.wanted;
    if (!version || !wanted || wanted === version) return version;
    return (await import("../npm/pick-version.ts")).mayMean(wanted, version) ? version : null;
  }

  #dependentOn(name: string): Dependent | undefined {
    return this.#dependents.find((dependent) => dependent.declared.has(name));
  }

  #addDependent(root: string, ceiling: string | null, development = false): void {
    const manifest = peekManifest(root) ?? {};
    const declared = declaredDependencies(manifest, { development });
    this.#dependents.push({ name: textAt(manifest, "name"), root, ceiling, declared });
  }
}

function specOf(name: string, dependent: Dependent | undefined): NpmSpec | null {
  const declared = dependent?.declared.get(name);
  return declared === undefined ? null : dependencySpec(name, declared);
}
