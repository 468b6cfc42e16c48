import type { Stored } from "../archive/stored.ts";
import type { Registries } from "./registries.ts";
import type { NpmSpec } from "./spec.ts";

export interface NpmOptions {
  offline: boolean;
  onProgress(step: string): void;
}

export interface FetchedPackage extends Stored {
  version: string;
}

/** The user's npm registries for one run. It loads nothing until it is asked, since most folders never need it. */
export class NpmClient {
  readonly #options: NpmOptions;
  readonly #closed = new AbortController();
  #registries: Promise<Registries> | undefined;

  constructor(options: NpmOptions) {
    this.#options = options;
  }

  /** Throws `TargetError`. Offline, a range means the newest cached version in it. */
  async fetchPackage(spec: NpmSpec): Promise<FetchedPackage> {
    return (await this.#load()).fetchPackage(spec);
  }

  /** The version that npm would install today; null offline, or where the registry does not say so quickly. */
  async newestInRange(spec: NpmSpec): Promise<string | null> {
    if (this.#options.offline) return null;
    return this.#load()
      .then((registries) => registries.newestInRange(spec))
      .catch(() => null);
  }

  /** Drops the requests that nobody waits for any more, so that the process can end. */
  close(): void {
    this.#closed.abort();
  }

  #load(): Promise<Registries> {
    this.#registries ??= import("./registries.ts").then((it) => new it.Registries(this.#options, this.#closed.signal));
    return this.#registries;
  }
}
