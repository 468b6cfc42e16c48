import type { Analysis, AnalysisRequest } from "../model/analysis.ts";
import { Child } from "./child.ts";
import type { SpawnOptions } from "./spawn.ts";

export interface AnalyserOptions extends SpawnOptions {
  timeLimitMs?: number;
  /** For a long run: a child that holds more after an analysis, or has failed one, is replaced. */
  replaceAboveBytes?: number;
  onProgress?(step: string): void;
}

/** `unparseable` is the request's list, with the files that crashed the parser this time. */
export type Outcome = ({ analysis: Analysis } | { failure: string }) & { unparseable: string[] };

/** A last resort: the engine's own budgets count steps, and end an analysis long before. */
const TIME_LIMIT_MS = 5 * 60 * 1000;
const MOST_PARSER_CRASHES = 5;

/** Analyses packages, one at a time, in a child process that is started at once and replaced when it dies. */
export class Analyser {
  readonly #options: AnalyserOptions;
  #child: Child;

  constructor(options: AnalyserOptions = {}) {
    this.#options = options;
    this.#child = new Child(options);
  }

  async analyse(request: AnalysisRequest): Promise<Outcome> {
    const { timeLimitMs = TIME_LIMIT_MS, replaceAboveBytes, onProgress = () => {} } = this.#options;
    const unparseable = [...request.unparseable];
    for (;;) {
      if (!this.#child.alive) this.#child = new Child(this.#options);
      const attempt = await this.#child.analyse({ ...request, unparseable }, timeLimitMs, onProgress);
      if (replaceAboveBytes && ("failure" in attempt || attempt.residentBytes > replaceAboveBytes)) {
        await this.#child.close(true);
      }
      if ("analysis" in attempt) return { analysis: attempt.analysis, unparseable };
      const { failure, parsing } = attempt;
      if (parsing === null || unparseable.includes(parsing)) return { failure, unparseable };
      unparseable.push(parsing);
      if (unparseable.length > MOST_PARSER_CRASHES) {
        return { failure: `the parser crashed on more than ${MOST_PARSER_CRASHES} files`, unparseable };
      }
    }
  }

  close(): Promise<void> {
    return this.#child.close();
  }
}
