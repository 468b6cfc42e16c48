// The user's npm registries, as an install needs them. Only names and ranges are asked for, never a target's addresses.
import path from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { SOURCE_LIMITS } from "../../../model/source-limits.ts";
import { digestOf, tamperedWith } from "../../../sources/archive/store.ts";
import { cacheFolder } from "../../../sources/cache-folder.ts";
import { markUsed } from "../../../sources/eviction.ts";
import { isFresh, type Question, recall, remember } from "../../../sources/lookups.ts";
import { type Catalogue, type Release, toCatalogue } from "../../../sources/npm/catalogue.ts";
import { pickVersion } from "../../../sources/npm/pick-version.ts";
import { BRIEF_METADATA, tarballAddress } from "../../../sources/npm/registries.ts";
import { readNpmSettings, registryFor } from "../../../sources/npm/settings.ts";
import type { NpmSpec } from "../../../sources/npm/spec.ts";
import { statOrNull } from "../../../util/disk.ts";
import { at, type Fields, parseOrNull, textAt } from "../../../util/json.ts";
import { shown } from "../../../util/messages.ts";
import { writePrivate } from "../../../util/whole-file.ts";
import { InstallError, type Job } from "../types.ts";

export interface Published extends Release {
  name: string;
  version: string;
  /** The fields of its package.json that decide what is installed with it. */
  manifest: Fields;
}

interface Versions extends Catalogue {
  manifests: Record<string, Fields>;
}

const FIELDS = [
  "dependencies",
  "optionalDependencies",
  "peerDependencies",
  "peerDependenciesMeta",
  "bundleDependencies",
  "bundledDependencies",
  "engines",
  "os",
  "cpu",
  "libc",
];
const AT_ONCE = 12;

export const suitsNode = (manifest: Fields) =>
  satisfies(process.versions.node, textAt(manifest, "engines", "node") ?? "*", { includePrerelease: true });

export class Registry {
  readonly #settings = readNpmSettings();
  readonly #job: Job;
  readonly #versions = new Map<string, Promise<Versions>>();
  readonly #waiting: (() => void)[] = [];
  #running = 0;

  constructor(job: Job) {
    this.#job = job;
  }

  /** What npm would install. A version that this Node can run comes before a newer one that it cannot. */
  async pick({ name, wanted }: NpmSpec): Promise<Published> {
    const choose = (known: Versions) => {
      const suited = Object.keys(known.releases).filter((version) => suitsNode(known.manifests[version] ?? {}));
      const version = pickVersion(known, wanted, suited) ?? pickVersion(known, wanted);
      const release = version && known.releases[version];
      return version && release ? { ...release, name, version, manifest: known.manifests[version] ?? {} } : null;
    };
    const { offline } = this.#job.clients;
    const saved = this.#versions.has(name) ? null : (recall(this.#question(name)) as Versions | null);
    const recalled = saved && (offline || isFresh(saved)) ? choose(saved) : null;
    if (recalled) return recalled;
    if (offline) throw notCached(`${name}@${wanted}`);
    if (!this.#versions.has(name)) this.#versions.set(name, this.#fetchVersions(name));
    const picked = choose(await (this.#versions.get(name) as Promise<Versions>));
    if (picked) return picked;
    throw new InstallError(`The dependency ${name} has no version that matches ${wanted}. Tell the package's author.`);
  }

  /** The file in the cache, checked against the registry's hash. */
  async archive({ name, version, tarball, digest }: Published): Promise<string> {
    const label = `${name}@${version}`;
    const url = tarballAddress(tarball, registryFor(name, this.#settings));
    if (!url || !digest || digest.hex.length < 40) {
      throw new InstallError(`The registry gives no address or hash for ${label}. Tell the registry's owner.`);
    }
    const file = path.join(cacheFolder(), "archives", `${digest.algorithm}-${digest.hex.slice(0, 40)}`);
    markUsed(file);
    if (statOrNull(file)) return file;
    if (this.#job.clients.offline) throw notCached(label);
    const bytes = await this.#download(name, { url, label, accept: "*/*", mostBytes: SOURCE_LIMITS.archiveBytes });
    if (digestOf(bytes, digest.algorithm).hex !== digest.hex) throw tamperedWith(label, digest.algorithm);
    writePrivate(file, bytes);
    return file;
  }

  #question(name: string): Question {
    const { host, pathname } = registryFor(name, this.#settings);
    return ["versions", name, host + pathname];
  }

  async #fetchVersions(name: string): Promise<Versions> {
    const registry = registryFor(name, this.#settings);
    const url = new URL(name.replace("/", "%2f"), registry);
    const request = { url, label: name, accept: BRIEF_METADATA, mostBytes: SOURCE_LIMITS.metadataBytes };
    const answer = parseOrNull((await this.#download(name, request)).toString());
    const catalogue = toCatalogue(answer);
    if (!catalogue) {
      throw new InstallError(`${registry.host} did not answer as an npm registry does. Check npm config get registry.`);
    }
    const manifestOf = (version: string) =>
      Object.fromEntries(FIELDS.map((field) => [field, at(answer, "versions", version, field)]));
    const manifests = Object.fromEntries(Object.keys(catalogue.releases).map((it) => [it, manifestOf(it)]));
    remember(this.#question(name), { ...catalogue, manifests });
    return { ...catalogue, manifests };
  }

  async #download(name: string, request: { url: URL; label: string; accept: string; mostBytes: number }) {
    if (this.#running++ >= AT_ONCE) await new Promise<void>((resume) => this.#waiting.push(resume));
    try {
      const { askRegistry } = await import("../../../sources/npm/request.ts");
      const registry = registryFor(name, this.#settings);
      return await askRegistry({ ...request, registry, settings: this.#settings, signal: this.#job.signal });
    } finally {
      this.#running--;
      this.#waiting.shift()?.();
    }
  }
}

const notCached = (label: string) =>
  new InstallError(`The dependency ${shown(label)} is not in the cache. Run once without --offline.`);
