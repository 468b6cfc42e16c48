import type { Report } from "../model/review.ts";
import { visibleJson } from "./visible-json.ts";

/** Parses back to the same report. */
export function renderJson(report: Report): string {
  return printableJson(report);
}

export const printableJson = (value: object): string => `${visibleJson(value, 2)}\n`;
