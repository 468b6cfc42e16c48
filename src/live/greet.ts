// Finds out how a command in the sandbox speaks MCP: on its standard streams, or on a port that it opens.
import { setTimeout as sleep } from "node:timers/promises";
import type { Running, Sandbox } from "../sandbox/types.ts";
import { Client, type Identity } from "./client/client.ts";
import { type Connected, connectHttp } from "./client/connect-http.ts";
import type { StdioWire } from "./client/stdio.ts";
import { WireError } from "./client/wire.ts";
import { addressesAt, endpointIn } from "./ports.ts";

/** A server on stdio may open a port for something else, and gets this long to answer before the port is tried. */
const LOOK_EVERY_MS = 250;
const PATH_MS = 3_000;
const MOST_PORTS = 4;

export interface Approach {
  identity: Identity;
  timeMs: number;
  /** Each is tried as a bearer token, where a listener asks for one. */
  tokens: string[];
}

/** Rejects with a `WireError`. */
export async function greet(box: Sandbox, running: Running, wire: StdioWire, approach: Approach): Promise<Connected> {
  const client = new Client(wire, approach.identity);
  const known = new Set(box.listeners().map(({ port }) => port));
  const settled = new AbortController();
  const refusals: string[] = [];

  async function overHttp(): Promise<Connected> {
    const seen = new Set<number>();
    for (;;) {
      await sleep(LOOK_EVERY_MS, null, { signal: settled.signal });
      const ports = box.listeners().flatMap(({ port }) => (known.has(port) ? [] : port));
      for (const port of ports.filter((it) => seen.has(it) && refusals.length < MOST_PORTS)) {
        known.add(port);
        const found = await tryPort(box, addressesAt(port, running, wire), approach, settled.signal);
        if (typeof found !== "string") return found;
        refusals.push(`on port ${port} it ${found}`);
      }
      for (const port of ports) seen.add(port);
    }
  }

  const overStdio = client.connect(approach.timeMs).then((greeting) => ({ client, greeting }));
  try {
    return await Promise.race([overStdio, overHttp()]);
  } catch (error) {
    if (!(error instanceof WireError) || refusals.length === 0) throw error;
    throw new WireError(`${error.message}, and ${refusals.join(", and ")}`);
  } finally {
    settled.abort();
  }
}

/** A string says how it refused. */
async function tryPort(box: Sandbox, addresses: string[], approach: Approach, signal: AbortSignal) {
  let why = "speaks no MCP";
  for (const address of addresses) {
    for (const token of [null, ...approach.tokens]) {
      if (signal.aborted) return why;
      const headers: Record<string, string> = token === null ? {} : { authorization: `Bearer ${token}` };
      const result = await connectHttp(endpointIn(box, address, headers), PATH_MS, approach.identity).catch(
        (error: WireError) => error,
      );
      if (!(result instanceof Error)) return result;
      if (result.status !== 401 && result.status !== 403) break;
      why = "wants a credential that mcpassay cannot make up";
    }
  }
  return why;
}
