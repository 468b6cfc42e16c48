import { TargetError } from "../../model/errors.ts";
import type { NotChecked } from "../../model/package.ts";
import type { Sdk } from "../../model/review.ts";
import { isInside } from "../disk.ts";
import { textAt } from "../json.ts";
import { listFiles } from "../listing.ts";
import { declaredDependencies, peekManifest } from "../manifest.ts";
import { shown } from "../messages.ts";
import type { NpmClient } from "../npm/client.ts";
import { dependencySpec, isExactVersion, isPackageName, type NpmSpec } from "../npm/spec.ts";
import type { Source } from "../source.ts";
import { findInstalled, type Installed } from "./installed.ts";
import { lockedVersion } from "./lockfiles.ts";

/** Their versions are looked up while the analysis is still working out which one the server uses. */
const LIKELY_SDKS = ["@modelcontextprotocol/sdk", "@modelcontextprotocol/server", "fastmcp"];

/** A package whose manifest may declare a dependency: the one under review, or one mounted into it. */
interface Dependent {
  name: string | null;
  root: string;
  ceiling: string | null;
  declared: Map<string, string>;
}

/** Finds the dependencies of one package: in the installed tree, else by its lockfile, else by its ranges. */
export class Dependencies {
  readonly #source: Source;
  readonly #npm: NpmClient;
  readonly #dependents: Dependent[] = [];
  readonly #sdks = new Map<string, Promise<Sdk>>();

  constructor(source: Source, npm: NpmClient) {
    this.#source = source;
    this.#npm = npm;
    const declared = declaredDependencies(source.manifest, { development: true });
    this.#dependents.push({ name: source.package.name, root: source.package.root, ceiling: source.ceiling, declared });
    for (const sibling of Object.values(source.package.dependencies)) this.#addDependent(sibling.root, source.ceiling);
    if (source.projectRoot !== source.package.root) this.#addDependent(source.projectRoot, source.ceiling, true);
  }

  /** Adds a dependency to the package, or says why it cannot be had. */
  async mount(name: string): Promise<NotChecked | null> {
    const pkg = this.#source.package;
    try {
      const { root, version, ceiling, skipped } = await this.#obtain(name);
      const prefix = `node_modules/${name}`;
      const listing = listFiles(root, name);
      pkg.dependencies[name] = { version, root, files: listing.files, prefix };
      pkg.skipped.push(...[...skipped, ...listing.skipped].map((it) => ({ ...it, what: `${prefix}/${it.what}` })));
      this.#addDependent(root, ceiling);
      return null;
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      return { what: `the dependency ${shown(name)}, which may hold tools`, why: error.message };
    }
  }

  lookUpLikelySdks(): void {
    // A failure surfaces if the answer turns out to be needed.
    for (const name of LIKELY_SDKS) if (this.#dependentOn(name)) this.#sdkVersion(name).catch(() => {});
  }

  /** The server's `language` says whose name it is: npm and PyPI both have a fastmcp. */
  async sdk({ name, inlined }: { name: string; inlined: boolean }, language?: string): Promise<Sdk> {
    if (language ? /^(Python|Go)$/.test(language) : /^(pypi|go)$/.test(this.#source.package.ecosystem)) {
      const { version = null, versionFrom = "unknown", range = null } = this.#source.package.requirements?.[name] ?? {};
      return { name, version, versionFrom, range };
    }
    if (!inlined) return this.#sdkVersion(name);
    // What is installed or locked today says nothing of what was bundled.
    return { name, version: null, versionFrom: "inlined", range: this.#dependentOn(name)?.declared.get(name) ?? null };
  }

  #sdkVersion(name: string): Promise<Sdk> {
    const lookup = this.#sdks.get(name) ?? this.#lookUpSdk(name);
    this.#sdks.set(name, lookup);
    return lookup;
  }

  async #lookUpSdk(name: string): Promise<Sdk> {
    const dependent = this.#dependentOn(name);
    const range = dependent?.declared.get(name) ?? null;
    const installed = this.#installed(name, dependent)?.version;
    if (installed) return { name, version: installed, versionFrom: "installed", range };
    const locked = dependent && (await this.#locked(name, dependent));
    if (locked) return { name, version: locked, versionFrom: "lockfile", range };
    const spec = specOf(name, dependent);
    const newest = spec && (isExactVersion(spec.wanted) ? spec.wanted : await this.#npm.newestInRange(spec));
    return { name, version: newest, versionFrom: newest ? "range" : "unknown", range };
  }

  async #obtain(name: string): Promise<Installed & { ceiling: string | null; skipped: NotChecked[] }> {
    const dependent = isPackageName(name) ? this.#dependentOn(name) : undefined;
    if (!dependent) throw new TargetError("No package.json declares it, so it was not fetched.");
    const installed = this.#installed(name, dependent);
    if (installed) return { ...installed, ceiling: dependent.ceiling, skipped: [] };
    const locked = await this.#locked(name, dependent);
    // With a lockfile, pnpm's `catalog:` needs no reading.
    const fromCatalog = locked && dependent.declared.get(name)?.startsWith("catalog:");
    const spec = fromCatalog ? { name, wanted: locked } : specOf(name, dependent);
    if (!spec) throw new TargetError("It does not come from a registry. Install it, then review the folder.");
    const fetched = await this.#npm.fetchPackage({ name: spec.name, wanted: locked ?? spec.wanted });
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
