import type { Report } from "../model/review.ts";
import { replaceHidden } from "./visible.ts";

/** Parses back to the same report. */
export function renderJson(report: Report): string {
  return printableJson(report);
}

/** Hidden characters are written as escapes, so that it is safe to print. */
export function printableJson(value: object): string {
  // JSON.stringify escapes the line breaks inside strings, so those that are left are its own.
  const text = replaceHidden(JSON.stringify(value, null, 2), (hidden) => (hidden === "\n" ? hidden : escaped(hidden)));
  return `${text}\n`;
}

function escaped(character: string): string {
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  return `\\u${units.join("\\u")}`;
}
