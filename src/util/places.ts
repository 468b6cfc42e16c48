import type { Location } from "../model/evidence.ts";

/** Turns offsets in a text into places. Rising offsets cost one pass in all. */
export function placesIn(file: string, text: string): (offset: number) => Location {
  let line = 1;
  let lineStart = 0;
  let lineEnd = -2;
  return (offset) => {
    if (offset < lineStart || lineEnd === -2) [line, lineStart, lineEnd] = [1, 0, text.indexOf("\n")];
    while (lineEnd !== -1 && lineEnd < offset) {
      line++;
      lineStart = lineEnd + 1;
      lineEnd = text.indexOf("\n", lineStart);
    }
    return { file, line, column: offset - lineStart + 1 };
  };
}
