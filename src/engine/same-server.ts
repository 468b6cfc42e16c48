// One package often starts the same server from several files: one for each transport, or one for each build.
import type { ServerMap, Transport } from "../model/server-map.ts";

/** Adds a server to the list, or where it is already there, only the ways in that are new. */
export function addServer(servers: ServerMap[], server: ServerMap): void {
  const alike = server.tools.length > 0 ? servers.filter((other) => doesAllOf(other, server)) : [];
  const same = alike.find((other) => placesOf(server).every((place) => placesOf(other).includes(place)));
  if (same) {
    for (const transport of server.transports) {
      if (same.transports.some((known) => isSameTransport(known, transport))) continue;
      same.transports.push({
        ...transport,
        conditional: true,
        settings: [`the entry point ${server.entry}`, ...transport.settings],
      });
    }
    return;
  }
  const isSecondBuild = alike.some(
    (other) =>
      other.name === server.name &&
      other.tools.length === server.tools.length &&
      other.transports.length >= server.transports.length,
  );
  if (!isSecondBuild) servers.push(server);
}

const placesOf = (server: ServerMap) =>
  server.tools.map(({ name, location }) => `${name} ${location.file}:${location.line}`);

function isSameTransport(left: Transport, right: Transport): boolean {
  const isSamePlace = left.location.file === right.location.file && left.location.line === right.location.line;
  return left.kind === right.kind && (left.kind === "stdio" || isSamePlace);
}

/** Whether each tool, effect and flow of `server` is one that `known` has too. */
function doesAllOf(known: ServerMap, server: ServerMap): boolean {
  const doings = ({ tools }: ServerMap) =>
    tools.flatMap(({ name, effects }) => [
      name,
      ...effects.flatMap(({ kind, flows }) => [
        `${name} ${kind}`,
        ...flows.map((flow) => `${name} ${kind} ${flow.parameter}`),
      ]),
    ]);
  const done = new Set(doings(known));
  return doings(server).every((doing) => done.has(doing));
}
