// Where a server that listens in the sandbox may speak MCP, and how it is reached there.
import type { Running, Sandbox } from "../sandbox/types.ts";
import type { Endpoint } from "./client/endpoint.ts";
import type { StdioWire } from "./client/stdio.ts";

const USUAL_PATHS = ["/mcp", "/sse", "/", "/api/mcp", "/mcp/sse", "/stream"];

/** Those that the server has printed, and then the usual ones. */
export function addressesAt(port: number, running: Running, { stray }: StdioWire): string[] {
  const said = [running.lastWords(), stray?.first, stray?.last].join("\n");
  const printed = [...said.matchAll(new RegExp(`:${port}(/[\\w/-]{1,80})`, "g"))].flatMap(([, found]) => found ?? []);
  return [...new Set([...printed.slice(0, 4), ...USUAL_PATHS])].map((path) => `http://localhost:${port}${path}`);
}

/** An address on the sandbox's own loopback. No socket of this machine is opened for it. */
export function endpointIn(box: Sandbox, address: string, headers: Record<string, string> = {}): Endpoint {
  const url = new URL(address);
  return {
    url,
    headers,
    connection: {
      createConnection(_options, made) {
        box.connect(Number(url.port || 80)).then(
          (socket) => made(null, socket),
          (error) => made(error, undefined as never),
        );
        return undefined;
      },
    },
  };
}
