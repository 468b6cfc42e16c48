// Servers on loopback, for the length of a test file.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http, { type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import {
  StreamableHTTPServerTransport,
  type StreamableHTTPServerTransportOptions,
} from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { afterwards } from "./support.ts";

/** Returns its URL. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = http.createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterwards(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}

/** Streamable HTTP with sessions. */
export function withSessions(
  connect: (transport: StreamableHTTPServerTransport) => Promise<void>,
  options: Partial<StreamableHTTPServerTransportOptions> = {},
): RequestListener {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  return async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      const id = randomUUID();
      transport = new StreamableHTTPServerTransport({ ...options, sessionIdGenerator: () => id });
      sessions.set(id, transport);
      await connect(transport);
    }
    await transport.handleRequest(request, response);
  };
}
