import type { Launch, Package } from "./package.ts";
import type { ServerMap } from "./server-map.ts";

export interface AnalysisRequest {
  package: Package;
  launch: Launch;
  /** `package.entry` is no server: map what it does when it is run. */
  script?: boolean;
  /** Files that must not be parsed, because the parser died on them. */
  unparseable: string[];
}

export interface Analysis {
  /** One for each server in the package. Empty where there is code but no sign of a server in it. */
  servers: ServerMap[];
  /** Dependencies that seem to hold the tools, and are not mounted yet. */
  wantedDependencies: string[];
}

export interface AnalysisHooks {
  /** Called with a file's name before the parser sees it and with null after, so that a crash can be pinned on it. */
  onParse?(file: string | null): void;
  onProgress?(step: string): void;
  /** An error of the engine itself. The map already says what it cost. */
  onFault?(error: unknown): void;
}

export type FrontEnd = "js" | "python" | "go";

/** Maps every server that a package holds in one language. Each front end's `search.ts` gives one from `loadSearch()`. */
export type Search = (request: AnalysisRequest, hooks: AnalysisHooks) => Analysis;
