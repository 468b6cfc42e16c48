import { TargetError } from "../../model/errors.ts";
import { SOURCE_LIMITS } from "../../model/source-limits.ts";
import { parseOrNull } from "../../util/json.ts";
import { shown } from "../../util/messages.ts";
import { findStored } from "../archive/stored.ts";
import type { ClientOptions, FetchedPackage } from "../clients.ts";
import { isFresh } from "../lookups.ts";
import { briefly } from "../net/patience.ts";
import { type Catalogue, type Release, readCatalogue, saveCatalogue, toCatalogue } from "./catalogue.ts";
import type { RegistryRequest } from "./request.ts";
import { readNpmSettings, registryFor } from "./settings.ts";
import { isExactVersion, type NpmSpec } from "./spec.ts";

export const BRIEF_METADATA = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";

/** Resolves and fetches packages through the cache. */
export class Registries {
  readonly #settings = readNpmSettings();
  readonly #options: ClientOptions;
  readonly #closed: AbortSignal;
  readonly #quickLookups = new Map<string, Promise<Catalogue>>();

  constructor(options: ClientOptions, closed: AbortSignal) {
    this.#options = options;
    this.#closed = closed;
  }

  /** Throws `TargetError`. Offline, a range means the newest cached version in it. */
  async fetchPackage(spec: NpmSpec): Promise<FetchedPackage> {
    const { name, wanted } = spec;
    const known = readCatalogue(registryFor(name, this.#settings), name);
    // A published version never changes, so there is nothing to ask.
    const pinned = known && isExactVersion(wanted) ? findUnpacked(known, wanted) : null;
    if (pinned) return pinned;
    if (this.#options.offline) return findOffline(known, spec);

    this.#options.onProgress(`Looking up ${name}`);
    const catalogue = await this.#fetchCatalogue(name, this.#closed);
    const version = (await import("./pick-version.ts")).pickVersion(catalogue, wanted);
    const release = version === null ? undefined : catalogue.releases[version];
    if (version === null || !release) {
      const { latest } = catalogue.tags;
      const hint = latest ? `The latest is ${shown(latest, 60)}.` : "It may have been unpublished.";
      throw new TargetError(`${name} has no version that matches ${wanted}. ${hint}`);
    }
    return findUnpacked(catalogue, version) ?? this.#fetchRelease(name, version, release);
  }

  /** The version that npm would install today. Throws where the registry does not say so quickly. */
  async newestInRange({ name, wanted }: NpmSpec): Promise<string | null> {
    const lookup = this.#quickLookups.get(name) ?? this.#recentCatalogue(name);
    this.#quickLookups.set(name, lookup);
    const catalogue = await lookup;
    return (await import("./pick-version.ts")).pickVersion(catalogue, wanted);
  }

  async #recentCatalogue(name: string): Promise<Catalogue> {
    const known = readCatalogue(registryFor(name, this.#settings), name);
    return known && isFresh(known) ? known : briefly(this.#closed, (signal) => this.#fetchCatalogue(name, signal));
  }

  async #fetchCatalogue(name: string, signal: AbortSignal): Promise<Catalogue> {
    const registry = registryFor(name, this.#settings);
    const url = new URL(name.replace("/", "%2f"), registry);
    const request = { url, registry, label: name, accept: BRIEF_METADATA, signal };
    const body = await this.#download({ ...request, mostBytes: SOURCE_LIMITS.metadataBytes });
    const catalogue = toCatalogue(parseOrNull(body.toString()));
    if (!catalogue) {
      throw new TargetError(`${registry.host} did not answer as an npm registry does. Check npm config get registry.`);
    }
    saveCatalogue(registry, name, catalogue);
    return catalogue;
  }

  async #fetchRelease(name: string, version: string, { tarball, digest }: Release): Promise<FetchedPackage> {
    const label = `${name}@${version}`;
    const registry = registryFor(name, this.#settings);
    const url = tarballAddress(tarball, registry);
    if (!url || !digest) {
      const missing = url ? "integrity hash" : "download address";
      throw new TargetError(
        `The registry gives no ${missing} for ${label}. Get it with npm pack, and review that file.`,
      );
    }
    this.#options.onProgress(`Downloading ${label}`);
    const request = { url, registry, label, accept: "*/*", signal: this.#closed };
    const [archive, { storeArchive }] = await Promise.all([
      this.#download({ ...request, mostBytes: SOURCE_LIMITS.archiveBytes }),
      import("../archive/store.ts"),
    ]);
    return { ...(await storeArchive(archive, label, digest)), version };
  }

  async #download(request: Omit<RegistryRequest, "settings">): Promise<Buffer> {
    return (await import("./request.ts")).askRegistry({ ...request, settings: this.#settings });
  }
}

function findUnpacked(catalogue: Catalogue, version: string): FetchedPackage | null {
  const digest = catalogue.releases[version]?.digest;
  const stored = digest && findStored(digest);
  return stored ? { ...stored, version } : null;
}

async function findOffline(known: Catalogue | null, { name, wanted }: NpmSpec): Promise<FetchedPackage> {
  const { pickVersion, newestFirst } = await import("./pick-version.ts");
  const cached = known ? Object.keys(known.releases).filter((version) => findUnpacked(known, version)) : [];
  const version = known && pickVersion(known, wanted, cached);
  const found = known && version && findUnpacked(known, version);
  if (found) return found;
  const others = cached.length > 0 ? `, or name a cached version: ${newestFirst(cached).slice(0, 5).join(", ")}` : "";
  throw new TargetError(`${name}@${wanted} is not in the cache. Run once without --offline${others}.`);
}

/** Mirrors pass on the public registry's addresses; like npm, ask the mirror for those. */
export function tarballAddress(tarball: string | null, registry: URL): URL | null {
  if (!tarball || !/^https?:/i.test(tarball) || !URL.canParse(tarball)) return null;
  const url = new URL(tarball);
  if (url.host === "registry.npmjs.org") return new URL(`.${url.pathname}`, registry);
  if (url.origin === registry.origin) Object.assign(url, { username: registry.username, password: registry.password });
  return url;
}
