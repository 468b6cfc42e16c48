import type { Location, TraceStep } from "../model/evidence.ts";
import type { Confidence, Severity } from "../model/review.ts";
import type { Handler, ServerMap } from "../model/server-map.ts";

/** One thing that a check saw. Observations with the same cause become one finding. */
export interface Observation {
  cause: string;
  /** Further causes. Observations that share any one of them are one finding too. */
  links?: string[];
  /** The same omission at separate places. A few stay apart, as each has its own fix; many become one finding. */
  habit?: string;
  /** Names it without lines or file names, which move between versions. */
  identity: string;
  severity: Severity;
  confidence: Confidence;
  advertised?: boolean;
  handlers: Handler[];
  parameter?: string;
  /** The tool that took the argument, where another one uses it. */
  storedBy?: string;
  location: Location;
  trace: TraceStep[];
  message: string;
  fix: string;
}

export interface Check {
  id: string;
  title: string;
  /** The title where the tool says openly that it does this. */
  advertisedTitle?: string;
  /** The checklist items that its findings answer. */
  answers: string[];
  cwe: number[];
  needsNetwork?: boolean;
  run(server: ServerMap): Iterable<Observation>;
}

export function defineCheck(check: Check): Check {
  return check;
}

export function handlersOf(server: ServerMap): Handler[] {
  return [...server.tools, ...server.resources, ...server.prompts];
}

export function placeOf({ file, line, column }: Location): string {
  return `${file}:${line}:${column}`;
}
