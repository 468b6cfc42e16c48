import picocolors from "picocolors";
import { clip, columnsOf, fitting } from "../columns.ts";
import { visible } from "../visible.ts";

export type Style = "bold" | "dim" | "inverse" | "red" | "yellow" | "green" | "cyan" | "magenta";

/** Made only by `span`, the one door through which text reaches the terminal report. */
export interface Span {
  readonly text: string;
  readonly styles: Style[];
}

export type Line = Span[];

/** Prose is hard to read in longer lines, however wide the window. */
export const LONGEST_PROSE = 120;
/** Far above any honest text, and low enough that one name cannot scroll the verdict out of reach. */
const LONGEST_SPAN = 4000;

export function span(text: string, ...styles: Style[]): Span {
  return { text: clip(visible(text.slice(0, 2 * LONGEST_SPAN)), LONGEST_SPAN), styles };
}

export function blank(columns: number): Span {
  return span(" ".repeat(Math.max(0, columns)));
}

export function widthOf(line: Line): number {
  return line.reduce((sum, { text }) => sum + columnsOf(text), 0);
}

export function padded(line: Line, columns: number): Line {
  return [...line, blank(columns - widthOf(line))];
}

export function clipped(line: Line, columns: number): Line {
  const kept: Line = [];
  for (const [index, part] of line.entries()) {
    const room = columns - widthOf(kept);
    // The ellipsis needs a column, unless nothing follows.
    if (columnsOf(part.text) > room - (index < line.length - 1 ? 1 : 0)) {
      return [...kept, { ...part, text: clip(`${part.text}  `, room) }];
    }
    kept.push(part);
  }
  return kept;
}

/** Breaks at spaces and between spans, and inside a word only where it is longer than a line. */
export function wrapped(content: Line, columns: number): Line[] {
  const lines: Line[] = [];
  let line: Line = [];
  let used = 0;
  let gap = "";
  const breakLine = () => {
    lines.push(line);
    [line, used, gap] = [[], 0, ""];
  };
  for (const { text, styles } of content) {
    for (let word of text.match(/ +|[^ ]+/g) ?? []) {
      if (word.startsWith(" ")) {
        if (used > 0) gap += word;
        continue;
      }
      if (used > 0 && used + gap.length + columnsOf(word) > columns) breakLine();
      for (let head = fitting(word, columns); head !== word; head = fitting(word, columns)) {
        lines.push([{ text: head, styles }]);
        word = word.slice(head.length);
      }
      const last = line.at(-1);
      if (last?.styles === styles) line[line.length - 1] = { text: last.text + gap + word, styles };
      else line.push(blank(gap.length), { text: word, styles });
      used += gap.length + columnsOf(word);
      gap = "";
    }
  }
  breakLine();
  return lines;
}

/** `content` after `lead`, with later lines hung under its start: reviewed text never begins a line of its own. */
export function hanging(lead: Line, content: Line, width: number): Line[] {
  const indent = widthOf(lead);
  const lines = wrapped(content, Math.min(width, LONGEST_PROSE) - indent);
  return lines.map((line, index) => [...(index === 0 ? lead : [blank(indent)]), ...line]);
}

export function indented(indent: number, content: Line, width: number): Line[] {
  return hanging([blank(indent)], content, width);
}

export function paint(lines: Line[], colour: boolean): string {
  const colours = picocolors.createColors(colour);
  const painted = ({ text, styles }: Span) => text && styles.reduce((inner, style) => colours[style](inner), text);
  return lines.map((line) => `${line.map(painted).join("").trimEnd()}\n`).join("");
}
