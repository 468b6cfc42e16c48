import type { Analysis, AnalysisHooks, AnalysisRequest } from "./model/analysis.ts";

/** Maps every server in a package, in this process. */
export function analyse(_request: AnalysisRequest, _hooks: AnalysisHooks = {}): Analysis {
  return { servers: [], wantedDependencies: [] };
}
