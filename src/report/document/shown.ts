import { visible } from "../visible.ts";

/** Far above any honest text, and low enough that one name cannot bury the review. */
const LONGEST_TEXT = 4000;
const MOST_LINES = 80;

/** Reviewed text as one visible line of bounded length. */
export function shown(text: string): string {
  if (text.length <= LONGEST_TEXT) return visible(text);
  return `${visible(text.slice(0, LONGEST_TEXT).replace(/[\uD800-\uDBFF]$/, ""))}…`;
}

/** Code keeps its lines and its indentation. */
export function shownLines(code: string): string[] {
  const lines = code.trimEnd().split("\n", MOST_LINES + 1);
  return lines.map((line, index) =>
    index < MOST_LINES ? shown(line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length))) : "…",
  );
}

export interface Piece {
  text: string;
  isCode: boolean;
}

/** Prose, split where `backticks` mark code. */
export function piecesOf(prose: string): Piece[] {
  return prose.split(/`([^`]+)`/).map((text, index) => ({ text, isCode: index % 2 === 1 }));
}
