import type { Location } from "./evidence.ts";
import type { NotChecked } from "./package.ts";
import type { ScannerRun } from "./review.ts";
import type { Handler } from "./server-map.ts";

/** A sentence that a local model took for a request beyond its tool's job. */
export interface Suspect {
  text: string;
  /** Opens a sentence: "The description of add". */
  label: string;
  location: Location;
  handler: Handler | undefined;
  parameter: string | undefined;
  /** To follow "a request to". */
  asks: string;
  /** Honest texts very seldom score as high. */
  isStrong: boolean;
}

/** What `--deep` made of one server's texts. */
export interface DeepReading {
  /** The likeliest of each handler, and of the server's instructions. */
  suspects: Suspect[];
  /** How many different sentences it read. */
  sentences: number;
  notChecked: NotChecked[];
  run: ScannerRun;
}

export const DEEP_RULE = "description/model-suspicion";
export const DEEP_SCANNER = "Deep reading";

/** Whether a review with these scanners could have raised the rule. */
export function couldRaise(rule: string, scanners: ScannerRun[]): boolean {
  const isDeep = rule === DEEP_RULE;
  if (!isDeep && !rule.startsWith("semgrep/")) return true;
  return scanners.some(({ name, status }) => status === "ran" && (name === DEEP_SCANNER) === isDeep);
}
