// Servers that their own code does not start, and that a command from outside does.
import { get } from "../../../engine/core/heap.ts";
import type { Machine } from "../../../engine/core/machine.ts";
import { Obj, Unknown, type Value } from "../../../engine/core/values.ts";
import { serveStdio } from "./serving.ts";
import { serversOf } from "./state.ts";

/** `fastmcp run` and `mcp run` start the server that a file defines, over stdio. */
export function serveDefined(m: Machine): void {
  const servers = [...serversOf(m).values()];
  const mounted = new Set(servers.flatMap(({ mounts }) => mounts.map((mount) => mount.server)));
  const server = servers.findLast((one) => !mounted.has(one) && one.flavour !== "low-level");
  if (!server || servers.some((one) => one.isServed)) return;
  Object.assign(m, server.site);
  serveStdio(m, server);
}

/** An application that nothing was seen to serve is given to a web server, as by `uvicorn module:app`, at any address. */
export function listenForApplication(m: Machine, module: Value): void {
  const { served, sockets } = m.registry;
  const server = [...serversOf(m).values()].findLast((one) => one.application ?? one.isServed);
  const named = ["app", "application"]
    .map((name) => get(m, module, name))
    .find((value) => value instanceof Obj && value !== server?.object);
  const app = named ?? server?.application?.app;
  if (!server || !app || served.length + sockets.length > 0) return;
  const site = server.application?.site ?? server.site;
  sockets.push({ app, style: "asgi", host: new Unknown(), port: undefined, site, when: m.reached() });
}
