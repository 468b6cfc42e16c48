import type { Location } from "../model/evidence.ts";
import type { Review } from "../model/review.ts";

/** People do not write lines this long. */
const MINIFIED_COLUMN = 200;

export type PlaceWords = (location: Location) => string;

/** Writes `file:line`, and adds the column in files that are minified, where a line says too little. */
export function placesOf({ findings, server }: Review): PlaceWords {
  const known = [
    ...findings.flatMap((finding) => [finding.location, ...finding.trace]),
    ...[...server.tools, ...server.transports, ...server.environment].map((item) => item.location),
  ];
  const minified = new Set(known.filter(({ column }) => column > MINIFIED_COLUMN).map(({ file }) => file));
  return ({ file, line, column }) => {
    return minified.has(file) || column > MINIFIED_COLUMN ? `${file}:${line}:${column}` : `${file}:${line}`;
  };
}
