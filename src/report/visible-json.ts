import { replaceHidden } from "./visible.ts";

/** With each character that would not show written as an escape, so that a reader sees it and a terminal does not obey it. */
export function visibleJson(value: unknown, indent = 0): string {
  const escaped = (character: string) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join("");
  // JSON.stringify escapes the line breaks inside strings, so those that are left are its own.
  return replaceHidden(JSON.stringify(value, null, indent), (hidden) => (hidden === "\n" ? hidden : escaped(hidden)));
}
