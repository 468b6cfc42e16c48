import { handlersOf } from "../checks/check.ts";
import type { Location } from "../model/evidence.ts";
import type { Handler, ServerMap } from "../model/server-map.ts";
import type { SemgrepResult } from "./output.ts";

export const byPlace = (a: Location, b: Location) => a.line - b.line || a.column - b.column;

export function isBetween(place: Location, from: Location, to: Location): boolean {
  return place.file === from.file && byPlace(from, place) <= 0 && byPlace(place, to) < 0;
}

/** `reachable` is null where it cannot be told, since code that was not followed may lead anywhere. */
export function reachOf(
  { start, end }: SemgrepResult,
  server: ServerMap,
): { tools: string[]; reachable: boolean | null } {
  const handlers = handlersOf(server);
  const actsThere = ({ effects }: Handler) => effects.some(({ location }) => isBetween(location, start, end));
  const runsThrough = ({ ran = [] }: Handler) => ran.some(({ from, to }) => isBetween(start, from, to));
  // One function often serves every tool, so an effect at the very place says better which of them gets there.
  const reaching = handlers.filter(handlers.some(actsThere) ? actsThere : runsThrough);
  if (reaching.length > 0) return { tools: [...new Set(reaching.map(({ name }) => name))], reachable: true };
  const wasFollowed = ({ ran, gaps }: Handler) => ran !== undefined && gaps.every(({ kind }) => kind === "dependency");
  const isWhole = handlers.length > 0 && server.blindSpots.length === 0 && handlers.every(wasFollowed);
  return { tools: [], reachable: isWhole ? false : null };
}
