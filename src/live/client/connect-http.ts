import { Client, type Greeting, type Identity } from "./client.ts";
import type { Endpoint } from "./endpoint.ts";
import { sseWire, streamableWire } from "./http.ts";
import { WireError } from "./wire.ts";

export interface Connected {
  client: Client;
  greeting: Greeting;
}

/** Over Streamable HTTP, or else over the older HTTP+SSE. Rejects with a `WireError`. */
export async function connectHttp(endpoint: Endpoint, timeMs: number, identity?: Identity): Promise<Connected> {
  let first: WireError | undefined;
  for (const wire of [streamableWire, sseWire]) {
    const client = new Client(wire(endpoint), identity);
    try {
      return { client, greeting: await client.connect(timeMs) };
    } catch (error) {
      await client.close();
      if (!(error instanceof WireError)) throw error;
      if (error.status === 401 || error.status === 403) throw error;
      // Once the stream is open, its failure says more than the POST that was refused.
      first = error.status === null && !error.message.startsWith("answered") ? error : (first ?? error);
      if (![400, 404, 405].includes(error.status ?? 0)) break;
    }
  }
  throw first;
}
