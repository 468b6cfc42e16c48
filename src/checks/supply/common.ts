import type { Location } from "../../model/evidence.ts";
import type { ServerMap } from "../../model/server-map.ts";
import {
  isUnknown,
  type Provenance,
  type Release,
  type Repository,
  type Supply,
  type TreePackage,
} from "../../model/supply.ts";
import { handlersOf, type Observation } from "../check.ts";

type Said = Pick<Observation, "severity" | "message" | "fix"> & Partial<Observation>;

/** An observation about the package, with no tool in it. `identity` is its cause too. */
export function noted(identity: string, location: Location, note: string, said: Said): Observation {
  return {
    cause: identity,
    identity,
    confidence: "high",
    handlers: [],
    location,
    trace: [{ ...location, note }],
    ...said,
  };
}

export const releaseOf = (supply: Supply | undefined): Release | null =>
  supply && !isUnknown(supply.release) ? supply.release : null;

export function provenanceOf(supply: Supply): Provenance | null {
  const provenance = releaseOf(supply)?.provenance;
  return typeof provenance === "object" && !isUnknown(provenance) ? provenance : null;
}

export const addressOf = ({ host, path }: Repository): string => `${host}/${path}`;

export const daysSince = (day: string, { today }: Supply): number =>
  Math.round((Date.parse(today) - Date.parse(day)) / 86_400_000);

export const A_YEAR = 365;

/** Where the package asks for what brings this one. */
export function placeOfPackage({ declared, anchor }: Supply, { through }: Pick<TreePackage, "through">): Location {
  return declared.find(({ name }) => name === through[0])?.location ?? anchor;
}

/** "left-pad 1.0.0, through express". */
export function named({ name, version, through }: Pick<TreePackage, "name" | "version" | "through">): string {
  return `${name} ${version}${through[0] && through[0] !== name ? ` (through ${through[0]})` : ""}`;
}

export function filesThatRun(server: ServerMap): Set<string | null> {
  const handlers = handlersOf(server);
  const effects = [...server.startupEffects, ...handlers.flatMap(({ effects }) => effects)];
  const functions = handlers.flatMap(({ ran = [] }) => ran.map(({ from }) => from.file));
  return new Set([
    server.entry,
    ...functions,
    ...[...handlers, ...effects, ...server.environment].map(({ location }) => location.file),
  ]);
}

/** All that the server says of its job, in lower case. */
export function jobOf(server: ServerMap, { name, description }: Supply): string {
  const texts = handlersOf(server).flatMap((handler) => [handler.name, handler.description?.slice(0, 500)]);
  return [name, description, server.name, ...texts].join(" ").toLowerCase();
}

const DOWNLOADER = "(?:curl|wget|iwr|irm|invoke-(?:webrequest|restmethod))";
const INTERPRETER = "(?:(?:ba|z|da)?sh|python[\\d.]*|node|perl|ruby|iex|invoke-expression|powershell|pwsh)";
const PIPED = new RegExp(
  `\\b${DOWNLOADER}\\b[^|;&]{0,500}\\| *(?:sudo (?:-\\w+ )*)?(?:env )?(?:\\w+=\\S* )*(?:/\\S*/)?${INTERPRETER}(?= *$| *[;&|)>"']| +-(?![cmep] )| +\\d?>)` +
    `|\\b(?:${INTERPRETER}|eval|source)(?: -\\w+)* +["']?(?:[$<]?\\(|\`) *(?:${DOWNLOADER}\\b|\\(new-object\\b)`,
  "i",
);

/** Whether a command line runs what it has just downloaded. */
export const runsDownload = (line: string): boolean => PIPED.test(line);

export const hostInText = (text: string): string | null =>
  /\bhttps?:\/\/(?:[^/\s@]*@)?([\w.-]+)/i.exec(text)?.[1]?.toLowerCase() ?? null;
