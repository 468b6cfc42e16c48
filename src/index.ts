export type { Location, TraceStep } from "./model/evidence.ts";
export type { NotChecked } from "./model/package.ts";
export type * from "./model/review.ts";
export { FORMAT_VERSION, SEVERITIES } from "./model/review.ts";
export type { Coverage, Json } from "./model/server-map.ts";
export { VERSION } from "./model/version.ts";
export { renderJson } from "./report/json.ts";
export { renderTerminal, type TerminalOptions } from "./report/terminal.ts";
export { type ReviewOptions, review } from "./review.ts";
