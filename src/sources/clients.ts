import { NpmClient } from "./npm/client.ts";

export interface ClientOptions {
  offline: boolean;
  /** The address of a Python package index, in place of the user's settings. */
  pypiIndex?: string | undefined;
  /** Go module proxies, written as for GOPROXY, in place of the user's settings. */
  goProxy?: string | undefined;
  onProgress(step: string): void;
}

/** All that can make a request. */
export interface Clients {
  npm: NpmClient;
}

/** For one run. `close` drops the requests that nobody waits for any more, so that the process can end. */
export function openClients(options: ClientOptions): { clients: Clients; close(): void } {
  const npm = new NpmClient(options);
  return { clients: { npm }, close: () => npm.close() };
}
