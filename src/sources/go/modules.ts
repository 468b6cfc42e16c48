import path from "node:path";
import { TargetError } from "../../model/errors.ts";
import { statOrNull } from "../../util/disk.ts";
import { textAt } from "../../util/json.ts";
import { type ArchiveDigest, findStored } from "../archive/stored.ts";
import type { ClientOptions, FetchedPackage } from "../clients.ts";
import { type Question, recall, remember } from "../lookups.ts";
import { withoutCredentials } from "../net/get.ts";
import { isMissing, RequestError } from "../net/request-error.ts";
import { isModuleVersion, modulesAbove } from "./module-path.ts";
import { ProxiedModule } from "./proxy.ts";
import { type GoSettings, matchesModule, readGoSettings } from "./settings.ts";

export interface GoSpec {
  /** Of a module, or of a package in one. */
  path: string;
  wanted: string;
  /** What a go.sum says that the module hashes to. */
  checksum?: string | null;
}

export interface FetchedModule extends FetchedPackage {
  module: string;
}

interface Resolved {
  module: string;
  version: string;
  digest: ArchiveDigest;
  checksum: string;
  /** Something other than the zip itself vouched for the checksum. */
  verified: boolean;
}

/** Resolves and fetches Go modules through the cache. */
export class Modules {
  readonly #options: ClientOptions;
  readonly #closed: AbortSignal;
  #read: Promise<GoSettings> | undefined;

  constructor(options: ClientOptions, closed: AbortSignal) {
    this.#options = options;
    this.#closed = closed;
  }

  /** Throws `TargetError`. Offline, `latest` or a branch means what it did at the last lookup. */
  async fetchModule(spec: GoSpec): Promise<FetchedModule> {
    const { offline, onProgress } = this.#options;
    const label = `${spec.path}@${spec.wanted}`;
    const settings = await this.settings();
    const cached = offline || isModuleVersion(spec.wanted) ? findUnpacked(settings, spec) : null;
    if (cached) return cached;
    if (offline) throw new TargetError(`${label} is not in the cache. Run once without --offline.`);
    if (matchesModule(settings.noProxy, spec.path))
      throw notFromProxy(spec, "GOPRIVATE or GONOPROXY keeps it from every proxy");

    onProgress(`Looking up ${spec.path}`);
    let failure: TargetError | undefined;
    for (const { place, fallsBackOnError } of settings.proxies) {
      if (place === "off")
        throw failure ?? new TargetError(`GOPROXY is off. Give a proxy for ${label} with --go-proxy.`);
      if (place === "direct") throw notFromProxy(spec, failure?.message.replace(/\. .*/, "") ?? "GOPROXY is direct");
      try {
        return await this.#fetchFrom(place, spec, settings);
      } catch (error) {
        if (!(error instanceof RequestError) || !(error.isMissing || fallsBackOnError)) throw error;
        if (!failure || !error.isMissing) failure = error;
      }
    }
    throw failure;
  }

  settings(): Promise<GoSettings> {
    this.#read ??= readGoSettings(this.#options.goProxy, this.#closed);
    return this.#read;
  }

  /** The module with the longest path that holds the package. */
  async #fetchFrom(base: URL, spec: GoSpec, settings: GoSettings): Promise<FetchedModule> {
    let refusal: unknown;
    for (const module of modulesAbove(spec.path)) {
      try {
        const proxied = new ProxiedModule(base, module, `${spec.path}@${spec.wanted}`, this.#closed);
        const version = await proxied.resolve(spec.wanted);
        const exact = { ...spec, path: module, wanted: version };
        const found = findUnpacked(settings, exact) ?? (await this.#download(proxied, exact, settings));
        if (!statOrNull(path.join(found.root, spec.path.slice(module.length)))?.isDirectory()) {
          throw new TargetError(`${module}@${version} has no package ${spec.path}. Check the path.`);
        }
        const resolved = recall(questionOf(settings, exact));
        for (const wanted of [spec.wanted, version]) remember(questionOf(settings, { ...spec, wanted }), resolved);
        return found;
      } catch (error) {
        // Once a longer path is known to be missing, how a proxy takes a mere host name is of no interest.
        if (!isMissing(error) && !(refusal && error instanceof RequestError && !module.includes("/"))) throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  }

  async #download(proxied: ProxiedModule, spec: GoSpec, settings: GoSettings): Promise<FetchedModule> {
    const { path: module, wanted: version } = spec;
    const label = `${module}@${version}`;
    this.#options.onProgress(`Downloading ${label}`);
    const { digestOf, storeArchive, tamperedWith } = await import("../archive/store.ts");
    const { checksumOf, publishedChecksum } = await import("./checksum.ts");
    const zip = await proxied.zip(version);
    const database = matchesModule(settings.noChecksums, module) ? null : settings.checksums;
    const expected = spec.checksum ?? (database && (await publishedChecksum(database, proxied, version, this.#closed)));
    const checksum = await checksumOf(zip, label);
    if (expected && expected !== checksum) throw tamperedWith(label, spec.checksum ? "go.sum" : "checksum database");
    const stored = await storeArchive(zip, label);
    // A project's own go.sum does not vouch for the module in another project's review.
    const resolved = {
      module,
      version,
      digest: digestOf(zip),
      checksum,
      verified: Boolean(expected && !spec.checksum),
    };
    remember(questionOf(settings, spec), resolved);
    return { ...stored, module, version, notes: notesOn(resolved, spec) };
  }
}

function questionOf({ proxies }: GoSettings, spec: GoSpec): Question {
  const places = proxies.map(({ place }) => (typeof place === "string" ? place : withoutCredentials(place).href));
  return ["go", spec.path, spec.wanted, ...places];
}

function findUnpacked(settings: GoSettings, spec: GoSpec): FetchedModule | null {
  const saved = recall(questionOf(settings, spec));
  if (!textAt(saved, "digest", "hex")) return null;
  const resolved = saved as Resolved;
  const stored = !spec.checksum || spec.checksum === resolved.checksum ? findStored(resolved.digest) : null;
  return stored && { ...stored, module: resolved.module, version: resolved.version, notes: notesOn(resolved, spec) };
}

function notesOn({ module, version, verified }: Resolved, spec: GoSpec) {
  const why = "no checksum database was set for it, or answered";
  return verified || spec.checksum ? [] : [{ what: `the integrity of ${module}@${version}`, why }];
}

/** Fetching directly would mean asking whatever host the path names where its repository is. */
function notFromProxy({ path: importPath, wanted }: GoSpec, reason: string): TargetError {
  const repository = `git+https://${importPath.split("/").slice(0, 3).join("/")}${wanted === "latest" ? "" : `#${wanted}`}`;
  return new TargetError(
    `${reason}. Check the path, give a proxy with --go-proxy, or name the repository: ${repository}`,
  );
}
