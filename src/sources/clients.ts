import type { NotChecked } from "../model/package.ts";
import type { Stored } from "./archive/stored.ts";
import type { Repositories } from "./git/repositories.ts";
import type { Modules } from "./go/modules.ts";
import type { Registries } from "./npm/registries.ts";
import type { Indexes } from "./python/indexes.ts";

export interface ClientOptions {
  offline: boolean;
  /** The address of a Python package index, in place of the user's settings. */
  pypiIndex?: string | undefined;
  /** Go module proxies, written as for GOPROXY, in place of the user's settings. */
  goProxy?: string | undefined;
  onProgress(step: string): void;
}

export interface FetchedPackage extends Stored {
  version: string;
  /** What could not be checked about the download itself. */
  notes?: NotChecked[];
}

/** All that can make a request. Each is loaded when it is first called, since most folders need none. */
export interface Clients {
  offline: boolean;
  /** Ends with the run. */
  closed: AbortSignal;
  npm(): Promise<Registries>;
  pypi(): Promise<Indexes>;
  go(): Promise<Modules>;
  git(): Promise<Repositories>;
}

/** For one run. `close` drops the requests that nobody waits for any more, so that the process can end. */
export function openClients(options: ClientOptions): { clients: Clients; close(): void } {
  const closing = new AbortController();
  const { signal } = closing;
  const clients = {
    offline: options.offline,
    closed: signal,
    npm: once(async () => new (await import("./npm/registries.ts")).Registries(options, signal)),
    pypi: once(async () => new (await import("./python/indexes.ts")).Indexes(options, signal)),
    go: once(async () => new (await import("./go/modules.ts")).Modules(options, signal)),
    git: once(async () => new (await import("./git/repositories.ts")).Repositories(options, signal)),
  };
  return { clients, close: () => closing.abort() };
}

function once<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}
