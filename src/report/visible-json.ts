import { replaceHidden } from "./visible.ts";

/** With each character that would not show written as an escape, so that a reader sees it and a terminal does not obey it. */
export function visibleJson(value: unknown, indent = 0): string {
  const escaped = (character: string) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join("");
  const lines = JSON.stringify(value, null, indent).split("\n");
  return lines.map((line) => replaceHidden(line, escaped)).join("\n");
}
